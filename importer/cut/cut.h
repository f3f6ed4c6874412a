/* cut.h: a smaller profile from a larger one, in memory that follows what is kept.
 * Intervals are clipped to the window and get new ids; tracks keep theirs. A cause that is cut away
 * becomes an event with no causes. The path, slack and iterations are carried over from the
 * source (analysis/part/carried.h), whose passes run first unless their results are stored. */
#ifndef CRITLINE_IMPORTER_CUT_CUT_H
#define CRITLINE_IMPORTER_CUT_CUT_H

#include "analysis/scope/scope.h"
#include "base/progress.h"
#include "schema/rows.h"

typedef struct {
    cl_scope scope;        /* what is kept; a node that the profile lacks is refused */
    int64_t least_call;    /* shorter mapper and runtime calls are left out */
    size_t most_intervals; /* a larger cut is refused, and a window suggested; 0 for no limit */
    const char *name;      /* of the source, for messages */
} cl_cut_options;

static inline bool cl_cut_drops_call(const cl_cut_options *options, const cl_interval *interval)
{
    bool is_call = interval->kind == CL_KIND_MAPPER_CALL || interval->kind == CL_KIND_RUNTIME_CALL;
    return is_call && interval->stop - interval->start < options->least_call;
}

/* Adds to a set the tracks that the options choose. Fails if they name a node that is not there. */
int cl_cut_list_tracks(cl_reader *source, const cl_cut_options *options, cl_map *tracks,
                       cl_error *error);

/* Visits, in order and unclipped, a lane's intervals that overlap the scope's window. The visitor
 * may use the reader. */
int cl_cut_visit_lane(cl_reader *source, const cl_scope *window, const cl_lane *lane,
                      cl_interval_visitor *visit, void *context, cl_error *error);

/* For a cache of cuts: it changes whenever what they carry may. */
uint64_t cl_cut_revision(void);

/* Writes a profile at `path`, or nothing. `progress` may be NULL. */
int cl_cut_profile(cl_reader *source, const cl_cut_options *options, const char *path,
                   cl_progress *progress, cl_error *error);

#endif
