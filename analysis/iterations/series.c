#include "analysis/iterations/series.h"

#include <stdlib.h>

/* One name over and over is as often a batch, such as of files to load, as a loop. */
enum { BATCH_DISCOUNT = 4 };

enum { MOST_PARTS = 256 }; /* each costs a look at the whole list */

/* A loop starts with its first work, but what came before it keeps its time. */
static int64_t start_of(const cl_marks *marks, const size_t *cuts, int64_t first_stop)
{
    int64_t start = first_stop;
    for (size_t i = cuts[0]; i < cuts[1]; i++)
        start = CL_MIN(start, marks->items[i].start);
    int64_t before = cuts[0] ? marks->items[cuts[0] - 1].stop : start;
    return before < first_stop ? CL_MAX(start, before) : start;
}

static uint32_t longest_name(const cl_marks *marks, size_t from, size_t to)
{
    const cl_mark *longest = &marks->items[from];
    for (const cl_mark *mark = longest; mark < marks->items + to; mark++)
        longest = mark->stop - mark->start > longest->stop - longest->start ? mark : longest;
    return longest->name;
}

int cl_series_add(cl_series_list *list, const cl_marks *marks, const size_t *cuts, size_t turns,
                  uint32_t depth)
{
    assert(turns && cuts[0] < cuts[1] && cuts[turns] <= marks->count);
    cl_series series = {.name = marks->items[cuts[0]].name, .depth = depth};
    if (cl_vec_resize(&series.stops, turns))
        return -1;
    int64_t stop = INT64_MIN;
    double busy = 0;
    for (size_t turn = 0; turn < turns; turn++) {
        for (size_t i = cuts[turn]; i < cuts[turn + 1]; i++) {
            const cl_mark *mark = &marks->items[i];
            busy += (double)CL_MAX(mark->stop - CL_MAX(mark->start, stop), 0);
            stop = CL_MAX(stop, mark->stop);
        }
        series.stops.items[turn] = stop;
    }
    series.start = start_of(marks, cuts, series.stops.items[0]);
    series.main_name = longest_name(marks, cuts[turns / 2], cuts[turns / 2 + 1]);
    series.body = (cuts[turns] - cuts[0]) / turns;
    series.mark_share = (double)(cuts[turns] - cuts[0]) / (double)marks->count;
    series.ends_early =
        cuts[turns] - cuts[turns - 1] < series.body && marks->count - cuts[turns] < series.body;
    bool takes_time = stop > series.start;
    series.busy_share = takes_time ? busy / (double)cl_series_time(&series) : 0;
    int status = takes_time ? cl_vec_push(list, series) : 0;
    if (status || !takes_time)
        cl_vec_free(&series.stops);
    return status;
}

void cl_series_list_free(cl_series_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        cl_vec_free(&list->items[i].stops);
    cl_vec_free(list);
}

static double weight_of(const cl_series *series)
{
    return (double)cl_series_time(series) / (series->body > 1 ? 1 : BATCH_DISCOUNT);
}

static bool lies_within(const cl_series *inner, const cl_series *outer)
{
    int64_t shared =
        CL_MIN(cl_series_stop(inner), cl_series_stop(outer)) - CL_MAX(inner->start, outer->start);
    return shared > cl_series_time(inner) / 2;
}

/* A loop goes round another that is nested in it, or that runs on the threads which it keeps busy.
 */
static bool goes_round(const cl_series *outer, const cl_series *inner)
{
    if (outer->stops.count > inner->stops.count || !lies_within(inner, outer))
        return false;
    if (outer->stops.count == inner->stops.count)
        return outer->busy_share > inner->busy_share && outer->body <= inner->body;
    return outer->depth < inner->depth ||
           (outer->busy_share > 0.9 && inner->stops.count % outer->stops.count == 0);
}

/* The weightiest, or the outermost loop that goes round it. NULL if all are rejected. */
static cl_series *main_loop(cl_series_list *list)
{
    cl_series *best = NULL;
    for (cl_series *own = list->items; own < list->items + list->count; own++) {
        if (!own->is_rejected && (!best || weight_of(own) > weight_of(best)))
            best = own;
    }
    for (size_t i = 0; best && i < list->count; i++) {
        cl_series *other = &list->items[i];
        if (!other->is_rejected && goes_round(other, best))
            best = other;
    }
    return best;
}

static int compare_starts(const void *left, const void *right)
{
    const cl_series *a = left;
    const cl_series *b = right;
    if (a->start != b->start)
        return CL_COMPARE(a->start, b->start);
    return a->depth != b->depth ? CL_COMPARE(a->depth, b->depth) : CL_COMPARE(a->name, b->name);
}

/* A turn ends when it has ended everywhere. */
static void join_peer(cl_series *series, const cl_series *peer)
{
    assert(series->stops.count == peer->stops.count);
    series->start = CL_MIN(series->start, peer->start);
    for (size_t i = 0; i < peer->stops.count; i++)
        series->stops.items[i] = CL_MAX(series->stops.items[i], peer->stops.items[i]);
}

static bool are_peers(const cl_series *a, const cl_series *b)
{
    return a != b && a->stops.count == b->stops.count && lies_within(a, b) && lies_within(b, a);
}

/* Threads of a pool begin their turns at different marks, and many keep no time. At one depth, two
 * loops that overlap are on different threads. */
static bool shares_work(const cl_series *other, const cl_series *series)
{
    bool is_alike = (other->name == series->name && !other->is_rejected) ||
                    (other->main_name == series->main_name && other->depth == series->depth);
    return other != series && is_alike && lies_within(other, series);
}

static void join_peers(cl_series *series, const cl_series_list *list)
{
    for (const cl_series *other = list->items; other < list->items + list->count; other++) {
        if (!are_peers(other, series))
            series->is_pooled |= shares_work(other, series);
        else if (!other->is_rejected)
            join_peer(series, other);
    }
}

/* Whether the same loop goes on after a short break, as when a solver is called again. */
static bool resumes(const cl_series *later, const cl_series *earlier)
{
    int64_t pause = later->start - cl_series_stop(earlier);
    return !later->is_rejected && !earlier->is_rejected && later->name == earlier->name &&
           later->depth == earlier->depth && later->body == earlier->body && pause >= 0 &&
           pause < cl_series_time(later) / 4;
}

/* Returns the first part of a loop, which then has the turns of all its parts. */
static cl_series *join_parts(cl_graph *graph, cl_series *part, cl_series_list *list)
{
    cl_series *whole = part;
    for (size_t i = (size_t)(part - list->items); i--;)
        whole = resumes(whole, &list->items[i]) ? &list->items[i] : whole;
    join_peers(whole, list);
    size_t parts = 1;
    for (cl_series *next = whole + 1; next < list->items + list->count; next++) {
        if (!resumes(next, whole) || parts++ >= MOST_PARTS)
            continue;
        join_peers(next, list);
        for (size_t i = 0; i < next->stops.count; i++)
            cl_graph_allocated(graph, cl_vec_push(&whole->stops, next->stops.items[i]));
    }
    return whole;
}

cl_series *cl_series_choose(cl_graph *graph, cl_series_list *list, bool may_resume)
{
    if (!list->count)
        return NULL;
    qsort(list->items, list->count, sizeof *list->items, compare_starts);
    cl_series *best = main_loop(list);
    if (best && may_resume)
        best = join_parts(graph, best, list);
    else if (best)
        join_peers(best, list);
    return cl_graph_rest(graph) ? best : NULL;
}
