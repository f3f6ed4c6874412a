#include "selection/selectors.h"
#include "selection/signature.h"

enum { REGEX_STEPS = 1000000, REGEX_HEAP_KIB = 2048 };

typedef struct {
    const cl_selector_call *call;
    pcre2_match_data *data;
    pcre2_match_context *limits;
    cl_signature signature;
    cl_error *error;
} matcher;

/* Each of these three returns 1 for a match, 0 for none, and -1 on failure. */
static int matches(matcher *with, const cl_literal *pattern, const char *text)
{
    int found =
        pcre2_match(pattern->regex, (PCRE2_SPTR)text, strlen(text), 0, 0, with->data, with->limits);
    if (found < PCRE2_ERROR_NOMATCH)
        return cl_fail_as(with->error, CL_BAD_PARAMETER,
                          "the pattern \"%.200s\" takes too long; simplify it", pattern->text);
    return found >= 0;
}

static int name_matches(matcher *with, cl_function function)
{
    const cl_literal *patterns = with->call->arguments;
    size_t count = with->call->argument_count;
    const char *symbol = cl_function_name(with->call->graph, function);
    bool wants_symbol = *patterns->text == '@';
    cl_signature *signature = &with->signature;
    if (wants_symbol && count == 1)
        return matches(with, patterns, symbol);
    if (!strncmp(symbol, "_Z", 2) && !cl_can_demangle())
        return cl_fail_as(with->error, CL_BAD_PARAMETER,
                          "C++ names need libstdc++.so.6; match symbols with \"@PATTERN\"");
    if (cl_signature_read(signature, symbol))
        return cl_fail_memory(with->error);
    int found = matches(with, patterns, wants_symbol ? symbol : signature->name);
    if (found <= 0 || count == 1)
        return found;
    size_t wanted = count == 2 && !strcmp(patterns[1].text, "()") ? 0 : count - 1;
    const char *parameter = signature->parameters;
    found = parameter && signature->parameter_count == wanted;
    for (size_t i = 1; i <= wanted && found > 0; i++, parameter += strlen(parameter) + 1)
        found = matches(with, &patterns[i], parameter);
    return found;
}

static int file_matches(matcher *with, cl_function function)
{
    const cl_call_graph *graph = with->call->graph;
    uint32_t file = graph->functions.items[function].file;
    return file ? matches(with, with->call->arguments, cl_intern_get(&graph->files, file)) : 0;
}

static int select_matching(const cl_selector_call *call, int (*test)(matcher *, cl_function),
                           cl_set *out, cl_error *error)
{
    matcher with = {
        call, pcre2_match_data_create(1, NULL), pcre2_match_context_create(NULL), {0}, error};
    int found = with.data && with.limits ? 0 : cl_fail_memory(error);
    if (!found) {
        pcre2_set_match_limit(with.limits, REGEX_STEPS);
        pcre2_set_heap_limit(with.limits, REGEX_HEAP_KIB);
    }
    CL_EACH_MEMBER (function, call->inputs[0]) {
        if (found < 0 || cl_progress_cancelled(call->progress))
            break;
        found = test(&with, function);
        if (found > 0)
            cl_set_add(out, function);
    }
    pcre2_match_data_free(with.data);
    pcre2_match_context_free(with.limits);
    cl_signature_free(&with.signature);
    return found < 0 ? -1 : 0;
}

int cl_select_by_name(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    return select_matching(call, name_matches, out, error);
}

int cl_select_by_path(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    return select_matching(call, file_matches, out, error);
}
