/* carried_path.h: the path of a cut, which is the part of its run's path that it carries. */
#ifndef CRITLINE_ANALYSIS_PATH_CARRIED_PATH_H
#define CRITLINE_ANALYSIS_PATH_CARRIED_PATH_H

#include "analysis/part/carried.h"
#include "analysis/path/doubt/unlinked.h"
#include "analysis/path/steps.h"

/* A step's gap, doubt and side, as a cut stores them. */
int64_t cl_step_code(const cl_step *step);

/* The steps have their doubts already. One whose slot is 0 is in work that the cut leaves out. */
int cl_carried_path_read(cl_graph *graph, const cl_carried *carried, cl_walk *walk,
                         cl_unlinked_tracks *unlinked, cl_error *error);

#endif
