/* The flat view of a track or of one interval, a page at a time. */
#include "schema/segments.h"
#include "questions/core/lookup.h"
#include "questions/questions.h"
#include "schema/tracks.h"

static const cl_option track_option = {
    .key = "track",
    .type = CL_OPTION_INTEGER,
    .most = INT64_MAX,
    .required = true,
    .help = "a track's id",
};

typedef struct {
    const cl_ask *ask;
    cl_error *error;
    cl_list list;
    int64_t start; /* stored time */
    int64_t stop;
    int64_t offset;
    int64_t pixels; /* 0 for an exact answer */

    const cl_lane *lane; /* these two are about the row that is being visited */
    int64_t visited;
} segment_writer;

/* `id` is any on the node whose segments are wanted. */
static segment_writer begin(const cl_ask *ask, int64_t id, cl_buffer *out, cl_error *error)
{
    cl_scope window = cl_ask_window(ask);
    return (segment_writer){
        .ask = ask,
        .error = error,
        .list = cl_ask_list(ask, out, NULL, "segments"),
        .start = cl_stored_time(ask->profile, id, window.start),
        .stop = cl_stored_time(ask->profile, id, window.stop),
        .offset = cl_profile_offset(ask->profile, id),
        .pixels = cl_option_number(ask->arguments, &cl_pixels_option, 0),
    };
}

static cl_visit add_segment(void *context, const cl_segment *segment)
{
    segment_writer *writer = context;
    cl_buffer *out = writer->list.out;

    /* Merged segments depend on their window, so they are paged by number and not by time. */
    int64_t position = writer->pixels ? writer->visited++ : segment->start;
    if (!cl_list_offer(&writer->list, writer->lane->row, position))
        return writer->list.is_full ? CL_STOP : CL_CONTINUE;

    int64_t node = cl_id_node(writer->lane->track_id);
    const char *name = cl_name_get(writer->ask->reader, node, segment->name, writer->error);
    if (!name)
        return CL_FAILED;
    cl_json_add_integer(out, "{\"row\":", writer->lane->row);
    cl_json_add_integer(out, ",\"start_ns\":", segment->start + writer->offset);
    cl_json_add_integer(out, ",\"stop_ns\":", segment->stop + writer->offset);
    cl_json_add_integer(out, ",\"interval_id\":", cl_id(node, segment->interval));
    cl_json_add_text(out, ",\"kind\":", cl_kind_name(segment->kind));
    cl_json_add_text(out, ",\"name\":", name);
    if (segment->count > 1) {
        cl_json_add_integer(out, ",\"count\":", segment->count);
        cl_json_add_integer(out, ",\"busy_ns\":", segment->busy);
        cl_json_add_integer(out, ",\"waiting_ns\":", segment->waiting);
    }
    cl_buffer_add_text(out, "}");
    return CL_CONTINUE;
}

static int add_lane(segment_writer *writer, const cl_lane *lane)
{
    const cl_ask *ask = writer->ask;
    writer->lane = lane;
    writer->visited = 0;
    int64_t start = writer->start;
    if (!writer->pixels && lane->row == ask->bookmark.group)
        start = CL_MAX(start, ask->bookmark.position);
    int status = 0;
    if (start < writer->stop && writer->pixels)
        status = cl_segments_summarised(ask->reader, lane, start, writer->stop, writer->pixels,
                                        add_segment, writer, writer->error);
    else if (start < writer->stop)
        status = cl_segments_exact(ask->reader, lane, start, writer->stop, add_segment, writer,
                                   writer->error);
    writer->lane = NULL;
    return status;
}

static int write_track(const cl_ask *ask, cl_buffer *out, cl_error *error)
{
    cl_track_row track;
    if (cl_track_require(ask->reader, cl_option_number(ask->arguments, &track_option, 0), &track,
                         error))
        return -1;
    segment_writer writer = begin(ask, track.id, out, error);
    for (int64_t row = ask->bookmark.group; row < track.rows && !writer.list.is_full; row++) {
        cl_lane lane;
        if (cl_lookup_lane(ask->reader, track.id, row, &lane, error) || add_lane(&writer, &lane))
            return -1;
    }
    cl_list_end(&writer.list);
    return 0;
}

static int write_interval(const cl_ask *ask, cl_buffer *out, cl_error *error)
{
    segment_writer writer = begin(ask, ask->interval.id, out, error);
    writer.start = CL_MAX(writer.start, ask->interval.start);
    writer.stop = CL_MIN(writer.stop, ask->interval.stop);
    cl_lane lane;
    int found = cl_lane_of(ask->reader, &ask->interval, &lane, error);
    if (found < 0 || (found && add_lane(&writer, &lane)))
        return -1;
    cl_list_end(&writer.list);
    return 0;
}

const cl_question cl_segments_question = {
    .summary = "give the flat view of a track, clipped to a window, by row and then by time",
    .options = CL_OPTIONS(&track_option, &cl_pixels_option, CL_WINDOW_OPTIONS),
    .path = "/segments",
    .operation = "listSegments",
    .paging = {10000, 100000, CL_BY_GROUP_AND_POSITION, .least = 1},
    .cost = CL_COST_BULK,
    .gives = "Segments {segments: [{row start_ns stop_ns interval_id: integer, kind name: string, "
             "count? busy_ns? waiting_ns?: integer}], next: string?}",
    .notes = "Each instant of a row belongs to its innermost interval, so one of no length has no "
             "segment, though tiles keep it. A merged segment names its longest, and adds how many "
             "it stands for, and "
             "their time running and waiting.",
    .write = write_track,
};

const cl_question cl_slices_question = {
    .summary = "give the flat view of an interval and of those nested in it",
    .options = CL_OPTIONS(&cl_interval_option, &cl_pixels_option, CL_WINDOW_OPTIONS),
    .path = "/intervals/{interval}/segments",
    .operation = "listIntervalSegments",
    .paging = {10000, 100000, CL_BY_GROUP_AND_POSITION, .least = 1},
    .cost = CL_COST_BULK,
    .gives = "Segments",
    .write = write_interval,
};
