/* selectors.h: the selectors of docs/selection.md. A new one is a function, declared here, and a
 * row in selectors.c. The parser checks its arguments and inputs against the row. */
#ifndef CRITLINE_SELECTION_SELECTORS_H
#define CRITLINE_SELECTION_SELECTORS_H

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/progress.h"
#include "selection/call_graph.h"

enum { CL_MAX_LITERALS = 16, CL_MAX_SELECTOR_INPUTS = 8 };

typedef enum { CL_LITERAL_TEXT, CL_LITERAL_NUMBER, CL_LITERAL_BOOLEAN } cl_literal_type;

typedef struct {
    cl_literal_type type;
    char *text;        /* of a string; otherwise as it was written */
    double number;     /* a time is in nanoseconds, and true is 1 */
    pcre2_code *regex; /* of a pattern, less any leading @ */
} cl_literal;

typedef struct cl_selector cl_selector;

/* One use of a selector. The graph is linked; a selector may add metrics to it, and nothing else.
 */
typedef struct {
    const cl_selector *selector;
    cl_call_graph *graph;
    const cl_literal *arguments;
    size_t argument_count;
    const cl_set *inputs[CL_MAX_SELECTOR_INPUTS];
    size_t input_count;
    cl_progress *progress; /* may be NULL */
} cl_selector_call;

/* `out` starts as an empty set. */
typedef int cl_selector_function(const cl_selector_call *call, cl_set *out, cl_error *error);

struct cl_selector {
    const char *name;

    /* A letter for each: s string, p pattern, o comparison such as "<=", k key of a metric, n
     * number or time, w whole number from 0, b true or false. Those after a ? may be left out, and
     * a * repeats the one before. */
    const char *arguments;
    const char *example; /* its arguments, for messages */

    size_t least_inputs; /* if this is 1, %% is implied */
    size_t most_inputs;
    cl_selector_function *select;
    const char *metric; /* the key that it reads, or NULL; --explain shows its value */
    const char *needs;  /* results of passes (analysis/passes/passes.h), or NULL; see measured.h */
};

/* Ends with a row of zeros. */
extern const cl_selector cl_selectors[];

/* Also by its name in camel case. NULL if there is none. */
const cl_selector *cl_selector_named(const char *name);

/* False for NAN, which is a missing value. */
bool cl_compare(double value, const char *comparison, double bound);

/* select_sets.c */
cl_selector_function cl_select_all, cl_select_union, cl_select_intersection, cl_select_difference;

/* select_names.c */
cl_selector_function cl_select_by_name, cl_select_by_path;

/* select_metrics.c. The first two read the row's metric: with a comparison and a bound, and as a
 * flag. */
cl_selector_function cl_select_compared, cl_select_flagged, cl_select_having, cl_select_by_metric,
    cl_select_by_kind, cl_select_inline, cl_select_top, cl_select_dominant;

/* select_calls.c */
cl_selector_function cl_select_callers, cl_select_callees, cl_select_call_depth, cl_select_coarse,
    cl_select_roots, cl_select_cycles;

/* select_inclusive.c */
cl_selector_function cl_select_inclusive_statements;

/* select_common_callers.c */
cl_selector_function cl_select_common_callers, cl_select_partial_callers,
    cl_select_distinct_callers;

#endif
