/* The edges into what a cut keeps, the events that they pass, and stand-ins for lost causes. */
#include <stdlib.h>

#include "base/varint.h"
#include "export/cut_steps.h"

typedef struct {
    cl_cut *cut;
    cl_cut_node *node; /* of the effect */
    int64_t to;
    CL_VEC(int64_t) events; /* new ids of those whose causes are still to be read */
} linking;

/* `time` is in the stored time of the effect's node, or CL_NO_TIME if it is not known. */
static int add_stand_in(linking *at, cl_edge *edge, int64_t time)
{
    int64_t place = time;
    if (time == CL_NO_TIME)
        place = at->node->intervals.items[cl_id_index(at->to) - 1].start;
    cl_interval event = {0, place, place, CL_NO_TIME, time, .kind = CL_KIND_EVENT};
    at->cut->lost_count++;
    if (cl_cut_keep(at->cut, at->node, &event))
        return -1;
    *edge = (cl_edge){event.id, at->to, CL_NO_TIME, CL_EDGE_PRECONDITION};
    return 0;
}

static int keep_event(linking *at, cl_cut_node *node, cl_interval *event)
{
    if (cl_cut_keep(at->cut, node, event))
        return -1;
    return cl_vec_push(&at->events, event->id) ? cl_fail_memory(at->cut->error) : 0;
}

/* Gives an edge of the source its new cause. */
static int find_cause(linking *at, cl_edge *edge)
{
    cl_cut *cut = at->cut;
    cl_cut_node *node = cl_cut_node_of(cut, edge->from);
    cl_interval cause = {0};
    while (!cl_cut_id(cut, edge->from)) {
        if (cl_interval_need(cut->reader, edge->from, &cause, cut->error))
            return -1;
        if (node && cause.kind == CL_KIND_EVENT) {
            if (keep_event(at, node, &cause))
                return -1;
            break;
        }
        if (edge->at == CL_NO_TIME && cause.kind != CL_KIND_EVENT)
            edge->at = cause.stop;
        if (!cause.parent || !cl_cut_drops_call(cut, &cause))
            break;
        /* What a short call did, its caller did. */
        edge->from = cl_id(cl_id_node(cause.id), cause.parent);
    }
    int64_t from = node ? cl_cut_id(cut, edge->from) : 0;
    if (from) {
        edge->from = from;
        return 0;
    }
    /* Of several of which any will do, a lost one may have been the first. */
    if (edge->at == CL_NO_TIME || edge->kind == CL_EDGE_ANY)
        return add_stand_in(at, edge, CL_NO_TIME);
    int64_t shift = cl_profile_offset(cut->profile, edge->from) - at->node->source->offset;
    return add_stand_in(at, edge, CL_MAX(CL_MIN(edge->at + shift, CL_MAX_TIME), -CL_MAX_TIME));
}

static cl_visit add_edge(void *context, const cl_edge *source)
{
    linking *at = context;
    cl_edge edge = {source->from, at->to, source->at, source->kind};
    if (find_cause(at, &edge))
        return CL_FAILED;
    return cl_vec_push(&at->cut->edges, edge) ? cl_fail_memory(at->cut->error) : CL_CONTINUE;
}

static int link_interval(linking *at, int64_t id)
{
    at->node = cl_cut_node_of(at->cut, id);
    at->to = id;
    int64_t source_id = at->node->source_ids.items[cl_id_index(id) - 1];
    return cl_causes_visit(at->cut->reader, source_id, add_edge, at, at->cut->error);
}

int cl_cut_link(cl_cut *cut)
{
    linking at = {.cut = cut};
    int status = 0;
    for (size_t i = 0; i < cut->profile->node_count; i++) {
        for (size_t position = 0; position < cut->nodes[i].tracked_count && !status; position++)
            status = link_interval(&at, cut->nodes[i].intervals.items[position].id);
    }
    while (at.events.count && !status)
        status = link_interval(&at, at.events.items[--at.events.count]);
    cl_vec_free(&at.events);
    return status;
}

/* `order` holds (effect, position in `edges`), sorted. */
static int write_dependencies(cl_cut *cut, const cl_pairs *order)
{
    cl_batch *batch = cl_batch_begin(cut->writer);
    for (size_t i = 0; i < order->count; i++) {
        cl_batch_add_edge(batch, &cut->edges.items[order->items[i].value]);
    }
    return cl_batch_end(batch, cut->error);
}

static int write_effects(cl_cut *cut, const cl_pairs *links)
{
    CL_VEC(int64_t) targets = {0};
    cl_batch *batch = cl_batch_begin(cut->writer);
    int status = 0;
    for (size_t i = 0; i < links->count && !status; i++) {
        if (cl_vec_push(&targets, links->items[i].value))
            status = cl_fail_memory(cut->error);
        if (i + 1 == links->count || links->items[i + 1].key != links->items[i].key) {
            cl_batch_add_effects(batch, links->items[i].key, targets.items, targets.count);
            targets.count = 0;
        }
    }
    cl_vec_free(&targets);
    return status | cl_batch_end(batch, cut->error);
}

/* Turns the order of the edges into their links. The sort is stable, so effects stay in order. */
static int list_links(const cl_cut *cut, cl_pairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++) {
        const cl_edge *edge = &cut->edges.items[pairs->items[i].value];
        pairs->items[i] = (cl_pair){edge->from, edge->to};
    }
    if (cl_sort_pairs(pairs->items, pairs->count))
        return cl_fail_memory(cut->error);
    size_t kept = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        cl_pair link = pairs->items[i];
        if (!kept || link.key != pairs->items[kept - 1].key ||
            link.value != pairs->items[kept - 1].value)
            pairs->items[kept++] = link;
    }
    pairs->count = kept;
    return 0;
}

int cl_cut_write_edges(cl_cut *cut)
{
    cl_pairs pairs = {0};
    int status = cl_vec_resize(&pairs, cut->edges.count);
    for (size_t i = 0; i < pairs.count; i++)
        pairs.items[i] = (cl_pair){cut->edges.items[i].to, (int64_t)i};
    if (status || cl_sort_pairs(pairs.items, pairs.count))
        status = cl_fail_memory(cut->error);
    bool failed = status || write_dependencies(cut, &pairs) || list_links(cut, &pairs) ||
                  write_effects(cut, &pairs);
    cl_vec_free(&pairs);
    return failed ? -1 : 0;
}
