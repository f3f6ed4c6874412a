/* Waits that the path comes back through. Waiting for other tasks is how a program should spend
 * its time, so a wait costs only the part in which the path ran no application code. */
#include "analysis/findings/findings.h"

enum { SHORTEST_WAIT_NS = 1000000 };

static int64_t useful_time_before(const cl_inquiry *inquiry, int64_t time)
{
    size_t low = 0;
    size_t high = inquiry->useful.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (inquiry->useful.items[middle].start < time)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return 0;
    const cl_useful_step *step = &inquiry->useful.items[low - 1];
    return step->before + CL_MIN(step->stop, time) - step->start;
}

/* The `blocked` interval from which a step resumes, or 0. */
static cl_vertex_slot wait_before(cl_graph *graph, const cl_seen_step *step)
{
    int64_t time = step->stretch.start;
    cl_vertex_slot slot = cl_point_at(graph, step->slot, time).slot;
    const cl_vertex *wait = cl_vertex_at(graph, slot);
    if (wait->kind == CL_KIND_READY && wait->stop == time) {
        time = wait->start;
        wait = cl_vertex_at(graph, --slot);
    }
    return wait->kind == CL_KIND_BLOCKED && wait->stop == time ? slot : 0;
}

bool cl_take_wait(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    cl_graph *graph = inquiry->graph;
    if (step->gap || cl_vertex_at(graph, step->vertex.top)->kind != CL_KIND_TASK)
        return false;
    cl_vertex_slot slot = wait_before(graph, step);
    if (!slot || !cl_vertex_is_goal(graph, step->vertex.top))
        return false;
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    cl_stretch wait = {vertex->start, vertex->stop, vertex->id};
    if (wait.stop - wait.start < SHORTEST_WAIT_NS)
        return false;

    /* Tasks of one name may wait at the same time, which counts once. */
    uint32_t name = cl_names_of_vertex(&inquiry->names, step->vertex.top);
    const cl_charged *earlier = cl_account_entry(account, name);
    int64_t start = CL_MAX(wait.start, earlier ? earlier->last.stop : inquiry->start);
    int64_t useful = useful_time_before(inquiry, wait.stop) - useful_time_before(inquiry, start);
    cl_charge(inquiry, account, name, wait.stop - start - useful, wait);
    return true;
}
