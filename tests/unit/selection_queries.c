/* The selection language: its tokens, its parser, its selectors and its output. */
#include <criterion/criterion.h>
#include <jansson.h>

#include "selection/metacg.h"
#include "selection/output.h"
#include "selection/tokens.h"
#include "tests/unit/scratch.h"

static cl_call_graph graph;
static cl_buffer out;

static void forget(void)
{
    cl_call_graph_free(&graph);
    cl_buffer_free(&out);
}

TestSuite(selection, .fini = forget);

static int read_graph(const char *text, size_t size)
{
    cl_call_graph_free(&graph);
    graph = (cl_call_graph){0};
    cl_buffer content = {0};
    cl_buffer_add(&content, text, size);
    int status = cl_metacg_parse(&graph, &content, &test_error);
    cl_buffer_free(&content);
    return status ? -1 : cl_call_graph_link(&graph);
}

/* Single quotes stand for double ones, here and in queries. */
static const char *quoted(const char *text)
{
    static char copy[8192];
    cr_assert_lt(strlen(text), sizeof copy);
    for (size_t i = 0; i <= strlen(text); i++)
        copy[i] = (char)(text[i] == '\'' ? '"' : text[i]);
    return copy;
}

static int use_graph(const char *text)
{
    return read_graph(quoted(text), strlen(text));
}

/* Leaves the answer in `out`. */
static int run(const char *query, cl_selection_format format)
{
    cl_pipeline pipeline = {0};
    cl_selection selection = {0};
    cl_pipeline_context context = {.graph = &graph};
    out.size = 0;
    bool failed =
        cl_pipeline_parse(&pipeline, quoted(query), "q", &(cl_pipeline_options){0}, &test_error) ||
        cl_pipeline_run(&pipeline, &context, &selection, &test_error) ||
        cl_selection_write(&out, &pipeline, &graph, &selection, format);
    cl_selection_free(&selection);
    cl_pipeline_free(&pipeline);
    return failed ? -1 : 0;
}

/* The chosen names, with spaces between. */
static const char *names(const char *query)
{
    assert_ok(run(query, CL_AS_NAMES));
    for (size_t i = 0; i < out.size; i++)
        out.bytes[i] = out.bytes[i] == '\n' ? ' ' : out.bytes[i];
    out.size -= out.size > 0;
    return cl_buffer_text(&out);
}

Test(selection, tokens_have_their_type_text_and_place)
{
    static const cl_token expected[] = {
        {CL_TOKEN_WORD, "x_1", 3, {0, 1, 1}},         {'=', "=", 1, {0, 1, 4}},
        {CL_TOKEN_STRING, "\"é\\\"\"", 6, {0, 2, 2}}, {CL_TOKEN_PIPE, "|>", 2, {0, 2, 7}},
        {CL_TOKEN_ALL, "%%", 2, {0, 2, 9}},           {'-', "-", 1, {0, 2, 11}},
        {CL_TOKEN_REFERENCE, "%a", 2, {0, 2, 12}},    {CL_TOKEN_NUMBER, "-1.5ms", 6, {0, 2, 15}},
    };
    cl_lexer lexer = {"x_1= # remark\n \"é\\\"\"|>%%-%a -1.5ms", {0, 1, 1}, {0}};
    const cl_token *token = &lexer.token;
    for (const cl_token *want = expected; want < expected + CL_COUNT(expected); want++) {
        assert_ok(cl_lexer_next(&lexer, &test_error));
        cr_assert(token->type == want->type && cl_token_is(token, want->start) &&
                      token->place.line == want->place.line &&
                      token->place.column == want->place.column,
                  "%s", want->start);
    }
    cl_literal time;
    assert_ok(cl_token_literal(token, &time, &test_error));
    cr_assert(time.type == CL_LITERAL_NUMBER && time.number == -1500000);
    free(time.text);
    assert_ok(cl_lexer_next(&lexer, &test_error));
    cr_assert_eq(token->type, CL_TOKEN_END);
}

