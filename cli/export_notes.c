#include "cli/export_notes.h"

#include "questions/text/table.h"
#include "server/identity/annotations.h"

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
    .help = "the daemon's database, with the run's notes and named views; a library's is "
            ".critline/daemon.db in it (default: ~/.local/state/critline/daemon.db)",
};
const cl_option cl_notes_of_option = {
    .name = "notes-of",
    .type = CL_OPTION_TEXT,
    .value = "ID",
    .check = check_content_id,
    .help = "take the notes of the run with this content_id, such as a part that was served "
            "(default: the input's)",
};
const cl_option cl_no_notes_option = {
    .name = "no-notes",
    .help = "leave notes and named views out",
};

int cl_export_notes_check(const cl_arguments *arguments, bool has_viewer, cl_error *error)
{
    const cl_option *const sources[] = {&cl_notes_database_option, &cl_notes_of_option};
    for (size_t i = 0; i < CL_COUNT(sources) && !has_viewer; i++) {
        if (cl_option_given(arguments, sources[i]))
            return cl_fail_usage(error, "--%s gives notes, which only a site or a page holds",
                                 sources[i]->name);
    }
    return 0;
}

static void drop_notes_outside(const cl_scope *scope, json_t *notes)
{
    for (size_t i = json_array_size(notes); i--;) {
        const json_t *note = json_array_get(notes, i);
        int64_t id = cl_member_integer(note, "interval_id");
        if (!cl_scope_holds_time(scope, cl_member_integer(note, "start_ns"),
                                 cl_member_integer(note, "stop_ns")) ||
            (id && !cl_scope_holds_node(scope, cl_id_node(id))))
            json_array_remove(notes, i);
    }
}

json_t *cl_export_notes_read(const cl_ask *ask, cl_error *error)
{
    if (cl_option_given(ask->arguments, &cl_no_notes_option))
        return json_null();
    const char *database = cl_option_text(ask->arguments, &cl_notes_database_option, NULL);
    const char *content = cl_option_text(ask->arguments, &cl_notes_of_option, NULL);
    json_t *all = cl_annotations_read(database, ask->profile, content, error);
    if (!all)
        cl_error_prefix(error, "cannot read the run's notes (--no-notes leaves them out)");
    drop_notes_outside(&ask->scope, json_object_get(all, "notes"));
    return all;
}
