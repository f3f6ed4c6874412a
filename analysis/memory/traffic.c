#include "analysis/memory/traffic.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/memory/memory.h"
#include "analysis/scope/scan.h"
#include "base/intern.h"
#include "base/map.h"
#include "base/vec.h"
#include "schema/metadata.h"
#include "schema/tracks.h"

typedef struct {
    int64_t bytes;
    int64_t transfers;
    int64_t time;
} totals;

/* The way from one memory to another. Each node that started a copy on it has a track for it. */
typedef struct {
    json_t *description;
    totals sum;
} flow;

typedef struct {
    const cl_scope *scope;
    CL_VEC(flow) flows;
    CL_VEC(int64_t) tracks;
    cl_map flow_of_track; /* from 1 */
} traffic;

/* What one scanner has added up. */
typedef struct {
    const traffic *all;
    CL_VEC(totals) sums;       /* of each flow */
    CL_VEC(int64_t) sizes;     /* -1 for none */
    cl_map size_of_attributes; /* from 1 */
} share;

int64_t cl_node_of_memory(const char *name)
{
    char *end = NULL;
    long long node = name[0] == 'n' ? strtoll(name + 1, &end, 10) : 0;
    return end && end > name + 1 && *end == ' ' ? node : -1;
}

/* Sets one end of a channel, "source" or "target", and that end's node. */
static int add_end(cl_reader *reader, const cl_interval *transfer, const char *key,
                   const char *node_key, json_t *channel, cl_error *error)
{
    cl_datum memory;
    if (cl_attribute_get(reader, cl_attributes_id(transfer), key, &memory, error) < 0)
        return -1;
    int64_t node = cl_node_of_memory(memory.text);
    if (json_object_set_new(channel, key, cl_datum_json(&memory)) ||
        json_object_set_new(channel, node_key, node < 0 ? json_null() : json_integer(node)))
        return cl_fail_memory(error);
    return 0;
}

static int add_flow(cl_reader *reader, traffic *all, const cl_track_row *track, cl_error *error)
{
    json_t *channel = json_pack("{so}", "name", cl_json_text(track->name));
    if (!channel || cl_vec_push(&all->flows, (flow){.description = channel})) {
        json_decref(channel);
        return cl_fail_memory(error);
    }
    cl_lane lane = {0};
    cl_interval first;
    if (cl_lane_by_id(reader, track->first_lane_id, &lane, error) < 0 ||
        cl_interval_need(reader, lane.first_id, &first, error) ||
        add_end(reader, &first, "source", "source_node", channel, error) ||
        add_end(reader, &first, "target", "target_node", channel, error))
        return -1;
    return json_object_set_new(channel, "first_id", json_integer(first.id)) ? cl_fail_memory(error)
                                                                            : 0;
}

/* A flow is in the scope if either of its memories is. If neither names a node, the log decides. */
static bool is_in_scope(const traffic *all, const flow *one, int64_t track_id)
{
    const json_t *source = json_object_get(one->description, "source_node");
    const json_t *target = json_object_get(one->description, "target_node");
    if (json_is_null(source) && json_is_null(target))
        return cl_scope_holds_node(all->scope, cl_id_node(track_id));
    return (json_is_integer(source) &&
            cl_scope_holds_node(all->scope, json_integer_value(source))) ||
           (json_is_integer(target) && cl_scope_holds_node(all->scope, json_integer_value(target)));
}

/* Tracks of the same name are one flow. */
static int add_channel(cl_reader *reader, traffic *all, const cl_track_row *track, cl_intern *names,
                       cl_error *error)
{
    uint32_t number = cl_intern_add_text(names, track->name);
    if (!number)
        return cl_fail_memory(error);
    if (number > all->flows.count && add_flow(reader, all, track, error))
        return -1;
    if (is_in_scope(all, &all->flows.items[number - 1], track->id) &&
        (cl_vec_push(&all->tracks, track->id) ||
         cl_map_put(&all->flow_of_track, (uint64_t)track->id, number)))
        return cl_fail_memory(error);
    return 0;
}

static int list_channels(cl_reader *reader, traffic *all, cl_error *error)
{
    cl_intern names = {0};
    cl_track_row track = {0};
    int found;
    do {
        found = cl_track_next(reader, "channel", &track, error);
    } while (found > 0 && (track.count <= 0 || !add_channel(reader, all, &track, &names, error)));
    cl_intern_free(&names);
    return found ? -1 : 0;
}

/* Millions of transfers share a few thousand rows of attributes. */
static int size_of(const cl_scanner *scanner, const cl_interval *transfer, int64_t *size)
{
    share *own = scanner->context;
    uint64_t key = (uint64_t)cl_attributes_id(transfer);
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

/* A transfer's bytes are spread evenly over its time. */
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
    sum->bytes = cl_capped_sum(sum->bytes, more.bytes);
    sum->time = cl_capped_sum(sum->time, more.time);
    sum->transfers += more.transfers;
}

static cl_visit add_transfer(const cl_scanner *scanner, const cl_scanned *scanned)
{
    share *own = scanner->context;
    const cl_scope *scope = own->all->scope;
    const cl_interval *transfer = &scanned->interval;
    uint32_t number = cl_map_get(&own->all->flow_of_track, (uint64_t)scanned->lane->track_id);
    int64_t size;
    if (size_of(scanner, transfer, &size))
        return CL_FAILED;
    /* A transfer that used several channels has its size only on the first. */
    if (size < 0 || !number)
        return CL_CONTINUE;
    int64_t bytes =
        moved_before(transfer, size, scope->stop) - moved_before(transfer, size, scope->start);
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
    /* Any node may have logged a channel of the scope's nodes. */
    cl_scope channels = {all->scope->start, all->scope->stop, .tracks = all->tracks.items,
                         .track_count = all->tracks.count};
    if (!status)
        status = cl_scan(reader, &channels, &visitor, progress, error);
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
    return strcmp(json_string_value(json_object_get(a->description, "name")),
                  json_string_value(json_object_get(b->description, "name")));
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
        if (one->sum.transfers)
            list = cl_json_append(list, with_totals(json_incref(one->description), one->sum));
    }
    const cl_json_member members[] = {{"flows", list}, {0}};
    return cl_json_extend(with_totals(json_object(), sum), members);
}

json_t *cl_traffic(cl_reader *reader, const cl_scope *scope, cl_progress *progress, cl_error *error)
{
    traffic all = {.scope = scope};
    bool failed = list_channels(reader, &all, error) ||
                  (all.tracks.count && sum_transfers(reader, &all, progress, error));
    json_t *answer = failed ? NULL : describe(&all);
    for (size_t i = 0; i < all.flows.count; i++)
        json_decref(all.flows.items[i].description);
    cl_vec_free(&all.flows);
    cl_vec_free(&all.tracks);
    cl_map_free(&all.flow_of_track);
    return answer;
}
