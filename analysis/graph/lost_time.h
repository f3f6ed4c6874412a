/* lost_time.h: for how long threads were descheduled: able to run, but kept off their cores.
 * It reads the counters that the trait `descheduled_group` names, and holds them in memory. In a
 * profile without that trait it costs nothing. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_GRAPH_LOST_TIME_H
#define CRITLINE_ANALYSIS_GRAPH_LOST_TIME_H

#include "analysis/graph/graph.h"
#include "base/sort.h"

typedef struct {
    int64_t track_id; /* the processor's */
    cl_pairs shares;  /* its counter's samples, in shown time */
} cl_lost_thread;

typedef struct {
    cl_graph *graph;
    int64_t start; /* of the window that was read */
    int64_t stop;
    CL_VEC(cl_lost_thread) threads; /* in order of node; none if no time was lost */
    cl_map places;                  /* in `threads`, from 1, by track */
    cl_map first_places;            /* the same for each node's first thread, by node */
} cl_lost_time;

/* Reads what is needed for stretches within a window. */
void cl_lost_time_read(cl_lost_time *lost, cl_graph *graph, int64_t start, int64_t stop);
void cl_lost_time_free(cl_lost_time *lost);

/* In how many stretches the threads lost time. */
int64_t cl_lost_stretch_count(const cl_lost_time *lost);

/* How much was lost of a stretch in which an interval was running. */
int64_t cl_lost_in_running(cl_lost_time *lost, cl_vertex_slot slot, int64_t start, int64_t stop);

/* How much was lost of a gap at whose end an interval started or resumed. */
int64_t cl_lost_in_gap(cl_lost_time *lost, cl_vertex_slot held_up, int64_t start, int64_t stop);

#endif
