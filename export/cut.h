/* cut.h: a smaller profile from a larger one, in memory that follows what is kept.
 * Intervals are clipped to the window and get new ids; tracks keep theirs. A cause that is cut away
 * becomes an event with no causes, so that the critical path knows what it cannot explain. */
#ifndef CRITLINE_EXPORT_CUT_H
#define CRITLINE_EXPORT_CUT_H

#include "analysis/scope/scan.h"

typedef struct {
    cl_scope region;      /* CL_WHOLE_RUN keeps every time and track */
    const int64_t *nodes; /* numbers of the nodes to keep; with none, all */
    size_t node_count;
    int64_t least_call;    /* shorter mapper and runtime calls are left out */
    size_t most_intervals; /* a larger cut is refused, and a window suggested; 0 for no limit */
    const char *name;      /* of the source, for the warning that says what was cut */
} cl_cut_options;

static inline bool cl_cut_options_drop(const cl_cut_options *options, cl_kind kind, int64_t length)
{
    bool is_call = kind == CL_KIND_MAPPER_CALL || kind == CL_KIND_RUNTIME_CALL;
    return is_call && length < options->least_call;
}

/* Adds to a set the tracks that the options choose. Fails if they name a node that is not there. */
int cl_cut_list_tracks(cl_reader *source, const cl_cut_options *options, cl_map *tracks,
                       cl_error *error);

/* Writes a profile at `path`, or nothing. `progress` may be NULL. */
int cl_cut_profile(cl_reader *source, const cl_cut_options *options, const char *path,
                   cl_progress *progress, cl_error *error);

#endif
