#include "analysis/ranks/totals.h"

#include <stdlib.h>

enum { LEAST_PART_SHARED = 20 }; /* of the largest total, for a rank to have a share */

bool cl_is_ranks_work(cl_graph *graph, cl_vertex_slot slot)
{
    return !cl_kind_is_wait(cl_vertex_at(graph, slot)->kind) &&
           !cl_vertex_has_role(graph, slot, CL_TRAIT_COMMUNICATION) &&
           !cl_vertex_has_role(graph, slot, CL_TRAIT_SET_UP) &&
           !cl_vertex_has_role(graph, slot, CL_TRAIT_BLIND);
}

static void add_to(cl_rank_total *total, int64_t time, int64_t count)
{
    total->time = CL_MAX(CL_MIN(total->time + time, 4 * CL_MAX_TIME), -4 * CL_MAX_TIME);
    total->count += count;
}

/* Returns the entry's place from 1, or 0 on failure. */
static uint32_t add_entry(cl_rank_totals *totals, uint64_t key, cl_rank_total entry, bool is_work)
{
    int status = cl_vec_push(&totals->is_work, is_work) || cl_vec_push(&totals->list, entry) ||
                 cl_map_put(&totals->places, key, (uint32_t)totals->list.count);
    return cl_graph_allocated(totals->names->graph, status) ? (uint32_t)totals->list.count : 0;
}

static void add_time(cl_rank_totals *totals, cl_vertex_slot slot, int64_t time, int64_t count)
{
    cl_graph *graph = totals->names->graph;
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    int64_t node = cl_id_node(vertex->id);
    uint64_t key = (uint64_t)cl_id(node, vertex->name);
    uint32_t place = cl_map_get(&totals->places, key);
    if (!place) {
        cl_rank_total fresh = {cl_names_of_vertex(totals->names, slot), node, .time = 0};
        place = add_entry(totals, key, fresh, cl_is_ranks_work(graph, slot));
    }
    if (place)
        add_to(&totals->list.items[place - 1], time, count);
}

void cl_rank_totals_add(cl_rank_totals *totals, cl_vertex_slot slot)
{
    const cl_vertex *vertex = cl_vertex_at(totals->names->graph, slot);
    add_time(totals, slot, vertex->stop - vertex->start, 1);
    if (vertex->parent)
        add_time(totals, vertex->parent, vertex->start - vertex->stop, 0);
}

static void add_all_work(cl_rank_totals *totals)
{
    size_t count = totals->list.count;
    for (size_t i = 0; i < count && !totals->names->graph->failed; i++) {
        cl_rank_total own = totals->list.items[i];
        uint64_t key = (uint64_t)cl_id(own.node, CL_ALL_WORK);
        uint32_t place = cl_map_get(&totals->places, key);
        if (!place)
            place =
                add_entry(totals, key, (cl_rank_total){CL_ALL_WORK, own.node, .time = 0}, false);
        if (place && totals->is_work.items[i])
            add_to(&totals->list.items[place - 1], own.time, own.count);
    }
    cl_vec_free(&totals->is_work);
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
    add_all_work(totals);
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
    cl_vec_free(&totals->is_work);
    cl_map_free(&totals->medians);
}

static cl_rank_total total_at(const cl_rank_totals *totals, uint32_t place)
{
    return place ? totals->list.items[place - 1] : (cl_rank_total){0};
}

cl_rank_total cl_rank_total_of(const cl_rank_totals *totals, uint32_t name, int64_t node)
{
    return total_at(totals, cl_map_get(&totals->places, (uint64_t)cl_id(node, name)));
}

int64_t cl_shared_total_of(const cl_rank_totals *totals, uint32_t name)
{
    return total_at(totals, cl_map_get(&totals->medians, name)).time;
}
