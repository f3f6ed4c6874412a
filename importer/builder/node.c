/* The first phase for one node: from its part to its rows in `intervals`, `lanes` and the tiles. */
#include <assert.h>
#include <stdlib.h>

#include "importer/builder/steps.h"

/* Each job fills its own place in `summaries`. The groups' plots come first, and then the lanes. */
typedef struct {
    cl_build *build;
    cl_node_build *node;
    CL_VEC(uint32_t) groups;
    cl_summaries *summaries;
} storing;

typedef struct {
    const cl_node_build *node;
    uint32_t first;
} lane_source;

static void get_box(const void *context, size_t position, cl_box *box)
{
    const lane_source *source = context;
    uint32_t index = source->first + (uint32_t)position;
    const cl_item *item = cl_item_at(source->node, index);
    const cl_style *style = cl_item_style(&source->node->part, item);
    *box = (cl_box){item->start, item->stop, index, item->nested ? item->parent : 0,
                    style->name, style->kind};
}

static int sweep_group(void *context, size_t job, cl_error *error)
{
    storing *store = context;
    uint32_t group = store->groups.items[job];
    if (store->node->tracks.items[group + 1].track.kind == CL_TRACK_COUNTER)
        return cl_plot_counters(store->node, group, &store->summaries[job], error);
    return cl_sweep_group(store->node, group, &store->summaries[job], error);
}

static int summarise_lane(storing *store, size_t number, cl_error *error)
{
    const cl_lane *lane = &store->node->lanes.items[number];
    lane_source source = {store->node, cl_id_index(lane->first_id)};
    return cl_summarise_lane(&store->summaries[store->groups.count + number], lane, get_box,
                             &source, error);
}

static int write_chunk(storing *store, size_t chunk, cl_error *error)
{
    const cl_node_build *node = store->node;
    const cl_part *part = &node->part;
    uint32_t end = CL_MIN((uint32_t)(chunk + 1) * CL_CHUNK, node->tracked_count + 1);
    uint32_t track = 1;
    cl_batch *batch = cl_batch_begin(store->build->writer);
    for (uint32_t index = CL_MAX((uint32_t)chunk * CL_CHUNK, 1); index < end; index++) {
        const cl_placed_track *tracks = node->tracks.items;
        while (!tracks[track].rows || index >= tracks[track].first + tracks[track].count)
            track++;
        const cl_item *item = cl_item_at(node, index);
        const cl_style *style = cl_item_style(part, item);
        const cl_launch *launch =
            !item->nested && item->launch ? &part->launches.items[item->launch] : NULL;
        cl_interval interval = {
            .id = cl_id(part->node, index),
            .start = item->start,
            .stop = item->stop,
            .created = launch ? launch->created : CL_NO_TIME,
            .ready = launch ? launch->ready : CL_NO_TIME,
            .operation = item->operation,
            .parent = item->nested ? item->parent : 0,
            .previous = node->previous.items[index],
            .track = tracks[track].track.index,
            .name = style->name,
            .attributes = style->attributes,
            .kind = style->kind,
        };
        cl_batch_add_interval(batch, &interval);
    }
    return cl_batch_end(batch, error);
}

/* The lanes start first because one may hold half of the node. The chunks are small, and keep the
 * other threads busy meanwhile. */
static int summarise_or_write(void *context, size_t job, cl_error *error)
{
    storing *store = context;
    size_t lanes = store->node->lanes.count;
    return job < lanes ? summarise_lane(store, job, error) : write_chunk(store, job - lanes, error);
}

static int write_lanes(const storing *store, cl_error *error)
{
    cl_batch *batch = cl_batch_begin(store->build->writer);
    for (size_t i = 0; i < store->node->lanes.count; i++)
        cl_batch_add_lane(batch, &store->node->lanes.items[i]);
    return cl_batch_end(batch, error);
}

