/* The small tables, written through SQL: nodes, tracks, warnings and results. */
#include "importer/builder/build.h"

#include "base/text.h"
#include "schema/counters.h"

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
    static const char *const kinds[] = {"node",   "group",   "processor",    "device",
                                        "memory", "channel", "partitioning", "counter"};
    const cl_part *part = &node->part;
    for (uint32_t index = 1; index < node->tracks.count; index++) {
        const cl_placed_track *placed = &node->tracks.items[index];
        const cl_track *track = &placed->track;
        const char *plot = plot_of(placed);
        if (cl_writer_insert(writer, error, "INSERT INTO tracks VALUES(?,?,?,?,?,?,?,?,?,?,?,?,?)",
                             "iiittiiitiiit", cl_id(part->node, index),
                             placed->parent ? cl_id(part->node, placed->parent) : CL_NULL,
                             part->node, kinds[track->kind], text_of(part, track->name),
                             (int64_t)placed->rows, (int64_t)placed->count,
                             placed->rows ? cl_id(part->node, placed->first_lane) : CL_NULL, plot,
                             plot ? track->capacity : CL_NULL, plot ? placed->peak : CL_NULL,
                             placed->peak ? placed->peak_at : CL_NULL,
                             text_of(part, track->details)))
            return -1;
        if (track->samples && cl_counter_write(writer, cl_id(part->node, index),
                                               &part->samples.items[track->samples - 1], error))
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
    int status = cl_writer_insert(
        writer, error, "INSERT INTO nodes VALUES(?,?,?,?,?,?,?,?,?)", "ittiiiiit", part->node,
        text_of(part, part->host), cl_buffer_text(&source), node->offset, node->start, node->stop,
        (int64_t)node->interval_count, (int64_t)node->tracked_count, text_of(part, part->details));
    cl_buffer_free(&source);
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
        if (write_tracks(writer, &build->nodes[i], error))
            return -1;
    }
    const char *clock = cl_buffer_text(&build->clock_report);
    if (build->warnings.failed || !clock)
        return cl_fail_memory(error);
    for (size_t i = 0; i < build->warnings.list.count; i++) {
        const cl_warning *warning = &build->warnings.list.items[i];
        if (cl_writer_insert(writer, error, "INSERT INTO warnings VALUES(?,?,?)", "tit",
                             warning->code, warning->count, warning->message))
            return -1;
    }
    if (!*clock)
        return 0;
    return cl_writer_insert(writer, error, "INSERT INTO results VALUES('clock', ?)", "t", clock);
}
