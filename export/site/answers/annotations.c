/* The run's notes and named views. They name intervals by the whole run's ids, so in a cut each is
 * looked up again. A note whose interval is gone keeps its time. A view loses the fields that would
 * mean nothing, or something else, in the export. */
#include <stdlib.h>
#include <string.h>

#include "export/site/answers/answers.h"
#include "questions/text/table.h"

typedef struct {
    cl_reader *source; /* NULL if the export is of the whole run */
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
    if (!id || !map->source)
        return 0;
    if (map_id(map, &id))
        return -1;
    if (json_object_set_new(note, "interval_id", id ? json_integer(id) : json_null()) ||
        json_object_set_new(note, "interval_lost", json_boolean(!id)))
        return cl_fail_memory(map->error);
    return 0;
}

/* A view is the fields of a URL's fragment. Each of these lists has their starts. */
static const char *const needing_server[] = {"sql=", "select=", "whatif=", "loop=", NULL};
static const char *const naming_iterations[] = {"iteration=", "beside=", "bars=", NULL};
static const char *const naming_intervals[] = {"moment=", "end=", "keep=", NULL};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_one_of(const char *field, const char *const *starts)
{
    while (*starts && !starts_with(field, *starts))
        starts++;
    return *starts;
}

/* The iterations of a named loop, or of the whole run in a cut, are not those of the export. */
static bool is_left_out(const mapping *map, const char *view, const char *field)
{
    bool has_other_loop = map->source || starts_with(view, "loop=") || strstr(view, "&loop=");
    return is_one_of(field, needing_server) ||
           (has_other_loop && is_one_of(field, naming_iterations)) ||
           (map->source && is_one_of(field, naming_intervals));
}

/* Returns 1 if the field is kept, 0 if not, or -1. The selection follows its interval. */
static int map_field(const mapping *map, const char *view, const char *field, size_t size,
                     cl_buffer *out)
{
    if (is_left_out(map, view, field))
        return 0;
    if (!map->source || !starts_with(field, "sel=")) {
        cl_buffer_printf(out, "%s%.*s", out->size ? "&" : "", (int)size, field);
        return 1;
    }
    int64_t id = strtoll(field + strlen("sel="), NULL, 10);
    if (map_id(map, &id))
        return -1;
    if (id)
        cl_json_add_integer(out, out->size ? "&sel=" : "sel=", id);
    return id != 0;
}

static int map_view(const mapping *map, json_t *row)
{
    const char *view = cl_member_text(row, "view");
    view += *view == '#';
    cl_buffer out = {0};
    int least_kept = 1;
    for (const char *at = view; *at && least_kept >= 0;) {
        size_t size = strcspn(at, "&");
        int kept = map_field(map, view, at, size, &out);
        least_kept = CL_MIN(least_kept, kept);
        at += size + (at[size] == '&');
    }
    int status = CL_MIN(least_kept, 0);
    const char *text = cl_buffer_text(&out);
    if (!status && (!text || json_object_set_new(row, "view", cl_json_text(text)) ||
                    (!least_kept && json_object_set_new(row, "is_partial", json_true()))))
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
    for (size_t i = 0; i < json_array_size(items); i++) {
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
