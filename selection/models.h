/* models.h: the answer of `critline model --json`, as metrics such as "model.predicted". */
#ifndef CRITLINE_SELECTION_MODELS_H
#define CRITLINE_SELECTION_MODELS_H

#include "selection/call_graph.h"

#define CL_PREDICTED_METRIC "model.predicted"

/* Call it last before linking. A name that the graph lacks is added. */
int cl_models_read(cl_call_graph *graph, const char *path, cl_error *error);

#endif
