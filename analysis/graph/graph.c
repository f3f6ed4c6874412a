#include "analysis/graph/graph.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "schema/tracks.h"

#define MOST_KEPT ((size_t)192 << 20)

static const cl_graph_block empty_block;

static int add_lanes(cl_graph *graph, int64_t track_id, cl_pairs *lanes, cl_error *error)
{
    cl_lane lane;
    for (int64_t row = 0;; row++) {
        int found = cl_lane_get(graph->reader, track_id, row, &lane, error);
        if (found <= 0)
            return found;
        if (cl_vec_push(lanes, (cl_pair){lane.first_id, lane.first_id + lane.count - 1}))
            return cl_fail_memory(error);
    }
}

/* Lists the lanes of the groups that a trait names. Most runs have none, and read nothing. */
static int find_lanes(cl_graph *graph, cl_trait_key group, cl_pairs *lanes, cl_error *error)
{
    const cl_traits *traits = &graph->profile->traits;
    if (!cl_traits_get(traits, group))
        return 0;
    cl_track_row track = {0};
    int found;
    while ((found = cl_track_next(graph->reader, NULL, &track, error)) > 0) {
        if (cl_traits_have(traits, group, track.parent_name) &&
            add_lanes(graph, track.id, lanes, error))
            return -1;
    }
    if (found < 0)
        return -1;
    return cl_sort_pairs(lanes->items, lanes->count) ? cl_fail_memory(error) : 0;
}

static bool lanes_hold(const cl_pairs *lanes, int64_t id)
{
    size_t next = lanes->count ? cl_pairs_lower_bound(lanes->items, lanes->count, id + 1) : 0;
    return next && id <= lanes->items[next - 1].value;
}

int cl_graph_open(cl_graph *graph, cl_reader *reader, cl_progress *progress, cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(reader);
    *graph = (cl_graph){.reader = reader, .profile = profile, .progress = progress};
    graph->size_limit = CL_MIN(MOST_KEPT, cl_memory_cap() / 4);
    for (size_t i = 0; i < profile->traits.count; i++) {
        const cl_trait *trait = &profile->traits.items[i];
        if (cl_trait_is_role(trait->key))
            graph->kinds_with_roles |= UINT64_C(1) << trait->kind;
    }
    size_t blocks = 0;
    for (size_t i = 0; i < profile->node_count; i++) {
        if (cl_vec_push(&graph->node_starts, (cl_vertex_slot)(blocks << CL_GRAPH_SHIFT)))
            return cl_fail_memory(error);
        blocks += ((size_t)profile->nodes[i].interval_count + 1) / CL_GRAPH_BLOCK + 1;
        if (blocks >= UINT32_MAX >> CL_GRAPH_SHIFT)
            return cl_fail(error, "%s: too many intervals to analyse (the limit is 4 billion)",
                           profile->path);
    }
    graph->slot_count = (blocks + 1) << CL_GRAPH_SHIFT;
    if (cl_vec_resize(&graph->blocks, blocks + 1))
        return cl_fail_memory(error);
    if (find_lanes(graph, CL_TRAIT_KERNEL_GROUP, &graph->kernel_lanes, error))
        return -1;
    return find_lanes(graph, CL_TRAIT_BACKGROUND_GROUP, &graph->background_lanes, error);
}

static void drop_oldest(cl_graph *graph, size_t count)
{
    if (!count)
        return;
    for (size_t i = 0; i < count; i++) {
        cl_graph_block **block = &graph->blocks.items[graph->loaded.items[i]];
        graph->loaded_size -= (*block)->size;
        free(*block);
        *block = NULL;
    }
    graph->loaded.count -= count;
    memmove(graph->loaded.items, graph->loaded.items + count,
            graph->loaded.count * sizeof *graph->loaded.items);
}

void cl_graph_close(cl_graph *graph)
{
    drop_oldest(graph, graph->loaded.count);
    cl_vec_free(&graph->node_starts);
    cl_vec_free(&graph->blocks);
    cl_vec_free(&graph->loaded);
    cl_vec_free(&graph->scratch);
    cl_vec_free(&graph->kernel_lanes);
    cl_vec_free(&graph->background_lanes);
    cl_map_free(&graph->roles);
}

void cl_graph_trim(cl_graph *graph)
{
    if (graph->loaded_size > graph->size_limit)
        drop_oldest(graph, graph->loaded.count / 4 + 1);
    if (!graph->failed && cl_progress_check(graph->progress, &graph->error))
        graph->failed = true;
}

int cl_graph_check(const cl_graph *graph, cl_error *error)
{
    if (!graph->failed)
        return 0;
    *error = graph->error;
    return -1;
}

