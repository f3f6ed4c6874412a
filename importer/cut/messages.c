/* The rows of `messages` whose calls a cut keeps. The ranks that it cuts away count as absent. */
#include "importer/cut/steps.h"

typedef struct {
    cl_cut *cut;
    cl_map last_nodes;   /* by communicator, the last node that was counted, plus 1 */
    cl_map lost_members; /* by the same, how many of its members are cut away */
} census;

static bool is_cut_away(const cl_cut *cut, int64_t node)
{
    return cl_profile_node(cut->profile, node) && !cl_cut_part(cut, cl_id(node, 1));
}

static cl_visit count_lost_member(void *context, const cl_message_row *row)
{
    census *all = context;
    uint64_t key = (uint64_t)row->communicator;
    uint32_t node = (uint32_t)cl_id_node(row->interval_id) + 1;
    if (row->sort != CL_COLLECTIVE || cl_map_get(&all->last_nodes, key) == node)
        return CL_CONTINUE;
    bool failed = cl_map_put(&all->last_nodes, key, node) ||
                  cl_map_put(&all->lost_members, key, cl_map_get(&all->lost_members, key) + 1);
    return failed ? cl_fail_memory(all->cut->error) : CL_CONTINUE;
}

static cl_visit keep_message(void *context, const cl_message_row *source)
{
    census *all = context;
    cl_cut *cut = all->cut;
    cl_message_row row = *source;
    row.interval_id = cl_cut_id(cut, source->interval_id);
    row.done_id = cl_cut_id(cut, source->done_id);
    if (!row.interval_id)
        return CL_CONTINUE;
    if (row.sort == CL_COLLECTIVE)
        row.absent += cl_map_get(&all->lost_members, (uint64_t)row.communicator);
    else if (row.peer != CL_UNSTATED && is_cut_away(cut, row.peer))
        row.absent = 1;
    return cl_vec_push(&cl_cut_part(cut, row.interval_id)->messages, row)
               ? cl_fail_memory(cut->error)
               : CL_CONTINUE;
}

static int visit_nodes(census *all, bool of_those_cut_away, cl_message_visitor *visit)
{
    const cl_cut *cut = all->cut;
    for (size_t i = 0; i < cut->profile->node_count; i++) {
        int64_t node = cut->profile->nodes[i].node;
        if (is_cut_away(cut, node) == of_those_cut_away &&
            cl_messages_visit(cut->reader, cl_id(node, 1), cl_id(node, UINT32_MAX), visit, all,
                              cut->error))
            return -1;
    }
    return 0;
}

/* A cut keeps the order of a node's intervals, so the rows stay in order too. */
int cl_cut_messages(cl_cut *cut)
{
    census all = {.cut = cut};
    bool failed =
        visit_nodes(&all, true, count_lost_member) || visit_nodes(&all, false, keep_message);
    cl_map_free(&all.last_nodes);
    cl_map_free(&all.lost_members);
    return failed ? -1 : 0;
}
