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
    CL_MOMENT_START,   /* its subject is a task, which takes a seat */
    CL_MOMENT_RESUME,  /* the task takes its own seat back */
    CL_MOMENT_RELEASE, /* the task gives its seat up */
    CL_MOMENT_LOCK,    /* its subject is a place in the code that takes a lock */
    CL_MOMENT_UNLOCK,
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

/* A point whose time is wanted, such as the end of a top-level interval that the run waits for. */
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
    cl_plan_end marks[CL_MARKS]; /* the points of the replay's marks */
    /* By place in the code, another place that takes the same lock, or itself: see cl_plan_lock. */
    CL_VEC(uint32_t) locks;
} cl_plan;

/* The lock that a place takes. The logs do not name locks, so two places count as taking the same
 * one if it was ever handed from one to the other. */
uint32_t cl_plan_lock(cl_plan *plan, uint32_t place);

/* Whether the run has any task, loop or lock that threads may take in another order. */
bool cl_run_has_moving_work(cl_graph *graph);

/* It takes a finished replay, and does not read its gates. A failure is left in the graph. Free the
 * plan in either case. */
void cl_plan_make(cl_plan *plan, const cl_replay *replay, cl_gate *gate);
void cl_plan_free(cl_plan *plan);

#endif
