/* subjects.h: the source line of an interval, and the operation that it serves.
 * `cl_subjects subjects = {names};` is ready for use. Names and lines are numbers in `names`, and 0
 * is none. A line is a text such as "app/heat.py:11"; docs/sources.md says which an interval gets.
 * Pointers into the graph stay valid, but texts of `names` may move. A failure is left in the
 * graph.
 */
#ifndef CRITLINE_ANALYSIS_SOURCES_SUBJECTS_H
#define CRITLINE_ANALYSIS_SOURCES_SUBJECTS_H

#include "analysis/graph/origins.h"
#include "analysis/sources/operations.h"

/* Something that the program asked for, as its author would name it. */
typedef struct {
    uint32_t name;
    uint32_t source;
} cl_subject;

/* A key for maps. It is 0 for no subject. */
static inline uint64_t cl_subject_key(cl_subject subject)
{
    return (uint64_t)subject.source << 32 | subject.name;
}

/* An interval's line, as found by following no more than some number of launches. */
typedef struct {
    cl_vertex_slot slot;
    uint32_t source;
    uint8_t launches;
    bool is_stand_in; /* as in cl_clue */
} cl_found_line;

typedef struct {
    cl_names *names;
    cl_clues clues;
    cl_operation_finder operations;
    cl_origins origins;           /* set up when the first wait needs it */
    CL_VEC(cl_found_line) recent; /* a cache, so that deep nesting is not climbed again and again */
    CL_VEC(cl_found_line) climbed;
    cl_map places; /* by the name of a call, that of the code before it */
} cl_subjects;

void cl_subjects_free(cl_subjects *subjects);

/* The application's work is its own subject, by its innermost range. The runtime's work and copies
 * have that of the operation which they serve or, if the log names none, their own name. A wait has
 * that of the operation which it waited for, or else that of the interval which waited. */
cl_subject cl_subject_of(cl_subjects *subjects, cl_vertex_slot slot);

/* The subject's source alone, which is quicker. */
uint32_t cl_source_of(cl_subjects *subjects, cl_vertex_slot slot);

/* The same as a JSON text or null. NULL if there is no memory. */
json_t *cl_source_json(cl_subjects *subjects, cl_vertex_slot slot);

#endif
