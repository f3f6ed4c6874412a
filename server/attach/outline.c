#include "server/attach/outline.h"

#include <assert.h>
#include <inttypes.h>

void cl_wire_place(cl_buffer *out, cl_place place)
{
    cl_wire_array(out, 3);
    cl_wire_integer(out, place.node);
    cl_wire_integer(out, place.kind);
    cl_wire_integer(out, place.slot);
}

void cl_outline_free(cl_outline *outline)
{
    for (size_t i = 0; i < outline->nodes.count; i++) {
        cl_vec_free(&outline->nodes.items[i].kinds);
        cl_vec_free(&outline->nodes.items[i].slots);
    }
    cl_vec_free(&outline->nodes);
    cl_map_free(&outline->slots);
}

/* A group becomes a kind with its first slot, so one that has only counters is left out. Fails only
 * for lack of memory. */
static int add_track(cl_outline *outline, cl_outline_node *node, const cl_track_row *track)
{
    if (!track->parent_id || cl_track_is(track, "group"))
        return 0;
    if (cl_track_is(track, "counter"))
        return cl_vec_push(&node->kinds, (cl_outline_kind){.track_id = track->id});
    bool joins_last = node->kinds.count && cl_vec_last(&node->kinds)->track_id == track->parent_id;
    if (!joins_last &&
        cl_vec_push(&node->kinds, (cl_outline_kind){track->parent_id, node->slots.count, 0}))
        return -1;
    cl_vec_last(&node->kinds)->slot_count++;
    if (cl_vec_push(&node->slots, (cl_outline_slot){track->id, node->kinds.count - 1}))
        return -1;
    return cl_map_put(&outline->slots, (uint64_t)track->id, (uint32_t)node->slots.count);
}

static int lay_out(cl_outline *outline, int64_t number, cl_outline_node *node, cl_error *error)
{
    cl_track_row track = {.id = cl_id(number, 0)};
    int found;
    while ((found = cl_track_next(outline->reader, NULL, &track, error)) > 0 &&
           cl_id_node(track.id) == number) {
        if (add_track(outline, node, &track))
            return cl_fail_memory(error);
    }
    node->is_laid_out = found >= 0;
    return found < 0 ? -1 : 0;
}

const cl_outline_node *cl_outline_node_at(cl_outline *outline, int64_t node, cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(outline->reader);
    assert(node >= 1 && (size_t)node <= profile->node_count);
    if (cl_vec_resize(&outline->nodes, profile->node_count)) {
        cl_error_set_memory(error);
        return NULL;
    }
    cl_outline_node *found = &outline->nodes.items[node - 1];
    if (!found->is_laid_out && lay_out(outline, profile->nodes[node - 1].node, found, error))
        return NULL;
    return found;
}

int cl_refuse_place(cl_place place, cl_error *error)
{
    return cl_fail_as(error, CL_NOT_FOUND,
                      "the entry %" PRId64 "_%" PRId64 "_%" PRId64 " has no such tile", place.node,
                      place.kind, place.slot);
}

int cl_outline_track_at(cl_outline *outline, cl_place place, cl_track_row *track, cl_error *error)
{
    if (place.node < 1 || (size_t)place.node > cl_reader_profile(outline->reader)->node_count)
        return cl_refuse_place(place, error);
    const cl_outline_node *node = cl_outline_node_at(outline, place.node, error);
    if (!node)
        return -1;
    if ((uint64_t)place.kind >= node->kinds.count)
        return cl_refuse_place(place, error);
    const cl_outline_kind *kind = &node->kinds.items[place.kind];
    if (place.slot == CL_PLOT_SLOT)
        return cl_track_require(outline->reader, kind->track_id, track, error);
    if ((uint64_t)place.slot >= kind->slot_count)
        return cl_refuse_place(place, error);
    int64_t id = node->slots.items[kind->first_slot + (size_t)place.slot].track_id;
    return cl_track_require(outline->reader, id, track, error);
}

int cl_outline_place_of(cl_outline *outline, int64_t track_id, cl_place *place, cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(outline->reader);
    const cl_node *owner = cl_profile_node(profile, cl_id_node(track_id));
    if (!owner)
        return 0;
    place->node = owner - profile->nodes + 1;
    const cl_outline_node *node = cl_outline_node_at(outline, place->node, error);
    if (!node)
        return -1;
    uint32_t number = cl_map_get(&outline->slots, (uint64_t)track_id);
    if (!number)
        return 0;
    size_t kind = node->slots.items[number - 1].kind;
    place->kind = (int64_t)kind;
    place->slot = (int64_t)(number - 1 - node->kinds.items[kind].first_slot);
    return 1;
}

int cl_outline_machine_plots(cl_reader *reader, cl_intern *names, cl_error *error)
{
    if (cl_reader_profile(reader)->node_count < 2)
        return 0;
    cl_track_row group = {0};
    int found;
    while ((found = cl_track_next(reader, "group", &group, error)) > 0) {
        if (group.plot && !cl_intern_add_text(names, group.name))
            return cl_fail_memory(error);
    }
    return found;
}