static int store_intervals(cl_build *build, cl_node_build *node, cl_error *error)
{
    storing store = {.build = build, .node = node};
    bool failed = cl_vec_resize(&node->previous, node->order.count);
    for (uint32_t i = 1; i < node->tracks.count && !failed; i++) {
        if (node->tracks.items[i].track.kind == CL_TRACK_GROUP)
            failed = cl_vec_push(&store.groups, i);
    }
    size_t sets = store.groups.count + node->lanes.count;
    size_t jobs = node->lanes.count + node->tracked_count / CL_CHUNK + 1;
    store.summaries = failed ? NULL : calloc(sets + 1, sizeof *store.summaries);
    int status = store.summaries ? 0 : cl_fail_memory(error);
    status =
        status || cl_parallel_for(build->workers, store.groups.count, sweep_group, &store, error) ||
        cl_parallel_for(build->workers, jobs, summarise_or_write, &store, error) ||
        cl_writer_add_summaries(build->writer, node->part.node, store.summaries, sets, error) ||
        write_lanes(&store, error);
    for (size_t i = 0; store.summaries && i < sets; i++)
        cl_summaries_free(&store.summaries[i]);
    free(store.summaries);
    cl_vec_free(&store.groups);
    return status ? -1 : 0;
}

#define EVENT_NAME(name, text) text,

static void name_events(cl_node_build *node)
{
    static const char *const names[] = {CL_EVENT_SORTS(EVENT_NAME)};
    for (size_t i = 0; i < CL_COUNT(names); i++)
        node->event_names[i] = cl_part_plain_name(&node->part, names[i]);
    node->shared_event_name = cl_part_plain_name(&node->part, "shared event");
    node->unknown_event_name = cl_part_plain_name(&node->part, "unknown event");
}

static void free_items(cl_node_build *node)
{
    cl_vec_free(&node->part.items);
    cl_vec_free(&node->part.launches);
    cl_vec_free(&node->part.styles);
    cl_vec_free(&node->part.tracks);
    cl_vec_free(&node->order);
    cl_vec_free(&node->previous);
    cl_vec_free(&node->lanes);
}

static int build_from_log(cl_build *build, cl_node_build *node, cl_error *error)
{
    cl_part *part = &node->part;
    name_events(node);
    if (part->failed)
        return cl_fail_memory(error);
    return cl_stash_put(&build->stash, &part->operations, &node->parked_operations, error) ||
                   cl_find_owners(part, error) || cl_lay_out(node, build->workers, error) ||
                   cl_order_samples(node, error) || cl_fold_graph(build, node, error) ||
                   store_intervals(build, node, error) ||
                   cl_stash_get(&build->stash, &part->operations, &node->parked_operations,
                                error) ||
                   cl_match_operations(node, error) || cl_climb_slices(node, error)
               ? -1
               : 0;
}

int cl_build_node(cl_build *build, cl_node_build *node, cl_error *error)
{
    cl_part *part = &node->part;
    assert(!node->tracks.count);
    cl_map_free(&part->block_numbers);
    cl_intern_free(&part->style_numbers);
    if (part->failed)
        return cl_fail_memory(error);
    int status = part->is_ready_made ? cl_adopt(node, error) || store_intervals(build, node, error)
                                     : build_from_log(build, node, error);
    free_items(node);
    node->parked_operations = (cl_ticket){0};
    if (status || cl_stash_put(&build->stash, &part->messages, &node->parked_messages, error) ||
        cl_stash_put(&build->stash, &part->shard_launches, &node->parked_shard_launches, error))
        return -1;
    return cl_stash_put(&build->stash, &part->operations, &node->parked_operations, error);
}

void cl_node_build_free(cl_node_build *node)
{
    free_items(node);
    cl_part_free(&node->part);
    for (size_t i = 0; i < node->chunks.count; i++) {
        cl_vec_free(&node->chunks.items[i].edges);
        cl_vec_free(&node->chunks.items[i].open);
    }
    cl_vec_free(&node->chunks);
    cl_vec_free(&node->tracks);
    cl_vec_free(&node->wanted);
    cl_vec_free(&node->wanted_operations);
    cl_vec_free(&node->foreign_slices);
    cl_vec_free(&node->linked);
    cl_vec_free(&node->outgoing);
    cl_vec_free(&node->borrowed);
}
