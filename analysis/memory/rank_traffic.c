#include "analysis/memory/rank_traffic.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/scope/scan.h"
#include "base/sort.h"
#include "schema/messages.h"
#include "schema/mpi_calls.h"

typedef struct {
    cl_reader *reader;
    const cl_scope *scope;
    bool has_window;
    cl_progress *progress;
    cl_rank_traffic *traffic;
    cl_map places; /* of the flows, from 1, by their ends */
    cl_error *error;
} counter;

static int32_t first_of_run(int32_t rank, int32_t width)
{
    return rank < 0 ? rank : rank - rank % width;
}

/* Returns 0, or -1 if there is no memory. */
static int add_flow(counter *all, cl_rank_flow more)
{
    cl_rank_traffic *traffic = all->traffic;
    more.source = first_of_run(more.source, traffic->width);
    more.target = first_of_run(more.target, traffic->width);
    uint64_t key = (uint64_t)(uint32_t)more.source << 32 | (uint32_t)more.target;
    uint32_t place = cl_map_get(&all->places, key);
    if (!place)
        return cl_vec_push(&traffic->flows, more)
                   ? -1
                   : cl_map_put(&all->places, key, (uint32_t)traffic->flows.count);
    cl_rank_flow *flow = &traffic->flows.items[place - 1];
    flow->bytes = cl_capped_sum(flow->bytes, more.bytes);
    flow->count += more.count;
    flow->unsized += more.unsized;
    return 0;
}

/* The flows are added again in place, which is safe since they only get fewer. */
static int widen(counter *all)
{
    cl_rank_traffic *traffic = all->traffic;
    size_t count = traffic->flows.count;
    traffic->width *= 2;
    traffic->flows.count = 0;
    cl_map_free(&all->places);
    for (size_t i = 0; i < count; i++) {
        if (add_flow(all, traffic->flows.items[i]))
            return -1;
    }
    return 0;
}

static bool holds_rank(const cl_scope *scope, int32_t rank)
{
    return rank >= 0 && cl_scope_holds_node(scope, rank);
}

/* Returns 1 or 0, or -1 on failure. */
static int is_in_window(const counter *all, const cl_message_row *row)
{
    cl_interval call;
    if (!all->has_window)
        return 1;
    if (cl_interval_need(all->reader, row->interval_id, &call, all->error))
        return -1;
    int64_t start = call.start + cl_profile_offset(cl_reader_profile(all->reader), call.id);
    return start >= all->scope->start && start < all->scope->stop;
}

static bool moves_data(const char *mpi_name)
{
#define LISTED(start) start,
    static const char *const starts[] = {CL_MPI_TRANSFERS(LISTED, LISTED)};
    for (size_t i = 0; i < CL_COUNT(starts); i++) {
        if (strncmp(mpi_name, starts[i], strlen(starts[i])) == 0)
            return true;
    }
    return false;
}

/* Some collectives have no bytes because they have no data. Starting and stopping MPI are no
 * traffic at all, and barriers and the making of communicators move 0 bytes. Returns whether the
 * call counts, or -1 on failure. */
static int settle_collective(const counter *all, const cl_message_row *row, cl_rank_flow *flow)
{
    cl_interval call;
    if (cl_interval_need(all->reader, row->interval_id, &call, all->error))
        return -1;
    const char *name = cl_name_get(all->reader, cl_id_node(call.id), call.name, all->error);
    if (!name)
        return -1;
    uint32_t roles = cl_roles_of(&cl_reader_profile(all->reader)->traits, call.kind, name);
    if (strcasestr(name, "barrier") ||
        (strncmp(name, "MPI_", strlen("MPI_")) == 0 && !moves_data(name)))
        flow->unsized = 0;
    return !(roles & 1U << CL_TRAIT_SET_UP);
}

