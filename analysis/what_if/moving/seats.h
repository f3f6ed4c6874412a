/* seats.h: which seat each top-level interval had, and whether it could have had another.
 * A seat is where work runs: a thread's place in one team, or a processor. Seats that may take each
 * other's work form a pool. A task holds its seat while it runs, and lends it during some waits.
 * All this goes by the profile's traits. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_MOVING_SEATS_H
#define CRITLINE_ANALYSIS_WHAT_IF_MOVING_SEATS_H

#include "analysis/graph/points.h"
#include "base/intern.h"

/* Seats, pools and tasks are numbered from 1. */
typedef struct {
    cl_graph *graph;
    bool of_processors;     /* each is a processor, and not a thread's place in a team */
    CL_VEC(uint32_t) seats; /* the pool of each */
    CL_VEC(uint32_t) homes; /* by task, the seat that it had */
    cl_intern pools;
    cl_map task_numbers; /* by slot */
    cl_map track_seats;  /* by the id of a processor */
} cl_seating;

void cl_seating_init(cl_seating *seating, cl_graph *graph);
void cl_seating_free(cl_seating *seating);

/* Whether processors take ready tasks in any order, so that seats are processors. */
static inline bool cl_run_reorders_tasks(const cl_profile *profile)
{
    return cl_run_uses(&profile->traits, CL_USES_MAPPED_TASKS);
}

/* Call this for each top-level interval, after the one that ran before it. Returns its task if it
 * has to wait for a seat, or else 0. */
uint32_t cl_seating_admit(cl_seating *seating, cl_vertex_slot top);

/* The task of an admitted interval, or 0 if it has no seat. Work that its launcher ran at once,
 * without giving up its seat, counts as that one's task. */
uint32_t cl_seating_task_of(cl_seating *seating, cl_vertex_slot top);

/* Whether an admitted interval had to wait for a seat. */
bool cl_seating_moves(const cl_seating *seating, cl_vertex_slot top);

/* Whether other work may have the seat during a wait. */
bool cl_seating_is_lent(const cl_seating *seating, cl_vertex_slot wait);

#endif
