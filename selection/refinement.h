/* refinement.h: the selectors that choose what to measure next, after PIRA. See docs/refine.md. */
#ifndef CRITLINE_SELECTION_REFINEMENT_H
#define CRITLINE_SELECTION_REFINEMENT_H

#include "selection/selectors.h"

/* select_statements.c, select_hot_spots.c, select_imbalance.c */
cl_selector_function cl_select_aggregated, cl_select_call_sites;
cl_selector_function cl_select_runtime_step, cl_select_time_share;
cl_selector_function cl_select_imbalanced, cl_select_lide_round;

/* Metrics whose keys start so are carried from round to round. */
#define CL_LASTING_METRICS "LIData."

/* Set on a function that a Score-P filter is to name only where it is called. */
#define CL_CALL_SITE_METRIC "only_call_sites"

#define CL_AGGREGATED_METRIC "aggregated_statements"

/* A missing value is 0. */
static inline double cl_metric_or_zero(const cl_call_graph *graph, cl_metric metric,
                                       cl_function function)
{
    double value = cl_metric_get(graph, metric, function);
    return value > 0 ? value : 0;
}

/* Sets CL_AGGREGATED_METRIC on each function: the statements of all that it reaches, itself
 * included, each counted once. Returns the metric, or 0 on failure. */
cl_metric cl_aggregate_statements(const cl_selector_call *call, cl_error *error);

/* Finds `main`, and makes `reached`, which is {0}, the set of all that it reaches. Free the set
 * whether or not this succeeds. */
int cl_reach_from_main(const cl_selector_call *call, cl_function *main_function, cl_set *reached,
                       cl_error *error);

/* The place of a string argument among words that end with NULL, or -1 with the error set. It is 0
 * if the argument is left out. */
int cl_choose_word(const cl_selector_call *call, size_t argument, const char *const *words,
                   cl_error *error);

/* Removes from `out` what is not in the selector's first input. */
void cl_keep_input(const cl_selector_call *call, cl_set *out);

#endif
