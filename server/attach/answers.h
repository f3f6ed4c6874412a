/* answers.h: the four kinds of answer that Legion's viewer asks for. Each appends one value. */
#ifndef CRITLINE_SERVER_ATTACH_ANSWERS_H
#define CRITLINE_SERVER_ATTACH_ANSWERS_H

#include "base/progress.h"
#include "server/attach/outline.h"

enum {
    CL_ATTACH_PIXELS = 1000,    /* the viewer asks for a tile as wide as its window */
    CL_MOST_UNMERGED = 1000000, /* the intervals of a lane, or steps, that start in one full tile */
};

typedef struct {
    cl_reader *reader;
    cl_progress *progress; /* or NULL */
    cl_error *error;
    cl_outline outline;
    cl_packer packer;

    /* The rest is about a tile. */
    cl_place place;
    int64_t start; /* shown time, within CL_MAX_TIME of 0 */
    int64_t stop;
    bool is_full; /* nothing may be merged */
} cl_attach_ask;

typedef int cl_attach_writer(cl_attach_ask *ask);

cl_attach_writer cl_attach_info;

/* These write the one member of a tile's `data`. */
cl_attach_writer cl_attach_plot, cl_attach_items, cl_attach_descriptions;

/* The values that a counter's plot has at its bottom and its top. */
int cl_counter_range(cl_reader *reader, int64_t track_id, double *bottom, double *top,
                     cl_error *error);

#endif