/* A message is counted at its send, or at its receive if the profile lacks the sender. */
static cl_visit count_side(void *context, const cl_message_row *row)
{
    counter *all = context;
    if (cl_progress_check(all->progress, all->error))
        return CL_FAILED;
    int32_t own = (int32_t)cl_id_node(row->interval_id);
    int32_t peer = row->peer == CL_UNSTATED ? CL_UNKNOWN_RANK : row->peer;
    cl_rank_flow flow = {
        .source = row->sort == CL_RECEIVE ? peer : own,
        .target = row->sort == CL_RECEIVE ? own : peer,
        .bytes = CL_MAX(row->size, 0),
        .count = 1,
        .unsized = row->size == CL_UNSTATED,
        .first_id = row->interval_id,
    };
    if (row->sort == CL_COLLECTIVE)
        flow.target = CL_IN_COLLECTIVES;
    if ((row->sort == CL_RECEIVE && !row->absent) ||
        (!holds_rank(all->scope, flow.source) && !holds_rank(all->scope, flow.target)))
        return CL_CONTINUE;
    int is_counted = is_in_window(all, row);
    if (is_counted > 0 && row->sort == CL_COLLECTIVE && !flow.bytes)
        is_counted = settle_collective(all, row, &flow);
    if (is_counted <= 0)
        return is_counted < 0 ? CL_FAILED : CL_CONTINUE;
    all->traffic->with_absent += row->absent > 0;
    return add_flow(all, flow) ? cl_fail_memory(all->error) : CL_CONTINUE;
}

static int heaviest_first(const void *left, const void *right)
{
    const cl_rank_flow *a = left;
    const cl_rank_flow *b = right;
    int order = CL_COMPARE(b->bytes, a->bytes);
    order = order ? order : CL_COMPARE(b->count, a->count);
    order = order ? order : CL_COMPARE(a->source, b->source);
    return order ? order : CL_COMPARE(a->target, b->target);
}

int cl_rank_traffic_read(cl_reader *reader, const cl_scope *scope, size_t most_flows,
                         cl_progress *progress, cl_rank_traffic *traffic, cl_error *error)
{
    assert(most_flows > 0);
    *traffic = (cl_rank_traffic){.width = 1};
    bool has_window = !cl_scope_has_all_time(scope, cl_reader_profile(reader));
    counter all = {reader, scope, has_window, progress, traffic, .error = error};
    int status = cl_messages_visit(reader, 0, INT64_MAX, count_side, &all, error);
    while (!status && traffic->flows.count > most_flows && traffic->width < CL_MAX_NODES)
        status = widen(&all) ? cl_fail_memory(error) : 0;
    if (traffic->flows.count)
        qsort(traffic->flows.items, traffic->flows.count, sizeof(cl_rank_flow), heaviest_first);
    cl_map_free(&all.places);
    return status;
}

typedef struct {
    char text[sizeof "ranks -2147483648--2147483648"];
} end_name;

static end_name name_end(int32_t rank, int32_t width)
{
    end_name name = {"collectives"};
    if (rank == CL_UNKNOWN_RANK)
        name = (end_name){"unknown rank"};
    else if (rank >= 0 && width == 1)
        (void)snprintf(name.text, sizeof name.text, "rank %d", rank);
    else if (rank >= 0)
        (void)snprintf(name.text, sizeof name.text, "ranks %d-%d", rank, rank + width - 1);
    return name;
}

static json_t *node_json(int32_t rank)
{
    return rank < 0 ? json_null() : json_integer(rank);
}

json_t *cl_rank_flow_json(const cl_rank_traffic *traffic, const cl_rank_flow *flow)
{
    bool is_collective = flow->target == CL_IN_COLLECTIVES;
    end_name source = name_end(flow->source, traffic->width);
    end_name target = name_end(flow->target, traffic->width);
    const cl_json_member members[] = {
        {"name", json_sprintf("%s %s %s", source.text, is_collective ? "in" : "to", target.text)},
        {"sort", json_string(is_collective ? "collective" : "message")},
        {"width", json_integer(traffic->width)},
        {"source", json_string(source.text)},
        {"source_node", node_json(flow->source)},
        {"target", json_string(target.text)},
        {"target_node", node_json(flow->target)},
        {"first_id", json_integer(flow->first_id)},
        {0},
    };
    return cl_json_extend(json_object(), members);
}
