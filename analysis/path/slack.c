#include "analysis/path/slack.h"

#include <assert.h>

#include "analysis/graph/describe.h"
#include "analysis/graph/order.h"
#include "analysis/part/carried.h"
#include "analysis/path/path.h"
#include "analysis/scope/scan.h"
#include "base/heap.h"

enum { MOST_LISTED = 100, NEARLY_CRITICAL_PERCENT = 5 };

/* The search for every interval's slack. */
typedef struct {
    cl_graph *graph;
    cl_gate gate;
    int64_t run_end;
    CL_VEC(cl_vertex_slot) order; /* each gate after its causes */
    CL_VEC(int64_t) slacks;       /* by slot, plus 1; 0 where nothing of the application follows */
} slacking;

static bool can_have_slack(cl_kind kind)
{
    return cl_kind_is_work(kind) || kind == CL_KIND_RANGE || kind == CL_KIND_ASYNC;
}

static void lower(slacking *pass, cl_vertex_slot slot, int64_t slack)
{
    assert(pass->slacks.items);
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

/* A cause can be late by its link's slack, and then by that of the gate that it leads to. */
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

/* An interval has no more slack than any nested in it. Children follow their parent, so one sweep
 * backwards settles that. It also clears the slack of all but the application's intervals. */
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
        if (vertex->in_runtime || !can_have_slack(vertex->kind))
            *stored = 0;
    }
}

/* The counts and the list of an answer. It is given the intervals in order of id. */
typedef struct {
    cl_graph *graph;
    cl_path path;
    int64_t threshold;
    int64_t count;
    int64_t critical_count;
    int64_t nearly_count;
    bool has_ranks;
    cl_point counted_until; /* the end and the thread of the last range that was counted */
    struct {
        cl_vertex_slot slot;
        int64_t slack;
    } listed[MOST_LISTED];
    cl_pairs longest; /* a heap of (duration, place in `listed`) */
} ranking;

/* Close the ranking whether or not this succeeds. */
static int ranking_open(ranking *ranks, cl_graph *graph, cl_error *error)
{
    ranks->graph = graph;
    ranks->has_ranks = cl_run_uses(&graph->profile->traits, CL_USES_MPI);
    if (cl_path_open(&ranks->path, graph->reader, &CL_WHOLE_RUN, 0, graph->progress, error))
        return -1;
    ranks->threshold = ranks->path.heads[CL_PATH_FULL].whole_length / 100 * NEARLY_CRITICAL_PERCENT;
    return 0;
}

static void ranking_close(ranking *ranks)
{
    cl_path_close(&ranks->path);
    cl_vec_free(&ranks->longest);
}

/* Whether an interval that is off the path counts as a piece of work. A rank's thread lasts all the
 * run, so its outermost ranges with any slack count in its place. */
static bool is_piece_of_work(ranking *ranks, cl_vertex_slot slot, int64_t slack)
{
    cl_graph *graph = ranks->graph;
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    const cl_vertex *top = cl_vertex_at(graph, vertex->top);
    const cl_profile *profile = graph->profile;
    if (!ranks->has_ranks || top->stop - top->start < (profile->stop - profile->start) / 2)
        return !vertex->parent;
    bool is_counted =
        ranks->counted_until.slot == vertex->top && vertex->start < ranks->counted_until.time;
    if (!vertex->parent || !slack || is_counted ||
        cl_vertex_has_role(graph, slot, CL_TRAIT_ENTRY_POINT) ||
        cl_vertex_has_role(graph, slot, CL_TRAIT_COMMUNICATION) ||
        cl_vertex_has_role(graph, slot, CL_TRAIT_SET_UP))
        return false;
    ranks->counted_until = (cl_point){vertex->stop, vertex->top};
    return true;
}

static int rank(ranking *ranks, cl_vertex_slot slot, int64_t slack, cl_error *error)
{
    ranks->count++;
    if (slack > ranks->threshold)
        return 0;
    const cl_vertex *vertex = cl_vertex_at(ranks->graph, slot);
    int64_t time_on_path;
    int on_path =
        slack ? 0 : cl_results_fact(&ranks->path.results, vertex->id, &time_on_path, error);
    ranks->critical_count += on_path > 0;
    if (on_path || !is_piece_of_work(ranks, slot, slack))
        return on_path < 0 ? -1 : 0;
    ranks->nearly_count++;
    cl_pair entry = {vertex->stop - vertex->start, (int64_t)ranks->longest.count};
    if (ranks->longest.count < MOST_LISTED) {
        if (cl_heap_push(&ranks->longest, entry))
            return cl_fail_memory(error);
    } else {
        if (entry.key <= ranks->longest.items[0].key)
            return 0;
        entry.value = ranks->longest.items[0].value;
        cl_heap_replace(&ranks->longest, entry);
    }
    ranks->listed[entry.value].slot = slot;
    ranks->listed[entry.value].slack = slack;
    return 0;
}

