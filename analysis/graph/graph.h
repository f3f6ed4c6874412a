/* graph.h: a profile's intervals and the edges into them, read as they are needed.
 * A vertex is named by its slot, a dense number that suits arrays; 0 is none. Times are shown ones.
 * A graph belongs to one thread, and uses the reader that it was opened with.
 * Nothing here fails outright: the first failure is kept for cl_graph_check, and vertices that
 * cannot be read are empty. */
#ifndef CRITLINE_ANALYSIS_GRAPH_GRAPH_H
#define CRITLINE_ANALYSIS_GRAPH_GRAPH_H

#include "base/json.h"
#include "base/map.h"
#include "base/progress.h"
#include "base/sort.h"
#include "base/vec.h"
#include "schema/rows.h"

typedef uint32_t cl_vertex_slot;

/* An edge into a vertex. */
typedef struct {
    int64_t at; /* or CL_NO_TIME: at the end of `from` */
    cl_vertex_slot from;
    cl_edge_kind kind;
} cl_input_edge;

typedef struct {
    int64_t id;
    int64_t start;
    int64_t stop;
    int64_t created; /* these two may be CL_NO_TIME */
    int64_t ready;
    uint64_t operation; /* as in cl_interval */
    cl_vertex_slot parent;
    cl_vertex_slot top;      /* its outermost ancestor, or itself */
    cl_vertex_slot previous; /* what it waited behind: see docs/schema.md */
    uint32_t name;
    uint32_t attributes;
    uint32_t first_edge; /* a place in its block's `edges` */
    uint32_t edge_count;
    uint8_t kind;    /* as stored, but a top-level range of a `kernel_group` is a kernel */
    bool in_runtime; /* it is, or is nested in, work of the runtime */
} cl_vertex;

/* Whether it is the application's work. An asynchronous span is that only if something launched it:
 * any other merely labels a stretch of time. */
static inline bool cl_vertex_is_work(const cl_vertex *vertex)
{
    return cl_kind_is_work(vertex->kind) ||
           (vertex->kind == CL_KIND_ASYNC && vertex->created != CL_NO_TIME);
}

enum { CL_GRAPH_SHIFT = 7, CL_GRAPH_BLOCK = 1 << CL_GRAPH_SHIFT };

/* Vertices are loaded, and dropped again, a block at a time. */
typedef struct {
    cl_vertex vertices[CL_GRAPH_BLOCK];
    size_t size; /* in bytes */
    cl_input_edge edges[];
} cl_graph_block;

typedef struct {
    cl_reader *reader;
    const cl_profile *profile;
    cl_progress *progress;
    size_t slot_count;
    CL_VEC(cl_vertex_slot) node_starts; /* the slot of each node's index 0 */
    CL_VEC(cl_graph_block *) blocks;    /* NULL where one is not loaded */
    CL_VEC(uint32_t) loaded;            /* block numbers, oldest first */
    size_t loaded_size;
    size_t size_limit;
    CL_VEC(cl_input_edge) scratch; /* the edges of the block that is being loaded */
    cl_map roles; /* by kind and id of name: a bit for each role, and one more so that none is 0 */
    uint64_t kinds_with_roles; /* a bit for each */
    cl_pairs kernel_lanes;     /* (first id, last id) of each lane of a `kernel_group`, in order */
    cl_pairs background_lanes; /* the same, of a `background_group` */
    bool failed;
    cl_error error;
} cl_graph;

/* Reads no interval yet. Close the graph whether or not this succeeds. `progress` may be NULL. */
int cl_graph_open(cl_graph *graph, cl_reader *reader, cl_progress *progress, cl_error *error);
void cl_graph_close(cl_graph *graph);

/* Returns 0, or -1 with the first failure. */
int cl_graph_check(const cl_graph *graph, cl_error *error);

/* Takes a tree that was made from the graph, and returns it if the graph has not failed. A NULL
 * tree counts as a lack of memory. */
json_t *cl_graph_answer(cl_graph *graph, json_t *tree, cl_error *error);

/* Notes a lack of memory if `status` is not 0. Returns whether all is still well. */
bool cl_graph_allocated(cl_graph *graph, int status);

/* 0 if the profile has no such interval. */
cl_vertex_slot cl_graph_slot(const cl_graph *graph, int64_t id);

/* This and cl_graph_trim are only for the inline functions below. */
const cl_graph_block *cl_graph_load(cl_graph *graph, cl_vertex_slot slot);

static inline const cl_graph_block *cl_graph_block_of(cl_graph *graph, cl_vertex_slot slot)
{
    const cl_graph_block *block = graph->blocks.items[slot >> CL_GRAPH_SHIFT];
    return block ? block : cl_graph_load(graph, slot);
}

/* Valid until cl_graph_rest. The slot after any interval's may be asked for too. */
static inline const cl_vertex *cl_vertex_at(cl_graph *graph, cl_vertex_slot slot)
{
    return &cl_graph_block_of(graph, slot)->vertices[slot % CL_GRAPH_BLOCK];
}

static inline const cl_input_edge *cl_vertex_edges(cl_graph *graph, cl_vertex_slot slot)
{
    const cl_graph_block *block = cl_graph_block_of(graph, slot);
    return block->edges + block->vertices[slot % CL_GRAPH_BLOCK].first_edge;
}

void cl_graph_trim(cl_graph *graph);

/* Call this at the head of every long loop. It drops old blocks if too many are loaded, and returns
 * false after a failure or a cancel. */
static inline bool cl_graph_rest(cl_graph *graph)
{
    if (graph->loaded_size > graph->size_limit || cl_progress_cancelled(graph->progress))
        cl_graph_trim(graph);
    return !graph->failed;
}

/* Whether the profile's traits give it the role. It may replace the reader's current name. */
bool cl_vertex_has_role(cl_graph *graph, cl_vertex_slot slot, cl_trait_key role);

/* Whether it is a top-level interval of the application's own work. */
bool cl_vertex_is_goal(cl_graph *graph, cl_vertex_slot slot);

/* Whether it is a goal that would make the run longer by ending later. */
bool cl_vertex_may_end_run(cl_graph *graph, cl_vertex_slot slot);

/* "" on failure. Valid until the reader gives another name. */
const char *cl_vertex_name(cl_graph *graph, cl_vertex_slot slot);

#endif
