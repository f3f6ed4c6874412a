/* The tree of tracks. */
#include "schema/tracks.h"
#include "base/text.h"
#include "questions/core/lookup.h"
#include "questions/questions.h"

static const cl_option node_option = {
    .key = "node",
    .type = CL_OPTION_INTEGER,
    .most = INT64_MAX,
    .help = "only the tracks of this node",
};

static void add_optional(cl_buffer *out, const char *before, bool is_known, int64_t value)
{
    if (is_known)
        cl_json_add_integer(out, before, value);
    else
        cl_json_add_text(out, before, NULL);
}

static int add_track(const cl_ask *ask, const cl_track_row *track, cl_buffer *out, cl_error *error)
{
    cl_json_add_integer(out, "{\"id\":", track->id);
    add_optional(out, ",\"parent_id\":", track->parent_id != 0, track->parent_id);
    cl_json_add_integer(out, ",\"node\":", cl_id_node(track->id));
    cl_json_add_text(out, ",\"kind\":", track->kind);
    cl_json_add_text(out, ",\"name\":", track->name);
    cl_json_add_integer(out, ",\"rows\":", track->rows);
    cl_json_add_integer(out, ",\"count\":", track->count);
    cl_json_add_text(out, ",\"plot\":", track->plot);
    add_optional(out, ",\"capacity\":", track->plot != NULL, track->capacity);
    add_optional(out, ",\"peak\":", track->plot != NULL, track->peak);
    add_optional(out, ",\"peak_ns\":", track->peak_time != CL_NO_TIME,
                 cl_shown_time(ask->profile, track->id, track->peak_time));

    const char *details = cl_track_details(ask->reader, track->id, error);
    if (!details)
        return -1;
    cl_buffer_add_text(out, ",\"details\":");
    cl_text_add_utf8(out, details, strlen(details));

    cl_buffer_add_text(out, ",\"depths\":[");
    int found = 1;
    for (int64_t row = 0; row < track->rows && found > 0; row++) {
        cl_lane lane;
        found = cl_lane_by_id(ask->reader, track->first_lane_id + row, &lane, error);
        if (found > 0)
            cl_json_add_integer(out, row ? "," : "", lane.depth);
    }
    cl_buffer_add_text(out, "]}");
    return found < 0 ? -1 : 0;
}

static int write_tracks(const cl_ask *ask, cl_buffer *out, cl_error *error)
{
    int64_t node = cl_option_number(ask->arguments, &node_option, -1);
    if (node >= 0 && !cl_lookup_node(ask->profile, node, error))
        return -1;
    cl_list list = cl_ask_list(ask, out, NULL, "tracks");
    cl_track_row track = {.id = node < 0 ? 0 : cl_id(node, 0)};
    if (ask->bookmark.position > track.id)
        track.id = ask->bookmark.position - 1;
    int found;
    while ((found = cl_track_next(ask->reader, NULL, &track, error)) > 0 &&
           (node < 0 || cl_id_node(track.id) == node) && cl_list_offer(&list, 0, track.id)) {
        if (add_track(ask, &track, out, error))
            return -1;
    }
    cl_list_end(&list);
    return found < 0 ? -1 : 0;
}

const cl_question cl_tracks_question = {
    .summary = "list the tree of tracks, in display order",
    .options = CL_OPTIONS(&node_option),
    .path = "/tracks",
    .operation = "listTracks",
    .paging = {INT32_MAX, INT32_MAX, CL_BY_ID},
    .cost = CL_COST_QUICK,
    .gives = "{tracks: [Track {id node rows count: integer, "
             "parent_id capacity peak peak_ns: integer?, kind name: string, plot: string?, "
             "details: object?, depths: [integer]}], next: string?}",
    .notes = "The members are the columns of [`tracks`](schema.md#tracks). `depths` says, for each "
             "row, how many levels its stacked view has.",
    .write = write_tracks,
};