static json_t *make_answer(ranking *ranks, const cl_scope *scope)
{
    json_t *list = json_array();
    while (ranks->longest.count) {
        int64_t place = cl_heap_pop(&ranks->longest).value;
        const cl_json_member slack[] = {{"slack_ns", json_integer(ranks->listed[place].slack)},
                                        {0}};
        json_t *row =
            cl_json_extend(cl_vertex_json(ranks->graph, ranks->listed[place].slot), slack);
        cl_graph_allocated(ranks->graph, json_array_insert_new(list, 0, row));
    }
    const cl_json_member members[] = {
        {"within", cl_scope_json(scope, ranks->graph->profile)},
        {"interval_count", json_integer(ranks->count)},
        {"critical_count", json_integer(ranks->critical_count)},
        {"threshold_ns", json_integer(ranks->threshold)},
        {"nearly_critical_count", json_integer(ranks->nearly_count)},
        {"nearly_critical", list},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

static int write_facts(cl_pass_run *run, const slacking *pass, ranking *ranks, cl_error *error)
{
    cl_graph *graph = pass->graph;
    for (size_t i = 0; i < graph->profile->node_count; i++) {
        const cl_node *node = &graph->profile->nodes[i];
        for (uint32_t index = 1; index <= node->tracked_count && cl_graph_rest(graph); index++) {
            cl_vertex_slot slot = graph->node_starts.items[i] + index;
            int64_t slack = pass->slacks.items[slot] - 1;
            if (slack < 0)
                continue;
            cl_pass_add_fact(run, cl_id(node->node, index), slack);
            if (rank(ranks, slot, slack, error))
                return -1;
        }
    }
    return 0;
}

static void search_graph(slacking *pass)
{
    cl_graph *graph = pass->graph;
    pass->run_end = cl_point_of_run_end(graph).time;
    cl_progress_begin(graph->progress, 2 * graph->profile->interval_count);
    cl_gate_init(&pass->gate, graph);
    cl_visit_in_order(&pass->gate, (cl_order_visitor){note_gate, note_goal, .context = pass});
    spread_backwards(pass);
    cl_gate_free(&pass->gate);
    cl_vec_free(&pass->order);
    if (!graph->failed)
        gather_upwards(pass);
}

static int take_carried(slacking *pass, cl_error *error)
{
    cl_graph *graph = pass->graph;
    cl_carried_numbers numbers = {0};
    int status = cl_carried_list_get(graph->reader, CL_CARRIED_SLACK, &numbers, error);
    for (size_t i = 0; i < numbers.count && !status; i += 2) {
        cl_vertex_slot slot = numbers.items[i] > 0 ? cl_graph_slot(graph, numbers.items[i]) : 0;
        if (!slot || numbers.items[i + 1] < 0)
            status = cl_fail_carried(error, graph->profile);
        else
            lower(pass, slot, numbers.items[i + 1]);
    }
    cl_vec_free(&numbers);
    return status;
}

static int find_slacks(slacking *pass, cl_error *error)
{
    cl_graph *graph = pass->graph;
    if (cl_vec_resize(&pass->slacks, graph->slot_count))
        return cl_fail_memory(error);
    cl_carried carried;
    int found = cl_carried_get(graph->reader, &carried, error);
    if (found)
        return found < 0 ? -1 : take_carried(pass, error);
    search_graph(pass);
    return cl_graph_check(graph, error);
}

static int find_slack(cl_pass_run *run, cl_error *error)
{
    cl_graph *graph = &run->graph;
    slacking pass = {.graph = graph};
    ranking ranks = {0};
    int status = find_slacks(&pass, error) || ranking_open(&ranks, graph, error) ||
                 write_facts(run, &pass, &ranks, error) ||
                 cl_pass_add_document(run, "slack", make_answer(&ranks, &CL_WHOLE_RUN), error);
    ranking_close(&ranks);
    cl_vec_free(&pass.slacks);
    return status ? -1 : 0;
}

const cl_pass cl_slack_pass = {
    .name = "slack",
    .summary = "how much longer each application interval could take, and the nearly critical ones",
    .stage = "Finding slack",
    .needs = "critical_path_ns",
    .fact = "slack_ns",
    .documents = "slack",
    .revision = 8,
    .run = find_slack,
};

/* A scan of a scope for the slack that the pass has stored. */
typedef struct {
    cl_results facts;
    ranking ranks;
} slack_scan;

static cl_visit rank_scanned(const cl_scanner *scanner, cl_scanned *scanned)
{
    slack_scan *scan = scanner->context;
    if (!can_have_slack(scanned->interval.kind))
        return CL_CONTINUE;
    cl_graph *graph = scan->ranks.graph;
    int64_t id = scanned->interval.id;
    int64_t slack;
    int found = cl_results_fact(&scan->facts, id, &slack, scanner->error);
    if (found < 0 || (found && rank(&scan->ranks, cl_graph_slot(graph, id), slack, scanner->error)))
        return CL_FAILED;
    return cl_graph_rest(graph) ? CL_CONTINUE : CL_STOP;
}

json_t *cl_slack(cl_reader *reader, const cl_scope *scope, cl_progress *progress, cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(reader);
    if (cl_scope_is_whole(scope, profile))
        return cl_document_get(profile, "slack", progress, error);
    cl_graph graph;
    slack_scan scan = {0};
    cl_scan_visitor visitor = {.enter = rank_scanned, .contexts = {&scan}};
    bool failed =
        cl_graph_open(&graph, reader, progress, error) || cl_scope_check(scope, profile, error) ||
        cl_results_open(profile, "slack_ns", &CL_WHOLE_RUN, 0, progress, &scan.facts, error) ||
        ranking_open(&scan.ranks, &graph, error) ||
        cl_scan_in_order(reader, scope, &visitor, progress, error);
    json_t *answer =
        failed ? NULL : cl_graph_answer(&graph, make_answer(&scan.ranks, scope), error);
    ranking_close(&scan.ranks);
    cl_results_close(&scan.facts);
    cl_graph_close(&graph);
    return answer;
}
