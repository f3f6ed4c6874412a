/* The list of profiles, and the facts of one. */
#include <stdlib.h>
#include <string.h>

#include "server/api/routes.h"
#include "server/http/json.h"
#include "server/library/library.h"
#include "server/sharing/shares.h"

enum { DEFAULT_LIMIT = 200, MAX_LIMIT = 1000 };

static json_t *describe_entry(const cl_entry *entry)
{
    json_t *name = cl_json_text(entry->name);
    cl_entry_state state = entry->state;
    if (state == CL_ENTRY_READY)
        return json_pack("{ss so ss}", "id", entry->id, "name", name, "state", "ready");
    if (state == CL_ENTRY_FAILED)
        return json_pack("{ss so ss so}", "id", entry->id, "name", name, "state", "failed", "error",
                         cl_json_text(entry->failure.message));
    const char *stage = entry->progress.stage;
    json_t *progress = json_pack("{ss sf}", "stage", stage ? stage : "waiting", "fraction",
                                 cl_progress_fraction(&entry->progress));
    return json_pack("{ss so ss so}", "id", entry->id, "name", name, "state", "importing",
                     "progress", progress);
}

static json_t *describe_preview(const cl_preview *preview)
{
    json_t *busy = json_array();
    for (size_t i = 0; i < CL_THUMBNAIL_BINS; i++) {
        if (json_array_append_new(busy, json_integer(preview->busy[i]))) {
            json_decref(busy);
            return NULL;
        }
    }
    return json_pack("{sI sI sI so}", "duration_ns", (json_int_t)preview->duration,
                     "interval_count", (json_int_t)preview->interval_count, "node_count",
                     (json_int_t)preview->node_count, "busy_percent", busy);
}

static json_t *describe_in_library(const cl_entry *entry)
{
    bool is_ready = entry->state == CL_ENTRY_READY;
    const cl_json_member members[] = {
        {"path", entry->origin.path ? cl_json_text(entry->origin.path) : json_null()},
        {"size", json_integer(entry->origin.size)},
        {"modified", json_integer(entry->origin.modified)},
        {"preview", is_ready ? describe_preview(&entry->preview) : json_null()},
        {0},
    };
    return cl_json_extend(describe_entry(entry), members);
}

/* A place in the list, which has the newest first. */
typedef struct {
    int64_t modified;
    int64_t serial;
} place;

static place place_of(const cl_entry *entry)
{
    return (place){entry->origin.modified, entry->serial};
}

static int compare_places(place left, place right)
{
    if (left.modified != right.modified)
        return left.modified > right.modified ? -1 : 1;
    return (left.serial > right.serial) - (left.serial < right.serial);
}

static int compare_entries(const void *left, const void *right)
{
    return compare_places(place_of(*(cl_entry *const *)left), place_of(*(cl_entry *const *)right));
}

typedef struct {
    const char *id;    /* or NULL */
    const char *words; /* or NULL */
    int64_t limit;
    place from;
    const cl_request *request;
    const cl_library *library; /* NULL if there is none, and for a guest */
} listing;

static int read_listing(cl_request *request, listing *asked)
{
    *asked =
        (listing){.id = cl_request_text(request, "id"),
                  .words = cl_request_text(request, "q"),
                  .limit = DEFAULT_LIMIT,
                  .from = {INT64_MAX, 0},
                  .request = request,
                  .library = request->role == CL_ROLE_GUEST ? NULL : request->catalog->library};
    const char *at = cl_request_text(request, "cursor");
    if (at && !(cl_scan_integer(&at, &asked->from.modified) && cl_scan_text(&at, ".") &&
                cl_scan_integer(&at, &asked->from.serial) && !*at))
        return cl_refuse(request, CL_BAD_PARAMETER, "'cursor' must be the 'next' of an answer");
    return cl_request_integer(request, "limit", 1, MAX_LIMIT, &asked->limit);
}

static bool is_asked_for(const listing *asked, const cl_entry *entry)
{
    if (!cl_may_see(asked->request, entry->id) || (asked->id && strcmp(entry->id, asked->id) != 0))
        return false;
    return !asked->words || strcasestr(entry->name, asked->words) ||
           (asked->library && entry->origin.path && strcasestr(entry->origin.path, asked->words));
}

