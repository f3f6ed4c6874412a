/* call_graph.h: the one graph that a query runs over. `cl_call_graph graph = {0};` is empty.
 * Fill it from a MetaCG file (metacg.h), then from profiles (measured.h), and then link it.
 * All that is known of a function besides its name, file and calls is a metric: a number under a
 * key. A nested member of MetaCG's `meta` has a key such as "LIData.visited"; true is 1.
 * What returns an int returns 0, or -1 if there is no memory. */
#ifndef CRITLINE_SELECTION_CALL_GRAPH_H
#define CRITLINE_SELECTION_CALL_GRAPH_H

#include <assert.h>
#include <math.h>

#include "base/intern.h"
#include "selection/set.h"

typedef struct {
    uint32_t name; /* in `names`; mangled, where it has such a name */
    uint32_t file; /* in `files`, or 0 */
} cl_function_entry;

typedef struct {
    cl_function from;
    cl_function to;
} cl_call;

typedef CL_VEC(cl_call) cl_calls;

/* The neighbours of each function, each once. */
typedef struct {
    CL_VEC(size_t) starts;
    cl_functions others;
} cl_adjacency;

typedef struct {
    const cl_function *items;
    size_t count;
} cl_neighbours;

/* One metric's values, by function. They are encoded so that all-zero bits mean "no value". */
typedef CL_VEC(uint64_t) cl_metric_column;

typedef struct {
    CL_VEC(cl_function_entry) functions;
    cl_intern names;
    cl_functions first_named; /* item n - 1 is the first function with name n */
    cl_intern files;
    cl_intern keys;
    CL_VEC(cl_metric_column) columns; /* item n - 1 has the values of key n */
    cl_calls calls;                   /* as they were added */
    cl_calls overrides;               /* from a virtual function to one that overrides it */

    /* Made by linking. A virtual call reaches every overrider too, destructors excepted. */
    cl_adjacency callees;
    cl_adjacency callers;
    cl_adjacency overriders;
} cl_call_graph;

void cl_call_graph_free(cl_call_graph *graph);

/* Call it again after adding functions or calls. */
int cl_call_graph_link(cl_call_graph *graph);

static inline cl_function cl_function_count(const cl_call_graph *graph)
{
    return (cl_function)graph->functions.count;
}

/* The first function of exactly this name, or CL_NO_FUNCTION. */
cl_function cl_function_find(const cl_call_graph *graph, const char *name);

/* The same, but adds it if it is absent. CL_NO_FUNCTION if there is no memory. */
cl_function cl_function_named(cl_call_graph *graph, const char *name);

int cl_function_set_name(cl_call_graph *graph, cl_function function, const char *name);
int cl_function_set_file(cl_call_graph *graph, cl_function function, const char *file);

static inline const char *cl_function_name(const cl_call_graph *graph, cl_function function)
{
    return cl_intern_get(&graph->names, graph->functions.items[function].name);
}

static inline int cl_call_add(cl_call_graph *graph, cl_function from, cl_function to)
{
    return cl_vec_push(&graph->calls, (cl_call){from, to});
}

/* As in cl_neighbours_of(&graph->callees, function). */
static inline cl_neighbours cl_neighbours_of(const cl_adjacency *edges, cl_function function)
{
    assert((size_t)function + 1 < edges->starts.count && "the graph must be linked");
    size_t start = edges->starts.items[function];
    return (cl_neighbours){edges->others.items + start, edges->starts.items[function + 1] - start};
}

typedef struct {
    const cl_set *starts;
    const cl_adjacency *edges;
    const cl_set *within; /* the walk enters only these; NULL for all */
    size_t most_steps;    /* 0 for any number */
} cl_breadth_first_rules;

typedef struct {
    cl_function function;
    uint32_t steps; /* from the nearest start */
} cl_reached;

typedef CL_VEC(cl_reached) cl_reached_list;

/* Lists the starts and all that they reach, the nearest first. Free the list even on failure. */
int cl_breadth_first(const cl_breadth_first_rules *rules, cl_reached_list *reached);

/* Adds to a set all that its members reach within `steps` edges. 0 steps means any number. */
int cl_set_spread(cl_set *set, const cl_adjacency *edges, size_t steps);

/* A key's number; 0 is none. */
typedef uint32_t cl_metric;

cl_metric cl_metric_find(const cl_call_graph *graph, const char *key);

/* The same, but adds the key if it is absent. 0 if there is no memory. */
cl_metric cl_metric_named(cl_call_graph *graph, const char *key);

/* NAN if the function has no such value, or the metric is 0. */
double cl_metric_get(const cl_call_graph *graph, cl_metric metric, cl_function function);

/* The metric 0 fails, so the result of cl_metric_named needs no check of its own. */
int cl_metric_set(cl_call_graph *graph, cl_metric metric, cl_function function, double value);

#endif
