/* steps.h: a cut being read into the builder's parts, and its steps in the order in which they run.
 * The source is laid out and linked already, so the parts are ready-made (builder/part.h). */
#ifndef CRITLINE_IMPORTER_CUT_STEPS_H
#define CRITLINE_IMPORTER_CUT_STEPS_H

#include "analysis/part/carried.h"
#include "importer/builder/build.h"
#include "importer/cut/cut.h"

/* A lane of the source, on a track that is kept. */
typedef struct {
    cl_lane lane;
    uint32_t track; /* in its node's part */
} cl_cut_lane;

typedef struct {
    cl_reader *reader;
    const cl_profile *profile;
    const cl_cut_options *options;
    cl_error *error;
    cl_build build; /* it has the nodes that are kept */
    CL_VEC(cl_cut_lane) lanes;
    CL_VEC(int64_t) kept; /* the source's ids of the intervals kept, in order of keeping */
    cl_map indexes;       /* from those to their new indexes */
    cl_map names;         /* from the id of a source's name to its number in the part */
    int64_t clipped_count;
    int64_t lost_count; /* of edges */
    bool lacks_tracks;
    bool carries; /* the next two, which are of the whole run */
    cl_carried carried;
    cl_carried_numbers carried_lists[CL_CARRIED_LISTS];
} cl_cut;

/* Whether anything of the source is left out, once the intervals have been read. */
static inline bool cl_cut_is_part(const cl_cut *cut)
{
    const cl_scope *window = &cut->options->scope;
    return cut->lacks_tracks || cut->clipped_count || cut->options->least_call > 0 ||
           window->start > cut->profile->start || window->stop < cut->profile->stop;
}

/* The part of the node that an id belongs to, or NULL if that node is cut away. */
static inline cl_part *cl_cut_part(const cl_cut *cut, int64_t id)
{
    cl_node_build *node = cl_build_node_of(&cut->build, id);
    return node ? &node->part : NULL;
}

/* The new id of one of the source's intervals, or 0. */
static inline int64_t cl_cut_id(const cl_cut *cut, int64_t source_id)
{
    uint32_t index = cl_map_get(&cut->indexes, (uint64_t)source_id);
    return index ? cl_id(cl_id_node(source_id), index) : 0;
}

/* A shown time as the node of `id` stores it. One beyond all times stays so, without overflow. */
static inline int64_t cl_cut_stored_time(const cl_profile *profile, int64_t id, int64_t shown)
{
    return CL_MAX(CL_MIN(shown, 4 * CL_MAX_TIME), -4 * CL_MAX_TIME) -
           cl_profile_offset(profile, id);
}

/* Notes the new index of a source's interval, and gives the interval its name in the part. */
int cl_cut_keep(cl_cut *cut, cl_part *part, cl_interval *interval, uint32_t index);

/* Adds an event, at a stored time, in the place of work that the path waits for and the cut lacks.
 */
int cl_cut_add_held_up(cl_cut *cut, cl_part *part, int64_t time, int64_t *id);

int cl_cut_tracks(cl_cut *cut); /* and nodes, counters and the list of lanes */
int cl_cut_intervals(cl_cut *cut);
int cl_cut_causes(cl_cut *cut);   /* edges and events */
int cl_cut_metadata(cl_cut *cut); /* operations and attributes */
int cl_cut_messages(cl_cut *cut);
int cl_cut_whole_run(cl_cut *cut);
void cl_cut_span_window(cl_cut *cut); /* once the nodes are built */

#endif
