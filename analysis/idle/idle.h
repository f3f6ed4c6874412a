/* idle.h: an account of the time in which the application's processors ran nothing.
 * Each idle stretch is charged to what the next task there waited for. See docs/idle.md.
 * Read the stretches once, and then ask about any windows. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_IDLE_IDLE_H
#define CRITLINE_ANALYSIS_IDLE_IDLE_H

#include "analysis/idle/blame.h"
#include "analysis/machine/spells.h"
#include "analysis/path/path.h"

/* Processors that are alike, on all of the scope's nodes. */
typedef struct {
    uint32_t name;
    bool is_device;
    CL_VEC(uint32_t) processors; /* places in cl_idle.spells */
} cl_processor_kind;

typedef struct {
    cl_names names;
    cl_subjects subjects;
    cl_tracer tracer;
    CL_VEC(cl_processor_kind) kinds;
    CL_VEC(cl_spells) spells; /* of each processor */
    int64_t first_work;       /* before this, the run was starting up; may be INT64_MIN */
} cl_idle;

/* Only the scope's nodes count. It must stay where it is, and be freed whatever happens. */
void cl_idle_read(cl_idle *idle, cl_graph *graph, const cl_scope *scope, const cl_path *path);
void cl_idle_free(cl_idle *idle);

/* A list with an entry for each kind that ran anything in the window, the main one first. Its times
 * are means for one processor, divided by `parts`, which is the number of iterations or 1. */
json_t *cl_idle_json(cl_idle *idle, const cl_scope *window, int64_t parts);

#endif
