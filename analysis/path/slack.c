/* The pass that finds how much longer each application interval could have taken, at its worst
 * moment, without making the run longer. */
#include "analysis/graph/describe.h"
#include "analysis/graph/order.h"
#include "analysis/passes/results.h"
#include "base/heap.h"

enum { MOST_LISTED = 100, NEARLY_CRITICAL_PERCENT = 5 };

typedef struct {
    cl_pass_run *run;
    cl_graph *graph;
    cl_gate gate;
    cl_results path;
    int64_t run_end;
    int64_t threshold;
    CL_VEC(cl_vertex_slot) order;
    CL_VEC(int64_t) slacks; /* by slot, plus 1; 0 where nothing of the application follows */
    int64_t count;
    int64_t critical_count;
    int64_t nearly_count;
    cl_pairs longest; /* a heap of (duration, slot), of the nearly critical */
} slacking;

static void lower(slacking *pass, cl_vertex_slot slot, int64_t slack)
{
    int64_t *stored = &pass->slacks.items[slot];
    slack = CL_MIN(slack, 4 * CL_MAX_TIME);
    if (!*stored || slack + 1 < *stored)
        *stored = slack + 1;
}

static void note_gate(void *context, cl_vertex_slot slot, const cl_gate *gate)
{
    slacking *pass = context;
    (void)gate;
    cl_graph_allocated(pass->graph, cl_vec_push(&pass->order, slot));
}

static void note_goal(void *context, cl_point end)
{
    slacking *pass = context;
    lower(pass, end.slot, CL_MAX(pass->run_end - end.time, 0));
}

static void spread_backwards(slacking *pass)
{
    for (size_t i = pass->order.count; i && cl_graph_rest(pass->graph); i--) {
        cl_vertex_slot slot = pass->order.items[i - 1];
        int64_t slack = pass->slacks.items[slot] - 1;
        cl_gate_read(&pass->gate, slot);
        for (size_t j = 0; j < pass->gate.links.count && slack >= 0; j++) {
            const cl_link *link = &pass->gate.links.items[j];
            lower(pass, link->from.slot, slack + link->slack);
        }
        if (i % CL_GRAPH_BLOCK == 0)
            cl_progress_add(pass->graph->progress, CL_GRAPH_BLOCK);
    }
}

/* Children follow their parent, so going backwards hands each one's slack up in one sweep. Only the
 * application's intervals keep theirs. */
static void gather_upwards(slacking *pass)
{
    cl_graph *graph = pass->graph;
    for (cl_vertex_slot slot = (cl_vertex_slot)graph->slot_count - 1; slot; slot--) {
        int64_t *stored = &pass->slacks.items[slot];
        if (!*stored || !cl_graph_rest(graph))
            continue;
        const cl_vertex *vertex = cl_vertex_at(graph, slot);
        if (vertex->parent)
            lower(pass, vertex->parent, *stored - 1);
        if (vertex->in_runtime || !(cl_kind_is_work(vertex->kind) || vertex->kind == CL_KIND_RANGE))
            *stored = 0;
    }
}

static int rank(slacking *pass, cl_vertex_slot slot, int64_t slack, cl_error *error)
{
    const cl_vertex *vertex = cl_vertex_at(pass->graph, slot);
    int64_t time_on_path;
    int on_path = slack ? 0 : cl_results_fact(&pass->path, vertex->id, &time_on_path, error);
    pass->critical_count += on_path > 0;
    if (on_path || vertex->parent)
        return on_path < 0 ? -1 : 0;
    pass->nearly_count++;
    cl_pair entry = {vertex->stop - vertex->start, slot};
    if (pass->longest.count < MOST_LISTED)
        return cl_heap_push(&pass->longest, entry) ? cl_fail_memory(error) : 0;
    if (entry.key > pass->longest.items[0].key)
        cl_heap_replace(&pass->longest, entry);
    return 0;
}

static int write_facts(slacking *pass, cl_error *error)
{
    cl_graph *graph = pass->graph;
    for (size_t i = 0; i < graph->profile->node_count; i++) {
        const cl_node *node = &graph->profile->nodes[i];
        for (uint32_t index = 1; index <= node->tracked_count && cl_graph_rest(graph); index++) {
            cl_vertex_slot slot = graph->node_starts.items[i] + index;
            int64_t slack = pass->slacks.items[slot] - 1;
            if (slack < 0)
                continue;
            pass->count++;
            cl_pass_add_fact(pass->run, cl_id(node->node, index), slack);
            if (slack <= pass->threshold && rank(pass, slot, slack, error))
                return -1;
        }
    }
    return 0;
}

static json_t *list_longest(slacking *pass)
{
    json_t *list = json_array();
    while (pass->longest.count && list) {
        cl_vertex_slot slot = (cl_vertex_slot)cl_heap_pop(&pass->longest).value;
        const cl_json_member slack[] = {{"slack_ns", json_integer(pass->slacks.items[slot] - 1)},
                                        {0}};
        if (json_array_insert_new(list, 0,
                                  cl_json_extend(cl_vertex_json(pass->graph, slot), slack))) {
            json_decref(list);
            list = NULL;
        }
    }
    return list;
}

static json_t *make_document(slacking *pass)
{
    const cl_json_member members[] = {
        {"interval_count", json_integer(pass->count)},
        {"critical_count", json_integer(pass->critical_count)},
        {"threshold_ns", json_integer(pass->threshold)},
        {"nearly_critical_count", json_integer(pass->nearly_count)},
        {"nearly_critical", list_longest(pass)},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

static int find_slack(cl_pass_run *run, cl_error *error)
{
    cl_graph *graph = &run->graph;
    slacking pass = {.run = run, .graph = graph, .run_end = cl_point_of_run_end(graph).time};
    pass.threshold = (pass.run_end - graph->profile->start) / 100 * NEARLY_CRITICAL_PERCENT;
    cl_progress_begin(graph->progress, 2 * graph->profile->interval_count);
    cl_gate_init(&pass.gate, graph);
    if (cl_graph_allocated(graph, cl_vec_resize(&pass.slacks, graph->slot_count))) {
        cl_visit_in_order(&pass.gate, (cl_order_visitor){note_gate, note_goal, &pass});
        spread_backwards(&pass);
    }
    cl_gate_free(&pass.gate);
    cl_vec_free(&pass.order);
    if (!graph->failed)
        gather_upwards(&pass);
    int status = cl_graph_check(graph, error) ||
                 cl_results_open(graph->profile, "critical_path_ns", &CL_WHOLE_RUN, 0, NULL,
                                 &pass.path, error) ||
                 write_facts(&pass, error) ||
                 cl_pass_add_document(run, "slack", make_document(&pass), error);
    cl_results_close(&pass.path);
    cl_vec_free(&pass.slacks);
    cl_vec_free(&pass.longest);
    return status ? -1 : 0;
}

const cl_pass cl_slack_pass = {
    .name = "slack",
    .summary = "how much longer each application interval could take, and the nearly critical ones",
    .stage = "Finding slack",
    .needs = "critical_path_ns",
    .fact = "slack_ns",
    .documents = "slack",
    .revision = 4,
    .run = find_slack,
};
