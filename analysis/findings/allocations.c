/* Allocations that waited for room. The logs do not say what freed it, so the path has an unknown
 * gap there, which begins as the instance is asked for or ends as it is ready. */
#include "analysis/findings/findings.h"
#include "schema/metadata.h"

static cl_visit note_deferred(void *context, const cl_interval *interval)
{
    cl_inquiry *inquiry = context;
    cl_graph *graph = inquiry->graph;
    cl_vertex_slot slot = cl_graph_slot(graph, interval->id);
    const cl_vertex *instance = cl_vertex_at(graph, slot);
    if (slot && interval->kind == CL_KIND_INSTANCE)
        cl_graph_allocated(graph,
                           cl_map_put(&inquiry->deferred, (uint64_t)instance->created, slot) ||
                               cl_map_put(&inquiry->deferred, (uint64_t)instance->start, slot));
    return cl_graph_rest(graph) ? CL_CONTINUE : CL_STOP;
}

bool cl_take_allocation(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    if (step->gap != CL_GAP_UNKNOWN)
        return false;
    cl_graph *graph = inquiry->graph;
    if (!inquiry->has_deferred &&
        cl_marked_visit(graph->reader, "deferred", note_deferred, inquiry, &graph->error))
        graph->failed = true;
    inquiry->has_deferred = true;
    cl_vertex_slot slot = cl_map_get(&inquiry->deferred, (uint64_t)step->stretch.stop);
    if (!slot)
        slot = cl_map_get(&inquiry->deferred, (uint64_t)step->stretch.start);
    if (!slot)
        return false;
    const cl_vertex *instance = cl_vertex_at(graph, slot);
    cl_stretch wait = {CL_MAX(step->stretch.start, instance->created),
                       CL_MIN(step->stretch.stop, instance->start), instance->id};
    cl_charge(inquiry, account, cl_names_of_vertex(&inquiry->names, slot), wait.stop - wait.start,
              wait);
    return wait.stop > wait.start;
}
