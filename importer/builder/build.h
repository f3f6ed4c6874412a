/* build.h: from parts to a profile. For each node, on any thread, as soon as its log is read:
 *   cl_build_node     nests and orders its items, writes them, and parks what is left
 * then once:
 *   cl_link_nodes     finds what one log refers to in another, and aligns the clocks
 * for each node again:
 *   cl_finish_node    writes its edges, events, names and operations
 * and at last cl_write_catalog fills the small tables. Between steps a node keeps in memory only
 * its names and what it wants from other nodes. */
#ifndef CRITLINE_IMPORTER_BUILDER_BUILD_H
#define CRITLINE_IMPORTER_BUILDER_BUILD_H

#include "base/stash.h"
#include "base/workers.h"
#include "importer/builder/part.h"
#include "schema/writer.h"

/* A row of `tracks`. */
typedef struct {
    cl_track track;
    uint32_t parent;
    uint32_t first; /* the index of its first interval */
    uint32_t count;
    uint32_t top_count; /* of intervals that are nested in none */
    uint32_t rows;
    uint32_t first_lane;
    uint32_t track_count; /* in a group; they follow it */
    int64_t peak;
    int64_t peak_at;
} cl_placed_track;

/* A key that this log refers to and does not define, or defines only in part. */
typedef struct {
    uint64_t id;
    int64_t time;     /* the earliest at which something here needed it */
    int64_t actor_id; /* the interval that has the key, once linked, or 0 */
    uint32_t stub;    /* the event that stands for it here, or 0 if it is only an actor */
    uint32_t own;     /* the event that joins this log's arrivals at a barrier, or 0 */
    bool found;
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
    int64_t arrived; /* for a message */
    uint32_t to;
    uint32_t wanted;
    cl_edge_kind kind;
} cl_open_edge;

typedef CL_VEC(cl_local_edge) cl_local_edges;

/* The edges into CL_CHUNK consecutive intervals. */
enum { CL_CHUNK = 1 << 17 };
typedef struct {
    cl_local_edges edges;
    cl_ticket ticket;
    CL_VEC(cl_open_edge) open;
} cl_edge_chunk;

typedef struct {
    cl_part part;
    CL_VEC(cl_placed_track) tracks; /* by index */
    CL_VEC(cl_lane) lanes;
    CL_VEC(uint32_t) order;    /* the item at each interval index */
    CL_VEC(uint32_t) previous; /* by interval index */
    uint32_t tracked_count;
    uint32_t event_count; /* stubs aside */
    uint32_t interval_count;
    int64_t start;
    int64_t stop;
    uint32_t event_names[CL_EVENT_SORT_COUNT + 2]; /* then those of found and of unknown stubs */

    CL_VEC(cl_wanted) wanted;
    CL_VEC(cl_edge_chunk) chunks;
    CL_VEC(uint64_t) wanted_operations;
    cl_ticket parked_blocks, parked_slots, parked_events, parked_operations;

    int64_t offset;
    CL_VEC(cl_edge) linked;            /* the edges into this node that linking found, by target */
    cl_pairs outgoing;                 /* (index, target's id) of such edges out of it */
    CL_VEC(cl_operation_row) borrowed; /* its operations that other logs describe */
} cl_node_build;

/* Appends the text, or the JSON object, that a note stands for. */
typedef void cl_describer(const cl_glossary *glossary, const uint64_t *note, size_t count,
                          cl_buffer *out);

typedef struct {
    cl_writer *writer;
    cl_workers *workers;
    cl_stash stash;
    cl_clock clock;
    cl_describer *describe_name;
    cl_describer *describe_attributes;
    cl_node_build *nodes; /* in order of number */
    size_t node_count;
    cl_dictionary dictionary;
    cl_warnings warnings;
    cl_buffer clock_report; /* JSON; empty if no message crossed nodes */
} cl_build;

int cl_build_node(cl_build *build, cl_node_build *node, cl_error *error);
int cl_link_nodes(cl_build *build, cl_error *error);
int cl_finish_node(cl_build *build, cl_node_build *node, cl_error *error);
int cl_write_catalog(cl_build *build, cl_error *error);

void cl_node_build_free(cl_node_build *node);

#endif
