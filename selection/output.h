/* output.h: a selection as text. Names are mangled where they can be, sorted, and given once. */
#ifndef CRITLINE_SELECTION_OUTPUT_H
#define CRITLINE_SELECTION_OUTPUT_H

#include "selection/pipeline.h"

typedef enum { CL_AS_NAMES, CL_AS_SCOREP, CL_AS_CAPI_JSON } cl_selection_format;

/* Both return 0, or -1 if there is no memory. */
int cl_selection_write(cl_buffer *out, const cl_pipeline *pipeline, const cl_call_graph *graph,
                       const cl_selection *selection, cl_selection_format format);

/* Lines about what each step kept, and then why each name was chosen. */
int cl_selection_explain(cl_buffer *out, const cl_pipeline *pipeline, const cl_call_graph *graph,
                         const cl_selection *selection);

/* Why one function was chosen: its steps from the last to the first, on one line with no end. */
int cl_selection_reasons(cl_buffer *out, const cl_pipeline *pipeline, const cl_call_graph *graph,
                         const cl_selection *selection, cl_function function);

/* Whether a step reads a metric that nothing has. If so, `note` says where, and suggests one. */
bool cl_step_lacks_metric(const cl_pipeline *pipeline, size_t number, const cl_call_graph *graph,
                          cl_error *note);

#endif
