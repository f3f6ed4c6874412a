/* Why what a wait was for came late. Two ways lead up to the wait: the waiter's own, and the one to
 * the awaited moment. They part where the two last met, so they differ in length by the wait. */
#include <math.h>
#include <stdlib.h>

#include "analysis/path/hop.h"
#include "analysis/ranks/waits.h"

enum {
    LEAST_GATES = 32, /* that any wait may look back through */
    REACH = 32,       /* beyond those, as many as a node usually passes in so many such waits */
};

/* One way, which is known from `at` on. Its slot is 0 once it has come to the start of the run. */
typedef struct {
    cl_point at;
    bool is_waiters;
} way;

static cl_graph *graph_of(const cl_waits *waits)
{
    return waits->subjects->names->graph;
}

static cl_subject subject_of_gap(cl_waits *waits, cl_vertex_slot held_up, cl_gap_reason gap)
{
    const char *name = "code between calls";
    if (gap == CL_GAP_UNKNOWN)
        name = "time that the log does not explain";
    else if (gap == CL_GAP_NETWORK)
        name = "messages";
    else if (cl_kind_is_device_work(cl_vertex_at(graph_of(waits), held_up)->kind))
        name = "launch delay";
    return (cl_subject){.name = cl_names_of_text(waits->subjects->names, name)};
}

static void add_step(cl_waits *waits, const way *own, cl_wait_step step)
{
    if (step.start >= step.stop)
        return;
    cl_graph *graph = graph_of(waits);
    step.node = cl_id_node(cl_vertex_at(graph, step.slot)->id);
    step.is_waiters = own->is_waiters;
    step.subject = step.gap ? subject_of_gap(waits, step.slot, step.gap)
                            : cl_subject_of(waits->subjects, step.slot);
    cl_graph_allocated(graph, cl_vec_push(&waits->steps, step));
}

static int64_t gate_time_of(cl_graph *graph, const way *own)
{
    return own->at.slot ? cl_gate_time(cl_vertex_at(graph, own->at.slot)) : INT64_MIN;
}

/* After its gate the thread was in that interval until it ended, then in its parent, and so on. */
static void add_running(cl_waits *waits, const way *own, int64_t since)
{
    cl_graph *graph = graph_of(waits);
    int64_t done = CL_MAX(since, gate_time_of(graph, own));
    for (cl_vertex_slot slot = own->at.slot; slot && done < own->at.time;) {
        const cl_vertex *vertex = cl_vertex_at(graph, slot);
        int64_t stop = CL_MIN(vertex->stop, own->at.time);
        add_step(waits, own, (cl_wait_step){done, stop, .slot = slot});
        done = CL_MAX(done, stop);
        slot = vertex->parent;
    }
}

static void pass_gate(cl_waits *waits, way *own)
{
    cl_vertex_slot slot = own->at.slot;
    add_running(waits, own, INT64_MIN);
    cl_gate_read(&waits->gate, slot);
    cl_hop hop = cl_hop_from(&waits->gate, own->at.time, false);
    add_step(waits, own,
             (cl_wait_step){hop.ready, hop.running, .slot = slot, .gap = CL_GAP_DISPATCH});
    add_step(waits, own,
             (cl_wait_step){hop.source.time, hop.ready, .slot = slot, .gap = hop.reason});
    own->at = hop.source;
}

static int64_t most_gates(const cl_graph *graph, int64_t length)
{
    const cl_profile *profile = graph->profile;
    double share = (double)length / (double)CL_MAX(profile->stop - profile->start, length);
    return LEAST_GATES + llround(REACH * share * (double)graph->slot_count /
                                 (double)CL_MAX(profile->node_count, (size_t)1));
}

/* Lists the steps of both ways, from one time on. */
static void follow_ways(cl_waits *waits, const cl_wait *wait)
{
    cl_graph *graph = graph_of(waits);
    way late = {wait->awaited, false};
    way early = {{wait->start, wait->slot - 1}, true};
    for (int64_t left = most_gates(graph, wait->stop - wait->start);
         left && late.at.slot != early.at.slot && cl_graph_rest(graph); left--) {
        cl_point a = {gate_time_of(graph, &late), late.at.slot};
        cl_point b = {gate_time_of(graph, &early), early.at.slot};
        bool is_late_next = a.time != b.time ? a.time > b.time : a.slot > b.slot;
        pass_gate(waits, is_late_next ? &late : &early);
    }
    int64_t since = CL_MAX(gate_time_of(graph, &late), gate_time_of(graph, &early));
    if (late.at.slot == early.at.slot)
        since = CL_MIN(late.at.time, early.at.time);
    add_running(waits, &late, since);
    add_running(waits, &early, since);
    size_t kept = 0;
    for (size_t i = 0; i < waits->steps.count; i++) {
        cl_wait_step step = waits->steps.items[i];
        step.start = CL_MAX(step.start, since);
        if (step.start < step.stop)
            waits->steps.items[kept++] = step;
    }
    waits->steps.count = kept;
}

