/* Logs that tools print from OpenMP's callbacks. */
#include <criterion/criterion.h>

#include "importer/openmp/text_line.h"
#include "tests/unit/logs.h"

TestSuite(openmp_text, .fini = log_forget);

static omp_span span_of(const char *text)
{
    return (omp_span){text, text + strlen(text)};
}

Test(openmp_text, both_forms_of_a_line_give_the_same_fields)
{
    static const char *const forms[] = {
        "a[0] = 1 [target_emi_cb] tid = 7 | task_data = 0x1f | kind = target",
        "[7][callback_target_emi] task_data->value = 31 (0x7ffe) | kind = target\r",
    };
    omp_line line;
    for (size_t i = 0; i < CL_COUNT(forms); i++) {
        cr_assert(omp_line_parse(span_of(forms[i]), &line));
        cr_assert(omp_span_is(line.name, "target") && line.thread == 7);
        cr_assert_eq(omp_span_number(omp_field(&line, "absent task_data")), 31);
        cr_assert_eq(omp_span_place(omp_field(&line, "kind"), "target_data target"), 2);
        cr_assert_eq(omp_span_number(omp_field(&line, "task")), 0);
    }
    cr_assert_not(omp_line_parse(span_of("[1] the program's own output"), &line));
    cr_assert_not(omp_line_parse(span_of("_cb] tid = 1"), &line));
}

Test(openmp_text, numbers_saturate_and_never_wrap)
{
    cr_assert_eq(omp_span_number(span_of("-1")), UINT64_MAX);
    cr_assert_eq(omp_span_number(span_of("12ab")), 12);
    cr_assert_eq(omp_span_number(span_of("99999999999999999999")), INT64_MAX);
}

#define LINE(name, time, fields) "[" name "_cb] tid = 1 | time_ns = " #time " | " fields "\n"

static const char one_task[] =
    LINE("implicit_task", 1000, "task_data = 1 | endpoint = begin | flags = initial") //
    LINE("task_create", 1010, "encountering_task_data = 1 | new_task_data = 2")       //
    LINE("task_schedule", 1020,
         "prior_task_data = 1 | prior_status = switch | next_task_data = 2") "the program says "
                                                                             "something\n" //
    LINE("task_schedule", 1030,
         "prior_task_data = 2 | prior_status = complete | next_task_data = 1")
        LINE("implicit_task", 1040, "task_data = 1 | endpoint = end | flags = initial");

Test(openmp_text, times_count_from_the_first_callback)
{
    assert_ok(log_read_text(one_task));
    cr_assert_eq(log_header.origin, 1000);
    cr_assert_str_eq(log_spans(CL_KIND_TASK), "20-30 0-40 ");
    cr_assert_str_eq(warnings_text(&log_part.warnings), "");
}

Test(openmp_text, a_line_with_no_end_is_left_out_and_what_is_open_is_closed)
{
    log_check_every_cut(one_task, 1, strlen(one_task), CL_KIND_TASK);
    assert_ok(log_read(one_task, strlen(one_task) - 1));
    cr_assert_str_eq(log_spans(CL_KIND_TASK), "20-30 0-30 ");
    cr_assert(strstr(warnings_text(&log_part.warnings), "truncated 1 "));
}