/* main calls a and b, which both call c, which enters the cycle of d and e. */
static const char diamond[] = "{'main': {'callees': ['a', 'b'], 'numStatements': 1},"
                              " 'a': {'callees': ['c'], 'numStatements': 1},"
                              " 'b': {'callees': ['c', 'base'], 'numStatements': 1},"
                              " 'c': {'callees': ['d'], 'numStatements': 1},"
                              " 'd': {'callees': ['e'], 'numStatements': 1},"
                              " 'e': {'callees': ['d'], 'numStatements': 1},"
                              " 'base': {'overriddenBy': ['_ZN2ns1fIiEEvT_PKc']}}";

Test(selection, operators_definitions_and_selectors_follow_the_calls)
{
    static const char *const cases[][2] = {
        {"by_name('a') | by_name('b') & by_name('b|c')", "b"},
        {"x = by_name('c') y = (%x |> callers(1)) - %x", "a b"},
        {"subtract(onCallPathTo(byName('c', %%)), roots(%%))", "a b c"},
        {"by_name('ns::f', 'int', 'char const\\*') |> callers(1)", "_ZN2ns1fIiEEvT_PKc b"},
        {"by_name('a') |> callees(2)", "a c d"},
        {"by_name('e') |> strongly_connected", "d e"},
        {"by_name('a|d|e|base') |> roots", "a base"},
        {"min_call_depth('==', 2) - by_name('@_Z.*')", "base c"},
        {"by_name('a|c|d|base') |> min_call_depth('==', 0)", "a base"},
        {"by_name('a|d|e') |> min_call_depth('>=', 0)", "a"},
        {"[by_name('main|[a-e]'), by_name('b')] |> coarse", "b c d main"},
        {"[by_name('d'), by_name('base')] |> common_caller(0)", "b base c d e"},
        {"inclusive_statement_count('==', 6)", "main"},
        {"inclusive_statement_count('==', 9, true)", "main"},
        {"statement_aggregation('fixed', 4)", "a b main"},
    };
    assert_ok(use_graph(diamond));
    for (size_t i = 0; i < CL_COUNT(cases); i++)
        cr_expect_str_eq(names(cases[i][0]), cases[i][1], "%s", cases[i][0]);
}

Test(selection, a_mistake_gets_its_place_and_a_suggestion)
{
    static const char *const mistakes[][2] = {
        {"%%\n  |> by_nmae('x')", "q:2:6: no selector is named by_nmae; did you mean by_name?"},
        {"hot = %% %hto", "q:1:10: %hto is not defined; did you mean %hot?"},
        {"x = %% x = %%", "q:1:8: %x is already defined"},
        {"flops(3)", "q:1:1: argument 1 must be one of"},
        {"flops('>')", "q:1:1: too few arguments; try flops(\">\", 10)"},
        {"by_name('*')", "q:1:1: bad pattern"},
        {"by_name('a", "q:1:9: this string has no closing quote"},
        {"callers(1", "q:1:10: expected ',' or ')' before the end"},
        {"[%%, %%]", "q:1:9: expected |>"},
        {"!import('other')", "q:1:2: this query cannot import"},
        {"!instrument(%%, 'fine:3-1')", "q:1:17: expected a level and invocations"},
        {"by_kind('tsk')", "q:1:1: no kind is named"},
    };
    assert_ok(use_graph(diamond));
    for (size_t i = 0; i < CL_COUNT(mistakes); i++) {
        assert_fails(run(mistakes[i][0], CL_AS_NAMES), mistakes[i][1]);
        cr_assert_eq(test_error.code, CL_BAD_PARAMETER, "%s", mistakes[i][0]);
    }
    char nest[5000] = "";
    memset(nest, '(', sizeof nest - 1);
    assert_fails(run(nest, CL_AS_NAMES), "too deeply nested");
}

