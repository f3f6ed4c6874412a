/* clues.h: what one name or one set of attributes says of where in the program it belongs.
 * docs/sources.md lists the keys. Each is read once, and remembered. `cl_clues clues = {0};` is
 * ready for use, always with the same names. A failure is left in their graph. */
#ifndef CRITLINE_ANALYSIS_SOURCES_CLUES_H
#define CRITLINE_ANALYSIS_SOURCES_CLUES_H

#include "analysis/graph/names.h"

/* The key under which an operation has its line. */
#define CL_OPERATION_LINE_KEY "provenance"

/* Its texts are numbers in the names, and 0 is none. */
typedef struct {
    uint32_t source;
    uint32_t launched;       /* the task that an operation launches */
    uint32_t operation_kind; /* such as "Fill" */
    bool is_stand_in;        /* the source is a module's name, and any real line is better */
} cl_clue;

typedef struct {
    cl_map of_attributes; /* by id, a place in `list`, from 1 */
    cl_map of_name;       /* the same */
    CL_VEC(cl_clue) list;
    cl_buffer stored, tidy, text, line; /* scratch */
} cl_clues;

cl_clue cl_clue_of_attributes(cl_clues *clues, cl_names *names, int64_t attributes_id);
cl_clue cl_clue_of_name(cl_clues *clues, cl_names *names, cl_vertex_slot slot);

void cl_clues_free(cl_clues *clues);

#endif
