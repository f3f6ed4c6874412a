/* subjects.h: the source line of an interval, and the operation that it serves.
 * `cl_subjects subjects = {names};` is ready for use. Names and lines are numbers in `names`, and 0
 * is none. A line is a text such as "app/heat.py:11". A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_SOURCES_SUBJECTS_H
#define CRITLINE_ANALYSIS_SOURCES_SUBJECTS_H

#include "analysis/graph/names.h"

/* Something that the program asked for, as its author would name it. */
typedef struct {
    uint32_t name;
    uint32_t source;
} cl_subject;

typedef struct {
    cl_names *names;
    cl_map places; /* in `described`, from 1, by the id of some attributes */
    CL_VEC(cl_subject) described;
} cl_subjects;

void cl_subjects_free(cl_subjects *subjects);

/* The application's work is its own subject, by its innermost range. The runtime's work, copies and
 * waits have that of the operation which they serve or, if the log names none, their own name. */
cl_subject cl_subject_of(cl_subjects *subjects, cl_vertex_slot slot);

#endif
