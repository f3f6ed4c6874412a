#include "cli/export_notes.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/parse.h"
#include "base/terminal.h"
#include "questions/core/lookup.h"
#include "questions/text/table.h"
#include "schema/tracks.h"
#include "server/identity/annotations.h"
#include "server/library/library.h"

static int check_content_id(const char *text, cl_error *error)
{
    cl_content_id id;
    if (!cl_content_id_read(text, &id) || text[CL_CONTENT_DIGITS])
        return cl_fail_usage(error, "--notes-of must be a run's content_id, which is %d hex digits",
                             CL_CONTENT_DIGITS);
    return 0;
}

const cl_option cl_notes_database_option = {
    .name = "database",
    .type = CL_OPTION_TEXT,
    .value = "FILE",
    .help = "the daemon's database, with the run's notes and named views (default: that of the "
            "library which holds the input, or else ~/.local/state/critline/daemon.db)",
};
const cl_option cl_notes_of_option = {
    .name = "notes-of",
    .type = CL_OPTION_TEXT,
    .value = "ID",
    .check = check_content_id,
    .help = "take the notes of the run with this content_id, such as a part that was served "
            "(default: the input's)",
};
const cl_option cl_with_notes_option = {
    .name = "notes",
    .help = "put notes and named views in a page, which has none unless this, --database or "
            "--notes-of is given; a site has them anyway",
};
const cl_option cl_no_notes_option = {
    .name = "no-notes",
    .help = "leave notes and named views out",
};

const cl_option *cl_option_for_notes(const cl_arguments *arguments)
{
    const cl_option *const options[] = {&cl_with_notes_option, &cl_notes_database_option,
                                        &cl_notes_of_option};
    for (size_t i = 0; i < CL_COUNT(options); i++) {
        if (cl_option_given(arguments, options[i]))
            return options[i];
    }
    return NULL;
}

int cl_export_notes_check(const cl_arguments *arguments, bool has_viewer, cl_error *error)
{
    const cl_option *asking = cl_option_for_notes(arguments);
    if (asking && !has_viewer)
        return cl_fail_usage(error, "--%s gives notes, which only a site or a page holds",
                             asking->name);
    return 0;
}

/* The part of the run that is exported. */
typedef struct {
    const cl_ask *ask;
    cl_map tracks; /* empty unless some were chosen */
    cl_error *error;
} part;

/* This and the next three return 1 if something is in the part, 0 if not, or -1. */
static int holds_track_of(const part *chosen, int64_t id)
{
    if (!cl_scope_holds_node(&chosen->ask->scope, cl_id_node(id)))
        return 0;
    if (!chosen->tracks.count)
        return 1;
    cl_interval interval;
    int found = cl_interval_get(chosen->ask->reader, id, &interval, chosen->error);
    if (found <= 0)
        return found;
    return cl_map_get(&chosen->tracks, (uint64_t)cl_id(cl_id_node(id), interval.track)) != 0;
}

static int holds_time_of(const part *chosen, int64_t id)
{
    const cl_ask *ask = chosen->ask;
    cl_interval interval;
    int found = cl_interval_get(ask->reader, id, &interval, chosen->error);
    if (found <= 0)
        return found;
    return cl_scope_holds_time(&ask->scope, cl_shown_time(ask->profile, id, interval.start),
                               cl_shown_time(ask->profile, id, interval.stop));
}

static int holds_note(const part *chosen, const json_t *note)
{
    int64_t id = cl_member_integer(note, "interval_id");
    if (!cl_scope_holds_time(&chosen->ask->scope, cl_member_integer(note, "start_ns"),
                             cl_member_integer(note, "stop_ns")))
        return 0;
    return id ? holds_track_of(chosen, id) : 1;
}

/* The value of a view's field, which runs up to an "&"; or "". */
static const char *field_of(const char *view, const char *start)
{
    for (const char *at = view; *at; at += strcspn(at, "&")) {
        at += strspn(at, "#&");
        if (cl_scan_text(&at, start))
            return at;
    }
    return "";
}

