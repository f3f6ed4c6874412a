#include "analysis/memory/memory.h"

#include <assert.h>
#include <stdlib.h>

#include "analysis/intervals/details.h"
#include "analysis/scope/scan.h"
#include "base/sort.h"
#include "schema/tracks.h"

/* No real size is larger, and up to here a double is exact. */
#define MAX_SIZE (INT64_C(1) << 53)

typedef struct {
    int64_t id;
    int64_t size;
} instance;

typedef CL_VEC(instance) instance_list;

int cl_logged_size(cl_reader *reader, const cl_interval *interval, cl_datum *size, cl_error *error)
{
    int64_t attributes = cl_attributes_id(interval);
    int found = cl_attribute_get(reader, attributes, "size", size, error);
    if (!found)
        found = cl_attribute_get(reader, attributes, "bytes", size, error);
    return found < 0 ? -1 : size->type == CL_DATUM_INTEGER || size->type == CL_DATUM_REAL;
}

int cl_size_get(cl_reader *reader, const cl_interval *interval, int64_t *size, cl_error *error)
{
    cl_datum logged;
    int found = cl_logged_size(reader, interval, &logged, error);
    *size = found > 0 ? CL_MAX(0, CL_MIN(logged.integer, MAX_SIZE)) : 0;
    return found;
}

/* One memory's use within a scope. */
typedef struct {
    int64_t track_id;
    int64_t capacity; /* 0 if it is not known */
    int64_t peak;
    int64_t peak_time;
    int64_t instance_count;
} memory_use;

typedef CL_VEC(memory_use) use_list;

/* The whole run's figures, which the import has stored, for the memories of the scope's nodes. */
static int list_memories(cl_reader *reader, const cl_scope *scope, int64_t only_id, use_list *uses,
                         cl_error *error)
{
    cl_track_row track = {.id = only_id ? only_id - 1 : 0};
    int found;
    while ((found = cl_track_next(reader, "memory", &track, error)) > 0 &&
           (!only_id || track.id == only_id)) {
        if (track.count <= 0 || !cl_scope_holds_node(scope, cl_id_node(track.id)))
            continue;
        int64_t peak_time = track.peak_time == CL_NO_TIME ? 0 : track.peak_time;
        peak_time += cl_profile_offset(cl_reader_profile(reader), track.id);
        if (cl_vec_push(uses,
                        (memory_use){track.id, track.capacity, track.peak, peak_time, track.count}))
            return cl_fail_memory(error);
    }
    return found < 0 ? -1 : 0;
}

/* A scan of a window for the memories' peaks. It meets the memories in the order of the list. */
typedef struct {
    int64_t start;
    memory_use *current;
    memory_use *end;
    cl_pairs changes; /* (time, bytes allocated or freed) in the current memory */
} peak_search;

static int finish_memory(peak_search *search, cl_error *error)
{
    cl_pair *changes = search->changes.items;
    size_t count = search->changes.count;
    if (count && cl_sort_pairs(changes, count))
        return cl_fail_memory(error);
    memory_use *use = search->current++;
    uint64_t live = 0; /* unsigned, since a damaged file's sizes may overflow */
    for (size_t i = 0; i < count; i++) {
        live += (uint64_t)changes[i].value;
        bool ends_instant = i + 1 == count || changes[i + 1].key != changes[i].key;
        if (ends_instant && (int64_t)live > use->peak) {
            use->peak = (int64_t)live;
            use->peak_time = changes[i].key;
        }
    }
    search->changes.count = 0;
    return 0;
}

static cl_visit note_lifetime(const cl_scanner *scanner, cl_scanned *scanned)
{
    peak_search *search = scanner->context;
    while (search->current + 1 < search->end &&
           search->current->track_id < scanned->lane->track_id) {
        if (finish_memory(search, scanner->error))
            return CL_FAILED;
    }
    int64_t size;
    if (cl_size_get(scanner->reader, &scanned->interval, &size, scanner->error) < 0)
        return CL_FAILED;
    search->current->instance_count++;
    int64_t start = CL_MAX(scanned->interval.start, search->start);
    if (cl_vec_push(&search->changes, (cl_pair){start, size}) ||
        cl_vec_push(&search->changes, (cl_pair){scanned->interval.stop, -size}))
        return cl_fail_memory(scanner->error);
    return CL_CONTINUE;
}

/* Replaces the whole run's figures with those of a window. */
static int measure_window(cl_reader *reader, cl_scope window, use_list *uses, cl_progress *progress,
                          cl_error *error)
{
    assert(uses->count > 0);
    CL_VEC(int64_t) tracks = {0};
    if (cl_vec_resize(&tracks, uses->count))
        return cl_fail_memory(error);
    for (size_t i = 0; i < uses->count; i++) {
        memory_use *use = &uses->items[i];
        *use = (memory_use){use->track_id, use->capacity, .peak_time = window.start};
        tracks.items[i] = use->track_id;
    }
    window.tracks = tracks.items;
    window.track_count = tracks.count;
    peak_search search = {window.start, uses->items, .end = uses->items + uses->count};
    cl_scan_visitor visitor = {.enter = note_lifetime, .contexts = {&search}};
    int status = cl_scan_in_order(reader, &window, &visitor, progress, error) ||
                 finish_memory(&search, error);
    cl_vec_free(&search.changes);
    cl_vec_free(&tracks);
    return status ? -1 : 0;
}

