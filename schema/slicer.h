/* slicer.h: nested intervals in, non-overlapping segments out; the innermost interval wins.
 * Intervals come in a lane's order, and segments go to the visitor in time order as soon as their
 * ends are known. An interval of no length gives a segment of no length. O(n) time, O(depth)
 * memory. Each call returns the visitor's verdict; after any but CL_CONTINUE, only free it. */
#ifndef CRITLINE_SCHEMA_SLICER_H
#define CRITLINE_SCHEMA_SLICER_H

#include "base/error.h"
#include "base/vec.h"
#include "schema/model.h"

/* What slicing needs of an interval. Indexes are within the node. */
typedef struct {
    int64_t start;
    int64_t stop;
    uint32_t index;
    uint32_t parent; /* or 0 */
    uint32_t name;
    cl_kind kind;
} cl_box;

typedef struct {
    cl_segment_visitor *visit;
    void *context;
    cl_error *error;
    CL_VEC(cl_box) open; /* outermost first; the last one added is on top */
    int64_t position;    /* segments before this have been given */
} cl_slicer;

void cl_slicer_init(cl_slicer *slicer, cl_segment_visitor *visit, void *context, cl_error *error);
void cl_slicer_free(cl_slicer *slicer);

cl_visit cl_slicer_add(cl_slicer *slicer, const cl_box *box);

/* Gives the segments that start before `before`, given that no interval starts before `next_start`.
 * With INT64_MAX for both, it gives all that remain. */
cl_visit cl_slicer_flush(cl_slicer *slicer, int64_t before, int64_t next_start);

/* The part of `box` from `start` to `stop`, as a segment. */
static inline cl_segment cl_box_segment(const cl_box *box, int64_t start, int64_t stop)
{
    int64_t length = stop - start;
    int64_t waiting = cl_kind_is_wait(box->kind) ? length : 0;
    return (cl_segment){start, stop,       length - waiting, waiting,  length,
                        1,     box->index, box->name,        box->kind};
}

#endif
