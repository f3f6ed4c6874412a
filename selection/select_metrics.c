#include <stdio.h>
#include <stdlib.h>

#include "base/sort.h"
#include "schema/model.h"
#include "selection/selectors.h"

static int keep(const cl_selector_call *call, const char *key, const char *comparison, double bound,
                cl_set *out)
{
    cl_metric metric = cl_metric_find(call->graph, key);
    CL_EACH_MEMBER (function, call->inputs[0]) {
        if (cl_compare(cl_metric_get(call->graph, metric, function), comparison, bound))
            cl_set_add(out, function);
    }
    return 0;
}

int cl_select_compared(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    (void)error;
    return keep(call, call->selector->metric, call->arguments[0].text, call->arguments[1].number,
                out);
}

int cl_select_flagged(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    (void)error;
    return keep(call, call->selector->metric, "!=", 0, out);
}

int cl_select_having(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    (void)error;
    const char *key = call->argument_count ? call->arguments[0].text : call->selector->metric;
    return keep(call, key, ">=", -INFINITY, out);
}

int cl_select_by_metric(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    (void)error;
    const cl_literal *arguments = call->arguments;
    return keep(call, arguments[0].text, arguments[1].text, arguments[2].number, out);
}

int cl_select_by_kind(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    const char *kind = call->arguments[0].text;
    if (cl_kind_named(kind) == CL_KIND_COUNT)
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "no kind is named \"%.60s\"; try \"task\", \"range\" or \"copy\"", kind);
    char key[64];
    (void)snprintf(key, sizeof key, "kind.%s", kind);
    return keep(call, key, "!=", 0, out);
}

int cl_select_inline(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    (void)error;
    static const char *const keys[] = {"inlineInfo.markedInline", "inlineInfo.markedAlwaysInline",
                                       "inlineInfo.isTemplate", "isInlined"};
    for (size_t i = 0; i < CL_COUNT(keys); i++)
        keep(call, keys[i], "!=", 0, out);
    return 0;
}

typedef struct {
    double value;
    cl_function function;
} ranked;

static int compare_ranks(const void *first, const void *second, void *graph)
{
    const ranked *a = first;
    const ranked *b = second;
    if (a->value != b->value)
        return CL_COMPARE(b->value, a->value);
    return strcmp(cl_function_name(graph, a->function), cl_function_name(graph, b->function));
}

typedef CL_VEC(ranked) ranking;

/* The members of the input that have the metric, largest first. */
static int rank(const cl_selector_call *call, const char *key, ranking *ranks, cl_error *error)
{
    cl_metric metric = cl_metric_find(call->graph, key);
    if (cl_array_reserve(ranks, cl_set_count(call->inputs[0]) + 1))
        return cl_fail_memory(error);
    CL_EACH_MEMBER (function, call->inputs[0]) {
        double value = cl_metric_get(call->graph, metric, function);
        if (!isnan(value))
            ranks->items[ranks->count++] = (ranked){value, function};
    }
    if (ranks->count)
        qsort_r(ranks->items, ranks->count, sizeof *ranks->items, compare_ranks, call->graph);
    return 0;
}

int cl_select_top(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    const char *key = call->argument_count > 1 ? call->arguments[1].text : call->selector->metric;
    ranking ranks = {0};
    if (rank(call, key, &ranks, error))
        return -1;
    for (size_t i = 0; i < ranks.count && i < (size_t)call->arguments[0].number; i++)
        cl_set_add(out, ranks.items[i].function);
    cl_vec_free(&ranks);
    return 0;
}

int cl_select_dominant(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    double share = call->argument_count ? call->arguments[0].number : 0.5;
    if (share <= 0 || share > 1)
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "the share must be above 0 and at most 1, such as 0.9");
    if (!cl_metric_find(call->graph, call->selector->metric))
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "there are no models: give critline select --models FILE");
    ranking ranks = {0};
    if (rank(call, call->selector->metric, &ranks, error))
        return -1;
    double total = 0;
    for (size_t i = 0; i < ranks.count; i++)
        total += ranks.items[i].value;
    double taken = 0;
    for (size_t i = 0; i < ranks.count && taken < share * total; i++) {
        cl_set_add(out, ranks.items[i].function);
        taken += ranks.items[i].value;
    }
    cl_vec_free(&ranks);
    return 0;
}
