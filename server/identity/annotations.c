#include "server/identity/annotations.h"

#include <unistd.h>

#include "base/lasting_id.h"
#include "questions/core/lookup.h"
#include "schema/sql.h"
#include "server/identity/anchors.h"
#include "server/identity/identity.h"
#include "server/identity/view_ids.h"

static int pin_to(cl_reader *reader, int64_t id, json_t *note, cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(reader);
    cl_interval interval;
    if (cl_interval_need(reader, id, &interval, error))
        return -1;
    json_t *place = json_pack("{sI sI sI}", "interval_id", (json_int_t)id, "start_ns",
                              (json_int_t)cl_shown_time(profile, id, interval.start), "stop_ns",
                              (json_int_t)cl_shown_time(profile, id, interval.stop));
    int failed = json_object_update(note, place);
    json_decref(place);
    return failed ? cl_fail_memory(error) : 0;
}

int cl_place_note(cl_reader *reader, const char *anchors, json_t *note, cl_error *error)
{
    json_t *anchor = json_loads(anchors, 0, NULL);
    int64_t id = 0;
    int status = cl_find_interval(reader, anchor, &id, error);
    json_decref(anchor);
    if (status || (id && pin_to(reader, id, note, error)))
        return -1;
    bool is_lost = !id && json_is_integer(json_object_get(note, "interval_id"));
    if ((is_lost && json_object_set_new(note, "interval_id", json_null())) ||
        json_object_set_new(note, "interval_lost", json_boolean(is_lost)))
        return cl_fail_memory(error);
    return 0;
}

int cl_place_view(cl_reader *reader, const char *anchors, json_t *row, cl_error *error)
{
    const char *stored = json_string_value(json_object_get(row, "view"));
    cl_buffer view = {0};
    int has_lost = cl_view_carry_over(reader, stored ? stored : "", anchors, &view, error);
    if (has_lost >= 0 && (json_object_set_new(row, "view", cl_json_text(cl_buffer_text(&view))) ||
                          json_object_set_new(row, "ids_lost", json_boolean(has_lost))))
        has_lost = cl_fail_memory(error);
    cl_buffer_free(&view);
    return has_lost < 0 ? -1 : 0;
}

json_t *cl_annotation_json(cl_reader *reader, sqlite3_stmt *row, cl_placer *place, cl_error *error)
{
    int last = sqlite3_column_count(row) - 1;
    json_t *object = json_object();
    int status = object ? 0 : cl_fail_memory(error);
    for (int i = 0; i < last && !status; i++) {
        if (json_object_set_new(object, sqlite3_column_name(row, i), cl_json_column(row, i)))
            status = cl_fail_memory(error);
    }
    if (status || place(reader, cl_sql_text(row, last), object, error)) {
        json_decref(object);
        return NULL;
    }
    return object;
}

static int read_list(cl_store *store, cl_reader *reader, sqlite3_stmt *row, cl_placer *place,
                     json_t *list, cl_error *error)
{
    int found;
    while ((found = cl_store_step(store, row, error)) > 0) {
        json_t *item = cl_annotation_json(reader, row, place, error);
        if (!item)
            return -1;
        if (json_array_append_new(list, item))
            return cl_fail_memory(error);
    }
    return found;
}

static int read_lists(cl_store *store, cl_reader *reader, const char *content, json_t *lists,
                      cl_error *error)
{
    static const char notes[] =
        "SELECT " CL_NOTE_COLUMNS ", anchors FROM notes WHERE profile = ? ORDER BY id";
    static const char views[] =
        "SELECT " CL_VIEW_COLUMNS ", anchors FROM views WHERE profile = ? ORDER BY id";
    if (!cl_store_begin(store, false, error))
        return -1;
    bool failed = read_list(store, reader, cl_store_query(store, error, notes, "t", content),
                            cl_place_note, json_object_get(lists, "notes"), error) ||
                  read_list(store, reader, cl_store_query(store, error, views, "t", content),
                            cl_place_view, json_object_get(lists, "views"), error);
    return cl_store_end(store, failed, error);
}

json_t *cl_annotations_read(const char *database, const cl_profile *profile,
                            const char *stored_under, cl_error *error)
{
    if (database && access(database, R_OK)) {
        cl_error_set_errno(error, "%s: cannot read", database);
        return NULL;
    }
    /* What an older database has under the id that `serve` gives to a profile's file. */
    char id[32];
    const char *fingerprint = profile->stored_fingerprint;
    (void)snprintf(id, sizeof id, "%016" PRIx64,
                   cl_lasting_id_add(CL_LASTING_ID_START, fingerprint, strlen(fingerprint) + 1));
    cl_content_id content = profile->content_id;
    cl_store *store = NULL;
    cl_reader *reader = NULL;
    json_t *lists = json_pack("{s[] s[]}", "notes", "views");
    bool failed =
        (!lists && cl_fail_memory(error)) ||
        cl_store_open_copy(database ? database : cl_store_usual_path().text, &store, error) ||
        (!stored_under &&
         cl_run_identify(store, profile, &(cl_tenancy){.place = id}, &content, error)) ||
        cl_reader_open(profile, &reader, error) ||
        read_lists(store, reader, stored_under ? stored_under : content.text, lists, error);
    cl_reader_close(reader);
    cl_store_close(store);
    if (failed)
        json_decref(lists);
    return failed ? NULL : lists;
}
