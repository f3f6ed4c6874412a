/* The small tables: nodes, tracks, messages, warnings and results. */
#include "importer/builder/steps.h"

#include "base/text.h"

static const char *text_of(const cl_part *part, uint32_t number)
{
    return number ? cl_intern_get(&part->texts, number) : NULL;
}

static const char *plot_of(const cl_placed_track *placed)
{
    if (placed->track.kind == CL_TRACK_COUNTER)
        return "value";
    if (placed->track.kind == CL_TRACK_GROUP && placed[1].track.kind == CL_TRACK_COUNTER)
        return NULL;
    if (placed->track.kind == CL_TRACK_GROUP)
        return placed[1].track.kind == CL_TRACK_MEMORY ? "bytes" : "busy";
    return placed->track.kind == CL_TRACK_MEMORY ? "bytes" : NULL;
}

static int write_tracks(cl_writer *writer, const cl_node_build *node, cl_error *error)
{
    const cl_part *part = &node->part;
    for (size_t i = 1; i < node->tracks.count; i++) {
        const cl_placed_track *placed = &node->tracks.items[i];
        const cl_track *track = &placed->track;
        const cl_track *parent = &node->tracks.items[placed->parent].track;
        const cl_track_row row = {
            .id = cl_id(part->node, track->index),
            .parent_id = placed->parent ? cl_id(part->node, parent->index) : 0,
            .kind = cl_track_kind_name(track->kind),
            .name = text_of(part, track->name),
            .rows = placed->rows,
            .count = placed->count,
            .first_lane_id = placed->rows ? cl_id(part->node, placed->first_lane) : 0,
            .plot = plot_of(placed),
            .capacity = track->capacity,
            .peak = placed->peak,
            .peak_time = placed->peak_at,
        };
        if (cl_writer_add_track(writer, &row, text_of(part, track->details), error))
            return -1;
        cl_pairs samples = track->samples ? part->samples.items[track->samples - 1] : (cl_pairs){0};
        if (track->kind == CL_TRACK_COUNTER &&
            cl_writer_add_samples(writer, row.id, &samples, error))
            return -1;
    }
    return 0;
}

static int write_node(cl_writer *writer, const cl_node_build *node, cl_error *error)
{
    const cl_part *part = &node->part;
    const char *slash = strrchr(part->source, '/');
    const char *file = slash ? slash + 1 : part->source;
    cl_buffer source = {0};
    cl_text_add_utf8(&source, file, strlen(file));
    const cl_node_row row = {
        .node = part->node,
        .host = text_of(part, part->host),
        .source = cl_buffer_text(&source),
        .offset = node->offset,
        .start = node->start,
        .stop = node->stop,
        .interval_count = node->interval_count,
        .tracked_count = node->tracked_count,
        .details = text_of(part, part->details),
    };
    int status = row.source ? cl_writer_add_node(writer, &row, error) : cl_fail_memory(error);
    cl_buffer_free(&source);
    return status;
}

static int write_messages(cl_build *build, cl_node_build *node, cl_error *error)
{
    cl_message_rows *rows = &node->part.messages;
    int status = cl_stash_get(&build->stash, rows, &node->parked_messages, error) ||
                 cl_writer_add_messages(build->writer, rows, error) ||
                 cl_progress_check(build->progress, error);
    cl_vec_free(rows);
    return status ? -1 : 0;
}

static int write_traits(cl_build *build, cl_error *error)
{
    cl_traits traits = {0};
    int status = 0;
    for (size_t i = 0; i < build->node_count && !status; i++) {
        const cl_traits *own = &build->nodes[i].part.traits;
        if (cl_traits_add(&traits, own->items, own->count))
            status = cl_fail_memory(error);
    }
    if (traits.count == CL_MOST_TRAITS)
        cl_warn(&build->warnings, "too_many_traits", 1,
                "the logs give roles to too many names; some are treated as ordinary work");
    for (size_t i = 0; i < traits.count && !status; i++)
        status = cl_writer_add_trait(build->writer, &traits.items[i], error);
    cl_traits_free(&traits);
    return status;
}

int cl_write_catalog(cl_build *build, cl_error *error)
{
    cl_writer *writer = build->writer;
    for (size_t i = 0; i < build->node_count; i++) {
        cl_warnings_gather(&build->warnings, &build->nodes[i].part.warnings);
        if (write_node(writer, &build->nodes[i], error))
            return -1;
    }
    for (size_t i = 0; i < build->node_count; i++) {
        if (write_tracks(writer, &build->nodes[i], error) ||
            write_messages(build, &build->nodes[i], error))
            return -1;
    }
    if (write_traits(build, error))
        return -1;
    const char *clock = cl_buffer_text(&build->clock_report);
    if (build->warnings.failed || !clock)
        return cl_fail_memory(error);
    for (size_t i = 0; i < build->warnings.list.count; i++) {
        const cl_warning *warning = &build->warnings.list.items[i];
        if (cl_writer_add_warning(writer, warning->code, warning->count, warning->message, error))
            return -1;
    }
    if (build->add_results && build->add_results(build->results_context, writer, error))
        return -1;
    return *clock ? cl_writer_add_result(writer, "clock", clock, error) : 0;
}
