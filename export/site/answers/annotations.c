/* The run's notes and named views. They name intervals by the whole run's ids, so in a cut each is
 * looked up again. A note whose interval is gone keeps its time. */
#include <stdlib.h>
#include <string.h>

#include "export/site/answers/answers.h"
#include "questions/text/table.h"

typedef struct {
    cl_reader *source;
    cl_reader *cut;
    cl_error *error;
} mapping;

/* An interval of the whole run, as the cut would have it. */
typedef struct {
    cl_interval interval; /* in shown time */
    const char *name;
    size_t alike; /* how many of the cut's fit */
    int64_t id;   /* of the last that did */
} wanted;

/* Those that are clipped start and stop with the cut. */
static int search_lane(const mapping *map, const cl_lane *lane, wanted *sought)
{
    const cl_profile *cut = cl_reader_profile(map->cut);
    int64_t offset = cl_profile_offset(cut, lane->id);
    int64_t start = CL_MAX(sought->interval.start, cut->start) - offset;
    int64_t stop = CL_MIN(sought->interval.stop, cut->stop) - offset;
    int64_t id;
    if (cl_lane_first_from(map->cut, lane, start, &id, map->error))
        return -1;
    for (; id < lane->first_id + lane->count; id++) {
        cl_interval other;
        if (cl_interval_need(map->cut, id, &other, map->error))
            return -1;
        if (other.start != start)
            break;
        const char *name = cl_name_get(map->cut, cl_id_node(id), other.name, map->error);
        if (!name)
            return -1;
        if (other.stop == stop && other.kind == sought->interval.kind &&
            other.operation == sought->interval.operation && strcmp(name, sought->name) == 0) {
            sought->alike++;
            sought->id = id;
        }
    }
    return 0;
}

/* Changes an id to the cut's, or to 0 unless just one interval there is like it. */
static int map_id(const mapping *map, int64_t *id)
{
    wanted sought = {0};
    int64_t node = cl_id_node(*id);
    int found = *id > 0 ? cl_interval_get(map->source, *id, &sought.interval, map->error) : 0;
    *id = 0;
    if (found <= 0 || !sought.interval.track)
        return CL_MIN(found, 0);
    int64_t offset = cl_profile_offset(cl_reader_profile(map->source), sought.interval.id);
    sought.interval.start += offset;
    sought.interval.stop += offset;
    sought.name = cl_name_get(map->source, node, sought.interval.name, map->error);
    if (!sought.name)
        return -1;
    cl_lane lane;
    int64_t track_id = cl_id(node, sought.interval.track);
    for (int64_t row = 0; (found = cl_lane_get(map->cut, track_id, row, &lane, map->error)) > 0;
         row++) {
        if (search_lane(map, &lane, &sought))
            return -1;
    }
    *id = sought.alike == 1 ? sought.id : 0;
    return found;
}

static int map_note(const mapping *map, json_t *note)
{
    int64_t id = cl_member_integer(note, "interval_id");
    if (!id)
        return 0;
    if (map_id(map, &id))
        return -1;
    if (json_object_set_new(note, "interval_id", id ? json_integer(id) : json_null()) ||
        json_object_set_new(note, "interval_lost", json_boolean(!id)))
        return cl_fail_memory(map->error);
    return 0;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* A view is the fields of a URL's fragment. The selection follows its interval. The other fields
 * that hold intervals, or iterations, which a cut counts anew, are dropped. */
static int map_field(const mapping *map, const char *field, size_t size, cl_buffer *out)
{
    static const char *const dropped[] = {
        "moment=", "end=", "keep=", "whatif=", "iteration=", "beside=", "bars="};
    for (size_t i = 0; i < CL_COUNT(dropped); i++) {
        if (starts_with(field, dropped[i]))
            return 0;
    }
    if (!starts_with(field, "sel=")) {
        cl_buffer_printf(out, "%s%.*s", out->size ? "&" : "", (int)size, field);
        return 0;
    }
    int64_t id = strtoll(field + strlen("sel="), NULL, 10);
    if (map_id(map, &id))
        return -1;
    if (id)
        cl_json_add_integer(out, out->size ? "&sel=" : "sel=", id);
    return 0;
}

static int map_view(const mapping *map, json_t *view)
{
    cl_buffer out = {0};
    int status = 0;
    for (const char *at = cl_member_text(view, "view"); *at && !status;) {
        at += *at == '#';
        size_t size = strcspn(at, "&");
        status = map_field(map, at, size, &out);
        at += size + (at[size] == '&');
    }
    const char *text = cl_buffer_text(&out);
    if (!status && (!text || json_object_set_new(view, "view", cl_json_text(text))))
        status = cl_fail_memory(map->error);
    cl_buffer_free(&out);
    return status;
}

static int record_list(const cl_answer_job *job, const mapping *map, const char *route,
                       int (*map_item)(const mapping *, json_t *))
{
    const char *name = route + 1;
    const json_t *given = json_object_get(job->answers->site->annotations, name);
    json_t *items = given ? json_deep_copy(given) : json_array();
    for (size_t i = 0; map->source && i < json_array_size(items); i++) {
        if (map_item(map, json_array_get(items, i))) {
            json_decref(items);
            return -1;
        }
    }
    return cl_record_tree(job, route, json_pack("{sosn}", name, items, "next"));
}

int cl_write_annotations(const cl_answer_job *job)
{
    const cl_site *site = job->answers->site;
    mapping map = {.cut = job->reader, .error = job->error};
    bool failed =
        (site->source != site->profile && cl_reader_open(site->source, &map.source, job->error)) ||
        record_list(job, &map, "/notes", map_note) || record_list(job, &map, "/views", map_view);
    cl_reader_close(map.source);
    return failed ? -1 : 0;
}
