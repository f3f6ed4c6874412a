/* build.h: from parts to a profile.
 * 1. cl_build_open starts the file.
 * 2. On any thread, as soon as a node's part is filled, cl_build_node lays out and writes its
 *    items. The node then keeps in memory only its names and what it wants from other nodes.
 * 3. cl_build_publish finds what one log refers to in another, aligns the clocks, and writes each
 *    node's edges, events, names and operations, and then the small tables. */
#ifndef CRITLINE_IMPORTER_BUILDER_BUILD_H
#define CRITLINE_IMPORTER_BUILDER_BUILD_H

#include "base/progress.h"
#include "base/stash.h"
#include "base/workers.h"
#include "importer/builder/part.h"
#include "schema/writer.h"

/* A track with its place in the tree and its share of the node's intervals. */
typedef struct {
    cl_track track;
    uint32_t parent; /* a position in the node's `tracks`, or 0 */
    uint32_t first;  /* the index of its first interval */
    uint32_t count;
    uint32_t top_count; /* how many of them are top-level */
    uint32_t rows;
    uint32_t first_lane;
    uint32_t track_count; /* of a group, whose tracks come right after it */
    int64_t peak;
    int64_t peak_at;
} cl_placed_track;

/* A key that must be looked for in the other logs: this one refers to it and does not define it,
 * or it is a barrier, at which others may arrive too. If anything here waits for the key, a local
 * event, its stub, takes the edges that come from the other nodes. */
typedef struct {
    uint64_t id;
    int64_t time;     /* the earliest at which something here needed it */
    int64_t actor_id; /* the interval that has the key, once linked, or 0 */
    uint32_t stub;    /* the index of the stub, or 0 */
    uint32_t
        arrivals; /* the index of the event that joins this log's arrivals at a barrier, or 0 */
    bool needs_stub;
    bool found; /* in some log */
} cl_wanted;

/* An edge within the node. */
typedef struct {
    int64_t at;
    uint32_t from;
    uint32_t to_offset : 29; /* from the chunk's first interval */
    uint32_t kind : 3;
} cl_local_edge;

/* An edge from an item that may be in another log. */
typedef struct {
    int64_t at;
    int64_t arrived; /* when a message was received */
    uint32_t to;
    uint32_t wanted; /* its cause, as a place in the node's `wanted` */
    cl_edge_kind kind;
} cl_open_edge;

typedef CL_VEC(cl_local_edge) cl_local_edges;

/* The edges into CL_CHUNK consecutive intervals. */
enum { CL_CHUNK = 1 << 17 };
typedef struct {
    cl_local_edges edges;
    cl_ticket ticket; /* for `edges`, while they are parked */
    CL_VEC(cl_open_edge) open;
} cl_edge_chunk;

typedef struct {
    cl_part part;
    int64_t finishing_work;         /* its share of the progress bar in cl_build_publish */
    CL_VEC(cl_placed_track) tracks; /* in display order, from 1 */
    CL_VEC(cl_lane) lanes;
    cl_indexes order;    /* the item at each interval index */
    cl_indexes previous; /* by interval index */
    uint32_t tracked_count;
    uint32_t event_count; /* of those that become intervals, not counting stubs */
    uint32_t interval_count;
    int64_t start;
    int64_t stop;
    uint32_t event_names[CL_EVENT_SORT_COUNT];
    uint32_t shared_event_name;  /* for a stub whose key was found */
    uint32_t unknown_event_name; /* for any other stub */

    CL_VEC(cl_wanted) wanted;
    CL_VEC(cl_edge_chunk) chunks;
    CL_VEC(uint64_t) wanted_operations;
    CL_VEC(uint64_t) foreign_slices; /* that its operations are parts of, and it has no row for */
    /* For the vectors of the part that wait in the stash between steps. */
    cl_ticket parked_blocks, parked_slots, parked_events, parked_operations, parked_shard_launches;
    cl_ticket parked_messages;

    int64_t offset;
    cl_edges linked;   /* the edges into this node that linking found, in order of effect */
    cl_pairs outgoing; /* (cause's index, effect's id) of such edges out of this node */
    cl_operation_rows borrowed; /* its operations that other logs describe */
} cl_node_build;

/* Appends the text, or the JSON object, that a note stands for. */
typedef void cl_describer(const cl_glossary *glossary, const uint64_t *note, size_t count,
                          cl_buffer *out);

typedef struct {
    /* The settings. */
    cl_workers *workers;
    cl_progress *progress; /* may be NULL */
    cl_clock clock;
    cl_describer *describe_name;
    cl_describer *describe_attributes;
    int (*add_results)(void *context, cl_writer *writer, cl_error *error); /* may be NULL */
    void *results_context;

    cl_writer *writer;
    cl_stash stash;
    cl_node_build *nodes; /* in order of number */
    size_t node_count;
    cl_dictionary dictionary;
    cl_warnings warnings;
    cl_buffer clock_report; /* JSON; empty if no message crossed nodes */
} cl_build;

/* `build` is zero but for its settings. This makes room for the nodes, which the caller then counts
 * in `node_count`. Call cl_build_close whether or not it succeeds. */
int cl_build_open(cl_build *build, const char *path, size_t most_nodes, cl_error *error);
int cl_build_node(cl_build *build, cl_node_build *node, cl_error *error);
int cl_build_publish(cl_build *build, const char *format, int64_t origin, cl_error *error);
void cl_build_close(cl_build *build);

/* The node that an id belongs to, or NULL. */
cl_node_build *cl_build_node_of(const cl_build *build, int64_t id);

#endif
