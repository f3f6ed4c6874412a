/* look.h: the titles and colours of items. A colour follows from a name, so that one piece of work
 * looks the same in its lane and on the path. */
#ifndef CRITLINE_SERVER_ATTACH_LOOK_H
#define CRITLINE_SERVER_ATTACH_LOOK_H

#include "analysis/path/steps.h"
#include "schema/rows.h"

/* Each part is from 0 to 1. */
typedef struct {
    double red;
    double green;
    double blue;
    double opacity;
} cl_colour;

cl_colour cl_colour_of(cl_kind kind, const char *name);
cl_colour cl_step_colour(const cl_step *step);
void cl_wire_colour(cl_buffer *out, cl_colour colour);

/* Appends an interval's title unless `title` is NULL, and gives its colour. A wait is a paler part
 * of what waited, and has its name. */
int cl_interval_look(cl_reader *reader, const cl_interval *interval, cl_buffer *title,
                     cl_colour *colour, cl_error *error);

#endif