static bool read_span(const char *at, int64_t *start, int64_t *stop)
{
    return cl_scan_integer(&at, start) && (cl_scan_text(&at, ",") || cl_scan_text(&at, "%2C")) &&
           cl_scan_integer(&at, stop);
}

/* A view is about its selection, and about the times on screen, or else those of its region. */
static int holds_view(const part *chosen, const json_t *row)
{
    const char *view = cl_member_text(row, "view");
    const char *selection = field_of(view, "sel=");
    int64_t id = 0;
    bool selects = cl_scan_integer(&selection, &id) && id > 0;
    int held = selects ? holds_track_of(chosen, id) : 1;
    if (held <= 0 || cl_scope_has_all_time(&chosen->ask->scope, chosen->ask->profile))
        return held;
    int64_t start;
    int64_t stop;
    if (read_span(field_of(view, "t="), &start, &stop) ||
        read_span(field_of(view, "region="), &start, &stop))
        return cl_scope_holds_time(&chosen->ask->scope, start, stop);
    return selects ? holds_time_of(chosen, id) : 1;
}

static int keep_those_held(const part *chosen, json_t *list,
                           int (*holds)(const part *, const json_t *))
{
    for (size_t i = json_array_size(list); i--;) {
        int held = holds(chosen, json_array_get(list, i));
        if (held < 0)
            return -1;
        if (!held)
            json_array_remove(list, i);
    }
    return 0;
}

static int drop_those_outside(const cl_ask *ask, json_t *all, cl_error *error)
{
    part chosen = {ask, .error = error};
    int status = 0;
    for (size_t i = 0; i < ask->scope.track_count && !status; i++)
        status = cl_tracks_add_tree(ask->reader, ask->scope.tracks[i], &chosen.tracks, error);
    bool failed = status || keep_those_held(&chosen, json_object_get(all, "notes"), holds_note) ||
                  keep_those_held(&chosen, json_object_get(all, "views"), holds_view);
    cl_map_free(&chosen.tracks);
    return failed ? -1 : 0;
}

/* Only the user's own counts, since anyone can put one in a shared folder above the run. */
static bool find_library_database(const cl_arguments *arguments, cl_file_path *database)
{
    char folder[PATH_MAX];
    if (!arguments->operands.count || !realpath(arguments->operands.items[0], folder))
        return false;
    for (char *end = folder + strlen(folder); end; end = strrchr(folder, '/')) {
        *end = '\0';
        *database = cl_file_path_join(folder, CL_LIBRARY_HOME "/daemon.db");
        struct stat status;
        if (!stat(database->text, &status) && status.st_uid == geteuid())
            return true;
    }
    return false;
}

static json_t *read_all(const cl_ask *ask, cl_error *error)
{
    const char *database = cl_option_text(ask->arguments, &cl_notes_database_option, NULL);
    const char *content = cl_option_text(ask->arguments, &cl_notes_of_option, NULL);
    cl_file_path of_library;
    if (!database && find_library_database(ask->arguments, &of_library))
        database = of_library.text;
    return cl_annotations_read(database, ask->profile, content, error);
}

json_t *cl_export_notes_read(const cl_ask *ask, cl_error *error)
{
    bool are_asked_for = cl_option_for_notes(ask->arguments);
    if (cl_option_given(ask->arguments, &cl_no_notes_option))
        return json_null();
    json_t *all = read_all(ask, error);
    if (!all && !are_asked_for) {
        cl_tell("warning: the export has no notes, as they cannot be read: %s", error->message);
        *error = (cl_error){0};
        return json_null();
    }
    if (!all)
        cl_error_prefix(error, "cannot read the run's notes (--no-notes leaves them out)");
    if (!all || !drop_those_outside(ask, all, error))
        return all;
    json_decref(all);
    return NULL;
}