static double fullness_of(const memory_use *use)
{
    return use->capacity ? (double)use->peak / (double)use->capacity : -1;
}

static int fullest_first(const void *left, const void *right)
{
    const memory_use *a = left;
    const memory_use *b = right;
    if (fullness_of(a) != fullness_of(b))
        return CL_COMPARE(fullness_of(b), fullness_of(a));
    return a->peak != b->peak ? CL_COMPARE(b->peak, a->peak) : CL_COMPARE(a->track_id, b->track_id);
}

static json_t *describe_memory(cl_reader *reader, const memory_use *use, cl_error *error)
{
    cl_track_row track;
    if (cl_track_require(reader, use->track_id, &track, error))
        return NULL;
    const cl_json_member members[] = {
        {"track_id", json_integer(use->track_id)},
        {"node", json_integer(cl_id_node(use->track_id))},
        {"name", cl_json_text(track.name)},
        {"capacity", json_integer(use->capacity)},
        {"peak", json_integer(use->peak)},
        {"peak_ns", json_integer(use->peak_time)},
        {"instance_count", json_integer(use->instance_count)},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

json_t *cl_memories(cl_reader *reader, const cl_scope *scope, int64_t track_id,
                    cl_progress *progress, cl_error *error)
{
    assert(track_id >= 0);
    const cl_profile *profile = cl_reader_profile(reader);
    use_list uses = {0};
    int status = list_memories(reader, scope, track_id, &uses, error);
    if (!status && uses.count && !cl_scope_has_all_time(scope, profile))
        status = measure_window(reader, cl_scope_clamp(scope, profile->start, profile->stop), &uses,
                                progress, error);
    if (uses.count)
        qsort(uses.items, uses.count, sizeof *uses.items, fullest_first);
    json_t *list = status ? NULL : json_array();
    for (size_t i = 0; list && i < uses.count; i++) {
        const memory_use *use = &uses.items[i];
        if (use->instance_count || track_id)
            list = cl_json_append(list, describe_memory(reader, use, error));
    }
    cl_vec_free(&uses);
    return list;
}

static cl_visit add_instance(const cl_scanner *scanner, const cl_scanned *scanned)
{
    instance_list *alive = scanner->context;
    instance found = {.id = scanned->interval.id};
    if (!scanned->length)
        return CL_CONTINUE;
    if (cl_size_get(scanner->reader, &scanned->interval, &found.size, scanner->error) < 0)
        return CL_FAILED;
    return cl_vec_push(alive, found) ? cl_fail_memory(scanner->error) : CL_CONTINUE;
}

static int largest_first(const void *left, const void *right)
{
    const instance *a = left;
    const instance *b = right;
    return a->size != b->size ? CL_COMPARE(b->size, a->size) : CL_COMPARE(a->id, b->id);
}

static json_t *list_instances(cl_reader *reader, const instance_list *alive, cl_page page,
                              cl_error *error)
{
    json_t *list = json_array();
    const instance *items = alive->items;
    for (int64_t i = page.skip; list && i < (int64_t)alive->count && cl_page_holds(page, i); i++) {
        cl_interval interval;
        json_t *item = NULL;
        if (!cl_interval_need(reader, items[i].id, &interval, error)) {
            const cl_json_member size[] = {{"size", json_integer(items[i].size)}, {0}};
            item = cl_json_extend(cl_interval_json(reader, &interval, error), size);
        }
        list = cl_json_append(list, item);
    }
    return list;
}

json_t *cl_memory_contents(cl_reader *reader, const json_t *memory, int64_t at, cl_page page,
                           cl_progress *progress, cl_error *error)
{
    int64_t track_id = json_integer_value(json_object_get(memory, "track_id"));
    if (at == CL_NO_TIME)
        at = json_integer_value(json_object_get(memory, "peak_ns"));
    assert(at < INT64_MAX);
    cl_scope instant = {at, at + 1, .tracks = &track_id, .track_count = 1};
    instance_list alive = {0};
    json_t *answer = NULL;
    cl_scan_visitor visitor = {.leave = add_instance, .contexts = {&alive}};
    if (!cl_scan_in_order(reader, &instant, &visitor, progress, error)) {
        if (alive.count)
            qsort(alive.items, alive.count, sizeof *alive.items, largest_first);
        int64_t bytes = 0;
        for (size_t i = 0; i < alive.count; i++)
            bytes = cl_capped_sum(bytes, alive.items[i].size);
        const cl_json_member members[] = {
            {"at_ns", json_integer(at)},
            {"live_bytes", json_integer(bytes)},
            {"live_count", json_integer((json_int_t)alive.count)},
            {"instances", list_instances(reader, &alive, page, error)},
            {0},
        };
        answer = cl_json_extend(json_deep_copy(memory), members);
    }
    cl_vec_free(&alive);
    return answer;
}
