/* runtime_load.h: what a runtime that maps tasks does during the loop, on the path or not.
 * It is measured once, in a bounded run of iterations from the loop's middle. */
#ifndef CRITLINE_ANALYSIS_FINDINGS_LOOP_RUNTIME_LOAD_H
#define CRITLINE_ANALYSIS_FINDINGS_LOOP_RUNTIME_LOAD_H

#include "analysis/findings/findings.h"

enum { CL_MOST_CALL_NAMES = 32, CL_LENGTH_CLASSES = 64 };

/* The mapper calls of one name, counted by the power of two of their length. */
typedef struct {
    uint32_t name;
    int64_t count;
    int64_t of_length[CL_LENGTH_CLASSES];
} cl_call_lengths;

typedef struct {
    bool is_measured;
    int64_t span;      /* the length of the stretch that was measured */
    int64_t tasks;     /* those that ran wholly within it */
    int64_t task_time; /* theirs, less their waits */
    int64_t mappings;  /* of tasks; one that is replayed needs none */
    int64_t replays;
    int64_t runtime_time; /* on all processors */
    int64_t busiest_time; /* the most of that on one processor */
    cl_call_lengths calls[CL_MOST_CALL_NAMES];
} cl_runtime_load;

/* Only while the loop is judged. */
const cl_runtime_load *cl_runtime_load_of(cl_inquiry *inquiry);

/* The percentage of tasks that were replayed from a trace. */
int cl_replayed_percent(const cl_runtime_load *load);

/* A length that the quickest quarter of the mapper calls of this name stay under, or 0. */
int64_t cl_quick_call_length(const cl_runtime_load *load, uint32_t name);

/* Whether one of the runtime's processors has so little time to spare that another may help. */
bool cl_runtime_is_saturated(const cl_runtime_load *load);

/* Whether few tasks are replayed, and the runtime is busy or its work is large beside theirs. */
bool cl_loop_needs_tracing(const cl_runtime_load *load);

/* Adds a note on the share replayed, the cost for each task, and how busy the runtime is. */
void cl_note_runtime_load(cl_inquiry *inquiry, cl_verdict *verdict);

#endif
