/* reasons.h: why a prediction's range is as wide as it is, in words. */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_REASONS_H
#define CRITLINE_ANALYSIS_WHAT_IF_REASONS_H

#include "analysis/path/path.h"
#include "analysis/what_if/moving/moving.h"

/* What each doubt adds to the range's width. */
typedef struct {
    int64_t unexplained;
    cl_moving_widths moving;
    int64_t nested_tasks;
    int64_t overtaking;
    int64_t senders;
    int64_t cores;
} cl_range_widths;

/* A list of {"code", "message"}, without what hardly matters. NULL if there is no memory. */
json_t *cl_range_reasons(const cl_path_head *path, bool is_cut, const cl_range_widths *widths);

#endif
