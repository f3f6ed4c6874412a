/* Events that are not JSON, as profilers write them. */
#include <criterion/criterion.h>

#include "importer/chrome/parser.h"
#include "tests/unit/logs.h"

#define LAST "{\"ph\":\"X\",\"name\":\"z\",\"ts\":9}"
#define SPAN(ts, dur) "{\"ph\":\"X\",\"name\":\"s\",\"ts\":" #ts ",\"dur\":" #dur "}"

static cl_buffer trace;
static cl_buffer found;

static void forget(void)
{
    cl_buffer_free(&trace);
    cl_buffer_free(&found);
    log_forget();
}

TestSuite(chrome_mend, .fini = forget);

/* The tables write ` for a quote, which spares them half their backslashes. */
static const char *with_quotes(cl_buffer *text)
{
    for (size_t i = 0; i < text->size; i++)
        text->bytes[i] = text->bytes[i] == '`' ? '"' : text->bytes[i];
    return cl_buffer_text(text);
}

/* Each event's name, ts, dur and args, with a | after each event. */
static const char *events_of(const char *text, int64_t repairs[CHROME_REPAIR_COUNT])
{
    cl_stream stream;
    chrome_parser parser;
    const char *path = scratch_write("t", text, strlen(text));
    assert_ok(cl_stream_open(&stream, path, NULL, NULL, &test_error));
    assert_ok(chrome_parser_open(&parser, &stream));
    found.size = 0;
    for (chrome_event event; chrome_parser_next(&parser, &event);) {
        cl_tidy fields[] = {event.name, event.ts, event.dur, event.args};
        for (size_t i = 0; i < CL_COUNT(fields); i++) {
            if (fields[i].size)
                cl_buffer_printf(&found, "%.*s ", (int)fields[i].size, fields[i].bytes);
        }
        cl_buffer_add_text(&found, "|");
    }
    memcpy(repairs, parser.repairs, sizeof parser.repairs);
    chrome_parser_close(&parser);
    cl_stream_close(&stream);
    for (size_t i = 0; i < found.size; i++)
        found.bytes[i] = found.bytes[i] == '"' ? '`' : found.bytes[i];
    return cl_buffer_text(&found);
}

typedef struct {
    const char *members;
    const char *read;
    int repair;
    int count;
} mended;

/* Each must read the same in a list and as the first of bare lines, and spare the next event. */
static void assert_mended(const mended *cases, size_t count)
{
    for (size_t i = 0; i < 2 * count; i++) {
        const mended *one = &cases[i / 2];
        int64_t repairs[CHROME_REPAIR_COUNT];
        char wanted[256];
        trace.size = 0;
        cl_buffer_printf(&trace, i % 2 ? "{%s,`ph`:`X`}\n" LAST : "[{`ph`:`X`,%s}," LAST "]",
                         one->members);
        (void)snprintf(wanted, sizeof wanted, "%s |`z` 9 |", one->read);
        const char *read = events_of(with_quotes(&trace), repairs);
        check(!strcmp(read, wanted), "%s gave %s", one->members, read);
        check(repairs[one->repair] == one->count && !repairs[CHROME_DAMAGE], "%s", one->members);
    }
}

Test(chrome_mend, numbers_are_read_in_any_locale)
{
    static const mended cases[] = {
        {"`ts`:12,5,`dur`:300,25", "12.5 300.25", CHROME_DECIMAL_COMMA, 2},
        {"`ts`: -0,125, `dur`: 1,5e+03", "-0.125 1.5e+03", CHROME_DECIMAL_COMMA, 2},
        {"`ts`:`12,5`,`dur`:`3`", "12.5 3", CHROME_DECIMAL_COMMA, 1},
        {"`args`:{`r`:0,5,`dims`:[1,5]}", "{`r`:0.5,`dims`:[1,5]}", CHROME_DECIMAL_COMMA, 1},
        {"`dur`:1,250,`ts`:1712,500", "1712.500 1.250", CHROME_AMBIGUOUS_NUMBER, 0},
        {"`dur`:1,250,`ts`:1,712,500", "1712500 1250", CHROME_THOUSANDS_MARK, 2},
        {"`ts`:1,712.5,`args`:{`n`:1,024}", "1712.5 {`n`:1024}", CHROME_THOUSANDS_MARK, 2},
        {"`dur`:1.250,`ts`:1.712.500,25", "1712500.25 1250", CHROME_THOUSANDS_MARK, 2},
        {"`dur`:1.250,`ts`:5,`args`:{`n`:1.712.500}", "5 1.250 {`n`:1712500}",
         CHROME_THOUSANDS_MARK, 1},
        {"`ts`:1\u202f712,5,`dur`:1'250", "1712.5 1250", CHROME_THOUSANDS_MARK, 2},
        {"`ts`:12,34,567,`pid`:4,100", "1234567", CHROME_THOUSANDS_MARK, 2},
        {"`ts`:1,250", "1.250", CHROME_AMBIGUOUS_NUMBER, 1},
    };
    assert_mended(cases, CL_COUNT(cases));
}

