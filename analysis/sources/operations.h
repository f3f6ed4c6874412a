/* operations.h: the name and the line of an operation, on whichever node the logs describe it.
 * `cl_operation_finder finder = {0};` is ready for use. A failure is left in the names' graph. */
#ifndef CRITLINE_ANALYSIS_SOURCES_OPERATIONS_H
#define CRITLINE_ANALYSIS_SOURCES_OPERATIONS_H

#include "analysis/sources/clues.h"

typedef struct {
    bool is_known;   /* the profile describes it */
    uint32_t source; /* this and the next are numbers in the names, or 0 */
    uint32_t name;
    int64_t task_id; /* the interval that runs it, whose name is better than `name`; or 0 */
} cl_operation_facts;

typedef enum { CL_NOT_CHECKED, CL_HAS_NONE, CL_HAS_SOME } cl_presence;

typedef struct {
    cl_presence operations; /* in the whole profile */
    cl_presence lines;      /* of operations */
    size_t lookups;
    cl_map homes;            /* by an operation and a node that lacks it, a position plus 1 */
    int64_t last_node;       /* neighbours mostly serve the same operation, */
    uint64_t last_operation; /* so the last answer is kept */
    cl_operation_facts last;
} cl_operation_finder;

cl_operation_facts cl_operation_find(cl_operation_finder *finder, cl_clues *clues, cl_names *names,
                                     int64_t node, uint64_t operation);

/* False once it is known that no operation has a line, so that none need be looked up for one. */
bool cl_operations_may_have_lines(cl_operation_finder *finder, cl_graph *graph);

void cl_operation_finder_free(cl_operation_finder *finder);

#endif
