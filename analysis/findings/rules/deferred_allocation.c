/* Allocations that waited for room. The logs do not say what freed it, so the path has an unknown
 * gap there, which begins as the instance is asked for or ends as it is ready. */
#include "analysis/findings/findings.h"
#include "schema/metadata.h"

typedef struct {
    cl_graph *graph; /* NULL until the instances have been listed */
    cl_map slots; /* of the deferred instances, by when each was asked for and when it was ready */
} deferrals;

static cl_visit note_deferred(void *context, const cl_interval *interval)
{
    deferrals *known = context;
    cl_graph *graph = known->graph;
    cl_vertex_slot slot = cl_graph_slot(graph, interval->id);
    const cl_vertex *instance = cl_vertex_at(graph, slot);
    if (slot && interval->kind == CL_KIND_INSTANCE)
        cl_graph_allocated(graph, cl_map_put(&known->slots, (uint64_t)instance->created, slot) ||
                                      cl_map_put(&known->slots, (uint64_t)instance->start, slot));
    return cl_graph_rest(graph) ? CL_CONTINUE : CL_STOP;
}

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    if (step->gap != CL_GAP_UNKNOWN)
        return false;
    cl_graph *graph = inquiry->graph;
    deferrals *known = account->state;
    if (!known->graph) {
        known->graph = graph;
        if (cl_marked_visit(graph->reader, "deferred", note_deferred, known, &graph->error))
            graph->failed = true;
    }
    cl_vertex_slot slot = cl_map_get(&known->slots, (uint64_t)step->stretch.stop);
    if (!slot)
        slot = cl_map_get(&known->slots, (uint64_t)step->stretch.start);
    if (!slot)
        return false;
    const cl_vertex *instance = cl_vertex_at(graph, slot);
    cl_stretch wait = {CL_MAX(step->stretch.start, instance->created),
                       CL_MIN(step->stretch.stop, instance->start), instance->id};
    cl_charge_stretch(inquiry, account, cl_names_of_vertex(&inquiry->names, slot), wait);
    return wait.stop > wait.start;
}

static void free_state(void *state)
{
    cl_map_free(&((deferrals *)state)->slots);
}

const cl_finding_rule cl_deferred_allocation_rule = {
    .code = "deferred_allocation",
    .least_percent = 1,
    .take = take,
    .state_size = sizeof(deferrals),
    .free_state = free_state,
    .subject = "Allocations wait for room in a full memory for",
    .advice = {{CL_USES_MAPPED_TASKS, "Give that memory more room (-ll:csize, -ll:fsize), or have "
                                      "the mapper reuse instances and release them sooner."},
               {NULL, "Give that memory more room, or release what it holds sooner."}},
};
