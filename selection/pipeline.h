/* pipeline.h: a query in the language of docs/selection.md, parsed and evaluated.
 *
 *     cl_pipeline_parse or cl_pipeline_read
 *     cl_metacg_read, cl_call_graph_measure, or both; then cl_call_graph_link
 *     cl_pipeline_run, and then output.h
 *
 * A parsed query is a list of steps, each after its inputs, so nothing recurses. */
#ifndef CRITLINE_SELECTION_PIPELINE_H
#define CRITLINE_SELECTION_PIPELINE_H

#include "selection/selectors.h"

typedef struct {
    uint32_t source; /* in the pipeline's `texts` */
    uint32_t line;
    uint32_t column;
} cl_query_place;

typedef struct {
    const cl_selector *selector; /* NULL for a predefined set */
    size_t predefined;           /* for such a set, its place in the options' list */
    cl_literal arguments[CL_MAX_LITERALS];
    size_t argument_count;
    size_t inputs[CL_MAX_SELECTOR_INPUTS]; /* earlier steps */
    size_t input_count;
    uint32_t label; /* in `texts`: the name that it was first given, or 0 */
    cl_query_place place;
    bool is_used; /* an output depends on it */
} cl_pipeline_step;

typedef enum { CL_OUTPUT_INSTRUMENT, CL_OUTPUT_BEGIN, CL_OUTPUT_END } cl_output_role;

typedef struct {
    size_t step;
    cl_output_role role;
    uint32_t level;       /* in `texts`, or 0 */
    uint32_t invocations; /* in `texts`, as JSON pairs: "[1,10],[100,100]"; or 0 */
} cl_pipeline_output;

typedef struct {
    CL_VEC(cl_pipeline_step) steps;
    CL_VEC(cl_pipeline_output) outputs;
    cl_intern texts;
} cl_pipeline;

typedef struct {
    const char *const *predefined; /* names without the %, ending with NULL; or NULL */
    bool may_import;
} cl_pipeline_options;

/* Both want a pipeline that is {0}; free it whether or not they succeed. A mistake is reported as
 * "SOURCE:LINE:COLUMN: ...". Imports are found beside `source`. */
int cl_pipeline_parse(cl_pipeline *pipeline, const char *text, const char *source,
                      const cl_pipeline_options *options, cl_error *error);

/* `query` is the path of a file or, if there is none such, the text. */
int cl_pipeline_read(cl_pipeline *pipeline, const char *query, const cl_pipeline_options *options,
                     cl_error *error);

void cl_pipeline_free(cl_pipeline *pipeline);

/* The key of the metric that a step reads, or NULL. */
const char *cl_pipeline_step_metric(const cl_pipeline_step *step);

/* Puts "SOURCE:LINE:COLUMN: " before the error. Returns -1. */
int cl_pipeline_blame(const cl_pipeline *pipeline, cl_query_place place, cl_error *error);

typedef struct {
    cl_call_graph *graph;     /* linked */
    const cl_set *predefined; /* one for each name in the options, in that order */
    cl_progress *progress;    /* may be NULL */
} cl_pipeline_context;

typedef struct {
    cl_set chosen;       /* the union of the outputs */
    CL_VEC(cl_set) sets; /* of each step that is used */
} cl_selection;

/* Free the selection whether or not this succeeds. */
int cl_pipeline_run(const cl_pipeline *pipeline, const cl_pipeline_context *context,
                    cl_selection *selection, cl_error *error);
void cl_selection_free(cl_selection *selection);

#endif
