/* activity.h: what a step of the path is, in the terms of a GPU trace. See docs/pytorch.md. */
#ifndef CRITLINE_ANALYSIS_PATH_ACTIVITY_H
#define CRITLINE_ANALYSIS_PATH_ACTIVITY_H

#include "analysis/graph/names.h"
#include "analysis/path/walk.h"

#define CL_ACTIVITIES(X)              \
    X(CPU, "CPU")                     \
    X(COMPUTE, "GPU compute")         \
    X(COMMUNICATION, "Communication") \
    X(MEMORY, "GPU copies and fills") \
    X(LAUNCH, "Launch delay")         \
    X(UNKNOWN, "Unexplained")

#define CL_ACTIVITY_CONSTANT(name, text) CL_ACTIVITY_##name,
typedef enum { CL_ACTIVITIES(CL_ACTIVITY_CONSTANT) CL_ACTIVITY_COUNT } cl_activity;

const char *cl_activity_name(cl_activity activity);

/* `slot` is what ran or, for a gap, what it held up. */
cl_activity cl_activity_of(cl_names *names, cl_vertex_slot slot, cl_gap_reason gap);

#endif
