/* loops.h: loops whose iterations go to whichever thread is free.
 * A log shows each thread's part of such a loop, but not its chunks. So the work is shared evenly,
 * except for a few pieces that one thread must do whole: the longest interval inside the loop, and
 * the last chunk, whose length shows in how unevenly the threads ended. */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_MOVING_LOOPS_H
#define CRITLINE_ANALYSIS_WHAT_IF_MOVING_LOOPS_H

#include "analysis/what_if/changes.h"

/* A recorded length of time, and what the scales add to it. */
typedef struct {
    int64_t recorded;
    int64_t change;
} cl_length;

static inline int64_t cl_length_of(cl_length length, bool is_changed)
{
    return cl_bounded_time(length.recorded + (is_changed ? length.change : 0));
}

typedef enum {
    CL_LOOP_FIXED, /* also what is no loop */
    CL_LOOP_DYNAMIC,
    CL_LOOP_GUIDED,
    CL_LOOP_UNKNOWN,
} cl_loop_schedule;

/* A failure is left in the graph. It is a look-up in the profile, so keep the answer. */
cl_loop_schedule cl_loop_schedule_of(cl_graph *graph, cl_vertex_slot slot);

typedef struct {
    cl_vertex_slot slot;
    uint32_t loop;
    uint32_t next;      /* the loop's next part, or 0 */
    uint32_t start;     /* this and the next are moments of the plan */
    uint32_t end;       /* 0 until something needs it */
    int64_t reached_at; /* this and the next are times in the play at hand */
    int64_t finished_at;
} cl_loop_part;

/* Work that one thread does whole, once the team has done what came before it. */
typedef struct {
    uint32_t part;
    cl_length before;
    cl_length length;
} cl_loop_piece;

enum { CL_LOOP_PIECES = 2 };

typedef struct {
    cl_loop_schedule schedule;
    uint32_t first_part;
    uint32_t moment; /* at which all its threads have reached it */
    cl_length work;
    cl_loop_piece pieces[CL_LOOP_PIECES];
} cl_loop;

/* Both lists leave their first place unused. */
typedef struct {
    CL_VEC(cl_loop) loops;
    CL_VEC(cl_loop_part) parts;
} cl_loops;

/* The work from the start of an interval until a time, or until its end if that comes first. */
cl_length cl_work_until(cl_changes *changes, cl_vertex_slot outer, int64_t time);

/* Works out a loop's work and pieces, once it has all its parts. A failure is left in the graph. */
void cl_loop_measure(cl_loops *loops, cl_loop *loop, cl_changes *changes);

/* Sets when each part finishes, from when each was reached. `scratch` is any list. Returns 0, or -1
 * if there is no memory. */
int cl_loop_share(cl_loops *loops, const cl_loop *loop, bool is_changed, cl_pairs *scratch);

#endif
