/* The list of profiles, and the facts of one. */
#include "server/json.h"
#include "server/routes.h"
#include "server/shares.h"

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

int cl_get_profiles(cl_request *request)
{
    json_t *list = json_array();
    for (const cl_entry *entry = request->catalog->first; entry; entry = entry->next) {
        if (cl_may_see(request, entry->id) && json_array_append_new(list, describe_entry(entry))) {
            json_decref(list);
            return cl_fail_memory(&request->error);
        }
    }
    return cl_json_answer(request, json_pack("{so}", "profiles", list));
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
