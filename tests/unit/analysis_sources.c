#include <criterion/criterion.h>

#include "analysis/sources/lines.h"

static bool matches(const char *line, const char *wanted)
{
    return cl_line_matches(line, wanted, strlen(wanted));
}

Test(sources, a_line_is_named_by_whole_parts_of_its_end)
{
    cr_assert(matches("app/heat.py:11", "heat.py:11"));
    cr_assert(matches("/app/heat.py:11", "app/heat.py:11"));
    cr_assert(matches("C:\\app\\heat.py:11", "heat.py:11"));
    cr_assert(matches("halo exchange", "halo exchange"));
    cr_assert_not(matches("preheat.py:11", "heat.py:11"));
    cr_assert_not(matches("heat.py:11", "heat.py:1"));
    cr_assert_not(matches("heat.py:11", "1"));
    cr_assert_not(matches("", ""));
}

Test(sources, frames_give_lines_unless_they_are_a_librarys)
{
    static const char *const cases[][2] = {
        {"model/net.py(12): forward", "model/net.py:12"},
        {"train.py(3): <module>", "train.py:3"},
        {"my runs/a (1).py(7): f", "my runs/a (1).py:7"},
        {"torch_tools.py(5): f", "torch_tools.py:5"},
        {"fib (/home/me/fib.py:4)", "/home/me/fib.py:4"},
        {"stencil.rg:88", "stencil.rg:88"},
        {"random.c:8", "random.c:8"},
        {"torch/nn/modules/module.py(1501): _call_impl", ""},
        {"/env/lib/python3.9/site-packages/tqdm/std.py(1): f", ""},
        {"queue.py(9): drain", "queue.py:9"},
        {"lowpass (signal.py:4)", "signal.py:4"},
        {"types.py(2): <module>", "types.py:2"},
        {"signal/filters.py(8): get", "signal/filters.py:8"},
        {"logging/x.py(5): info", "logging/x.py:5"},
        {"logging.py(5): info", "logging.py:5"},
        {"queue.py(171): get", ""},
        {"_enum_to_int (signal.py:34)", ""},
        {"logging/__init__.py(1467): debug", ""},
        {"threading.py(320): wait", ""},
        {"<frozen os>(709): __getitem__", ""},
        {"example.org:80", ""},
        {"retry(3): connect", ""},
        {"): ", ""},
        {"", ""},
    };
    for (size_t i = 0; i < CL_COUNT(cases); i++) {
        cl_buffer line = {0};
        bool found = cl_line_of_frame(&line, cases[i][0], strlen(cases[i][0]));
        cr_assert_str_eq(cl_buffer_text(&line), cases[i][1], "%s", cases[i][0]);
        cr_assert_eq(found, line.size > 0);
        cl_buffer_free(&line);
    }
}
