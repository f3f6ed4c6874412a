/* Gaps far longer than the run's usual ones. The logs give no cause, so the finding gives what they
 * do show: what came before, what else was held up, and what the node did meanwhile. */
#include <inttypes.h>

#include "analysis/findings/meanwhile.h"
#include "analysis/graph/gates.h"
#include "analysis/scope/scan.h"

enum {
    SAME_INSTANT_NS = 100000, /* or, if that is longer, */
    SAME_INSTANT_PART = 200,  /* this part of the stall */
    SILENT_PART = 100,        /* a node that worked for less of a stall was silent */
    MOST_GAPS_IN_A_ROW = 8,
};

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    if (step->gap != CL_GAP_STALL)
        return false;
    cl_stretch inside = cl_stretch_clip(inquiry, step->stretch);
    cl_worst_cases_add(account->state, step, inside.stop - inside.start);
    cl_buffer label = {0}; /* the bare name would read as the culprit's */
    cl_buffer_printf(&label, "before %s", cl_vertex_name(inquiry->graph, step->vertex.top));
    const char *text = cl_buffer_text(&label);
    if (cl_graph_allocated(inquiry->graph, !text))
        cl_charge_stretch(inquiry, account, cl_names_of_text(&inquiry->names, text), step->stretch);
    cl_buffer_free(&label);
    return true;
}

static void say_what_came_before(cl_inquiry *inquiry, cl_buffer *text, const cl_seen_step *stall)
{
    cl_seen_step before = *stall;
    for (int tries = 0; before.gap && tries < MOST_GAPS_IN_A_ROW; tries++) {
        if (!cl_inquiry_step_at(inquiry, before.stretch.start - 1, &before))
            return;
    }
    if (before.gap)
        return;
    cl_buffer_add_text(text, " It came after ");
    cl_say_interval(inquiry, text, before.vertex.top);
    if (cl_id_node(before.vertex.id) != cl_id_node(stall->vertex.id))
        cl_buffer_printf(text, " on node %" PRId64, cl_id_node(before.vertex.id));
    cl_buffer_add_text(text, ".");
}

/* The search for what else had long had all its logged causes, and got going as the stall ended. */
typedef struct {
    cl_gate gate;
    const cl_seen_step *stall;
    cl_scope instant;
    cl_vertex_slot first;
    int64_t count;
} fellows;

static cl_visit note_fellow(const cl_scanner *scanner, cl_scanned *scanned)
{
    fellows *found = scanner->context;
    cl_graph *graph = found->gate.origins.graph;
    const cl_interval *interval = &scanned->interval;
    if (scanned->depth && interval->kind != CL_KIND_BLOCKED)
        return CL_CONTINUE;
    cl_vertex_slot slot = cl_graph_slot(graph, interval->id);
    cl_vertex_slot top = cl_vertex_at(graph, slot)->top;
    int64_t time = cl_gate_time(cl_vertex_at(graph, slot));
    if (time < found->instant.start || time >= found->instant.stop ||
        top == found->stall->vertex.top)
        return CL_CONTINUE;
    cl_gate_read(&found->gate, slot);
    const cl_link *cause = found->gate.deciding;
    cl_stretch stall = found->stall->stretch;
    if (cause && cause->from.time < stall.start + (stall.stop - stall.start) / 2 && !found->count++)
        found->first = top;
    return cl_graph_rest(graph) ? CL_CONTINUE : CL_STOP;
}

static void say_what_else_was_held(cl_inquiry *inquiry, cl_buffer *text, const cl_seen_step *stall)
{
    cl_graph *graph = inquiry->graph;
    cl_stretch span = stall->stretch;
    int64_t node = cl_id_node(span.id);
    int64_t margin = CL_MAX(SAME_INSTANT_NS, (span.stop - span.start) / SAME_INSTANT_PART);
    fellows found = {
        .stall = stall,
        .instant = {span.stop - margin, span.stop + margin, .nodes = &node, .node_count = 1}};
    cl_gate_init(&found.gate, graph);
    cl_scan_visitor visitor = {.enter = note_fellow, .contexts = {&found}};
    if (!graph->failed &&
        cl_scan_in_order(graph->reader, &found.instant, &visitor, NULL, &graph->error))
        graph->failed = true;
    cl_gate_free(&found.gate);
    if (!found.count) {
        cl_buffer_add_text(text, " Nothing else was held up until the same instant.");
        return;
    }
    cl_buffer_add_text(text, " Also held up until the same instant: ");
    cl_say_interval(inquiry, text, found.first);
    if (found.count > 1)
        cl_buffer_printf(text, " and %" PRId64 " more", found.count - 1);
    cl_buffer_add_text(text, ".");
}

