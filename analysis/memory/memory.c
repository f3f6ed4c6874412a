#include "analysis/memory/memory.h"

#include <stdlib.h>

#include "analysis/intervals/details.h"
#include "analysis/scope/scan.h"
#include "base/sort.h"
#include "schema/metadata.h"
#include "schema/tracks.h"

/* No real size is larger, and up to here a double is exact. */
#define MAX_SIZE (INT64_C(1) << 53)

typedef struct {
    int64_t id;
    int64_t size;
} instance;

typedef CL_VEC(instance) instance_list;

int cl_size_get(cl_reader *reader, const cl_interval *interval, int64_t *size, cl_error *error)
{
    cl_datum logged;
    if (cl_attribute_get(reader, cl_attributes_id(interval), "size", &logged, error) < 0)
        return -1;
    *size = CL_MAX(0, CL_MIN(logged.integer, MAX_SIZE));
    return logged.type != CL_DATUM_NULL;
}

typedef struct {
    int64_t track_id;
    int64_t peak;
    double fullness; /* at its peak; -1 if its capacity is not known */
} memory_rank;

typedef CL_VEC(memory_rank) memory_ranks;

static int fullest_first(const void *left, const void *right)
{
    const memory_rank *a = left;
    const memory_rank *b = right;
    if (a->fullness != b->fullness)
        return CL_COMPARE(b->fullness, a->fullness);
    return a->peak != b->peak ? CL_COMPARE(b->peak, a->peak) : CL_COMPARE(a->track_id, b->track_id);
}

static int rank_memories(cl_reader *reader, int64_t only_id, memory_ranks *ranks, cl_error *error)
{
    cl_track_row track = {.id = only_id > 0 ? only_id - 1 : 0};
    int found;
    while ((found = cl_track_next(reader, "memory", &track, error)) > 0 &&
           (!only_id || track.id == only_id)) {
        double fullness = track.capacity ? (double)track.peak / (double)track.capacity : -1;
        if (track.count > 0 && cl_vec_push(ranks, (memory_rank){track.id, track.peak, fullness}))
            return cl_fail_memory(error);
    }
    if (ranks->count)
        qsort(ranks->items, ranks->count, sizeof *ranks->items, fullest_first);
    return found < 0 ? -1 : 0;
}

static json_t *describe_memory(cl_reader *reader, int64_t id, cl_error *error)
{
    cl_track_row track;
    if (cl_track_require(reader, id, &track, error))
        return NULL;
    int64_t peak_time = track.peak_time == CL_NO_TIME ? 0 : track.peak_time;
    const cl_json_member members[] = {
        {"track_id", json_integer(id)},
        {"node", json_integer(cl_id_node(id))},
        {"name", cl_json_text(track.name)},
        {"capacity", json_integer(track.capacity)},
        {"peak", json_integer(track.peak)},
        {"peak_ns", json_integer(peak_time + cl_profile_offset(cl_reader_profile(reader), id))},
        {"instance_count", json_integer(track.count)},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

json_t *cl_memories(cl_reader *reader, int64_t track_id, cl_error *error)
{
    memory_ranks ranks = {0};
    json_t *list = rank_memories(reader, track_id, &ranks, error) ? NULL : json_array();
    for (size_t i = 0; list && i < ranks.count; i++) {
        if (json_array_append_new(list, describe_memory(reader, ranks.items[i].track_id, error))) {
            json_decref(list);
            list = NULL;
        }
    }
    cl_vec_free(&ranks);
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
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static int find_alive(cl_reader *reader, const cl_scope *region, instance_list *alive,
                      cl_progress *progress, cl_error *error)
{
    instance_list shares[CL_SCANNERS] = {0};
    cl_scan_visitor visitor = {.leave = add_instance};
    for (size_t i = 0; i < CL_SCANNERS; i++)
        visitor.contexts[i] = &shares[i];
    int status = cl_scan(reader, region, &visitor, progress, error);
    for (size_t i = 0; i < CL_SCANNERS; i++) {
        for (size_t j = 0; j < shares[i].count && !status; j++)
            status = cl_vec_push(alive, shares[i].items[j]) ? cl_fail_memory(error) : 0;
        cl_vec_free(&shares[i]);
    }
    if (alive->count)
        qsort(alive->items, alive->count, sizeof *alive->items, largest_first);
    return status;
}

static json_t *list_instances(cl_reader *reader, const instance_list *alive, cl_page page,
                              cl_error *error)
{
    json_t *list = json_array();
    const instance *items = alive->items;
    for (int64_t i = page.skip; i < (int64_t)alive->count && cl_page_holds(page, i); i++) {
        cl_interval interval;
        json_t *item = NULL;
        if (!cl_interval_need(reader, items[i].id, &interval, error)) {
            const cl_json_member size[] = {{"size", json_integer(items[i].size)}, {0}};
            item = cl_json_extend(cl_interval_json(reader, &interval, error), size);
        }
        if (json_array_append_new(list, item)) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

json_t *cl_memory_contents(cl_reader *reader, const json_t *memory, int64_t at, cl_page page,
                           cl_progress *progress, cl_error *error)
{
    int64_t track_id = json_integer_value(json_object_get(memory, "track_id"));
    if (at == CL_NO_TIME)
        at = json_integer_value(json_object_get(memory, "peak_ns"));
    cl_scope region = {at, at + 1, .tracks = &track_id, .track_count = 1};
    instance_list alive = {0};
    json_t *answer = NULL;
    if (!find_alive(reader, &region, &alive, progress, error)) {
        int64_t bytes = 0;
        for (size_t i = 0; i < alive.count; i++)
            bytes = cl_size_sum(bytes, alive.items[i].size);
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