Test(selection, each_format_escapes_what_its_reader_would_misread)
{
    assert_ok(use_graph("{'z': {}, 'a b*\\'': {}}"));
    assert_ok(run("%%", CL_AS_SCOREP));
    cr_assert_str_eq(cl_buffer_text(&out), "SCOREP_REGION_NAMES_BEGIN\nEXCLUDE *\nINCLUDE MANGLED\n"
                                           "a\\ b\\*\"\nz\nSCOREP_REGION_NAMES_END\n");
    assert_ok(run("!instrument(by_name('a.*'), 'fine:1-3,9')", CL_AS_CAPI_JSON));
    json_t *written = json_loads(cl_buffer_text(&out), 0, NULL);
    json_t *expected = json_loads(quoted("{'a b*\\'': [{'flags': [], 'path': [], "
                                         "'invocations': [[1, 3], [9, 9]], "
                                         "'measurement_level': 'fine'}]}"),
                                  0, NULL);
    cr_assert(json_equal(json_object_get(written, "selection"), expected));
    json_decref(written);
    json_decref(expected);
}

static const char *const versions[] = {
    "{'m\\u00e4in': {'callees': ['f'], 'origin': 'a.c', 'flop': {'adds': 1e2}},"
    " 'f': {'hasBody': true}}",

    "{'_CG': {'m\\u00e4in': {'callees': ['f'], 'meta': {'flop': {'adds': 100},"
    " 'fileProperties': {'origin': 'a.c'}}}, 'f': {'hasBody': true, 'skipped': [{'a': ']'}]}},"
    " '_MetaCG': {'generator': {}, 'version': '2.0'}}",

    "{'_MetaCG': {'version': '4.0'}, '_CG': {'meta': {}, 'nodes': {"
    " '7': {'functionName': 'm\\u00e4in', 'callees': {'9': null}, 'origin': 'a.c',"
    " 'meta': {'flop': {'adds': 100}}}, '9': {'functionName': 'f', 'hasBody': true}}}}",
};

Test(selection, every_version_of_metacg_gives_the_same_graph)
{
    for (size_t i = 0; i < CL_COUNT(versions); i++) {
        assert_ok(use_graph(versions[i]));
        cr_assert_str_eq(names("by_path('a.c') & metric('flop.adds', '==', 100)"), "mäin");
        cr_assert_str_eq(names("metric('hasBody', '==', 1) |> callers"), "f mäin");
        cr_assert_eq(cl_function_count(&graph), 2);
    }
}

Test(selection, a_graph_that_is_cut_or_wrong_is_refused)
{
    for (size_t i = 0; i < CL_COUNT(versions); i++) {
        for (size_t size = 0; size < strlen(versions[i]); size++)
            check(read_graph(quoted(versions[i]), size), "%zu bytes of graph %zu", size, i);
    }
    assert_fails(use_graph("{'f': {'callees': ['g"), "the file ends too soon");
    assert_fails(use_graph("{'f': {} 'g': {}}"), "byte 9: expected a comma");
    assert_fails(use_graph("{'f': 1, 'g': 2}"), "is this a MetaCG file?");
    assert_fails(use_graph("{'f': {}} more"), "text follows the graph");
    assert_fails(use_graph("{'_MetaCG': {'version': '3.0'}}"), "none of them");
    assert_fails(use_graph("{'_MetaCG': {'version': '4'}, '_CG': {'1': {}}}"), "no functionName");
    cr_assert_eq(test_error.code, CL_BAD_PARAMETER);
}

Test(selection, a_comment_ends_at_any_line_end)
{
    assert_ok(use_graph("{'main':{'callees':[]}}"));
    assert_ok(run("# one\rx = %%\r\n# two\r%x", CL_AS_NAMES));
    cr_assert_str_eq(cl_buffer_text(&out), "main\n");
    assert_fails(run("# one\r# two\r\n@", CL_AS_NAMES), "q:3:1");
}
