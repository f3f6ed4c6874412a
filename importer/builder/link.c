/* The phase between the nodes: their shared names, edges, operations and clocks. */
#include <stdlib.h>

#include "importer/builder/steps.h"

static int compare_edges(const void *left, const void *right)
{
    const cl_edge *a = left;
    const cl_edge *b = right;
    if (a->to != b->to)
        return CL_COMPARE(a->to, b->to);
    if (a->from != b->from)
        return CL_COMPARE(a->from, b->from);
    return a->at != b->at ? CL_COMPARE(a->at, b->at) : CL_COMPARE(a->kind, b->kind);
}

/* An edge whose actor is in no log is left out. */
static int close_edge(const cl_build *build, cl_node_build *node, const cl_open_edge *open)
{
    cl_edge edge = {node->wanted.items[open->wanted].actor_id, cl_id(node->part.node, open->to),
                    open->at, open->kind};
    if (!edge.from)
        return 0;
    /* A launch's time was logged on the effect's node, but an edge stores it on its cause's clock.
     */
    if (edge.kind == CL_EDGE_LAUNCH)
        edge.at += node->offset - cl_build_node_of(build, edge.from)->offset;
    return cl_vec_push(&node->linked, edge);
}

static int close_edges(const cl_build *build, cl_node_build *node)
{
    for (size_t i = 0; i < node->chunks.count; i++) {
        cl_edge_chunk *chunk = &node->chunks.items[i];
        for (size_t j = 0; j < chunk->open.count; j++) {
            if (close_edge(build, node, &chunk->open.items[j]))
                return -1;
        }
        cl_vec_free(&chunk->open);
    }
    if (node->linked.count && !node->part.is_ready_made)
        qsort(node->linked.items, node->linked.count, sizeof(cl_edge), compare_edges);
    for (size_t i = 0; i < node->linked.count; i++) {
        const cl_edge *edge = &node->linked.items[i];
        cl_node_build *cause = cl_build_node_of(build, edge->from);
        if (cl_vec_push(&cause->outgoing, (cl_pair){cl_id_index(edge->from), edge->to}))
            return -1;
    }
    return 0;
}

int cl_link_nodes(cl_build *build, cl_error *error)
{
    if (cl_link_events(build, error) || cl_link_index_launches(build, error) ||
        cl_link_operations(build, error) || cl_align_clocks(build, error))
        return -1;
    for (size_t i = 0; i < build->node_count; i++) {
        cl_node_build *node = &build->nodes[i];
        if (close_edges(build, node) ||
            (build->node_count > 1 &&
             cl_dictionary_gather(&build->dictionary, &node->part.dictionary)))
            return cl_fail_memory(error);
    }
    return 0;
}
