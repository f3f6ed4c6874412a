/* The note on who waits for a late rank. */
#include <inttypes.h>
#include <stdlib.h>

#include "analysis/findings/late_rank/late_rank.h"
#include "analysis/findings/loop/loop.h"
#include "base/sort.h"

typedef struct {
    cl_stretch stretch;
    uint32_t call; /* the number of its subject */
} late_wait;

typedef CL_VEC(late_wait) late_waits;

/* Several hold-ups may have one stretch, as when a late rank sends to both its neighbours. It is
 * charged once, but all of them count here. Ranks that waited in turn for these waiters do not. */
static void list_waits(cl_inquiry *inquiry, cl_lateness *late, const cl_late_pattern *found,
                       late_waits *waits)
{
    cl_graph *graph = inquiry->graph;
    cl_map hold_ups = {0};
    for (size_t i = 0; i < late->pieces.count; i++) {
        const cl_late_piece *own = &late->pieces.items[i];
        if (own->is_on_path && cl_late_pattern_has(found, own))
            cl_graph_allocated(graph, cl_map_put(&hold_ups, (uint64_t)own->row.hold_up, 1));
    }
    cl_late_wait row;
    for (int64_t number = 1; cl_late_row_read(graph, late, &cl_late_wait_table, number, &row);
         number++) {
        cl_vertex_slot slot = cl_graph_slot(graph, row.wait_id);
        bool is_own =
            found->late_count == 1 && cl_id_node(row.wait_id) == cl_rank_at(&found->ranks, 0);
        if (!slot || is_own || !cl_map_get(&hold_ups, (uint64_t)row.hold_up))
            continue;
        int64_t start = cl_vertex_at(graph, slot)->start;
        late_wait wait = {
            cl_stretch_clip(inquiry, (cl_stretch){start, start + row.time, row.wait_id}),
            cl_subject_number(inquiry, cl_subject_of(&inquiry->subjects, slot)),
        };
        if (wait.stretch.start < wait.stretch.stop)
            cl_graph_allocated(graph, cl_vec_push(waits, wait));
    }
    cl_map_free(&hold_ups);
}

/* A rank that runs ahead has one wait for many iterations, as in MPI_Finalize. That is no part of
 * an iteration, so it is dropped if there are others. Returns whether there are. */
static bool keep_those_of_iterations(const cl_loop *loop, late_waits *waits)
{
    size_t kept = 0;
    for (size_t i = 0; i < waits->count; i++) {
        cl_stretch wait = waits->items[i].stretch;
        int64_t first = cl_iteration_at(loop, wait.start);
        int64_t last = cl_iteration_at(loop, wait.stop - 1);
        bool ends_loop = last + 1 >= (int64_t)loop->iterations->list.count;
        if (!ends_loop || wait.stop - wait.start <= loop->median || first == last)
            waits->items[kept++] = waits->items[i];
    }
    waits->count = kept ? kept : waits->count;
    return kept > 0;
}

static int compare_waits(const void *left, const void *right)
{
    const cl_stretch *a = &((const late_wait *)left)->stretch;
    const cl_stretch *b = &((const late_wait *)right)->stretch;
    int order = CL_COMPARE(cl_id_node(a->id), cl_id_node(b->id));
    order = order ? order : CL_COMPARE(a->start, b->start);
    return order ? order : CL_COMPARE(a->id, b->id);
}

/* A time in which several of a rank's threads waited counts once. */
static void sum_waits(cl_inquiry *inquiry, late_waits *waits, cl_rank_times *waiters,
                      cl_account *calls)
{
    if (waits->count)
        qsort(waits->items, waits->count, sizeof(late_wait), compare_waits);
    int64_t covered = INT64_MIN;
    for (size_t i = 0; i < waits->count; i++) {
        cl_stretch wait = waits->items[i].stretch;
        if (i && cl_id_node(wait.id) != cl_id_node(waits->items[i - 1].stretch.id))
            covered = INT64_MIN;
        int64_t time = wait.stop - CL_MAX(wait.start, covered);
        covered = CL_MAX(covered, wait.stop);
        cl_rank_times_add(inquiry, waiters, wait.id, time);
        cl_charge(inquiry, calls, waits->items[i].call, time, wait);
    }
    cl_account_sort(waiters);
    cl_account_sort(calls);
}

static void say_constancy(cl_buffer *text, const cl_late_pattern *found)
{
    int64_t count = (int64_t)found->hold_ups.count;
    int64_t rank = cl_rank_at(&found->ranks, 0);
    if (count == 1)
        cl_buffer_add_text(text, "It happens once. ");
    else if (found->of_first == count)
        cl_buffer_printf(text, "It is always rank %" PRId64 ", %" PRId64 " times. ", rank, count);
    else
        cl_buffer_printf(text, "%s rank %" PRId64 " in %" PRId64 " of %" PRId64 " cases. ",
                         found->late_count ? "It is" : "It moves from rank to rank, and is", rank,
                         found->of_first, count);
}

static void say_waiters(cl_inquiry *inquiry, const cl_late_pattern *found,
                        const cl_rank_times *waiters, bool is_by_iteration, cl_buffer *text)
{
    const cl_charged *longest = waiters->entries.items;
    size_t count = 0;
    int64_t time = 0;
    for (; count < waiters->entries.count && longest[count].time > longest->time / 10; count++)
        time += longest[count].time;
    assert(count > 0);
    bool are_several = count > 1;
    int64_t mean = time / (int64_t)count;
    cl_buffer_add_text(text, are_several ? "Ranks " : "Rank ");
    cl_say_ranks(text, waiters, count);
    cl_buffer_add_text(text, are_several ? " wait" : " waits");
    if (count + found->late_count < inquiry->graph->profile->node_count)
        cl_buffer_add_text(text, " directly");
    cl_buffer_add_text(text, are_several ? " for about " : " for ");
    if (is_by_iteration)
        cl_buffer_printf(text, "%s an iteration", cl_duration_text(cl_cost_of(inquiry, mean)).text);
    else
        cl_buffer_printf(text, "%s %s%s", cl_duration_text(mean).text,
                         are_several ? "each" : "in all", inquiry->loop ? ", at the end" : "");
}

void cl_note_waiters(cl_inquiry *inquiry, cl_lateness *late, const cl_late_pattern *found,
                     cl_verdict *verdict)
{
    late_waits waits = {0};
    cl_rank_times waiters = {0};
    cl_account calls = {0};
    list_waits(inquiry, late, found, &waits);
    bool is_by_iteration = inquiry->loop && keep_those_of_iterations(inquiry->loop, &waits);
    sum_waits(inquiry, &waits, &waiters, &calls);
    if (waiters.entries.count && calls.entries.count) {
        cl_stretch longest = calls.entries.items[0].example;
        cl_buffer text = {0};
        say_constancy(&text, found);
        say_waiters(inquiry, found, &waiters, is_by_iteration, &text);
        cl_buffer_add_text(&text, ", mostly in ");
        cl_say_subject(
            inquiry, &text,
            cl_subject_of(&inquiry->subjects, cl_graph_slot(inquiry->graph, longest.id)));
        cl_buffer_add_text(&text, ".");
        cl_add_note(inquiry, verdict, &text, longest);
    }
    cl_vec_free(&waits);
    cl_account_free(&waiters);
    cl_account_free(&calls);
}