static int compare_subjects(cl_subject a, cl_subject b)
{
    return a.name != b.name ? CL_COMPARE(a.name, b.name) : CL_COMPARE(a.source, b.source);
}

static int compare_steps(const void *left, const void *right)
{
    const cl_wait_step *a = left;
    const cl_wait_step *b = right;
    int order = compare_subjects(a->subject, b->subject);
    order = order ? order : CL_COMPARE(a->node, b->node);
    order = order ? order : CL_COMPARE(a->is_waiters, b->is_waiters);
    order = order ? order : CL_COMPARE(b->stop - b->start, a->stop - a->start);
    return order ? order : CL_COMPARE(a->start, b->start);
}

static int compare_causes(const void *left, const void *right)
{
    const cl_wait_cause *a = left;
    const cl_wait_cause *b = right;
    return a->time != b->time ? CL_COMPARE(b->time, a->time)
                              : CL_COMPARE(a->steps->start, b->steps->start);
}

/* Adds a cause for each node on which a subject took longer on the late way. Their times are what
 * it took beyond the waiter's way on all nodes, and the node that took longest has that first. */
static void compare_ways(cl_waits *waits, const cl_wait_step *step, const cl_wait_step *end)
{
    size_t first = waits->causes.count;
    int64_t surplus = 0;
    int64_t usual = 0;
    while (step < end) {
        cl_wait_cause cause = {step->subject, step->node, .steps = step};
        int64_t of_waiter = 0;
        for (; step < end && step->node == cause.node; step++) {
            *(step->is_waiters ? &of_waiter : &cause.taken) += step->stop - step->start;
            cause.step_count += !step->is_waiters;
        }
        cause.time = cause.taken - of_waiter;
        surplus += cause.time;
        usual += of_waiter;
        if (cause.time > 0)
            cl_graph_allocated(graph_of(waits), cl_vec_push(&waits->causes, cause));
    }
    size_t count = waits->causes.count;
    if (count > first + 1)
        qsort(waits->causes.items + first, count - first, sizeof(cl_wait_cause), compare_causes);
    for (waits->causes.count = first; waits->causes.count < count && surplus > 0;) {
        cl_wait_cause *cause = &waits->causes.items[waits->causes.count++];
        cause->time = CL_MIN(cause->time, surplus);
        cause->usual = CL_MIN(usual, cause->taken - cause->time);
        surplus -= cause->time;
    }
}

/* Whatever the waiter alone did has shortened its wait, and each cause gets its share of that. */
static void fit_to_wait(cl_waits *waits, int64_t length)
{
    int64_t total = 0;
    for (size_t i = 0; i < waits->causes.count; i++)
        total += waits->causes.items[i].time;
    int64_t left = CL_MIN(length, total);
    for (size_t i = 0; i < waits->causes.count; i++) {
        int64_t *time = &waits->causes.items[i].time;
        int64_t share = llroundl((long double)*time * left / total);
        total -= *time;
        left -= share;
        *time = share;
    }
}

void cl_wait_blame(cl_waits *waits, const cl_wait *wait)
{
    waits->steps.count = waits->causes.count = 0;
    int64_t length = CL_MIN(wait->stop, wait->awaited.time) - wait->start;
    if (!wait->awaited.slot || !wait->call || length <= 0)
        return;
    follow_ways(waits, wait);
    cl_wait_step *steps = waits->steps.items;
    size_t count = waits->steps.count;
    if (count)
        qsort(steps, count, sizeof *steps, compare_steps);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && !compare_subjects(steps[end].subject, steps[first].subject))
            end++;
        compare_ways(waits, steps + first, steps + end);
    }
    fit_to_wait(waits, length);
    if (waits->causes.count)
        qsort(waits->causes.items, waits->causes.count, sizeof(cl_wait_cause), compare_causes);
    while (waits->causes.count && !cl_vec_last(&waits->causes)->time)
        waits->causes.count--;
}