static void say_what_the_node_did(cl_inquiry *inquiry, cl_buffer *text, const cl_lanes *lanes,
                                  cl_stretch stall)
{
    int64_t node = cl_id_node(stall.id);
    cl_account ran = {0};
    for (size_t i = 0; i < lanes->count; i++) {
        if (cl_id_node(lanes->items[i].id) == node)
            cl_charge_running(inquiry, &ran, &lanes->items[i], stall, true);
    }
    if (!ran.time) {
        cl_buffer_printf(text, " The whole of node %" PRId64 " was silent.", node);
    } else if (ran.time < (stall.stop - stall.start) / SILENT_PART) {
        cl_buffer_printf(text, " The whole of node %" PRId64 " was silent, apart from %s of work.",
                         node, cl_duration_text(ran.time).text);
    } else {
        cl_buffer_printf(text, " Meanwhile node %" PRId64 " ran ", node);
        cl_say_largest(inquiry, text, &ran);
        cl_buffer_add_text(text, ".");
    }
    cl_account_free(&ran);
}

/* A stall that comes again before the same work would only repeat its note. */
static bool is_repeat(cl_inquiry *inquiry, const cl_worst_cases *worst, const cl_seen_step *stall)
{
    uint32_t name = cl_names_of_vertex(&inquiry->names, stall->vertex.top);
    for (const cl_seen_step *other = worst->steps; other < stall; other++) {
        if (cl_names_of_vertex(&inquiry->names, other->vertex.top) == name)
            return true;
    }
    return false;
}

static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    cl_buffer_printf(&verdict->title, "The critical path stalls for %s",
                     cl_duration_text(account->time).text);
    if (account->count > 1)
        cl_buffer_printf(&verdict->title, " in %" PRId64 " places", account->count);
    if (inquiry->loop) {
        cl_buffer_add_text(&verdict->title, ", which averages ");
        cl_say_cost(inquiry, &verdict->title, account->time);
    }
    cl_buffer_add_text(&verdict->title, ", and the logs do not say why");
    const cl_worst_cases *worst = account->state;
    cl_lanes lanes = {0};
    cl_lanes_list(inquiry->graph, &lanes);
    for (const cl_seen_step *stall = worst->steps; stall < worst->steps + worst->count; stall++) {
        if (is_repeat(inquiry, worst, stall))
            continue;
        cl_buffer text = {0};
        cl_buffer_printf(&text, "A stall of %s from %s held up ",
                         cl_duration_text(stall->stretch.stop - stall->stretch.start).text,
                         cl_moment_text(stall->stretch.start).text);
        cl_say_interval(inquiry, &text, stall->vertex.top);
        cl_buffer_add_text(&text, ".");
        say_what_came_before(inquiry, &text, stall);
        say_what_else_was_held(inquiry, &text, stall);
        say_what_the_node_did(inquiry, &text, &lanes, stall->stretch);
        cl_add_note(inquiry, verdict, &text, stall->stretch);
    }
    cl_vec_free(&lanes);
}

const cl_finding_rule cl_stall_rule = {
    .code = "stall",
    .least_percent = 1,
    .keeps_costs = true,
    .take = take,
    .state_size = sizeof(cl_worst_cases),
    .judge = judge,
    .advice =
        {{CL_USES_GPU_GRAPHS,
          "If the stalls lie in a graph's run, the profiler has probably left out some of "
          "its kernels. Check with the profiler of the GPU's maker."},
         {CL_USES_GPU_STREAMS,
          "The time went to something that the trace leaves out, such as code between "
          "operators, work that the profiler missed, or another process on the GPU. A system "
          "profiler can show which. A stall that comes only once may be gone in a rerun."},
         {NULL,
          "The time went to something that is not logged: one-time set-up, page faults, I/O, a "
          "shortage of cores, or a queue behind any work that ran meanwhile. Sampling the process, "
          "as with `perf record`, can show which. A stall that comes only once may be gone in a "
          "rerun."}},
};
