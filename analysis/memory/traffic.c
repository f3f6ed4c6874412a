#include "analysis/memory/traffic.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/memory/memory.h"
#include "analysis/scope/scan.h"
#include "base/map.h"
#include "base/vec.h"
#include "schema/sql.h"

typedef struct {
    int64_t bytes;
    int64_t transfers;
    int64_t time;
} totals;

/* The channels of one name, which each node that started a copy on it has. */
typedef struct {
    json_t *description;
    size_t place; /* by name */
    totals sum;
} flow;

typedef struct {
    cl_scope region;
    CL_VEC(flow) flows;
    CL_VEC(int64_t) tracks;
    cl_map flow_of_track; /* from 1 */
} traffic;

typedef struct {
    const traffic *all;
    CL_VEC(totals) sums;       /* of each flow */
    CL_VEC(int64_t) sizes;     /* -1 for none */
    cl_map size_of_attributes; /* from 1 */
} share;

/* A memory's name begins with its node: "n3 System 0". */
static json_t *node_of_memory(const char *name)
{
    char *end = NULL;
    long long node = name[0] == 'n' ? strtoll(name + 1, &end, 10) : 0;
    return end && end > name + 1 && *end == ' ' ? json_integer(node) : json_null();
}

static json_t *describe_channel(sqlite3_stmt *row)
{
    const cl_json_member members[] = {
        {"name", cl_json_text(cl_sql_text(row, 1))},
        {"source", cl_json_column(row, 2)},
        {"source_node", node_of_memory(cl_sql_text(row, 2))},
        {"target", cl_json_column(row, 3)},
        {"target_node", node_of_memory(cl_sql_text(row, 3))},
        {"first_id", cl_json_column(row, 4)},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

static int add_channel(traffic *all, sqlite3_stmt *row)
{
    int64_t track = sqlite3_column_int64(row, 0);
    if (!all->flows.count || sqlite3_column_int(row, 5)) {
        flow added = {.description = describe_channel(row), .place = all->flows.count};
        if (!added.description || cl_vec_push(&all->flows, added)) {
            json_decref(added.description);
            return -1;
        }
    }
    if (cl_vec_push(&all->tracks, track))
        return -1;
    return cl_map_put(&all->flow_of_track, (uint64_t)track, (uint32_t)all->flows.count);
}

static int list_channels(cl_reader *reader, traffic *all, cl_error *error)
{
    sqlite3_stmt *row =
        cl_reader_statement(reader,
                            "SELECT t.id, t.name, a.json ->> 'source', a.json ->> 'target', i.id,"
                            " t.name IS NOT lag(t.name) OVER (ORDER BY t.name, t.id)"
                            " FROM tracks t CROSS JOIN lanes l ON l.id = t.first_lane_id"
                            " CROSS JOIN intervals i ON i.id = l.first_id"
                            " LEFT JOIN attributes a ON a.id = i.attributes_id"
                            " WHERE t.kind = 'channel' AND t.count > 0 ORDER BY t.name, t.id",
                            error);
    int found = row ? 1 : -1;
    while (found > 0 && (found = cl_reader_step(reader, row, error)) > 0) {
        if (add_channel(all, row))
            return cl_fail_memory(error);
    }
    return found;
}

/* Millions of transfers share a few thousand rows of attributes. */
static int size_of(const cl_scanner *scanner, const cl_interval *transfer, int64_t *size)
{
    share *own = scanner->context;
    uint64_t key = (uint64_t)cl_id(cl_id_node(transfer->id), transfer->attributes);
    uint32_t known = cl_map_get(&own->size_of_attributes, key);
    if (known) {
        *size = own->sizes.items[known - 1];
        return 0;
    }
    int found = cl_size_get(scanner->reader, transfer, size, scanner->error);
    if (found < 0)
        return -1;
    if (!found)
        *size = -1;
    if (cl_vec_push(&own->sizes, *size) ||
        cl_map_put(&own->size_of_attributes, key, (uint32_t)own->sizes.count))
        return cl_fail_memory(scanner->error);
    return 0;
}

static int64_t moved_before(const cl_interval *transfer, int64_t size, int64_t time)
{
    if (time <= transfer->start)
        return 0;
    if (time >= transfer->stop)
        return size;
    double part = (double)(time - transfer->start) / (double)(transfer->stop - transfer->start);
    return llround(part * (double)size);
}

static void add_totals(totals *sum, totals more)
{
    sum->bytes = cl_size_sum(sum->bytes, more.bytes);
    sum->time = cl_size_sum(sum->time, more.time);
    sum->transfers += more.transfers;
}

static cl_visit add_transfer(const cl_scanner *scanner, const cl_scanned *scanned)
{
    share *own = scanner->context;
    const cl_scope *region = &own->all->region;
    const cl_interval *transfer = &scanned->interval;
    uint32_t number = cl_map_get(&own->all->flow_of_track, (uint64_t)scanned->lane->track_id);
    int64_t size;
    if (size_of(scanner, transfer, &size))
        return CL_FAILED;
    /* Of a transfer over several channels, only the first piece has the size. */
    if (size < 0 || !number)
        return CL_CONTINUE;
    int64_t bytes =
        moved_before(transfer, size, region->stop) - moved_before(transfer, size, region->start);
    add_totals(&own->sums.items[number - 1], (totals){bytes, 1, scanned->length});
    return CL_CONTINUE;
}

static int sum_transfers(cl_reader *reader, traffic *all, cl_progress *progress, cl_error *error)
{
    share shares[CL_SCANNERS] = {0};
    cl_scan_visitor visitor = {.leave = add_transfer};
    int status = 0;
    for (size_t i = 0; i < CL_SCANNERS && !status; i++) {
        shares[i].all = all;
        visitor.contexts[i] = &shares[i];
        status = cl_vec_resize(&shares[i].sums, all->flows.count) ? cl_fail_memory(error) : 0;
    }
    all->region.tracks = all->tracks.items;
    all->region.track_count = all->tracks.count;
    if (!status)
        status = cl_scan(reader, &all->region, &visitor, progress, error);
    for (size_t i = 0; i < CL_SCANNERS; i++) {
        for (size_t j = 0; j < shares[i].sums.count; j++)
            add_totals(&all->flows.items[j].sum, shares[i].sums.items[j]);
        cl_vec_free(&shares[i].sums);
        cl_vec_free(&shares[i].sizes);
        cl_map_free(&shares[i].size_of_attributes);
    }
    return status;
}

static int heaviest_first(const void *left, const void *right)
{
    const flow *a = left;
    const flow *b = right;
    if (a->sum.bytes != b->sum.bytes)
        return a->sum.bytes > b->sum.bytes ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

static json_t *with_totals(json_t *object, totals sum)
{
    const cl_json_member members[] = {
        {"bytes", json_integer(sum.bytes)},
        {"transfers", json_integer(sum.transfers)},
        {"time_ns", json_integer(sum.time)},
        {0},
    };
    return cl_json_extend(object, members);
}

static json_t *describe(traffic *all)
{
    if (all->flows.count)
        qsort(all->flows.items, all->flows.count, sizeof(flow), heaviest_first);
    json_t *list = json_array();
    totals sum = {0};
    for (size_t i = 0; i < all->flows.count; i++) {
        const flow *one = &all->flows.items[i];
        add_totals(&sum, one->sum);
        if (one->sum.transfers &&
            json_array_append_new(list, with_totals(json_incref(one->description), one->sum))) {
            json_decref(list);
            return NULL;
        }
    }
    const cl_json_member members[] = {{"flows", list}, {0}};
    return cl_json_extend(with_totals(json_object(), sum), members);
}

json_t *cl_traffic(cl_reader *reader, int64_t start, int64_t stop, cl_progress *progress,
                   cl_error *error)
{
    traffic all = {.region = {.start = start, .stop = stop}};
    bool failed = list_channels(reader, &all, error) ||
                  (all.flows.count && sum_transfers(reader, &all, progress, error));
    json_t *answer = failed ? NULL : describe(&all);
    for (size_t i = 0; i < all.flows.count; i++)
        json_decref(all.flows.items[i].description);
    cl_vec_free(&all.flows);
    cl_vec_free(&all.tracks);
    cl_map_free(&all.flow_of_track);
    return answer;
}