json_t *cl_graph_answer(cl_graph *graph, json_t *tree, cl_error *error)
{
    cl_graph_allocated(graph, !tree);
    if (!cl_graph_check(graph, error))
        return tree;
    json_decref(tree);
    return NULL;
}

bool cl_graph_allocated(cl_graph *graph, int status)
{
    if (status && !graph->failed) {
        graph->failed = true;
        cl_error_set_memory(&graph->error);
    }
    return !graph->failed;
}

cl_vertex_slot cl_graph_slot(const cl_graph *graph, int64_t id)
{
    const cl_node *node = cl_profile_node(graph->profile, cl_id_node(id));
    uint32_t index = cl_id_index(id);
    if (!node || !index || index > node->interval_count)
        return 0;
    return graph->node_starts.items[node - graph->profile->nodes] + index;
}

/* The position among the profile's nodes of the one that holds a slot. */
static size_t node_position(const cl_graph *graph, cl_vertex_slot slot)
{
    size_t low = 0;
    for (size_t high = graph->node_starts.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (graph->node_starts.items[middle] <= slot)
            low = middle;
        else
            high = middle;
    }
    return low;
}

typedef struct {
    cl_graph *graph;
    const cl_node *node;
    cl_vertex_slot node_start;
    cl_vertex_slot first;
    cl_vertex *vertices;
} loading;

static cl_visit damaged(cl_graph *graph)
{
    return cl_fail_damaged(&graph->error, graph->profile->path);
}

static int64_t shown(int64_t stored, int64_t offset)
{
    return stored == CL_NO_TIME ? CL_NO_TIME : stored + offset;
}

static cl_kind kind_in_graph(const cl_graph *graph, const cl_interval *interval)
{
    bool is_kernel = interval->kind == CL_KIND_RANGE && !interval->parent &&
                     lanes_hold(&graph->kernel_lanes, interval->id);
    return is_kernel ? CL_KIND_KERNEL : interval->kind;
}

static cl_visit add_vertex(void *context, const cl_interval *interval)
{
    const loading *load = context;
    uint32_t index = cl_id_index(interval->id);
    if (index > load->node->interval_count || interval->previous > load->node->interval_count)
        return damaged(load->graph);
    int64_t offset = load->node->offset;
    load->vertices[index % CL_GRAPH_BLOCK] = (cl_vertex){
        .id = interval->id,
        .start = interval->start + offset,
        .stop = interval->stop + offset,
        .created = shown(interval->created, offset),
        .ready = shown(interval->ready, offset),
        .operation = interval->operation,
        .parent = interval->parent ? load->node_start + interval->parent : 0,
        .top = load->node_start + index,
        .previous = interval->previous ? load->node_start + interval->previous : 0,
        .name = interval->name,
        .attributes = interval->attributes,
        .kind = (uint8_t)kind_in_graph(load->graph, interval),
        .in_runtime = cl_kind_is_runtime(interval->kind),
    };
    return CL_CONTINUE;
}

/* Finds the `top` and `in_runtime` of a parent in an earlier block, without loading that block. The
 * result's `id` is the parent's slot, so that its other children can use the result too. */
static int read_ancestry(const loading *load, cl_vertex_slot parent, cl_vertex *heritage)
{
    *heritage = (cl_vertex){.id = parent};
    for (uint32_t index = parent - load->node_start; index;) {
        cl_graph *graph = load->graph;
        const cl_graph_block *block =
            graph->blocks.items[(load->node_start + index) >> CL_GRAPH_SHIFT];
        if (block) {
            heritage->top = block->vertices[index % CL_GRAPH_BLOCK].top;
            heritage->in_runtime |= block->vertices[index % CL_GRAPH_BLOCK].in_runtime;
            return 0;
        }
        cl_interval ancestor;
        if (cl_interval_need(graph->reader, cl_id(load->node->node, index), &ancestor,
                             &graph->error))
            return -1;
        heritage->top = load->node_start + index;
        heritage->in_runtime |= cl_kind_is_runtime(ancestor.kind);
        index = ancestor.parent;
    }
    return 0;
}

/* Hands `top` and `in_runtime` down from parents to children. */
static int inherit(const loading *load)
{
    cl_vertex outside = {0};
    for (cl_vertex *vertex = load->vertices; vertex < load->vertices + CL_GRAPH_BLOCK; vertex++) {
        if (!vertex->parent)
            continue;
        const cl_vertex *parent = &load->vertices[vertex->parent % CL_GRAPH_BLOCK];
        if (vertex->parent < load->first) {
            if (outside.id != vertex->parent && read_ancestry(load, vertex->parent, &outside))
                return -1;
            parent = &outside;
        }
        vertex->top = parent->top;
        vertex->in_runtime |= parent->in_runtime;
    }
    return 0;
}

