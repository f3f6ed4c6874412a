/* statistics.h: how often each kind and name ran, and for how long. See docs/statistics.md.
 * Those of the whole run come from a pass, so they are found once. */
#ifndef CRITLINE_ANALYSIS_STATISTICS_STATISTICS_H
#define CRITLINE_ANALYSIS_STATISTICS_STATISTICS_H

#include "analysis/passes/results.h"
#include "analysis/statistics/census.h"

/* One kind and name. Times are nanoseconds. */
typedef struct {
    cl_kind kind;
    const char *name;
    cl_sums sums;
    int64_t cut_count;
    int64_t mean;
    int64_t deviation;
    int64_t min;
    int64_t p50;
    int64_t p90;
    int64_t p99;
    int64_t max;
    bool is_exact; /* whether the percentiles are */
} cl_statistic;

typedef struct {
    CL_VEC(cl_statistic) rows; /* of every kind, by falling total time */
    cl_results results;        /* holds the names */
} cl_statistics;

/* Those of the scope's nodes, over all of the run's time. Free them whether or not this succeeds.
 * `progress` may be NULL. */
int cl_statistics_get(const cl_profile *profile, const cl_scope *scope, cl_progress *progress,
                      cl_statistics *statistics, cl_error *error);
void cl_statistics_free(cl_statistics *statistics);

typedef enum {
    CL_BY_NAME,
    CL_TOP_DOWN,
    CL_BOTTOM_UP,
    CL_BY_LINE,
    CL_VIEW_COUNT
} cl_statistics_view;

static inline bool cl_view_is_tree(cl_statistics_view view)
{
    return view == CL_TOP_DOWN || view == CL_BOTTOM_UP;
}

typedef struct {
    cl_scope scope;
    cl_statistics_view view;
    uint64_t kinds;     /* a bit for each; with none, all but waits and instances */
    const char *source; /* the end of the lines whose intervals count, or NULL for all intervals */
} cl_statistics_query;

/* Reads "KIND,KIND", or "all". */
int cl_statistics_parse_kinds(const char *text, uint64_t *kinds, cl_error *error);

/* What the API and the command line answer. NULL on failure. */
json_t *cl_statistics_answer(cl_reader *reader, const cl_statistics_query *query,
                             cl_progress *progress, cl_error *error);

void cl_statistics_add_csv(cl_buffer *out, cl_statistics_view view, const json_t *answer);

#endif
