#include "analysis/memory/traffic.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/memory/memory.h"
#include "analysis/memory/rank_traffic.h"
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
    int64_t unsized; /* transfers whose size the log does not give */
} totals;

/* The way from one memory to another. Each node that started a copy on it has a track for it.
 * In a log that names no memories, it is the transfers of one name on one track of a device. */
typedef struct {
    json_t *description;
    totals sum;
} flow;

typedef struct {
    const cl_scope *scope;
    CL_VEC(flow) flows;
    CL_VEC(int64_t) tracks;
    cl_map flow_of_track; /* from 1 */
    bool names_memories;
} traffic;

/* Enough for a hundred ranks that all send to each other, or for thousands with neighbours. */
enum { MOST_RANK_FLOWS = 20000 };

enum { NO_SIZE = -1, FURTHER_PIECE = -2 };

/* What one scanner has added up. */
typedef struct {
    const traffic *all;
    CL_VEC(totals) sums;       /* of each flow */
    CL_VEC(int64_t) sizes;     /* in bytes, or NO_SIZE or FURTHER_PIECE */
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
    json_t *channel = json_pack("{soss}", "name", cl_json_text(track->name), "sort", "copy");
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
    all->names_memories |= json_is_string(json_object_get(channel, "source")) ||
                           json_is_string(json_object_get(channel, "target"));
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
    if (!found) {
        /* A transfer that used several channels has its size only on the first. */
        cl_datum entries;
        found = cl_attribute_get(scanner->reader, (int64_t)key, "requirements", &entries,
                                 scanner->error);
        if (found < 0)
            return -1;
        *size = found ? FURTHER_PIECE : NO_SIZE;
    }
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
    sum->unsized += more.unsized;
}

static bool is_transfer(const cl_scanned *scanned)
{
    return scanned->interval.kind == CL_KIND_COPY || scanned->interval.kind == CL_KIND_FILL;
}

static totals totals_of(const cl_scope *scope, const cl_scanned *scanned, int64_t size)
{
    assert(size >= NO_SIZE);
    const cl_interval *transfer = &scanned->interval;
    totals own = {.transfers = 1, .time = scanned->length, .unsized = size == NO_SIZE};
    if (size != NO_SIZE)
        own.bytes =
            moved_before(transfer, size, scope->stop) - moved_before(transfer, size, scope->start);
    return own;
}

