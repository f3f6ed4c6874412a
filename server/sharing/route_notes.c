/* Notes, each pinned to an interval, an instant or a stretch of time. */
#include "questions/core/lookup.h"
#include "server/identity/anchors.h"
#include "server/sharing/additions.h"

enum { MAX_TEXT = 65536 };

static const cl_option id_option = CL_ADDITION_ID("note");
static const cl_addition notes = {"notes", &id_option, CL_NOTE_COLUMNS, NULL, cl_place_note};

typedef struct {
    int64_t interval_id; /* 0 if it is pinned to a time */
    int64_t start;
    int64_t stop;
} place;

static int read_place(cl_request *request, const json_t *input, place *at)
{
    const cl_profile *profile = request->profile;
    const int64_t absent = INT64_MIN;
    *at = (place){0, absent, absent};
    if (cl_read_integer(request, input, "interval_id", 1, INT64_MAX, &at->interval_id) ||
        cl_read_integer(request, input, "start_ns", profile->start, profile->stop, &at->start))
        return -1;
    at->stop = at->start;
    if (cl_read_integer(request, input, "stop_ns", at->start, profile->stop, &at->stop))
        return -1;
    if (at->interval_id ? at->stop != absent : at->start == absent)
        return cl_refuse(request, CL_BAD_PARAMETER,
                         "a note takes either interval_id, or start_ns and perhaps stop_ns");
    if (!at->interval_id)
        return 0;
    cl_interval interval;
    if (cl_lookup_interval(request->reader, at->interval_id, &interval, &request->error))
        return -1;
    at->start = cl_shown_time(profile, at->interval_id, interval.start);
    at->stop = cl_shown_time(profile, at->interval_id, interval.stop);
    return 0;
}

static int add(cl_request *request, const json_t *input, int64_t *id)
{
    const char *text = NULL;
    place at;
    if (cl_read_text(request, input, "text", MAX_TEXT, &text) || read_place(request, input, &at))
        return -1;
    json_t *anchor = NULL;
    if (at.interval_id &&
        cl_anchor_interval(request->reader, at.interval_id, &anchor, &request->error))
        return -1;
    cl_buffer anchors = {0};
    if (anchor)
        cl_json_move_tree(&anchors, anchor);
    sqlite3_stmt *insert = cl_store_query(
        request->store, &request->error,
        "INSERT INTO notes(profile, text, interval_id, start_ns, stop_ns, created, anchors)"
        " VALUES (?, ?, nullif(?, 0), ?, ?, " CL_SQL_NOW ", ?)",
        "ttiiit", cl_addition_key(request), text, at.interval_id, at.start, at.stop,
        cl_buffer_text(&anchors));
    cl_buffer_free(&anchors);
    return cl_addition_insert(request, insert, id);
}

static int check_unchanged(cl_request *request, int64_t id, const char *was)
{
    sqlite3_stmt *other =
        cl_store_query(request->store, &request->error,
                       "SELECT 1 FROM notes WHERE profile = ? AND id = ? AND text != ?", "tit",
                       cl_addition_key(request), id, was);
    int found = cl_store_step(request->store, other, &request->error);
    return found > 0 ? cl_refuse(request, CL_NOTE_CHANGED, "someone has changed the note meanwhile")
                     : found;
}

static int edit(cl_request *request, const json_t *input, int64_t *id)
{
    const char *text = NULL;
    const char *was = "";
    if (cl_read_text(request, input, "text", MAX_TEXT, &text) ||
        cl_read_text(request, input, "was", MAX_TEXT, &was) ||
        (*was && check_unchanged(request, *id, was)))
        return -1;
    sqlite3_stmt *update = cl_store_query(request->store, &request->error,
                                          "UPDATE notes SET text = ?, edited = " CL_SQL_NOW
                                          " WHERE profile = ? AND id = ?",
                                          "tti", text, cl_addition_key(request), *id);
    return cl_store_step(request->store, update, &request->error);
}

static int post_note(cl_request *request)
{
    static const char *const keys[] = {"text", "interval_id", "start_ns", "stop_ns", NULL};
    return cl_addition_change(request, keys, add);
}

static int patch_note(cl_request *request)
{
    static const char *const keys[] = {"text", "was", NULL};
    return cl_addition_change(request, keys, edit);
}

const cl_route cl_note_routes[] = {
    {
        .method = "GET",
        .path = CL_PROFILE_PATH "/notes",
        .operation = "listNotes",
        .summary = "list the notes",
        .notes = "`interval_lost` says that a note's interval is not in this import of the run, so "
                 "it is pinned to its time.",
        .paging = CL_ADDITION_PAGING,
        .gives = "{notes: [Note {id start_ns stop_ns created: integer, text: string, interval_id "
                 "edited: integer?, interval_lost: boolean}], next: string?}",
        .cost = CL_COST_QUICK,
        .addition = &notes,
        .handle = cl_addition_list,
    },
    {
        .method = "POST",
        .path = CL_PROFILE_PATH "/notes",
        .operation = "addNote",
        .summary = "pin a note to an interval or a time",
        .notes = "Give `interval_id`, or `start_ns` and perhaps `stop_ns`.",
        .takes = "{text: string, interval_id? start_ns? stop_ns?: integer}",
        .gives = "Note",
        .creates = true,
        .cost = CL_COST_QUICK,
        .addition = &notes,
        .handle = post_note,
    },
    {
        .method = "PATCH",
        .path = CL_PROFILE_PATH "/notes/{note}",
        .operation = "editNote",
        .summary = "change a note's text",
        .notes = "With `was`, the text that you started from, another's change is not overwritten.",
        .options = CL_OPTIONS(&id_option),
        .takes = "{text was?: string}",
        .gives = "Note",
        .cost = CL_COST_QUICK,
        .addition = &notes,
        .handle = patch_note,
    },
    {
        .method = "DELETE",
        .path = CL_PROFILE_PATH "/notes/{note}",
        .operation = "deleteNote",
        .summary = "delete a note",
        .options = CL_OPTIONS(&id_option),
        .gives = "Note",
        .cost = CL_COST_QUICK,
        .addition = &notes,
        .handle = cl_addition_delete,
    },
    {0},
};
