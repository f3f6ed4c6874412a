/* The tree of node, groups and tracks. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "importer/builder/steps.h"

static const char *const kind_names[CL_TRACK_KIND_COUNT] = {
    "node", "group", "processor", "device", "memory", "channel", "partitioning", "counter"};

const char *cl_track_kind_name(cl_track_kind kind)
{
    return kind_names[kind];
}

cl_track_kind cl_track_kind_named(const char *name)
{
    cl_track_kind kind = 0;
    while (kind < CL_TRACK_KIND_COUNT && strcmp(kind_names[kind], name) != 0)
        kind++;
    return kind;
}

typedef struct {
    const cl_track *track;
    uint32_t number;
    uint32_t count;
    uint32_t top_count;
} candidate;

static int compare_candidates(const void *left, const void *right)
{
    const candidate *a = left;
    const candidate *b = right;
    for (size_t i = 0; i < CL_COUNT(a->track->order); i++) {
        if (a->track->order[i] != b->track->order[i])
            return CL_COMPARE(a->track->order[i], b->track->order[i]);
    }
    return CL_COMPARE(a->number, b->number);
}

static void count_items(const cl_part *part, candidate *candidates)
{
    for (uint32_t number = 0; number < part->tracks.count; number++)
        candidates[number] = (candidate){&part->tracks.items[number], number, 0, 0};
    for (size_t number = 1; number < part->items.count; number++) {
        const cl_item *item = &part->items.items[number];
        const cl_item *top = item->nested ? &part->items.items[item->owner] : item;
        candidate *on = &candidates[cl_item_style(part, top)->track];
        on->count++;
        on->top_count += !item->nested;
    }
}

static int add_node_track(cl_node_build *node)
{
    char name[32];
    (void)snprintf(name, sizeof name, "Node %" PRId64, node->part.node);
    cl_track track = {.kind = CL_TRACK_NODE, .name = cl_part_text(&node->part, name), .index = 1};
    if (!track.name || cl_vec_resize(&node->tracks, 1))
        return -1;
    return cl_vec_push(&node->tracks, (cl_placed_track){.track = track, .first = 1});
}

/* Adds the track, after a new group if it is the first of one. `group` is the latest, or 0. */
static int add_track(cl_node_build *node, const candidate *next, uint32_t *group)
{
    uint32_t first = node->tracks.items[1].count + 1;
    if (!*group || node->tracks.items[*group].track.order[0] != next->track->order[0]) {
        cl_track header = {CL_TRACK_GROUP, .name = next->track->group,
                           .order = {next->track->order[0]}, .index = next->track->group_index};
        *group = (uint32_t)node->tracks.count;
        if (cl_vec_push(&node->tracks, (cl_placed_track){header, .parent = 1, .first = first}))
            return -1;
    }
    node->tracks.items[1].count += next->count;
    node->tracks.items[*group].count += next->count;
    node->tracks.items[*group].track_count++;
    return cl_vec_push(&node->tracks, (cl_placed_track){*next->track, *group, first, next->count,
                                                        .top_count = next->top_count});
}

int cl_place_tracks(cl_node_build *node, uint32_t *placed, cl_error *error)
{
    size_t count = node->part.tracks.count;
    candidate *candidates = calloc(count, sizeof *candidates);
    if (!candidates)
        return cl_fail_memory(error);
    count_items(&node->part, candidates);
    qsort(candidates, count, sizeof *candidates, compare_candidates);

    int status = add_node_track(node);
    uint32_t group = 0;
    for (const candidate *next = candidates; next < candidates + count && !status; next++) {
        if (!next->count && !next->track->keep_empty && !next->track->samples)
            continue;
        status = add_track(node, next, &group);
        if (placed)
            placed[next->number] = (uint32_t)node->tracks.count - 1;
    }
    for (uint32_t position = 1; position < node->tracks.count; position++) {
        if (!node->tracks.items[position].track.index)
            node->tracks.items[position].track.index = position;
    }
    free(candidates);
    return status ? cl_fail_memory(error) : 0;
}

int cl_add_lane(cl_node_build *node, uint32_t position, cl_lane lane)
{
    cl_placed_track *track = &node->tracks.items[position];
    uint32_t index = (uint32_t)node->lanes.count + 1;
    if (!track->rows++)
        track->first_lane = index;
    lane.id = cl_id(node->part.node, index);
    node->start = index > 1 ? CL_MIN(node->start, lane.start) : lane.start;
    node->stop = index > 1 ? CL_MAX(node->stop, lane.stop) : lane.stop;
    return cl_vec_push(&node->lanes, lane);
}
