/* spells.h: when each of the application's processors was running its work.
 * One scan of the scope's nodes, from end to end. Memory grows with the application's tasks and
 * their waits. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_MACHINE_SPELLS_H
#define CRITLINE_ANALYSIS_MACHINE_SPELLS_H

#include "analysis/graph/graph.h"

/* A stretch in which a task or kernel ran without a wait. It is never empty. */
typedef struct {
    int64_t start;
    int64_t stop;
    int64_t gate_id; /* the interval that began it by starting, or the wait that did by ending */
} cl_spell;

typedef CL_VEC(cl_spell) cl_spells;

/* A track to read, and where its spells go. Several tracks may share one list. */
typedef struct {
    int64_t track_id;
    uint32_t list;
    bool has_kernel_ranges; /* its top-level ranges are kernels */
} cl_spell_source;

/* Fills `lists`, which start empty, each in order of start. The spells in one may overlap. */
void cl_spells_read(cl_graph *graph, const cl_spell_source *sources, size_t source_count,
                    cl_spells *lists, size_t list_count);

#endif
