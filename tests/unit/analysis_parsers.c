/* What people type or write by hand: times, search queries and Extra-P's text format. */
#include <criterion/criterion.h>

#include "analysis/models/extrap_text.h"
#include "analysis/search/filter_terms.h"
#include "schema/duration.h"
#include "tests/unit/scratch.h"

static cl_filter *filter;
static cl_experiment experiment;

static void forget(void)
{
    cl_filter_free(filter);
    cl_experiment_free(&experiment);
    scratch_remove();
}

TestSuite(parsers, .fini = forget);

Test(parsers, a_time_is_exact_and_needs_its_unit)
{
    static const struct {
        const char *text;
        int64_t ns;
    } good[] = {
        {"0", 0},
        {"7 µs", 7000},
        {"-20ms", -20000000},
        {".5us", 500},
        {"1.9ns", 1},
        {"2.s", 2000000000},
        {"0.5min", 30000000000},
        {"1h", 3600000000000},
        {"1234567.123456789s", 1234567123456789},
    };
    static const char *const bad[] = {
        "", "5", "ms", ".s", "-s", "1m", "1e3s", "1 s ", "1.2.s", "--1s", "99999999999999999999h"};
    int64_t ns;
    for (size_t i = 0; i < CL_COUNT(good); i++)
        cr_assert(cl_duration_parse(good[i].text, &ns) && ns == good[i].ns, "%s", good[i].text);
    for (size_t i = 0; i < CL_COUNT(bad); i++)
        cr_assert_not(cl_duration_parse(bad[i], &ns), "%s", bad[i]);
}

static int parse_filter(const char *text)
{
    cl_filter_free(filter);
    return cl_filter_parse(text, &filter, &test_error);
}

Test(parsers, a_search_term_has_a_field_a_test_and_a_value)
{
    static const struct {
        const char *query;
        cl_field field;
        cl_test test;
        const char *text;
        double number;
        bool negated;
    } cases[] = {
        {"Legion::Runtime", CL_FIELD_NAME, CL_TEST_CONTAINS, "Legion::Runtime", 0, false},
        {"-\"a \\\"b\\\\\"", CL_FIELD_NAME, CL_TEST_CONTAINS, "a \"b\\", 0, true},
        {"/^a\\d/i", CL_FIELD_NAME, CL_TEST_REGEX, "^a\\d", 0, false},
        {"name=12", CL_FIELD_NAME, CL_TEST_EQUALS, "12", 0, false},
        {"kind:task", CL_FIELD_KIND, CL_TEST_CONTAINS, "task", 0, false},
        {"node:3", CL_FIELD_NODE, CL_TEST_EQUALS, "3", 3, false},
        {"duration>=1.5ms", CL_FIELD_DURATION, CL_TEST_AT_LEAST, "1.5ms", 1500000, false},
        {"size<2KiB", CL_FIELD_METADATA, CL_TEST_LESS, "2KiB", 2048, false},
        {"operation!=4", CL_FIELD_METADATA, CL_TEST_EQUALS, "4", 4, true},
        {"-slack_ns!=1us", CL_FIELD_FACT, CL_TEST_EQUALS, "1us", 1000, false},
    };
    for (size_t i = 0; i < CL_COUNT(cases); i++) {
        assert_ok(parse_filter(cases[i].query));
        const cl_filter_term *term = filter->terms;
        cr_assert(filter->count == 1 && term->field == cases[i].field &&
                      term->test == cases[i].test && !strcmp(term->text, cases[i].text) &&
                      term->number == cases[i].number && term->negated == cases[i].negated,
                  "%s", cases[i].query);
    }
    assert_ok(parse_filter(" \t"));
    cr_assert_eq(filter->count, 0);
}

Test(parsers, a_mistake_in_a_search_is_refused_with_its_column)
{
    static const char *const mistakes[][2] = {
        {"é \"open", "column 3 of the query: this \" is never closed"},
        {"\"a\\", "column 1 of the query: this \" is never closed"},
        {"/a(/", "column 4 of the query: bad regex"},
        {"/a/b", "column 4 of the query: a space must follow"},
        {"kind:tsk", "column 6 of the query: 'tsk' is none of the kinds: meta_task, task"},
        {"duration>5", "column 10 of the query: duration needs a time with its unit"},
        {"duration > 5ms", "column 10 of the query: '>' needs a key"},
        {"size>big", "column 6 of the query: size needs a number"},
        {"node:", "column 6 of the query: a value must follow"},
        {"a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a",
         "column 65 of the query: there may be at most 32 terms"},
    };
    for (size_t i = 0; i < CL_COUNT(mistakes); i++) {
        assert_fails(parse_filter(mistakes[i][0]), mistakes[i][1]);
        cr_assert_eq(test_error.code, CL_BAD_PARAMETER);
    }
}

static int read_extrap(const char *text, const char *metric)
{
    cl_experiment_free(&experiment);
    experiment = (cl_experiment){.metric = metric};
    return cl_extrap_text_read(&experiment, scratch_write("m", text, strlen(text)), &test_error);
}

Test(parsers, extrap_text_gives_each_repeat_of_one_metric)
{
    static const char text[] = "\xef\xbb\xbf# remark\r\nPARAMETER p\r\nPOINTS (2) (4)\r\n"
                               "METRIC time\nREGION a b\rDATA 1 1.5\rDATA 3\n\n"
                               "METRIC visits\nDATA 10\nDATA 20";
    assert_ok(read_extrap(text, NULL));
    cr_assert(cl_is_extrap_text(scratch_path("m")));
    const cl_measurement *found = experiment.measurements.items;
    cr_assert_eq(experiment.measurements.count, 3);
    cr_assert_str_eq(cl_intern_get(&experiment.names, found[0].name), "a b");
    cr_assert(found[1].size == 2 && found[1].value == 1.5 && found[2].size == 4);

    assert_ok(read_extrap(text, "visits"));
    cr_assert(experiment.measurements.count == 2 && experiment.measurements.items[1].value == 20);
    assert_fails(read_extrap(text, "bytes"), "no DATA of the metric bytes");
}

Test(parsers, extrap_text_that_is_cut_or_wrong_is_refused_with_its_line)
{
    static const char *const mistakes[][2] = {
        {"POINTS 1 2\nREGION a\nDATA 1\n", "m:3: 'a' ends after 1 DATA lines"},
        {"POINTS 1 2\nREGION a\nDATA 1\nDATA", "m:4: DATA is empty"},
        {"POINTS 1 2\nREG", "m:2: expected PARAMETER"},
        {"POINTS 1\nREGION a\nDATA 1\nDATA 2\n", "m:4: more DATA lines"},
        {"POINTS 1\nREGION a\nDATA nan\n", "m:3: 'nan' is not a number"},
        {"POINTS 0\n", "m:1: a point must be"},
        {"PARAMETER p q\n", "m:1: only one PARAMETER"},
        {"PARAMETER p\nPARAMETER q\n", "m:2: only one PARAMETER"},
        {"PARAMETER p\rPOINTS 0", "m:2: a point must be"},
        {"DATA 1\n", "m:1: DATA must come after"},
    };
    for (size_t i = 0; i < CL_COUNT(mistakes); i++)
        assert_fails(read_extrap(mistakes[i][0], NULL), mistakes[i][1]);
}
