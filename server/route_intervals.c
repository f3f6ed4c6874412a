/* One interval: where it is, what is known of it, and what it depends on. */
#include <string.h>

#include "analysis/results.h"
#include "server/json.h"
#include "server/lookup.h"
#include "server/routes.h"

enum { DEFAULT_EDGES = 1000, MAX_EDGES = 10000, MAX_ANCESTORS = 1000 };

static json_t *id_or_null(int64_t node, uint32_t index)
{
    return index ? json_integer(cl_id(node, index)) : json_null();
}

/* Its row of `named_intervals`. */
static json_t *describe_interval(cl_request *request, const cl_interval *interval)
{
    int64_t node = cl_id_node(interval->id);
    const char *name = cl_name_get(request->reader, node, interval->name, &request->error);
    if (!name)
        return NULL;
    const cl_json_member members[] = {
        {"id", json_integer(interval->id)},
        {"parent_id", id_or_null(node, interval->parent)},
        {"node", json_integer(node)},
        {"track_id", id_or_null(node, interval->track)},
        {"kind", json_string(cl_kind_name(interval->kind))},
        {"name", cl_json_text(name)},
        {"start_ns", json_integer(cl_shown_time(request->profile, interval->id, interval->start))},
        {"stop_ns", json_integer(cl_shown_time(request->profile, interval->id, interval->stop))},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

/* Lists the nearest ones, and counts them all. */
static json_t *list_ancestors(cl_request *request, cl_interval interval, int64_t *depth)
{
    json_t *list = json_array();
    /* A parent comes before its children, so the walk ends in a damaged file too. */
    for (*depth = 0; interval.parent && interval.parent < cl_id_index(interval.id); ++*depth) {
        int64_t parent_id = cl_id(cl_id_node(interval.id), interval.parent);
        if (cl_lookup_interval(request, parent_id, &interval) ||
            (*depth < MAX_ANCESTORS &&
             json_array_insert_new(list, 0, describe_interval(request, &interval)))) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

/* Reads a row of key, value and type. */
static json_t *metadata_value(sqlite3_stmt *row)
{
    const char *type = (const char *)sqlite3_column_text(row, 2);
    if (!type)
        return json_null();
    if (strcmp(type, "true") == 0)
        return json_true();
    if (strcmp(type, "false") == 0)
        return json_false();
    if (strcmp(type, "object") == 0 || strcmp(type, "array") == 0)
        return cl_json_parsed_column(row, 1);
    return cl_json_column(row, 1);
}

/* The first value of a key stands: an interval's own comes before its operation's. */
static int add_metadata(json_t *object, sqlite3_stmt *row)
{
    json_t *key = cl_json_text((const char *)sqlite3_column_text(row, 0));
    const char *text = json_string_value(key);
    int result = key ? 0 : -1;
    if (text && !json_object_get(object, text))
        result = json_object_set_new(object, text, metadata_value(row));
    json_decref(key);
    return result;
}

/* The view adds the stored clock offset, which a profile opened with the raw clock must not. */
static int set_time(json_t *object, const char *key, int64_t stored, int64_t id,
                    const cl_profile *profile)
{
    if (stored == CL_NO_TIME)
        return 0;
    return json_object_set_new(object, key, json_integer(cl_shown_time(profile, id, stored)));
}

static json_t *gather_metadata(cl_request *request, const cl_interval *interval)
{
    int64_t id = interval->id;
    sqlite3_stmt *row = cl_reader_statement(
        request->reader, "SELECT key, value, type FROM typed_metadata WHERE interval_id = ?",
        &request->error);
    if (!row)
        return NULL;
    sqlite3_bind_int64(row, 1, id);
    json_t *object = json_object();
    int found;
    do {
        found = cl_reader_step(request->reader, row, &request->error);
    } while (found > 0 && add_metadata(object, row) == 0);
    if (found || set_time(object, "created_ns", interval->created, id, request->profile) ||
        set_time(object, "ready_ns", interval->ready, id, request->profile) ||
        cl_facts_gather(request->profile, id, object, &request->error)) {
        json_decref(object);
        return NULL;
    }
    return object;
}

typedef struct {
    cl_request *request;
    const cl_interval *interval; /* the one asked for */
    bool of_causes;
    int64_t limit;
    int64_t count;
    json_t *list;
} edge_list;

static cl_visit add_edge(void *context, const cl_edge *edge)
{
    edge_list *edges = context;
    cl_request *request = edges->request;
    if (edges->count++ >= edges->limit)
        return CL_CONTINUE;
    cl_interval other;
    if (cl_lookup_interval(request, edges->of_causes ? edge->from : edge->to, &other))
        return CL_FAILED;
    const cl_interval *cause = edges->of_causes ? &other : edges->interval;
    int64_t at = edge->at == CL_NO_TIME ? cause->stop : edge->at;
    const cl_json_member members[] = {
        {"interval_id", json_integer(other.id)},
        {"from_id", json_integer(edge->from)},
        {"to_id", json_integer(edge->to)},
        {"dependency", json_string(cl_edge_kind_name(edge->kind))},
        {"at_ns", json_integer(cl_shown_time(request->profile, cause->id, at))},
        {0},
    };
    json_t *item = cl_json_extend(describe_interval(request, &other), members);
    return json_array_append_new(edges->list, item) ? CL_FAILED : CL_CONTINUE;
}

/* Leaves `list` NULL on failure. */
static void list_edges(edge_list *edges)
{
    cl_request *request = edges->request;
    int64_t id = edges->interval->id;
    edges->list = json_array();
    int result = edges->of_causes
                     ? cl_causes_visit(request->reader, id, add_edge, edges, &request->error)
                     : cl_effects_visit(request->reader, id, add_edge, edges, &request->error);
    if (result) {
        json_decref(edges->list);
        edges->list = NULL;
    }
}

int cl_get_interval(cl_request *request)
{
    int64_t limit = DEFAULT_EDGES;
    cl_interval interval;
    if (cl_request_integer(request, "limit", 0, MAX_EDGES, &limit) ||
        cl_lookup_path_interval(request, &interval))
        return -1;
    cl_lane lane;
    int is_drawn = cl_lane_of(request->reader, &interval, &lane, &request->error);
    if (is_drawn < 0)
        return -1;

    int64_t depth = 0;
    json_t *ancestors = list_ancestors(request, interval, &depth);
    edge_list causes = {.request = request, .interval = &interval, .limit = limit};
    edge_list effects = causes;
    causes.of_causes = true;
    list_edges(&causes);
    list_edges(&effects);
    const cl_json_member members[] = {
        {"row", is_drawn ? json_integer(lane.row) : json_null()},
        {"depth", is_drawn ? json_integer(depth) : json_null()},
        {"ancestors", ancestors},
        {"metadata", gather_metadata(request, &interval)},
        {"causes", causes.list},
        {"cause_count", json_integer(causes.count)},
        {"effects", effects.list},
        {"effect_count", json_integer(effects.count)},
        {0},
    };
    return cl_json_answer(request, cl_json_extend(describe_interval(request, &interval), members));
}
