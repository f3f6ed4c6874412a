/* census.h: the sums of a scope's intervals, for each kind and name and for each way of nesting.
 * Memory follows the number of names and nestings, not of intervals. Threads number those as they
 * meet them, so the numbers differ from run to run, but the sums do not. */
#ifndef CRITLINE_ANALYSIS_STATISTICS_CENSUS_H
#define CRITLINE_ANALYSIS_STATISTICS_CENSUS_H

#include "analysis/scope/scan.h"
#include "analysis/statistics/distribution.h"
#include "base/intern.h"

enum { CL_MAX_LABELS = 100000, CL_MAX_NESTINGS = 50000 };

/* Times count only what lies in the window, and stop at INT64_MAX. */
typedef struct {
    int64_t count;
    int64_t total;
    int64_t self;    /* outside its children and its waits */
    int64_t waiting; /* blocked or ready, at any depth */
} cl_sums;

typedef struct {
    cl_sums sums;
    int64_t cut_count;         /* those that reach beyond the window */
    cl_distribution durations; /* whole ones */
} cl_label_sums;

/* A label, which is a kind and a name, inside a chain of others. */
typedef struct {
    uint32_t parent; /* a lower number, or 0 */
    uint32_t label;
} cl_nesting;

/* Item i of a vector is about number i + 1. */
typedef struct {
    CL_VEC(cl_label_sums) labels;
    CL_VEC(cl_sums) nestings; /* waits and instances have none */
} cl_census_sums;

typedef struct {
    cl_intern labels;   /* a byte for the kind, the name, a NUL and the line */
    cl_intern nestings; /* of cl_nesting */
    bool too_many_nestings;
    cl_census_sums sums;
} cl_census;

/* What a census does with source lines. `{0}` ignores them, which is quicker. */
typedef struct {
    bool splits;      /* each line of a name gets a label, and intervals with none are left out */
    const char *only; /* the end of the lines whose intervals count, or NULL */
} cl_census_lines;

/* Free the census whether or not this succeeds. `progress` may be NULL. */
int cl_census_take(cl_reader *reader, const cl_scope *scope, cl_census_lines lines,
                   cl_progress *progress, cl_census *census, cl_error *error);
void cl_census_free(cl_census *census);

cl_kind cl_label_kind(const cl_census *census, uint32_t label);
const char *cl_label_name(const cl_census *census, uint32_t label);
const char *cl_label_line(const cl_census *census, uint32_t label); /* "" unless it splits */

/* By the kind's number, then by name, and then by line. */
int cl_label_compare(const cl_census *census, uint32_t first, uint32_t second);

/* Whether its intervals are something that is done: waits and instances are not. */
static inline bool cl_kind_is_activity(cl_kind kind)
{
    return !cl_kind_is_wait(kind) && kind != CL_KIND_INSTANCE;
}

void cl_sums_add(cl_sums *sums, const cl_sums *more);

#endif