Test(chrome_mend, names_are_kept_as_written)
{
    static const mended cases[] = {
        {"`name`:`{`mode`: `fast`, `n`: 2}(7): run`,`ts`:1",
         "`{\\`mode\\`: \\`fast\\`, \\`n\\`: 2}(7): run` 1", CHROME_RAW_QUOTE, 6},
        {"`name`:`T(`a`, `b`)\n(1)`,`ts`:1", "`T(\\`a\\`, \\`b\\`)\\u000a(1)` 1", CHROME_RAW_QUOTE,
         4},
        {"`name`:`{`name`: `x`, `ts`: 2}`,`ts`:1", "`{\\`name\\`: \\`x\\`, \\`ts\\`: 2}` 1",
         CHROME_RAW_QUOTE, 6},
        {"`name`:`5` disk`,`ts`:1,`cat`:`6` too`", "`5\\` disk` 1", CHROME_RAW_QUOTE, 2},
        {"`args`:{`in`:[``,``a``,`f(`b`, `c`)`]}", "{`in`:[``,`\\`a\\``,`f(\\`b\\`, \\`c\\`)`]}",
         CHROME_RAW_QUOTE, 6},
        {"`name`:`C:\\Users\\tom\\new`", "`C:\\\\Users\\\\tom\\\\new`", CL_JSON_LONE_BACKSLASH, 3},
        {"`name`:`C:\\temp\\`,`ts`:1", "`C:\\\\temp\\\\` 1", CL_JSON_LONE_BACKSLASH, 2},
        {"`name`:`a\\`,\\n`,`ts`:1,5", "`a\\`,\\n` 1.5", CL_JSON_LONE_BACKSLASH, 0},
    };
    assert_mended(cases, CL_COUNT(cases));
}

Test(chrome_mend, commas_and_values_may_be_missing_or_to_spare)
{
    static const mended cases[] = {
        {"`ts`:1,,`args`:{,`a`:[,1,,2,],}", "1 {`a`:[1,2]}", CL_JSON_EXTRA_COMMA, 6},
        {"`name`:`a` `ts`:1\n`dur`:2", "`a` 1 2", CHROME_MISSING_COMMA, 2},
        {"`args`:{`a`: ,`b`:undefined,`c`:0x7f,`d`:-1.#IND,`e`:true}",
         "{`a`:null,`b`:`undefined`,`c`:`0x7f`,`d`:`-1.#IND`,`e`:true}", CHROME_BARE_VALUE, 4},
        {"`ts`:1,5,`args`:{`a`:NaN,`b`:-Infinity}", "1.5 {`a`:null,`b`:null}", CL_JSON_NOT_A_NUMBER,
         2},
    };
    assert_mended(cases, CL_COUNT(cases));
}

Test(chrome_mend, a_broken_event_does_not_swallow_the_next)
{
    static const char *const broken[] = {
        "{`ph`:`X`,`name`:`cut\n",
        "{`ph`:`X`,`name`:`lost,`ts`:1,`cat`:`c`},",
        "{`ph`:`X`,`ts`:1x2},",
        "{`ph`:`X`,`ts`:1,2,3},",
    };
    for (size_t i = 0; i < CL_COUNT(broken); i++) {
        int64_t repairs[CHROME_REPAIR_COUNT];
        trace.size = 0;
        cl_buffer_printf(&trace, "[%s" LAST "]", broken[i]);
        const char *read = events_of(with_quotes(&trace), repairs);
        check(!strcmp(read, "`z` 9 |") && repairs[CHROME_DAMAGE] == 1, "%s gave %s", broken[i],
              read);
    }
}

static void assert_read(const char *text, const char *spans, const char *warnings)
{
    assert_ok(log_read_text(text));
    cr_assert_str_eq(log_spans(CL_KIND_RANGE), spans);
    cr_assert_str_eq(warnings_text(&log_part.warnings), warnings);
}

