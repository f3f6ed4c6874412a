#include "analysis/ranks/candidates.h"

#include <math.h>
#include <stdlib.h>

enum { CHANCE_DEVIATIONS = 3 };

/* How often one name and line has made a rank late. */
typedef struct {
    uint32_t count;
    uint32_t late_ranks;
    uint32_t most_waiters; /* for one step */
} tally;

typedef struct {
    cl_graph *graph;
    CL_VEC(tally) tallies;
    cl_map places;      /* of those, from 1, by subject */
    cl_map rank_counts; /* by a node and such a place */
} sieve;

static uint64_t rank_key_of(const cl_late_candidate *own, uint32_t place)
{
    return (uint64_t)cl_id(cl_id_node(own->row.interval_id), place);
}

static void count_case(sieve *all, const cl_late_candidate *own, uint64_t waiter_count)
{
    uint32_t place = cl_map_get(&all->places, cl_subject_key(own->subject));
    if (!place) {
        place = (uint32_t)all->tallies.count + 1;
        if (!cl_graph_allocated(all->graph,
                                cl_vec_resize(&all->tallies, place) ||
                                    cl_map_put(&all->places, cl_subject_key(own->subject), place)))
            return;
    }
    uint32_t before = cl_map_get(&all->rank_counts, rank_key_of(own, place));
    cl_graph_allocated(all->graph,
                       cl_map_put(&all->rank_counts, rank_key_of(own, place), before + 1));
    tally *whole = &all->tallies.items[place - 1];
    uint64_t others = all->graph->profile->node_count - 1;
    whole->count++;
    whole->late_ranks += before == 0;
    whole->most_waiters = CL_MAX(whole->most_waiters, (uint32_t)CL_MIN(waiter_count, others));
}

static bool is_beyond_chance(const sieve *all, const cl_late_candidate *own)
{
    uint32_t place = cl_map_get(&all->places, cl_subject_key(own->subject));
    if (!place)
        return false;
    const tally *whole = &all->tallies.items[place - 1];
    double chance = 1 / (double)CL_MAX(whole->late_ranks, whole->most_waiters + 1);
    double expected = chance * whole->count;
    return cl_map_get(&all->rank_counts, rank_key_of(own, place)) >=
           expected + CHANCE_DEVIATIONS * sqrt(expected * (1 - chance));
}

static int compare_steps(const cl_late_stretch *a, const cl_late_stretch *b)
{
    return a->stop != b->stop ? CL_COMPARE(a->stop, b->stop)
                              : CL_COMPARE(a->interval_id, b->interval_id);
}

static int compare_starts(const void *left, const void *right)
{
    const cl_late_stretch *a = left;
    const cl_late_stretch *b = right;
    int order = CL_COMPARE(a->start, b->start);
    order = order ? order : CL_COMPARE(a->hold_up, b->hold_up);
    return order ? order : compare_steps(a, b);
}

static int compare_candidates(const void *left, const void *right)
{
    const cl_late_stretch *a = &((const cl_late_candidate *)left)->row;
    const cl_late_stretch *b = &((const cl_late_candidate *)right)->row;
    int order = compare_steps(a, b);
    return order ? order : compare_starts(a, b);
}

/* The candidates are those of one step, with the largest excess first. */
static void settle_step(sieve *all, cl_late_candidate *first, const cl_late_candidate *end)
{
    uint64_t waiter_count = 0;
    bool is_a_case = false;
    for (const cl_late_candidate *own = first; own < end; own++) {
        waiter_count += own->waiter_count;
        is_a_case |= own->is_longest;
    }
    const cl_late_candidate *next = first;
    for (uint64_t passed = 0; 2 * (passed + next->waiter_count) < waiter_count; next++)
        passed += next->waiter_count;
    cl_late_candidate median = *next;
    /* The median may be one wait for many steps, as at the run's end. A step that some other rank
     * waited for by itself is still a case of its own. */
    if (is_a_case)
        count_case(all, &median, waiter_count);
    for (cl_late_candidate *own = first; own < end; own++) {
        median.row.hold_up = own->row.hold_up;
        *own = median;
    }
}

void cl_sift_candidates(cl_graph *graph, cl_late_candidates *candidates,
                        cl_late_stretches *stretches)
{
    sieve all = {.graph = graph};
    cl_late_candidate *list = candidates->items;
    size_t count = candidates->count;
    if (count)
        qsort(list, count, sizeof *list, compare_candidates);
    for (size_t first = 0, end = 1; first < count && !graph->failed; first = end++) {
        while (end < count && !compare_steps(&list[end].row, &list[first].row))
            end++;
        settle_step(&all, list + first, list + end);
    }
    for (size_t i = 0; i < count && !graph->failed; i++) {
        if (list[i].is_clear || (list[i].is_notable && is_beyond_chance(&all, &list[i])))
            cl_graph_allocated(graph, cl_vec_push(stretches, list[i].row));
    }
    if (stretches->count)
        qsort(stretches->items, stretches->count, sizeof(cl_late_stretch), compare_starts);
    cl_vec_free(&all.tallies);
    cl_map_free(&all.places);
    cl_map_free(&all.rank_counts);
}