static cl_visit add_edge(void *context, const cl_edge *edge)
{
    const loading *load = context;
    cl_graph *graph = load->graph;
    cl_vertex *to = &load->vertices[cl_id_index(edge->to) % CL_GRAPH_BLOCK];
    cl_input_edge input = {edge->at, cl_graph_slot(graph, edge->from), edge->kind};
    if (!input.from || (to->edge_count && to->first_edge + to->edge_count != graph->scratch.count))
        return damaged(graph);
    if (edge->at != CL_NO_TIME)
        input.at += cl_profile_offset(graph->profile, edge->from);
    if (!to->edge_count++)
        to->first_edge = (uint32_t)graph->scratch.count;
    return cl_vec_push(&graph->scratch, input) ? cl_fail_memory(&graph->error) : CL_CONTINUE;
}

static int read_block(cl_graph *graph, cl_vertex_slot first, cl_vertex *vertices)
{
    size_t position = node_position(graph, first);
    loading load = {graph, &graph->profile->nodes[position], graph->node_starts.items[position],
                    first, vertices};
    int64_t first_id = cl_id(load.node->node, first - load.node_start);
    int64_t last_id = first_id + CL_GRAPH_BLOCK - 1;
    graph->scratch.count = 0;
    if (cl_intervals_visit(graph->reader, first_id, last_id, add_vertex, &load, &graph->error) ||
        inherit(&load))
        return -1;
    return cl_edges_visit(graph->reader, first_id, last_id, add_edge, &load, &graph->error);
}

const cl_graph_block *cl_graph_load(cl_graph *graph, cl_vertex_slot slot)
{
    assert(slot < graph->slot_count);
    uint32_t number = slot >> CL_GRAPH_SHIFT;
    cl_vertex vertices[CL_GRAPH_BLOCK] = {0};
    if (graph->failed || !graph->profile->node_count)
        return &empty_block;
    if (read_block(graph, number << CL_GRAPH_SHIFT, vertices)) {
        graph->failed = true;
        return &empty_block;
    }
    size_t edges_size = graph->scratch.count * sizeof *graph->scratch.items;
    cl_graph_block *block = malloc(sizeof *block + edges_size);
    if (!block || cl_vec_push(&graph->loaded, number)) {
        free(block);
        cl_graph_allocated(graph, -1);
        return &empty_block;
    }
    memcpy(block->vertices, vertices, sizeof vertices);
    if (edges_size)
        memcpy(block->edges, graph->scratch.items, edges_size);
    block->size = sizeof *block + edges_size;
    graph->loaded_size += block->size;
    graph->blocks.items[number] = block;
    return block;
}

bool cl_vertex_has_role(cl_graph *graph, cl_vertex_slot slot, cl_trait_key role)
{
    enum { KIND_SHIFT = 56 }; /* above any id */
    assert(cl_trait_is_role(role));
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    if (!(graph->kinds_with_roles >> vertex->kind & 1))
        return false;
    uint64_t name_id = (uint64_t)cl_id(cl_id_node(vertex->id), vertex->name);
    uint64_t key = (uint64_t)vertex->kind << KIND_SHIFT | name_id;
    uint32_t roles = cl_map_get(&graph->roles, key);
    if (!roles) {
        const char *name = cl_vertex_name(graph, slot);
        roles = cl_roles_of(&graph->profile->traits, vertex->kind, name) | 1U << CL_TRAIT_COUNT;
        cl_graph_allocated(graph, cl_map_put(&graph->roles, key, roles));
    }
    return roles >> role & 1;
}

bool cl_vertex_is_goal(cl_graph *graph, cl_vertex_slot slot)
{
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    if (vertex->parent || !(cl_vertex_is_work(vertex) || vertex->kind == CL_KIND_RANGE))
        return false;
    return !lanes_hold(&graph->background_lanes, vertex->id) &&
           !cl_vertex_has_role(graph, slot, CL_TRAIT_BACKGROUND);
}

bool cl_vertex_may_end_run(cl_graph *graph, cl_vertex_slot slot)
{
    return cl_vertex_is_goal(graph, slot) && !cl_vertex_has_role(graph, slot, CL_TRAIT_UNAWAITED);
}

const char *cl_vertex_name(cl_graph *graph, cl_vertex_slot slot)
{
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    if (graph->failed)
        return "";
    const char *name =
        cl_name_get(graph->reader, cl_id_node(vertex->id), vertex->name, &graph->error);
    graph->failed = !name;
    return name ? name : "";
}
