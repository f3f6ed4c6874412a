#include "analysis/ranks/totals.h"

#include <stdlib.h>

enum { LEAST_PART_SHARED = 20 }; /* of the largest total, for a rank to have a share */

static void add_time(cl_rank_totals *totals, cl_vertex_slot slot, int64_t time)
{
    cl_graph *graph = totals->names->graph;
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    int64_t node = cl_id_node(vertex->id);
    uint64_t key = (uint64_t)cl_id(node, vertex->name);
    uint32_t place = cl_map_get(&totals->places, key);
    if (!place) {
        cl_rank_total fresh = {cl_names_of_vertex(totals->names, slot), node, 0};
        place = (uint32_t)totals->list.count + 1;
        if (!cl_graph_allocated(graph, cl_vec_push(&totals->list, fresh) ||
                                           cl_map_put(&totals->places, key, place)))
            return;
    }
    int64_t *sum = &totals->list.items[place - 1].time;
    *sum = CL_MAX(CL_MIN(*sum + time, 4 * CL_MAX_TIME), -4 * CL_MAX_TIME);
}

void cl_rank_totals_add(cl_rank_totals *totals, cl_vertex_slot slot)
{
    const cl_vertex *vertex = cl_vertex_at(totals->names->graph, slot);
    add_time(totals, slot, vertex->stop - vertex->start);
    if (vertex->parent)
        add_time(totals, vertex->parent, vertex->start - vertex->stop);
}

static int compare_totals(const void *left, const void *right)
{
    const cl_rank_total *a = left;
    const cl_rank_total *b = right;
    return a->name != b->name ? CL_COMPARE(a->name, b->name) : CL_COMPARE(a->time, b->time);
}

void cl_rank_totals_seal(cl_rank_totals *totals)
{
    cl_graph *graph = totals->names->graph;
    cl_rank_total *list = totals->list.items;
    size_t count = totals->list.count;
    if (count)
        qsort(list, count, sizeof *list, compare_totals);
    cl_map_free(&totals->places);
    for (size_t i = 0; i < count; i++) {
        uint64_t key = (uint64_t)cl_id(list[i].node, list[i].name);
        cl_graph_allocated(graph, cl_map_put(&totals->places, key, (uint32_t)i + 1));
        if (i + 1 < count && list[i + 1].name == list[i].name)
            continue;
        size_t first = i;
        while (first && list[first - 1].name == list[i].name &&
               list[first - 1].time > list[i].time / LEAST_PART_SHARED)
            first--;
        if (first < i)
            cl_graph_allocated(
                graph, cl_map_put(&totals->medians, list[i].name, (uint32_t)((first + i) / 2 + 1)));
    }
}

void cl_rank_totals_free(cl_rank_totals *totals)
{
    cl_vec_free(&totals->list);
    cl_map_free(&totals->places);
    cl_map_free(&totals->medians);
}

static int64_t time_at(const cl_rank_totals *totals, uint32_t place)
{
    return place ? totals->list.items[place - 1].time : 0;
}

int64_t cl_rank_total_of(const cl_rank_totals *totals, uint32_t name, int64_t node)
{
    return time_at(totals, cl_map_get(&totals->places, (uint64_t)cl_id(node, name)));
}

int64_t cl_shared_total_of(const cl_rank_totals *totals, uint32_t name)
{
    return time_at(totals, cl_map_get(&totals->medians, name));
}
