/* spy.h: what Legion Spy logs say about a run's events, kept without their text.
 * spy_lines.c reads each file once, before the profile's logs; spy_join.c then gives each node's
 * part the events that its profile lacks. */
#ifndef CRITLINE_IMPORTER_LEGION_SPY_H
#define CRITLINE_IMPORTER_LEGION_SPY_H

#include "importer/formats.h"

typedef enum {
    LG_SPY_OPERATION, /* these four wait for `before`, and end at `after` */
    LG_SPY_COPY,
    LG_SPY_FILL,
    LG_SPY_PARTITION,
    LG_SPY_EDGE,    /* `after` waits for `before` */
    LG_SPY_GRANT,   /* as an edge, and it also waits for the reservation's holder */
    LG_SPY_TRIGGER, /* something triggered `after`, at a time that is not logged */
    LG_SPY_TWIN,    /* the operation is also known as `before` */
    LG_SPY_PARENT,  /* it is a part of `before`, or was launched by it */
    LG_SPY_TASK,    /* it runs the task `before` */
} lg_spy_sort;

typedef struct {
    uint64_t operation;
    uint64_t before;
    uint64_t after;
    lg_spy_sort sort;
} lg_spy_fact;

/* One node's lines in one file. */
typedef struct {
    const char *path;
    int64_t node;
    CL_VEC(lg_spy_fact) facts;
} lg_spy_log;

/* The same files may hold the user's markers. A processor, a start, a stop and a name follow this.
 */
#define LG_MARKER "{legion_prof}: Prof User Info "

typedef struct {
    uint64_t processor;
    uint64_t start;
    uint64_t stop;
    size_t name; /* where it starts in `marker_names` */
} lg_marker;

struct cl_supplements {
    CL_VEC(lg_spy_log) logs; /* only from files that have events */
    CL_VEC(lg_marker) markers;
    cl_buffer marker_names;
};

/* Returns 1, 0 if the fields are garbled, or -1 if there is no memory. */
int lg_keep_marker(cl_supplements *all, const char *fields, size_t size);

#endif
