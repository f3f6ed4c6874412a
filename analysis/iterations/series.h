/* series.h: the loops that a run may have, for the files of this folder.
 * A sequence is what one task launched, or what one range or thread ran, in order. A series is the
 * turns of a loop that was found in one. Times are shown ones. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_ITERATIONS_SERIES_H
#define CRITLINE_ANALYSIS_ITERATIONS_SERIES_H

#include "analysis/graph/names.h"

/* A launch or a range. */
typedef struct {
    int64_t start;   /* of its first work */
    int64_t stop;    /* of the last work that it launched */
    uint32_t symbol; /* equal for those that do the same; never 0 */
    uint32_t name;   /* a number in the search's `names` */

    /* For a call that queued work on a device, that work's name; else 0. */
    uint32_t launched;
} cl_mark;

typedef CL_VEC(cl_mark) cl_marks;

typedef struct {
    int64_t start;
    CL_VEC(int64_t) stops; /* of each turn; they never fall */
    uint32_t name;         /* of the mark that begins a turn */
    uint32_t main_name;    /* of the longest mark in its middle turn */
    uint32_t depth;        /* of its sequence, among the ranges or tasks around it */
    size_t body;           /* the marks in a usual turn */
    double mark_share;     /* of its sequence's marks, those that are in its turns */
    double busy_share;     /* of its time, the part that its marks take */
    bool ends_early;       /* its last turn lacks some marks, and the sequence ends soon after */
    bool is_pooled;        /* other threads do the same meanwhile, but not in step with it */
    bool is_rejected;      /* it cannot be the main loop, nor a part of that */
} cl_series;

typedef CL_VEC(cl_series) cl_series_list;

typedef struct {
    cl_graph *graph;
    cl_names names;
    const char *wanted; /* the name that the user gave, or NULL */
} cl_loop_search;

static inline int64_t cl_series_stop(const cl_series *series)
{
    return *cl_vec_last(&series->stops);
}

static inline int64_t cl_series_time(const cl_series *series)
{
    return cl_series_stop(series) - series->start;
}

static inline int64_t cl_turn_length(const cl_series *series, size_t turn)
{
    return series->stops.items[turn] - (turn ? series->stops.items[turn - 1] : series->start);
}

/* Adds the series whose turn i has the marks from cuts[i] up to cuts[i + 1], unless it takes no
 * time. So there are `turns` + 1 cuts. Returns 0, or -1 if there is no memory. */
int cl_series_add(cl_series_list *list, const cl_marks *marks, const size_t *cuts, size_t turns,
                  uint32_t depth);
void cl_series_list_free(cl_series_list *list);

/* The main loop among those of a list, or NULL if all are rejected. The same loop on other ranks,
 * shards or threads is joined to it, and so are its other parts if it has breaks and `may_resume`.
 */
cl_series *cl_series_choose(cl_graph *graph, cl_series_list *list, bool may_resume);

/* Adds the loops of a sequence. Where loops nest, one with `wanted_turns` is taken if there is one.
 * It takes O(n log n) time. Returns 0, or -1 if there is no memory. */
int cl_find_repeats(const cl_marks *marks, size_t wanted_turns, uint32_t depth,
                    cl_series_list *list);

/* Adds the loop that has a turn for each mark of this name, if there is any such mark. */
int cl_cut_at_name(const cl_marks *marks, uint32_t name, uint32_t depth, cl_series_list *list);

/* Adds the loops of every task's launches. With `name`, each launch of it makes a turn. */
void cl_find_launch_loops(cl_loop_search *search, const char *name, size_t wanted_turns,
                          cl_series_list *list);

/* Adds to `marked` each thread's ranges that have the wanted name or, if none is wanted, the role
 * of an iteration. In that case it also adds to `repeating` the loops among all ranges. */
void cl_find_range_loops(cl_loop_search *search, cl_series_list *marked, cl_series_list *repeating);

#endif
