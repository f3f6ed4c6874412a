/* The class of a wait, and what it was for. */
#include "analysis/ranks/waits.h"

#include <assert.h>
#include <string.h>

#define CLASS_TEXT(name, text) text,
const char *const cl_wait_class_words[CL_WAIT_CLASS_COUNT] = {CL_WAIT_CLASSES(CLASS_TEXT)};

/* What a call's name says of it. Between ranks that matters only in a profile with no `messages`,
 * and to tell a barrier from other collectives. */
enum {
    IS_READ = 1,
    SAYS_BARRIER = 2,
    SAYS_COLLECTIVE = 4,
    SAYS_SEND = 8,
    SAYS_RECEIVE = 16,
    SAYS_PROBE = 32,
    SAYS_LOCK = 64,
    SAYS_DEVICE = 128,
};

static const struct {
    const char *word;
    uint32_t hint;
} words[] = {
    {"barrier", SAYS_BARRIER},
    {"bcast", SAYS_COLLECTIVE},
    {"broadcast", SAYS_COLLECTIVE},
    {"reduce", SAYS_COLLECTIVE},
    {"gather", SAYS_COLLECTIVE},
    {"scatter", SAYS_COLLECTIVE},
    {"alltoall", SAYS_COLLECTIVE},
    {"all_to_all", SAYS_COLLECTIVE},
    {"scan", SAYS_COLLECTIVE},
    {"MPI_Comm_", SAYS_COLLECTIVE},
    {"MPI_Init", SAYS_COLLECTIVE},
    {"MPI_Finalize", SAYS_COLLECTIVE},
    {"send", SAYS_SEND},
    {"recv", SAYS_RECEIVE},
    {"probe", SAYS_PROBE},
    {"_lock", SAYS_LOCK},
    {" lock", SAYS_LOCK},
    {"critical", SAYS_LOCK},
    {"for device", SAYS_DEVICE},
    {"on device", SAYS_DEVICE},
};

void cl_waits_init(cl_waits *waits, cl_subjects *subjects)
{
    *waits = (cl_waits){.subjects = subjects};
    cl_gate_init(&waits->gate, subjects->names->graph);
    cl_calls_init(&waits->calls, subjects->names->graph);
}

void cl_waits_free(cl_waits *waits)
{
    cl_gate_free(&waits->gate);
    cl_map_free(&waits->hints);
    cl_calls_free(&waits->calls);
    cl_vec_free(&waits->steps);
    cl_vec_free(&waits->causes);
}

static uint32_t hints_of(cl_waits *waits, cl_vertex_slot slot)
{
    cl_graph *graph = waits->subjects->names->graph;
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    uint64_t key = (uint64_t)cl_id(cl_id_node(vertex->id), vertex->name);
    uint32_t hints = slot ? cl_map_get(&waits->hints, key) : IS_READ;
    if (hints)
        return hints;
    const char *name = cl_vertex_name(graph, slot);
    for (size_t i = 0; i < CL_COUNT(words); i++)
        hints |= strcasestr(name, words[i].word) ? words[i].hint : 0;
    cl_graph_allocated(graph, cl_map_put(&waits->hints, key, hints | IS_READ));
    return hints | IS_READ;
}

static uint32_t deeds_of(cl_waits *waits, cl_vertex_slot slot)
{
    if (waits->calls.are_known)
        return cl_call_deeds(&waits->calls, slot);
    uint32_t hints = hints_of(waits, slot);
    if (hints & (SAYS_COLLECTIVE | SAYS_BARRIER))
        return CL_POSTS_COLLECTIVE | CL_ENDS_COLLECTIVE;
    return (hints & SAYS_SEND ? CL_POSTS_SEND | CL_ENDS_SEND : 0) |
           (hints & SAYS_RECEIVE ? CL_POSTS_RECEIVE | CL_ENDS_RECEIVE : 0);
}

/* The link that came last, but for the waiter's own running and its processor. */
static const cl_link *awaited_link(const cl_gate *gate)
{
    const cl_link *last = NULL;
    for (size_t i = 0; i < gate->links.count; i++) {
        const cl_link *link = &gate->links.items[i];
        bool is_awaited = link->sort == CL_LINK_LAUNCH || link->sort == CL_LINK_PRECONDITION;
        if (is_awaited && (!last || link->arrival > last->arrival))
            last = link;
    }
    return last;
}

/* A wait may need both a message from the awaited rank and a receive of that rank's. It is for the
 * message if that came in its second half, since posting the receive sooner would not mend that. */
static bool is_for_message(cl_waits *waits, const cl_wait *wait)
{
    cl_graph *graph = waits->subjects->names->graph;
    bool needs_message = false;
    bool needs_receive = false;
    for (size_t i = 0; i < waits->gate.links.count; i++) {
        const cl_link *link = &waits->gate.links.items[i];
        if (cl_id_node(cl_vertex_at(graph, link->origin)->id) != wait->awaited_node)
            continue;
        if (link->sort != CL_LINK_LAUNCH)
            needs_receive |= (deeds_of(waits, link->origin) & CL_POSTS_RECEIVE) != 0;
        else if (link->arrival - wait->start >= wait->stop - link->arrival)
            return true;
        else
            needs_message = true;
    }
    return needs_message && !needs_receive;
}

/* The call that completes a collective may be one of the program's own ranges, whose name says
 * nothing. */