static json_t *describe_page(const listing *asked, const cl_entries *entries)
{
    json_t *list = json_array();
    const cl_entry *next = NULL;
    json_int_t total = 0;
    for (size_t i = 0; i < entries->count; i++) {
        const cl_entry *entry = entries->items[i];
        if (!is_asked_for(asked, entry))
            continue;
        total++;
        if (next || compare_places(place_of(entry), asked->from) < 0)
            continue;
        if (json_array_size(list) == (size_t)asked->limit) {
            next = entry;
        } else if (json_array_append_new(list, asked->library ? describe_in_library(entry)
                                                              : describe_entry(entry))) {
            json_decref(list);
            return NULL;
        }
    }
    json_t *cursor =
        next ? json_sprintf("%lld.%lld", (long long)next->origin.modified, (long long)next->serial)
             : json_null();
    json_t *library =
        asked->library
            ? json_pack("{sI}", "upload_limit", (json_int_t)cl_library_upload_limit(asked->library))
            : json_null();
    return json_pack("{so sI so so}", "profiles", list, "total", total, "next", cursor, "library",
                     library);
}

int cl_get_profiles(cl_request *request)
{
    listing asked;
    if (read_listing(request, &asked))
        return -1;
    cl_entries entries = {0};
    json_t *page = NULL;
    if (cl_catalog_list(request->catalog, &entries) == 0) {
        if (entries.count)
            qsort(entries.items, entries.count, sizeof(cl_entry *), compare_entries);
        page = describe_page(&asked, &entries);
    }
    cl_entries_release(&entries);
    return cl_json_answer(request, page);
}

static json_t *describe_warning(cl_request *request, sqlite3_stmt *row)
{
    (void)request;
    return json_pack("{so so so}", "code", cl_json_column(row, 0), "count", cl_json_column(row, 1),
                     "message", cl_json_column(row, 2));
}

static json_t *describe_node(cl_request *request, sqlite3_stmt *row)
{
    int64_t node = sqlite3_column_int64(row, 0);
    int64_t track_id = cl_id(node & (CL_MAX_NODES - 1), 1);
    json_int_t offset = cl_profile_offset(request->profile, track_id);
    return json_pack("{sI so sI sI so}", "node", (json_int_t)node, "host", cl_json_column(row, 1),
                     "offset_ns", offset, "track_id", (json_int_t)track_id, "details",
                     cl_json_parsed_column(row, 2));
}

static json_t *describe_name(cl_request *request, sqlite3_stmt *row)
{
    (void)request;
    return cl_json_column(row, 0);
}

int cl_get_profile(cl_request *request)
{
    static const char warnings[] = "SELECT code, count, message FROM warnings";
    static const char nodes[] = "SELECT node, host, details FROM nodes ORDER BY node";
    static const char groups[] = "SELECT name FROM tracks WHERE kind = 'group' AND plot NOTNULL"
                                 " GROUP BY name ORDER BY min(id & 0xffffffff), name";
    static const char task_names[] =
        "SELECT DISTINCT n.name FROM (SELECT interval_id FROM operations"
        " WHERE interval_id NOTNULL LIMIT 4096) o CROSS JOIN intervals i ON i.id = o.interval_id"
        " CROSS JOIN names n ON n.id = i.name_id ORDER BY n.name LIMIT 64";
    const cl_profile *profile = request->profile;
    const cl_json_member members[] = {
        {"format", cl_json_text(profile->format)},
        {"fingerprint", cl_json_text(profile->fingerprint)},
        {"origin_ns", json_sprintf("%lld", (long long)profile->origin)},
        {"start_ns", json_integer(profile->start)},
        {"stop_ns", json_integer(profile->stop)},
        {"interval_count", json_integer(profile->interval_count)},
        {"warnings", cl_json_rows(request, warnings, describe_warning)},
        {"nodes", cl_json_rows(request, nodes, describe_node)},
        {"groups", cl_json_rows(request, groups, describe_name)},
        {"task_names", cl_json_rows(request, task_names, describe_name)},
        {0},
    };
    return cl_json_answer(request, cl_json_extend(describe_entry(request->entry), members));
}