static cl_visit add_transfer(const cl_scanner *scanner, const cl_scanned *scanned)
{
    share *own = scanner->context;
    uint32_t number = cl_map_get(&own->all->flow_of_track, (uint64_t)scanned->lane->track_id);
    if (!number || !is_transfer(scanned))
        return CL_CONTINUE;
    int64_t size;
    if (size_of(scanner, &scanned->interval, &size))
        return CL_FAILED;
    if (size != FURTHER_PIECE)
        add_totals(&own->sums.items[number - 1], totals_of(own->all->scope, scanned, size));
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

/* "copy to device, on n0 Device 1". A track that is not named after its group needs both names. */
static json_t *describe_device_flow(const cl_scanner *scanner, const cl_scanned *first)
{
    int64_t node = cl_id_node(first->interval.id);
    cl_track_row track;
    if (cl_track_require(scanner->reader, first->lane->track_id, &track, scanner->error))
        return NULL;
    const char *name = cl_name_get(scanner->reader, node, first->interval.name, scanner->error);
    if (!name)
        return NULL;
    cl_buffer title = {0};
    cl_buffer_printf(&title, "%s, on n%" PRId64 " ", name, node);
    if (strncmp(track.name, track.parent_name, strlen(track.parent_name)) != 0)
        cl_buffer_printf(&title, "%s ", track.parent_name);
    cl_buffer_add_text(&title, track.name);
    const char *text = cl_buffer_text(&title);
    json_t *description = text ? json_pack("{sosssnsnsnsnsI}", "name", cl_json_text(text), "sort",
                                           "copy", "source", "source_node", "target", "target_node",
                                           "first_id", (json_int_t)first->interval.id)
                               : NULL;
    cl_buffer_free(&title);
    if (!description)
        cl_error_set_memory(scanner->error);
    return description;
}

typedef struct {
    traffic *all;
    int64_t track_id;
    cl_map flow_of_name; /* on that track, from 1 */
} device_scan;

static cl_visit add_device_transfer(const cl_scanner *scanner, const cl_scanned *scanned)
{
    device_scan *scan = scanner->context;
    traffic *all = scan->all;
    if (!is_transfer(scanned))
        return CL_CONTINUE;
    if (scan->track_id != scanned->lane->track_id)
        cl_map_free(&scan->flow_of_name);
    scan->track_id = scanned->lane->track_id;
    uint32_t number = cl_map_get(&scan->flow_of_name, scanned->interval.name);
    if (!number) {
        json_t *description = describe_device_flow(scanner, scanned);
        if (!description)
            return CL_FAILED;
        number = (uint32_t)all->flows.count + 1;
        if (cl_map_put(&scan->flow_of_name, scanned->interval.name, number) ||
            cl_vec_push(&all->flows, (flow){.description = description})) {
            json_decref(description);
            return cl_fail_memory(scanner->error);
        }
    }
    int64_t size;
    int found = cl_size_get(scanner->reader, &scanned->interval, &size, scanner->error);
    if (found < 0)
        return CL_FAILED;
    add_totals(&all->flows.items[number - 1].sum,
               totals_of(all->scope, scanned, found ? size : NO_SIZE));
    return CL_CONTINUE;
}

/* A log that has no channels between memories shows its transfers among its devices' work. */
static int sum_device_transfers(cl_reader *reader, traffic *all, cl_progress *progress,
                                cl_error *error)
{
    all->tracks.count = 0;
    cl_track_row track = {0};
    int found;
    while ((found = cl_track_next(reader, "device", &track, error)) > 0) {
        if (cl_scope_holds_node(all->scope, cl_id_node(track.id)) &&
            cl_vec_push(&all->tracks, track.id))
            return cl_fail_memory(error);
    }
    if (found < 0 || !all->tracks.count)
        return found;
    cl_scope devices = {all->scope->start, all->scope->stop, .tracks = all->tracks.items,
                        .track_count = all->tracks.count};
    device_scan scan = {.all = all};
    cl_scan_visitor visitor = {.leave = add_device_transfer, .contexts = {&scan}};
    int status = cl_scan_in_order(reader, &devices, &visitor, progress, error);
    cl_map_free(&scan.flow_of_name);
    return status;
}

/* No log says when a message was on its way, so these flows have no time. */
static int sum_messages(cl_reader *reader, traffic *all, cl_progress *progress, cl_error *error)
{
    cl_rank_traffic ranks;
    int status = cl_rank_traffic_read(reader, all->scope, MOST_RANK_FLOWS, progress, &ranks, error);
    for (size_t i = 0; i < ranks.flows.count && !status; i++) {
        const cl_rank_flow *sent = &ranks.flows.items[i];
        flow added = {cl_rank_flow_json(&ranks, sent),
                      {sent->bytes, sent->count, .unsized = sent->unsized}};
        if (!added.description || cl_vec_push(&all->flows, added)) {
            json_decref(added.description);
            status = cl_fail_memory(error);
        }
    }
    cl_vec_free(&ranks.flows);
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
        {"unsized_transfers", json_integer(sum.unsized)},
        {0},
    };
    return cl_json_extend(object, members);
}

/* Gives the flows that had any transfers, the heaviest first, and adds them up. */
static json_t *list_flows(traffic *all, totals *sum)
{
    if (all->flows.count)
        qsort(all->flows.items, all->flows.count, sizeof(flow), heaviest_first);
    json_t *list = json_array();
    for (size_t i = 0; i < all->flows.count; i++) {
        const flow *one = &all->flows.items[i];
        add_totals(sum, one->sum);
        if (one->sum.transfers)
            list = cl_json_append(list, with_totals(json_incref(one->description), one->sum));
    }
    return list;
}

static json_t *describe(traffic *copies, traffic *messages)
{
    totals copied = {0};
    totals sent = {0};
    json_t *flows = list_flows(copies, &copied);
    json_t *rank_flows = list_flows(messages, &sent);
    const cl_json_member members[] = {
        {"flows", flows},
        {"rank_bytes", json_integer(sent.bytes)},
        {"rank_transfers", json_integer(sent.transfers)},
        {"unsized_rank_transfers", json_integer(sent.unsized)},
        {"rank_flows", rank_flows},
        {0},
    };
    return cl_json_extend(with_totals(json_object(), copied), members);
}

static void free_traffic(traffic *all)
{
    for (size_t i = 0; i < all->flows.count; i++)
        json_decref(all->flows.items[i].description);
    cl_vec_free(&all->flows);
    cl_vec_free(&all->tracks);
    cl_map_free(&all->flow_of_track);
}

json_t *cl_traffic(cl_reader *reader, const cl_scope *scope, cl_progress *progress, cl_error *error)
{
    traffic copies = {.scope = scope};
    traffic messages = {.scope = scope};
    bool failed =
        list_channels(reader, &copies, error) ||
        (copies.tracks.count && sum_transfers(reader, &copies, progress, error)) ||
        (!copies.names_memories && sum_device_transfers(reader, &copies, progress, error)) ||
        sum_messages(reader, &messages, progress, error);
    json_t *answer = failed ? NULL : describe(&copies, &messages);
    free_traffic(&copies);
    free_traffic(&messages);
    return answer;
}
