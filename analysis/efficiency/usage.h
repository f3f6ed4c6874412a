/* usage.h: how each processor, GPU and rank spent the scope's time. See docs/efficiency.md.
 * 1. cl_usage_list finds the units, and the stretch of time over which they are judged.
 * 2. cl_usage_measure scans them once, and fills in their times.
 * Memory grows with the application's calls and waits. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_EFFICIENCY_USAGE_H
#define CRITLINE_ANALYSIS_EFFICIENCY_USAGE_H

#include "analysis/graph/names.h"
#include "analysis/scope/scope.h"

/* Units that are alike, on all of the scope's nodes. */
typedef struct {
    uint32_t name; /* a number in cl_usage.names, as all names here */
    bool is_device;
} cl_unit_kind;

/* A thread, a processor, or a GPU with all of its streams. */
typedef struct {
    int64_t track_id; /* its first */
    uint32_t name;
    uint32_t crew;  /* a place in cl_usage.crews */
    int64_t first;  /* when it first and last ran anything in the whole run; */
    int64_t last;   /* `first` is the greater if it never did */
    int64_t useful; /* in the judged stretch */
    int64_t set_up; /* the same */

    /* These five are for a device, in the scope's whole window. */
    int64_t busy;
    int64_t computing;
    int64_t communicating;
    int64_t overlapped; /* it did both */
    int64_t waiting;    /* it did nothing but wait for other ranks, inside a kernel */
} cl_unit;

/* One rank's units of one kind. */
typedef struct {
    int64_t node;
    uint32_t kind;  /* a place in cl_usage.kinds */
    int64_t useful; /* the time in which any of its units was */
} cl_crew;

typedef struct {
    cl_names names;
    cl_scope window;   /* the scope, cut to the run */
    cl_scope active;   /* the same, cut to the time in which any of its threads or devices ran */
    cl_scope judged;   /* the same, cut to the time in which the units ran */
    bool has_workers;  /* a thread is idle between its spans, and not running unlogged code */
    bool has_messages; /* the run has some, on any node */
    CL_VEC(cl_unit_kind) kinds;
    CL_VEC(cl_crew) crews; /* in order of node */
    CL_VEC(cl_unit) units; /* the same */
    CL_VEC(int64_t) tracks;
    cl_map unit_of_track; /* from 1 */
} cl_usage;

/* The scope's nodes must outlive the usage. Free it whatever happens. */
void cl_usage_list(cl_usage *usage, cl_graph *graph, const cl_scope *scope);
void cl_usage_measure(cl_usage *usage);
void cl_usage_free(cl_usage *usage);

static inline const cl_unit_kind *cl_kind_of_unit(const cl_usage *usage, const cl_unit *unit)
{
    return &usage->kinds.items[usage->crews.items[unit->crew].kind];
}

/* Takes an object, and adds the POP efficiencies to it. */
json_t *cl_factors_extend(json_t *object, const cl_usage *usage);

/* A list with an entry for each device. */
json_t *cl_devices_json(const cl_usage *usage);

#endif
