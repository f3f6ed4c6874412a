#include "analysis/memory/memory.h"

#include <stdlib.h>

#include "analysis/intervals/details.h"
#include "analysis/scope/scan.h"
#include "base/vec.h"
#include "schema/sql.h"

/* No real size is larger, and up to here a double is exact. */
#define MAX_SIZE (INT64_C(1) << 53)

typedef struct {
    int64_t id;
    int64_t size;
} instance;

typedef CL_VEC(instance) instance_list;

int cl_size_get(cl_reader *reader, const cl_interval *interval, int64_t *size, cl_error *error)
{
    sqlite3_stmt *row =
        cl_reader_statement(reader, "SELECT json ->> 'size' FROM attributes WHERE id = ?", error);
    if (!row)
        return -1;
    sqlite3_bind_int64(row, 1, cl_id(cl_id_node(interval->id), interval->attributes));
    *size = 0;
    int found = cl_reader_step(reader, row, error);
    if (found <= 0)
        return found;
    if (sqlite3_column_type(row, 0) == SQLITE_NULL)
        return 0;
    int64_t logged = sqlite3_column_int64(row, 0);
    *size = CL_MAX(0, CL_MIN(logged, MAX_SIZE));
    return 1;
}

static json_t *describe_memory(const cl_profile *profile, sqlite3_stmt *row)
{
    int64_t id = sqlite3_column_int64(row, 0);
    int64_t peak_time = sqlite3_column_int64(row, 4);
    peak_time = CL_MAX(-CL_MAX_TIME, CL_MIN(peak_time, CL_MAX_TIME));
    const cl_json_member members[] = {
        {"track_id", json_integer(id)},
        {"node", json_integer(cl_id_node(id))},
        {"name", cl_json_text(cl_sql_text(row, 1))},
        {"capacity", json_integer(sqlite3_column_int64(row, 2))},
        {"peak", json_integer(sqlite3_column_int64(row, 3))},
        {"peak_ns", json_integer(peak_time + cl_profile_offset(profile, id))},
        {"instance_count", json_integer(sqlite3_column_int64(row, 5))},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

json_t *cl_memories(cl_reader *reader, int64_t track_id, cl_error *error)
{
    sqlite3_stmt *row =
        cl_reader_statement(reader,
                            "SELECT id, name, capacity, peak, peak_ns, count FROM tracks"
                            " WHERE kind = 'memory' AND count > 0 AND ? IN (0, id)"
                            " ORDER BY 1.0 * peak / capacity DESC, peak DESC, id",
                            error);
    if (!row)
        return NULL;
    sqlite3_bind_int64(row, 1, track_id);
    json_t *list = json_array();
    int found;
    while ((found = cl_reader_step(reader, row, error)) > 0) {
        if (json_array_append_new(list, describe_memory(cl_reader_profile(reader), row)))
            break;
    }
    if (found == 0)
        return list;
    json_decref(list);
    return NULL;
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
