#include "analysis/intervals/details.h"

#include <string.h>

#include "analysis/sources/lookup.h"
#include "base/vec.h"
#include "schema/latency.h"
#include "schema/metadata.h"

enum { MAX_ANCESTORS = 1000 };

static int64_t shown_time(const cl_profile *profile, int64_t id, int64_t stored)
{
    return CL_MAX(-CL_MAX_TIME, CL_MIN(stored, CL_MAX_TIME)) + cl_profile_offset(profile, id);
}

static json_t *id_or_null(int64_t node, uint32_t index)
{
    return index ? json_integer(cl_id(node, index)) : json_null();
}

json_t *cl_interval_json(cl_reader *reader, const cl_interval *interval, cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(reader);
    int64_t node = cl_id_node(interval->id);
    const char *name = cl_name_get(reader, node, interval->name, error);
    if (!name)
        return NULL;
    const cl_json_member members[] = {
        {"id", json_integer(interval->id)},
        {"parent_id", id_or_null(node, interval->parent)},
        {"node", json_integer(node)},
        {"track_id", id_or_null(node, interval->track)},
        {"kind", json_string(cl_kind_name(interval->kind))},
        {"name", cl_json_text(name)},
        {"start_ns", json_integer(shown_time(profile, interval->id, interval->start))},
        {"stop_ns", json_integer(shown_time(profile, interval->id, interval->stop))},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

/* Lists the nearest ones, and counts them all. */
static json_t *list_ancestors(cl_reader *reader, cl_interval interval, int64_t *depth,
                              cl_error *error)
{
    json_t *list = json_array();
    /* A parent comes before its children, so the walk ends in a damaged file too. */
    for (*depth = 0; interval.parent && interval.parent < cl_id_index(interval.id); ++*depth) {
        int64_t parent_id = cl_id(cl_id_node(interval.id), interval.parent);
        if (cl_interval_need(reader, parent_id, &interval, error) ||
            (*depth < MAX_ANCESTORS &&
             json_array_insert_new(list, 0, cl_interval_json(reader, &interval, error)))) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

typedef struct {
    json_t *object;
    cl_error *error;
} gathering;

/* The first value of a key stands: an interval's own comes before its operation's. */
static cl_visit add_metadata(void *context, int64_t id, const cl_datum *datum)
{
    (void)id;
    const gathering *into = context;
    json_t *key = cl_json_text(datum->key);
    const char *text = json_string_value(key);
    bool failed = !text || (!json_object_get(into->object, text) &&
                            json_object_set_new(into->object, text, cl_datum_json(datum)));
    json_decref(key);
    return failed ? cl_fail_memory(into->error) : CL_CONTINUE;
}

/* The view adds the stored clock offset, which a profile opened with the raw clock must not. */
static int set_time(json_t *object, const char *key, int64_t stored, int64_t id,
                    const cl_profile *profile)
{
    if (stored == CL_NO_TIME)
        return 0;
    return json_object_set_new(object, key, json_integer(shown_time(profile, id, stored)));
}

static json_t *time_or_null(cl_reader *reader, int64_t id, int64_t stored)
{
    if (stored == CL_NO_TIME)
        return json_null();
    return json_integer(shown_time(cl_reader_profile(reader), id, stored));
}

static int set_latency(json_t *object, cl_reader *reader, const cl_interval *interval,
                       cl_error *error)
{
    cl_interval shown = *interval;
    if (shown.created != CL_NO_TIME)
        shown.created = shown_time(cl_reader_profile(reader), shown.id, shown.created);
    int64_t latency;
    int found = cl_latency_get(reader, &shown, &latency, error);
    return found > 0 ? json_object_set_new(object, CL_LATENCY_KEY, json_integer(latency)) : found;
}

static json_t *gather_metadata(cl_reader *reader, const cl_interval *interval, cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(reader);
    int64_t id = interval->id;
    json_t *object = json_object();
    if (cl_metadata_visit(reader, id, add_metadata, &(gathering){object, error}, error) ||
        set_latency(object, reader, interval, error) ||
        set_time(object, "created_ns", interval->created, id, profile) ||
        set_time(object, "ready_ns", interval->ready, id, profile)) {
        json_decref(object);
        return NULL;
    }
    return object;
}

typedef struct {
    cl_reader *reader;
    cl_error *error;
    const cl_interval *interval; /* the one asked for */
    bool of_causes;
    cl_page page;
    int64_t count;
    json_t *list;
} edge_list;

static cl_visit add_edge(void *context, const cl_edge *edge)
{
    edge_list *edges = context;
    cl_reader *reader = edges->reader;
    cl_error *error = edges->error;
    if (!cl_page_holds(edges->page, edges->count++))
        return CL_CONTINUE;
    cl_interval other;
    if (cl_interval_need(reader, edges->of_causes ? edge->from : edge->to, &other, error))
        return CL_FAILED;
    const cl_interval *cause = edges->of_causes ? &other : edges->interval;
    int64_t at = edge->at == CL_NO_TIME ? cause->stop : edge->at;
    const cl_json_member members[] = {
        {"interval_id", json_integer(other.id)},
        {"from_id", json_integer(edge->from)},
        {"to_id", json_integer(edge->to)},
        {"dependency", json_string(cl_edge_kind_name(edge->kind))},
        {"at_ns", json_integer(shown_time(cl_reader_profile(reader), cause->id, at))},
        {0},
    };
    json_t *item = cl_json_extend(cl_interval_json(reader, &other, error), members);
    return json_array_append_new(edges->list, item) ? CL_FAILED : CL_CONTINUE;
}

/* Finding a line reads edges too, so it cannot be done while they are being visited. */
static int add_sources(const edge_list *edges, cl_line_lookup *lines)
{
    for (size_t i = 0; i < json_array_size(edges->list); i++) {
        json_t *edge = json_array_get(edges->list, i);
        int64_t id = json_integer_value(json_object_get(edge, "id"));
        if (json_object_set_new(edge, "source",
                                cl_line_json(lines, edges->reader, id, edges->error)))
            return -1;
    }
    return 0;
}

/* Leaves `list` NULL on failure. */
static void list_edges(edge_list *edges, cl_line_lookup *lines)
{
    cl_reader *reader = edges->reader;
    cl_error *error = edges->error;
    int64_t id = edges->interval->id;
    edges->list = json_array();
    int result = edges->of_causes ? cl_causes_visit(reader, id, add_edge, edges, error)
                                  : cl_effects_visit(reader, id, add_edge, edges, error);
    if (result || add_sources(edges, lines)) {
        json_decref(edges->list);
        edges->list = NULL;
    }
}

json_t *cl_interval_details(cl_reader *reader, int64_t id, cl_page page, cl_error *error)
{
    cl_interval interval;
    if (cl_interval_need(reader, id, &interval, error))
        return NULL;
    cl_lane lane;
    int is_drawn = cl_lane_of(reader, &interval, &lane, error);
    if (is_drawn < 0)
        return NULL;

    int64_t depth = 0;
    json_t *ancestors = list_ancestors(reader, interval, &depth, error);
    cl_line_lookup lines = {0};
    edge_list causes = {.reader = reader, .error = error, .interval = &interval, .page = page};
    edge_list effects = causes;
    causes.of_causes = true;
    list_edges(&causes, &lines);
    list_edges(&effects, &lines);
    const cl_json_member members[] = {
        {"source", cl_line_json(&lines, reader, id, error)},
        {"row", is_drawn ? json_integer(lane.row) : json_null()},
        {"depth", is_drawn ? json_integer(depth) : json_null()},
        {"created_ns", time_or_null(reader, id, interval.created)},
        {"ready_ns", time_or_null(reader, id, interval.ready)},
        {"ancestors", ancestors},
        {"metadata", gather_metadata(reader, &interval, error)},
        {"causes", causes.list},
        {"cause_count", json_integer(causes.count)},
        {"effects", effects.list},
        {"effect_count", json_integer(effects.count)},
        {0},
    };
    cl_line_lookup_free(&lines);
    return cl_json_extend(cl_interval_json(reader, &interval, error), members);
}
