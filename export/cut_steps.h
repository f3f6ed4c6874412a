/* cut_steps.h: a cut being made, and its steps in the order in which they run. */
#ifndef CRITLINE_EXPORT_CUT_STEPS_H
#define CRITLINE_EXPORT_CUT_STEPS_H

#include "export/cut.h"
#include "schema/writer.h"

typedef enum { CL_PLOT_BUSY_TRACKS, CL_PLOT_ANY_BUSY, CL_PLOT_BYTES, CL_PLOT_VALUE } cl_plot_sort;

typedef struct {
    int64_t id;
    int64_t parent_id; /* or 0 */
    int64_t capacity;
    int64_t peak;
    int64_t peak_at;
    int64_t count;
    size_t first_lane; /* a position in its node's `lanes` */
    size_t rows;
    cl_plot_sort sort; /* of its group's plot */
    cl_pairs samples;  /* of a counter */
    bool is_group;
} cl_cut_track;

typedef struct {
    const cl_node *source;
    CL_VEC(cl_cut_track) tracks; /* none if the node is cut away */
    CL_VEC(cl_lane) lanes;
    /* With new ids and parents. Names and `previous` are the source's until they are written, and
     * a stand-in for a lost cause has the name 0. */
    CL_VEC(cl_interval) intervals;
    CL_VEC(int64_t) source_ids; /* of each interval; 0 for a stand-in */
    size_t tracked_count;
} cl_cut_node;

typedef struct {
    cl_reader *reader;
    const cl_profile *profile;
    const cl_cut_options *options;
    cl_progress *progress;
    cl_error *error;
    cl_cut_node *nodes; /* one for each of the profile's */
    cl_map indexes;     /* from a source's id to the new index */
    CL_VEC(cl_edge) edges;
    int64_t clipped_count;
    int64_t lost_count; /* of edges */
    bool lacks_tracks;
    cl_writer *writer;
} cl_cut;

/* The new id of one of the source's intervals, or 0. */
static inline int64_t cl_cut_id(const cl_cut *cut, int64_t source_id)
{
    uint32_t index = cl_map_get(&cut->indexes, (uint64_t)source_id);
    return index ? cl_id(cl_id_node(source_id), index) : 0;
}

static inline bool cl_cut_drops_call(const cl_cut *cut, const cl_interval *interval)
{
    return cl_cut_options_drop(cut->options, interval->kind, interval->stop - interval->start);
}

/* NULL unless the node of this id is kept. */
cl_cut_node *cl_cut_node_of(const cl_cut *cut, int64_t id);

/* Appends an interval to its node, and replaces its id, which is the source's or 0. */
int cl_cut_keep(cl_cut *cut, cl_cut_node *node, cl_interval *interval);

int cl_cut_select(cl_cut *cut); /* tracks, lanes, and the intervals on them */
int cl_cut_link(cl_cut *cut);   /* edges and events */
int cl_cut_write_edges(cl_cut *cut);
int cl_cut_write_summaries(cl_cut *cut, cl_cut_node *node);
int cl_cut_write_rows(cl_cut *cut);
int cl_cut_write_catalog(cl_cut *cut);

#endif
