/* The parser that finds a Chrome trace's events, whatever holds them. */
#include <criterion/criterion.h>

#include "importer/chrome/parser.h"
#include "tests/unit/logs.h"

#define A "{\"ph\":\"X\",\"name\":\"a\",\"ts\":1,\"dur\":2}"
#define B "{\"ph\":\"X\",\"name\":\"b\",\"ts\":4,\"dur\":1}"

static cl_buffer trace;

static void forget(void)
{
    cl_buffer_free(&trace);
    log_forget();
}

TestSuite(chrome, .fini = forget);

/* The trace must give the events A and B, and this repair just once. -1 stands for no repair. */
static void assert_a_and_b(const void *bytes, size_t size, int repair)
{
    cl_stream stream;
    chrome_parser parser;
    chrome_event event;
    cr_assert(chrome_looks_like_json(bytes, size));
    assert_ok(cl_stream_open(&stream, scratch_write("t", bytes, size), NULL, NULL, &test_error));
    assert_ok(chrome_parser_open(&parser, &stream));
    cr_assert(chrome_parser_next(&parser, &event) && cl_tidy_is(event.name, "\"a\"") &&
              cl_tidy_is(event.ts, "1") && cl_tidy_is(event.dur, "2") && !event.args.size);
    cr_assert(chrome_parser_next(&parser, &event) && cl_tidy_is(event.name, "\"b\""));
    while (chrome_parser_next(&parser, &event))
        cr_assert_eq(event.ph.size, 0);
    for (int i = 0; i < CHROME_REPAIR_COUNT; i++)
        check(parser.repairs[i] == (i == repair), "repair %d of %.60s", i, (const char *)bytes);
    chrome_parser_close(&parser);
    cl_stream_close(&stream);
}

Test(chrome, every_container_gives_the_same_events_and_its_repair_is_counted)
{
    static const struct {
        const char *text;
        int repair;
    } forms[] = {
        {"{\"x\":{\"traceEvents\":\"]\"},\"traceEvents\":[" A "," B ",{}],\"y\":[1]}", -1},
        {A "\r\n" B "\r\n", -1},
        {"[" A "]\n[" B "]", CHROME_JOINED},
        {"[" A "," B ",", CHROME_OPEN_ARRAY},
        {"[" A "," B ",]", CL_JSON_EXTRA_COMMA},
        {"[\n" A "\n" B "\n]", CHROME_MISSING_COMMA},
        {"\xef\xbb\xbf[" A "," B "]", CHROME_BYTE_ORDER_MARK},
        {"{\"traceEvents\":[" A "," B ",{\"ph\":\"X\",\"na", CHROME_CUT},
        {"[" A ",{\"ph\":\"X\",oops}," B "]", CHROME_DAMAGE},
    };
    for (size_t i = 0; i < CL_COUNT(forms); i++)
        assert_a_and_b(forms[i].text, strlen(forms[i].text), forms[i].repair);
}

Test(chrome, utf16_is_read_in_either_order_with_or_without_its_mark)
{
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        trace.size = 0;
        cl_buffer_add_text(&trace, big_endian ? "\xfe\xff" : "\xff\xfe");
        for (const char *at = "[" A "," B "]"; *at; at++)
            cl_buffer_add(&trace, big_endian ? (char[]){0, *at} : (char[]){*at, 0}, 2);
        assert_a_and_b(trace.bytes, trace.size, CHROME_UTF16);
        assert_a_and_b(trace.bytes + 2, trace.size - 2, CHROME_UTF16);
    }
}

static void add_repeated(const char *before, char byte, size_t count)
{
    cl_buffer_add_text(&trace, before);
    memset(cl_buffer_room(&trace, count), byte, count);
    trace.size += count;
}

static void assert_ends_well(const char *end, int repair)
{
    cl_buffer_add_text(&trace, end);
    assert_a_and_b(trace.bytes, trace.size, repair);
    trace.size = 0;
}

Test(chrome, what_is_too_deep_or_too_large_costs_only_itself)
{
    enum { DEEP = 100000, LARGE = CL_STREAM_WINDOW / 4 * 5 };
    add_repeated("[" A ",{\"args\":", '[', DEEP);
    add_repeated("", ']', DEEP);
    assert_ends_well("}," B "]", CHROME_TOO_DEEP);
    add_repeated("[" A ",{\"name\":\"", 'x', LARGE);
    assert_ends_well("\"}," B "]", CHROME_TOO_LARGE);
    add_repeated("{\"stackFrames\":\"", 'x', LARGE);
    assert_ends_well("\",\"traceEvents\":[" A "," B "]}", -1);
}

Test(chrome, a_cut_keeps_every_whole_event_before_it)
{
    static const char text[] = "{\"traceEvents\":[" A "," B "]}";
    log_check_every_cut(text, strlen("{\"traceEvents\":["), strlen(text), CL_KIND_RANGE);
    assert_ok(log_read(text, strlen(text) - strlen("}]}")));
    cr_assert_str_eq(log_spans(CL_KIND_RANGE), "0-2000 ");
    cr_assert_str_eq(warnings_text(&log_part.warnings), "cut_trace 1 ");
}

Test(chrome, other_json_and_other_text_are_told_apart)
{
    assert_fails(log_read_text("{\"name\":\"x\"}"), "not a Chrome trace");
    assert_fails(log_read_text("[1,2]"), "not a Chrome trace");
    assert_fails(log_read_text("[0 - 7fa1] starting"), "no format knows it");
}
