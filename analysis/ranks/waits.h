/* waits.h: what a `blocked` interval waited for, and why that came late. See docs/ranks.md.
 * It reads the graph and, if the profile has it, the table `messages`. Waits may be asked about in
 * any order. Pointers into the graph are invalid after each call, and a failure is left in it. */
#ifndef CRITLINE_ANALYSIS_RANKS_WAITS_H
#define CRITLINE_ANALYSIS_RANKS_WAITS_H

#include "analysis/graph/gates.h"
#include "analysis/path/walk.h"
#include "analysis/ranks/calls.h"
#include "analysis/sources/subjects.h"

#define CL_WAIT_CLASSES(X)            \
    X(LATE_SENDER, "late_sender")     \
    X(LATE_RECEIVER, "late_receiver") \
    X(COLLECTIVE, "collective")       \
    X(BARRIER, "barrier")             \
    X(DEVICE, "device")               \
    X(LOCK, "lock")                   \
    X(TASK, "task")                   \
    X(THREAD, "thread")               \
    X(UNKNOWN, "unknown")

#define CL_WAIT_CONSTANT(name, text) CL_WAIT_##name,
typedef enum { CL_WAIT_CLASSES(CL_WAIT_CONSTANT) CL_WAIT_CLASS_COUNT } cl_wait_class;

extern const char *const cl_wait_class_words[CL_WAIT_CLASS_COUNT];

typedef struct {
    int64_t start;
    int64_t stop;
    cl_vertex_slot slot;         /* the `blocked` interval */
    cl_vertex_slot call;         /* the interval that it is in */
    cl_vertex_slot awaited_call; /* the last to come of what it needed; 0 if the log names none */
    cl_point awaited;            /* the moment in that at which the wait was over */
    int64_t awaited_node;        /* the waiter's own, if the log names nothing */
    cl_wait_class class;
    bool is_for_rank; /* it is in a message or a collective, not among one process's threads */
    bool is_inferred;
    bool misses_rank; /* its call also needed a rank that is not in the profile */
} cl_wait;

/* A stretch on the way to the awaited moment, or to the waiter's arrival. */
typedef struct {
    int64_t start;
    int64_t stop;
    int64_t node;
    cl_subject subject;
    cl_vertex_slot slot; /* what ran; for a gap, what it held up */
    cl_gap_reason gap;
    bool is_waiters;
} cl_wait_step;

/* Something that took longer on the way to the awaited moment than on the waiter's own way. */
typedef struct {
    cl_subject subject;        /* a gap has a name such as "code between calls", and no line */
    int64_t node;              /* that was really late, which need not be the awaited one */
    int64_t time;              /* its part of the wait */
    int64_t taken;             /* how long it took there */
    int64_t usual;             /* how long it took on the waiter's way */
    const cl_wait_step *steps; /* in which it was taken, the longest first */
    size_t step_count;
} cl_wait_cause;

typedef struct {
    cl_subjects *subjects;
    cl_gate gate;
    cl_map hints; /* by the id of a name, what its words say of a call */
    cl_calls calls;
    CL_VEC(cl_wait_step) steps;
    CL_VEC(cl_wait_cause) causes; /* of the wait that was last blamed, the largest first */
} cl_waits;

void cl_waits_init(cl_waits *waits, cl_subjects *subjects);
void cl_waits_free(cl_waits *waits);

/* `slot` is a `blocked` interval's. */
cl_wait cl_wait_read(cl_waits *waits, cl_vertex_slot slot);

/* Fills in `causes`. It follows the critical paths to the awaited moment and to the start of the
 * wait backwards until they meet, and compares them. So a rank that was itself waiting passes the
 * blame on. The times add up to the wait, less any latency after the awaited moment; there are none
 * if nothing is known to have been awaited. A short wait looks less far back than a long one, so
 * that blaming all waits takes time in proportion to the run's intervals. */
void cl_wait_blame(cl_waits *waits, const cl_wait *wait);

#endif
