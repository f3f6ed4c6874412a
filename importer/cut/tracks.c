/* The nodes and tracks that a cut keeps, with the samples of their counters. */
#include <inttypes.h>

#include "importer/cut/steps.h"
#include "schema/counters.h"

int cl_cut_list_tracks(cl_reader *source, const cl_cut_options *options, cl_map *tracks,
                       cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(source);
    const cl_scope *scope = &options->scope;
    for (size_t i = 0; i < scope->node_count; i++) {
        if (!cl_profile_node(profile, scope->nodes[i]))
            return cl_fail_as(error, CL_NOT_FOUND, "%s has no node %" PRId64, options->name,
                              scope->nodes[i]);
    }
    size_t count = scope->track_count ? scope->track_count : profile->node_count;
    for (size_t i = 0; i < count; i++) {
        int64_t id = scope->track_count ? scope->tracks[i] : cl_id(profile->nodes[i].node, 1);
        if (cl_scope_holds_node(scope, cl_id_node(id)) &&
            cl_tracks_add_tree(source, id, tracks, error))
            return -1;
    }
    return 0;
}

static uint32_t optional_text(cl_part *part, const char *text)
{
    return text ? cl_part_text(part, text) : 0;
}

static int add_node(cl_cut *cut, const cl_node *node)
{
    cl_node_source source;
    if (cl_node_source_get(cut->reader, node, &source, cut->error))
        return -1;
    cl_part *part = &cut->build.nodes[cut->build.node_count++].part;
    if (cl_part_init(part, node->node, source.log ? source.log : ""))
        return cl_fail_memory(cut->error);
    if (cut->build.node_count == 1)
        cl_part_declare(part, cut->profile->traits.items, cut->profile->traits.count);
    part->host = optional_text(part, source.host);
    part->details = optional_text(part, source.details);
    part->offset = node->offset;
    part->knows_offset = true;
    part->is_ready_made = true;
    return 0;
}

static int add_samples(cl_cut *cut, cl_part *part, uint32_t track, int64_t source_id)
{
    const cl_scope *window = &cut->options->scope;
    int64_t start = CL_MAX(window->start, cut->profile->start);
    int64_t stop = CL_MIN(window->stop, cut->profile->stop);
    if (start > stop)
        return 0;
    cl_pairs samples = {0};
    int status = cl_counter_read(cut->reader, source_id, start - part->offset, stop - part->offset,
                                 &samples, cut->error);
    for (size_t i = 0; i < samples.count; i++)
        cl_part_add_sample(part, track, samples.items[i].key,
                           cl_sample_value(samples.items[i].value));
    part->ready_made.samples_stop = CL_MIN(stop - part->offset, CL_MAX_TIME);
    cl_vec_free(&samples);
    return status;
}

static int list_lanes(cl_cut *cut, uint32_t track, int64_t source_id)
{
    cl_cut_lane next = {.track = track};
    for (int64_t row = 0;; row++) {
        int found = cl_lane_get(cut->reader, source_id, row, &next.lane, cut->error);
        if (found <= 0)
            return found;
        if (cl_id_node(next.lane.first_id) != cl_id_node(source_id))
            return cl_fail_damaged(cut->error, cut->profile->path);
        if (cl_vec_push(&cut->lanes, next))
            return cl_fail_memory(cut->error);
    }
}

static int add_track(cl_cut *cut, cl_part *part, const cl_track_row *source, cl_track_kind kind)
{
    cl_track track = {
        .kind = kind,
        .group = cl_part_text(part, source->parent_name),
        .name = cl_part_text(part, source->name),
        .order = {(uint64_t)source->parent_id},
        .capacity = source->capacity,
        .index = cl_id_index(source->id),
        .group_index = cl_id_index(source->parent_id),
        .keep_empty = true,
    };
    /* Items come in the order of the source's tracks, which the builder's order must match. */
    if (kind == CL_TRACK_KIND_COUNT || track.order[0] < cl_vec_last(&part->tracks)->order[0])
        return cl_fail_damaged(cut->error, cut->profile->path);
    const char *details = cl_track_details(cut->reader, source->id, cut->error);
    if (!details)
        return -1;
    track.details = strcmp(details, "null") == 0 ? 0 : cl_part_text(part, details);
    uint32_t number = cl_part_track(part);
    if (part->failed)
        return cl_fail_memory(cut->error);
    part->tracks.items[number] = track;
    return kind == CL_TRACK_COUNTER ? add_samples(cut, part, number, source->id)
                                    : list_lanes(cut, number, source->id);
}

/* The builder makes the tracks of nodes and groups itself. */
static int add_chosen(cl_cut *cut, const cl_map *chosen)
{
    cl_track_row track = {0};
    int found;
    while ((found = cl_track_next(cut->reader, NULL, &track, cut->error)) > 0) {
        const cl_node *node = cl_profile_node(cut->profile, cl_id_node(track.id));
        cl_track_kind kind = cl_track_kind_named(track.kind);
        bool is_heading = kind == CL_TRACK_NODE || kind == CL_TRACK_GROUP;
        if (!node || !cl_map_get(chosen, (uint64_t)track.id)) {
            cut->lacks_tracks |= !is_heading;
            continue;
        }
        if ((!cl_cut_part(cut, track.id) && add_node(cut, node)) ||
            (!is_heading && add_track(cut, cl_cut_part(cut, track.id), &track, kind)))
            return -1;
    }
    return found;
}

int cl_cut_tracks(cl_cut *cut)
{
    cl_map chosen = {0};
    bool failed = cl_cut_list_tracks(cut->reader, cut->options, &chosen, cut->error) ||
                  add_chosen(cut, &chosen);
    cl_map_free(&chosen);
    cut->lacks_tracks |= cut->build.node_count < cut->profile->node_count;
    return failed ? -1 : 0;
}
