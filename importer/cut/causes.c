/* The edges into what a cut keeps, the events that they pass, and stand-ins for lost causes. */
#include "importer/cut/steps.h"

#define STAND_IN "cut away"

/* The interval whose causes are being read. */
typedef struct {
    cl_cut *cut;
    cl_part *part;
    int64_t id; /* its new one */
} effect;

static uint32_t next_index(const cl_part *part)
{
    return (uint32_t)(part->items.count + part->ready_made.events.count);
}

static int add_event(cl_cut *cut, cl_part *part, cl_interval event)
{
    event.id = cl_id(part->node, next_index(part));
    event.parent = event.previous = event.track = 0;
    return cl_vec_push(&part->ready_made.events, event) ? cl_fail_memory(cut->error) : 0;
}

static int64_t start_of(const effect *to)
{
    const cl_part *part = to->part;
    uint32_t index = cl_id_index(to->id);
    return index < part->items.count
               ? part->items.items[index].start
               : part->ready_made.events.items[index - part->items.count].start;
}

/* Makes the edge come from a new event. That has the time at which the lost cause let go, unless
 * that is not known, or the edge is one of several of which any will do. */
static int add_stand_in(const effect *to, cl_edge *edge)
{
    cl_cut *cut = to->cut;
    cl_interval event = {.created = CL_NO_TIME, .ready = CL_NO_TIME, .kind = CL_KIND_EVENT};
    if (edge->at != CL_NO_TIME && edge->kind != CL_EDGE_ANY) {
        int64_t time = edge->at + cl_profile_offset(cut->profile, edge->from) - to->part->offset;
        event.ready = CL_MAX(CL_MIN(time, CL_MAX_TIME), -CL_MAX_TIME);
    }
    event.start = event.stop = event.ready == CL_NO_TIME ? start_of(to) : event.ready;
    event.name = cl_part_plain_name(to->part, STAND_IN);
    int64_t id = cl_id(to->part->node, next_index(to->part));
    *edge = (cl_edge){id, to->id, CL_NO_TIME, CL_EDGE_PRECONDITION};
    cut->lost_count++;
    return add_event(cut, to->part, event);
}

int cl_cut_add_held_up(cl_cut *cut, cl_part *part, int64_t time, int64_t *id)
{
    cl_interval event = {.created = CL_NO_TIME, .ready = CL_NO_TIME, .kind = CL_KIND_EVENT};
    event.start = event.stop = CL_MAX(CL_MIN(time, CL_MAX_TIME), -CL_MAX_TIME);
    event.name = cl_part_plain_name(part, STAND_IN);
    *id = cl_id(part->node, next_index(part));
    return add_event(cut, part, event);
}

/* Gives an edge of the source its new cause. */
static int find_cause(const effect *to, cl_edge *edge)
{
    cl_cut *cut = to->cut;
    cl_part *part = cl_cut_part(cut, edge->from);
    while (!cl_cut_id(cut, edge->from)) {
        cl_interval cause;
        if (cl_interval_need(cut->reader, edge->from, &cause, cut->error))
            return -1;
        if (cause.kind == CL_KIND_EVENT && part) {
            if (cl_cut_keep(cut, part, &cause, next_index(part)) || add_event(cut, part, cause))
                return -1;
            break;
        }
        if (cause.kind != CL_KIND_EVENT && edge->at == CL_NO_TIME)
            edge->at = cause.stop;
        if (!cause.parent || !cl_cut_drops_call(cut->options, &cause))
            return add_stand_in(to, edge);
        /* What a dropped call did, its caller did. */
        edge->from = cl_id(cl_id_node(cause.id), cause.parent);
    }
    edge->from = cl_cut_id(cut, edge->from);
    return 0;
}

static cl_visit add_edge(void *context, const cl_edge *source)
{
    const effect *to = context;
    cl_edge edge = {source->from, to->id, source->at, source->kind};
    if (find_cause(to, &edge))
        return CL_FAILED;
    return cl_vec_push(&to->part->ready_made.edges, edge) ? cl_fail_memory(to->cut->error)
                                                          : CL_CONTINUE;
}

/* Events join the end of `kept` as they are met, so each node's edges come in order of effect. */
int cl_cut_causes(cl_cut *cut)
{
    for (size_t i = 0; i < cut->kept.count; i++) {
        int64_t source_id = cut->kept.items[i];
        effect to = {cut, cl_cut_part(cut, source_id), cl_cut_id(cut, source_id)};
        if (cl_causes_visit(cut->reader, source_id, add_edge, &to, cut->error))
            return -1;
    }
    return 0;
}
