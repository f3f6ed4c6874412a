/* Takes over a ready-made part, in place of finding its owners, layout, edges and operations. */
#include <assert.h>

#include "importer/builder/steps.h"

#include "schema/tile.h"

/* A row goes on until a top-level item starts before the last one has stopped. */
static int list_lanes(cl_node_build *node, uint32_t position)
{
    const cl_placed_track *track = &node->tracks.items[position];
    uint32_t open[CL_MAX_DEPTH];
    uint32_t depth = 0;
    cl_lane lane = {.track_id = cl_id(node->part.node, track->track.index)};
    for (uint32_t index = track->first; index < track->first + track->count; index++) {
        const cl_item *item = cl_item_at(node, index);
        if (!item->nested && lane.count && item->start < lane.stop) {
            if (cl_add_lane(node, position, lane))
                return -1;
            lane = (cl_lane){.track_id = lane.track_id, .row = lane.row + 1};
        }
        while (depth && (!item->nested || open[depth - 1] != item->parent))
            depth--;
        assert(depth < CL_MAX_DEPTH && (depth || !item->nested));
        open[depth++] = index;
        if (!lane.count++) {
            lane.first_id = cl_id(node->part.node, index);
            lane.start = item->start;
        }
        if (!item->nested)
            lane.stop = item->stop;
        lane.depth = CL_MAX(lane.depth, depth);
    }
    return lane.count ? cl_add_lane(node, position, lane) : 0;
}

static int adopt_items(cl_node_build *node)
{
    if (cl_vec_resize(&node->order, node->part.items.count))
        return -1;
    for (uint32_t index = 0; index < node->order.count; index++)
        node->order.items[index] = index;
    for (uint32_t position = 1; position < node->tracks.count; position++) {
        cl_track_kind kind = node->tracks.items[position].track.kind;
        if (kind != CL_TRACK_NODE && kind != CL_TRACK_GROUP && list_lanes(node, position))
            return -1;
    }
    return 0;
}

#define MOVE(to, from) ((to) = (from), (from).items = NULL, (from).count = (from).capacity = 0)

int cl_adopt(cl_node_build *node, cl_error *error)
{
    cl_ready_made *made = &node->part.ready_made;
    node->tracked_count = (uint32_t)node->part.items.count - 1;
    node->interval_count = node->tracked_count + (uint32_t)made->events.count;
    MOVE(node->previous, made->previous);
    MOVE(node->linked, made->edges);
    MOVE(node->borrowed, made->operations);
    if (cl_place_tracks(node, NULL, error))
        return -1;
    if (adopt_items(node) || cl_vec_resize(&node->chunks, node->interval_count / CL_CHUNK + 1))
        return cl_fail_memory(error);
    return cl_order_samples(node, error);
}