static cl_wait_class class_of_collective(cl_waits *waits, const cl_wait *wait)
{
    const cl_vertex_slot calls[] = {wait->call, wait->awaited_call};
    for (size_t i = 0; i < CL_COUNT(calls); i++) {
        if (deeds_of(waits, calls[i]) & CL_POSTS_COLLECTIVE &&
            hints_of(waits, calls[i]) & SAYS_BARRIER)
            return CL_WAIT_BARRIER;
    }
    return CL_WAIT_COLLECTIVE;
}

static cl_wait_class class_among_ranks(cl_waits *waits, const cl_wait *wait, const cl_link *link)
{
    cl_graph *graph = waits->subjects->names->graph;

    /* A call that waited and yet completed nothing never returned, and goes by what it posted. */
    uint32_t deeds = deeds_of(waits, wait->call);
    if (deeds == CL_POSTS_COLLECTIVE)
        return class_of_collective(waits, wait);
    if (link && link->sort == CL_LINK_LAUNCH)
        return deeds == CL_POSTS_SEND ? CL_WAIT_LATE_RECEIVER : CL_WAIT_LATE_SENDER;
    uint32_t own = deeds & CL_ENDS_ANY;
    uint32_t other = deeds_of(waits, wait->awaited_call) & CL_POSTS_ANY;
    if (own == CL_ENDS_COLLECTIVE || other == CL_POSTS_COLLECTIVE ||
        (link && cl_vertex_at(graph, link->from.slot)->kind == CL_KIND_EVENT))
        return class_of_collective(waits, wait);
    if (!link && !wait->misses_rank)
        return CL_WAIT_UNKNOWN;
    if (!link)
        return own & CL_ENDS_RECEIVE ? CL_WAIT_LATE_SENDER : CL_WAIT_LATE_RECEIVER;
    if (own == CL_ENDS_SEND)
        return CL_WAIT_LATE_RECEIVER;

    /* The awaited call may post nothing, if its rank only came back to move a message on. */
    bool is_probe = !own && hints_of(waits, wait->call) & SAYS_PROBE;
    bool is_message = own == CL_ENDS_RECEIVE || other == CL_POSTS_SEND || is_probe ||
                      (link->is_inferred && !(other & CL_POSTS_RECEIVE));
    return is_message || is_for_message(waits, wait) ? CL_WAIT_LATE_SENDER : CL_WAIT_LATE_RECEIVER;
}

static cl_wait_class class_among_threads(cl_waits *waits, const cl_wait *wait)
{
    cl_graph *graph = waits->subjects->names->graph;
    /* A task's name is its author's, and says nothing of the waits in it. */
    bool is_in_call = cl_vertex_at(graph, wait->call)->kind != CL_KIND_TASK;
    uint32_t own = hints_of(waits, wait->slot);
    if (!cl_vertex_has_role(graph, wait->slot, CL_TRAIT_SCHEDULING_POINT) && own == IS_READ &&
        is_in_call)
        own = hints_of(waits, wait->call);
    if (own & SAYS_BARRIER)
        return CL_WAIT_BARRIER;
    if (own & SAYS_LOCK)
        return CL_WAIT_LOCK;
    const cl_vertex *awaited = cl_vertex_at(graph, wait->awaited_call);
    bool has_tasks = cl_run_uses(&graph->profile->traits, CL_USES_MAPPED_TASKS);
    if (own & SAYS_DEVICE || awaited->kind == CL_KIND_TARGET_TASK ||
        (cl_kind_is_device_work(awaited->kind) && !has_tasks))
        return CL_WAIT_DEVICE;
    if (!wait->awaited_call)
        return CL_WAIT_UNKNOWN;
    return has_tasks || cl_vertex_has_role(graph, wait->slot, CL_TRAIT_SCHEDULING_POINT)
               ? CL_WAIT_TASK
               : CL_WAIT_THREAD;
}

cl_wait cl_wait_read(cl_waits *waits, cl_vertex_slot slot)
{
    cl_graph *graph = waits->subjects->names->graph;
    cl_gate_read(&waits->gate, slot);
    const cl_vertex *blocked = &waits->gate.vertex;
    assert(blocked->kind == CL_KIND_BLOCKED || graph->failed);
    int64_t node = cl_id_node(blocked->id);
    cl_wait wait = {blocked->start, blocked->stop, slot, blocked->parent, .awaited_node = node};
    const cl_link *link = awaited_link(&waits->gate);
    uint32_t deeds = cl_call_deeds(&waits->calls, wait.call);
    wait.misses_rank = (deeds & CL_MISSES_RANK) != 0;

    /* In a cut, a wait may outlast all that is left of what it needed. */
    if (link && wait.misses_rank && waits->gate.uncertain && link->arrival < wait.stop)
        link = NULL;
    if (link) {
        wait.awaited_call = link->origin;
        wait.awaited = cl_link_source(graph, link);
        wait.awaited_node = cl_id_node(cl_vertex_at(graph, link->origin)->id);
        wait.is_inferred = link->is_inferred;
    }
    bool is_across =
        wait.awaited_node != node && !cl_run_uses(&graph->profile->traits, CL_USES_MAPPED_TASKS);
    bool is_for_own_device = !is_across && link && link->origin != wait.call &&
                             cl_kind_is_device_work(cl_vertex_at(graph, link->origin)->kind);
    bool communicates = (wait.misses_rank && !link) || deeds & CL_POSTS_COLLECTIVE ||
                        cl_vertex_has_role(graph, wait.call, CL_TRAIT_COMMUNICATION);
    wait.is_for_rank = is_across || (!is_for_own_device && communicates);
    wait.class = wait.is_for_rank ? class_among_ranks(waits, &wait, link)
                                  : class_among_threads(waits, &wait);
    return wait;
}
