/* Which ranks are late with one subject, and a typical case of it. */
#include "analysis/findings/late_rank/late_rank.h"
#include "base/sort.h"

enum {
    ALWAYS_PERCENT = 85, /* of the cost, for a few ranks to be the late ones */
    MOST_LATE_RANKS = 3,
};

bool cl_late_row_read(cl_graph *graph, cl_lateness *late, const cl_result_table *table,
                      int64_t number, void *row)
{
    int found = cl_graph_rest(graph)
                    ? cl_results_row(&late->results, table, number, row, &graph->error)
                    : 0;
    graph->failed |= found < 0;
    return found > 0;
}

void cl_rank_times_add(cl_inquiry *inquiry, cl_rank_times *ranks, int64_t id, int64_t time)
{
    cl_charge(inquiry, ranks, (uint32_t)cl_id_node(id) + 1, time, (cl_stretch){.id = id});
}

static bool is_of(const cl_late_piece *piece, cl_subject subject)
{
    return cl_subject_key(piece->subject) == cl_subject_key(subject);
}

bool cl_late_pattern_has(const cl_late_pattern *found, const cl_late_piece *piece)
{
    assert(found->typical);
    return found->is_spread || is_of(piece, found->typical->subject);
}

/* The number of the place that has most of a subject's cost, or 0. */
static uint32_t costliest_place(cl_inquiry *inquiry, const cl_lateness *late, cl_subject subject)
{
    cl_account places = {0};
    for (size_t i = 0; i < late->pieces.count; i++) {
        const cl_late_piece *own = &late->pieces.items[i];
        if (own->charged && is_of(own, subject))
            cl_charge(inquiry, &places, cl_subject_number(inquiry, own->place), own->charged,
                      (cl_stretch){.id = own->row.interval_id});
    }
    cl_account_sort(&places);
    uint32_t place = places.entries.count ? places.entries.items[0].name : 0;
    cl_account_free(&places);
    return place;
}

static const cl_late_piece *find_typical(cl_inquiry *inquiry, const cl_lateness *late,
                                         cl_subject subject)
{
    uint32_t place = costliest_place(inquiry, late, subject);
    cl_pairs times = {0};
    int64_t left = 0;
    for (size_t i = 0; place && i < late->pieces.count; i++) {
        const cl_late_piece *own = &late->pieces.items[i];
        if (!own->charged || !is_of(own, subject) ||
            cl_subject_number(inquiry, own->place) != place)
            continue;
        cl_graph_allocated(inquiry->graph,
                           cl_vec_push(&times, (cl_pair){own->row.taken, (int64_t)i}));
        left += own->charged;
    }
    cl_graph_allocated(inquiry->graph, times.count && cl_sort_pairs(times.items, times.count));
    const cl_late_piece *typical = NULL;
    int64_t half = left / 2;
    for (size_t i = 0; i < times.count && left > half; i++) {
        typical = &late->pieces.items[times.items[i].value];
        left -= typical->charged;
    }
    cl_vec_free(&times);
    return typical;
}

static void find_late_ranks(cl_inquiry *inquiry, const cl_lateness *late, cl_late_pattern *found)
{
    for (size_t i = 0; i < late->pieces.count; i++) {
        const cl_late_piece *own = &late->pieces.items[i];
        if (cl_late_pattern_has(found, own))
            cl_rank_times_add(inquiry, &found->ranks, own->row.interval_id, own->charged);
    }
    cl_account_sort(&found->ranks);
    size_t most = CL_MIN((size_t)MOST_LATE_RANKS, inquiry->graph->profile->node_count / 2);
    int64_t sum = 0;
    for (size_t i = 0; i < CL_MIN(found->ranks.entries.count, most) && !found->late_count; i++) {
        sum += found->ranks.entries.items[i].time;
        found->late_count = sum >= found->ranks.time / 100 * ALWAYS_PERCENT ? i + 1 : 0;
    }
}

/* The hold-ups that cost next to nothing would only blur the count. */
static void count_hold_ups(cl_inquiry *inquiry, const cl_lateness *late, cl_late_pattern *found)
{
    for (size_t i = 0; i < late->pieces.count && !inquiry->graph->failed; i++) {
        const cl_late_piece *own = &late->pieces.items[i];
        int64_t rank = cl_id_node(own->row.interval_id);
        uint64_t hold_up = (uint64_t)own->row.hold_up;
        if (!cl_late_pattern_has(found, own) || own->charged <= found->typical->charged / 10 ||
            cl_map_get(&found->hold_ups, hold_up))
            continue;
        cl_graph_allocated(inquiry->graph,
                           cl_map_put(&found->hold_ups, hold_up, (uint32_t)rank + 1));
        found->of_first += rank == cl_rank_at(&found->ranks, 0);
    }
}

void cl_late_pattern_find(cl_inquiry *inquiry, const cl_lateness *late, cl_subject subject,
                          cl_late_pattern *found)
{
    found->typical = find_typical(inquiry, late, subject);
    if (!found->typical)
        return;
    find_late_ranks(inquiry, late, found);
    count_hold_ups(inquiry, late, found);
}

void cl_late_pattern_free(cl_late_pattern *found)
{
    cl_account_free(&found->ranks);
    cl_map_free(&found->hold_ups);
}
