/* measured.h: a profile's names, calls and measurements, added to a call graph.
 * A name joins the function that has its symbol, its name or its demangled signature.
 * The results of passes become metrics:
 * - the statistics give count, total_ns, self_ns, waiting_ns, mean_ns, min_ns and max_ns;
 * - any other table T that has a column `name`, and shares its own name with a document, gives
 *   "T.COLUMN" for each number or flag, the largest if several rows have one name;
 * - a fact F, or a number F in the intervals' metadata, gives its sum over a name's intervals as
 *   "F", and "F.min", "F.max" and "F.mean". */
#ifndef CRITLINE_SELECTION_MEASURED_H
#define CRITLINE_SELECTION_MEASURED_H

#include "analysis/passes/passes.h"
#include "selection/pipeline.h"

/* Adds to a plan the passes that the query's selectors need. */
int cl_pipeline_plan(const cl_pipeline *pipeline, cl_plan *plan, cl_error *error);

/* Adds the names and calls, and the metrics that the query needs, running just the passes that give
 * them. Every name in the profile gets the metric "measured". Link the graph afterwards. */
int cl_call_graph_measure(cl_call_graph *graph, cl_reader *reader, const cl_pipeline *pipeline,
                          cl_progress *progress, cl_error *error);

/* A profile's own names. Those of a C++ function differ from its name in the graph. */
typedef struct {
    cl_intern texts;
    cl_functions functions; /* by number of text, less 1 */
} cl_measured_names;

/* The same for an empty graph, and it also loads the results in the list `more`, which may be NULL.
 * Free the names whether or not this succeeds. */
int cl_call_graph_of_profile(cl_call_graph *graph, cl_reader *reader, const cl_pipeline *pipeline,
                             const char *more, cl_measured_names *names, cl_progress *progress,
                             cl_error *error);
void cl_measured_names_free(cl_measured_names *names);

#endif
