/* plan.h: a run as moments that follow one another, with the places left open for work that can
 * move. schedule.h plays it. Only gates that wait for something become moments, so nested ranges
 * cost nothing here.
 * Moments and arrows are numbered from 1. Moment 0 is the time 0, which nothing delays. */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_MOVING_PLAN_H
#define CRITLINE_ANALYSIS_WHAT_IF_MOVING_PLAN_H

#include "analysis/what_if/moving/loops.h"
#include "analysis/what_if/moving/seats.h"
#include "analysis/what_if/replay.h"

typedef enum {
    CL_MOMENT_PLAIN,
    CL_MOMENT_START,      /* its subject is a task, which takes a seat */
    CL_MOMENT_RESUME,     /* the task takes its own seat back */
    CL_MOMENT_RELEASE,    /* the task gives its seat up */
    CL_MOMENT_SHARE_LOOP, /* its subject is a loop, which all its threads have reached */
    CL_MOMENT_END_LOOP,   /* its subject is one thread's part of a loop */
} cl_moment_sort;

typedef struct {
    int64_t recorded;
    cl_length opening; /* from having all that it needs until it happens */
    uint32_t first_arrow;
    uint32_t subject;
    cl_moment_sort sort;
} cl_moment;

/* The moment `to` is ready no sooner than `lag` after the one whose list holds the arrow. */
typedef struct {
    cl_length lag;
    uint32_t to : 31;
    uint32_t is_for_lock : 1; /* it only keeps the recorded order in which threads took a lock */
    uint32_t next;
} cl_arrow;

/* The lag of an arrow that orders two moments, and says nothing of their times. */
#define CL_NO_LAG ((cl_length){.recorded = -4 * CL_MAX_TIME})

/* The end of a top-level interval that the run waits for. */
typedef struct {
    cl_length lag;
    uint32_t after; /* a moment */
    cl_vertex_slot top;
} cl_plan_end;

typedef struct {
    CL_VEC(cl_moment) moments;
    CL_VEC(cl_arrow) arrows;
    cl_seating seating;
    cl_loops loops;
    CL_VEC(cl_plan_end) ends;
    bool has_locks;
    bool slows_locks; /* the scales make some be held for longer */
} cl_plan;

/* Whether the run has any task or loop whose work can move between threads. */
bool cl_run_has_moving_work(cl_graph *graph);

/* It takes a finished replay, and does not read its gates. A failure is left in the graph. Free the
 * plan in either case. */
void cl_plan_make(cl_plan *plan, const cl_replay *replay, cl_gate *gate);
void cl_plan_free(cl_plan *plan);

#endif
