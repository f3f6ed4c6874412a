/* The pass that says how well the ranks, threads and GPUs were used. See docs/efficiency.md. */
#include "analysis/efficiency/usage.h"
#include "analysis/efficiency/waiting.h"
#include "analysis/memory/rank_traffic.h"
#include "analysis/passes/passes.h"
#include "analysis/scope/scan.h"

enum { MOST_PAIRS_LISTED = 100 };

static json_t *with_amounts(json_t *object, const cl_rank_flow *flow)
{
    const cl_json_member members[] = {
        {"count", json_integer(flow->count)},
        {"bytes", json_integer(flow->bytes)},
        {"unsized", json_integer(flow->unsized)},
        {0},
    };
    return cl_json_extend(object, members);
}

static json_t *traffic_json(const cl_rank_traffic *traffic)
{
    cl_rank_flow messages = {0};
    cl_rank_flow collectives = {0};
    json_t *pairs = json_array();
    json_int_t pair_count = 0;
    for (size_t i = 0; i < traffic->flows.count; i++) {
        const cl_rank_flow *flow = &traffic->flows.items[i];
        cl_rank_flow *sum = flow->target == CL_IN_COLLECTIVES ? &collectives : &messages;
        sum->bytes = cl_capped_sum(sum->bytes, flow->bytes);
        sum->count += flow->count;
        sum->unsized += flow->unsized;
        if (sum == &messages && pair_count++ < MOST_PAIRS_LISTED)
            pairs = cl_json_append(pairs, with_amounts(cl_rank_flow_json(traffic, flow), flow));
    }
    const cl_json_member members[] = {
        {"messages", with_amounts(json_object(), &messages)},
        {"collectives", with_amounts(json_object(), &collectives)},
        {"with_absent_ranks", json_integer(traffic->with_absent)},
        {"pair_count", json_integer(pair_count)},
        {"pairs", pairs},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

static int find_efficiency(cl_pass_run *run, cl_error *error)
{
    cl_graph *graph = &run->graph;
    cl_usage usage;
    cl_usage_list(&usage, graph, &run->scope);
    cl_usage_measure(&usage);
    cl_rank_traffic traffic = {0};
    if (!graph->failed)
        graph->failed = cl_rank_traffic_read(graph->reader, &run->scope, SIZE_MAX, graph->progress,
                                             &traffic, &graph->error);
    json_t *document = cl_scope_label(&run->scope, graph->profile, json_object());
    document = cl_factors_extend(document, &usage);
    document = cl_waiting_extend(document, &usage, &run->scope);
    const cl_json_member members[] = {
        {"devices", cl_devices_json(&usage)}, {"traffic", traffic_json(&traffic)}, {0}};
    document = cl_json_extend(document, members);
    cl_vec_free(&traffic.flows);
    cl_usage_free(&usage);
    return cl_pass_add_document(run, "efficiency", document, error);
}

const cl_pass cl_efficiency_pass = {
    .name = "efficiency",
    .summary = "how much of their time the ranks, threads and GPUs used, and what they waited for",
    .stage = "Adding up work and waits",
    .documents = "efficiency",
    .follows = CL_FOLLOWS_WINDOW | CL_FOLLOWS_NODES,
    .revision = 10,
    .run = find_efficiency,
};