Test(chrome_mend, what_is_around_the_events_is_mended_and_counted)
{
    assert_read("[," SPAN(1, 5) "\n," SPAN(9, 5) "]", "0-5000 8000-13000 ", "extra_comma 1 ");
    assert_read("{\"samples\":[{\"ts\":1}, {\"ts\":2} ],\"traceEvents\":[" SPAN(1, 5) "]}",
                "0-5000 ", "unused_events 2 ");
    assert_read("{\"traceEvents\":[" SPAN(1, 5) "],\"samples\":[]}", "0-5000 ", "");
    assert_ok(log_read_text(
        "{\"v\":1,5,\"baseTimeNanoseconds\":7,000,000,\"traceEvents\":[" SPAN(1, 5) "]}"));
    cr_assert_str_eq(warnings_text(&log_part.warnings), "decimal_comma 1 thousands_mark 1 ");
    cr_assert_eq(log_header.base, 7000000);
    assert_read("[" SPAN(1, 5) ",{\"ts\":1,5,\"ph\":\"X\",\"name\":\"cut short", "0-5000 ",
                "cut_trace 1 ");
}

Test(chrome_mend, other_output_may_come_before_a_trace)
{
    assert_read("{,\"traceEvents\":[," SPAN(1, 5) "]}", "0-5000 ", "extra_comma 1 ");
    assert_read("WARNING: x\n[0] y\n{\"traceEvents\":[" SPAN(1, 5) "]}", "0-5000 ",
                "damaged_json 1 ");
    static const char document[] = "An example:\n[" SPAN(1, 5) "]\nThat is all.\n";
    cr_assert_not(chrome_looks_like_json((const uint8_t *)document, strlen(document)));
}

#define OF_RANK(rank, events) \
    "{\"distributedInfo\":{\"rank\":" #rank "},\"traceEvents\":[" events "]}"

Test(chrome_mend, joined_traces_are_told_and_ranks_are_not_mixed)
{
    assert_read("[" SPAN(1, 5) "]\n[" SPAN(9, 5) "]", "0-5000 8000-13000 ", "joined_traces 1 ");
    assert_read(OF_RANK(0, SPAN(1, 5)) OF_RANK(0, SPAN(9, 5)), "0-5000 8000-13000 ",
                "joined_traces 1 ");
    assert_read(OF_RANK(0, SPAN(1, 5)) OF_RANK(1, SPAN(9, 5)), "0-5000 ", "joined_ranks 1 ");
    cr_assert_eq(log_header.node, 0);
}

Test(chrome_mend, points_are_read_one_way_in_a_file)
{
    int64_t repairs[CHROME_REPAIR_COUNT];
    for (int is_far = 0; is_far < 2; is_far++) {
        trace.size = 0;
        cl_buffer_printf(&trace, "[" SPAN(1.000, 5) ",%*s{\"ts\":3.000,5}]",
                         is_far ? 5 << 20 : 9000, "");
        cr_assert_str_eq(events_of(cl_buffer_text(&trace), repairs),
                         is_far ? "`s` 1.000 5 |3000.5 |" : "`s` 1000 5 |3000.5 |");
        cr_assert_eq(repairs[CHROME_POINTS_BOTH_WAYS], is_far);
    }
    assert_read("[" SPAN(1.000, 1.500) "," SPAN(3.000, 5) "]", "0-1500 2000-7000 ", "");
}

Test(chrome_mend, the_effort_for_one_event_is_bounded)
{
    cl_buffer_add_text(&trace, "{\"args\":{\"l\":[");
    for (int i = 0; i < 8000; i++)
        cl_buffer_add_text(&trace, "\"a\"b\\\",");
    size_t size = trace.size;
    static const char padding[CL_JSON_SLACK] = {0};
    cl_buffer_add(&trace, padding, sizeof padding);
    chrome_mender mender = {0};
    cr_assert_not(chrome_mend_event(&mender, trace.bytes, trace.bytes + size));
    cr_assert_lt(mender.effort, (size_t)6 * CHROME_LONGEST_MENDED);
    cl_buffer_free(&mender.text);
}

Test(chrome_mend, times_of_zero_are_set_aside_however_many_they_are)
{
    static const char *const clocks[] = {"1790000000000000", "3600000000"};
    for (size_t i = 0; i < CL_COUNT(clocks); i++) {
        trace.size = 0;
        cl_buffer_add_text(&trace, "[");
        for (int zero = 0; zero < 2000; zero++)
            cl_buffer_add_text(&trace, SPAN(0.000, 0.000) ",");
        cl_buffer_printf(&trace, "{\"ph\":\"X\",\"ts\":%s,\"dur\":5}]", clocks[i]);
        assert_read(cl_buffer_text(&trace), "0-5000 ", "impossible_time 2000 ");
    }
    assert_read("[" SPAN(0, 0) "," SPAN(7, 1) "]", "0-0 7000-8000 ", "");
    assert_read("[" SPAN(90000000, 1) "," SPAN(0, 1) "]", "90000000000-90000001000 0-1000 ", "");
}
