/* lookup.h: source lines by interval id, for a caller that has no graph of its own.
 * `cl_line_lookup lookup = {0};` is ready for use, always with the same reader. It must not move
 * once it has been used, nor be used inside that reader's visit of intervals or edges. */
#ifndef CRITLINE_ANALYSIS_SOURCES_LOOKUP_H
#define CRITLINE_ANALYSIS_SOURCES_LOOKUP_H

#include "analysis/sources/subjects.h"

typedef struct {
    cl_graph graph;
    cl_names names;
    cl_subjects subjects;
} cl_line_lookup;

/* `line` gets the line's number, or 0 if the interval has none or does not exist. Returns 0 or -1.
 */
int cl_line_look_up(cl_line_lookup *lookup, cl_reader *reader, int64_t id, uint32_t *line,
                    cl_error *error);

/* "" for 0. It lasts until the next look-up. */
static inline const char *cl_line_text(const cl_line_lookup *lookup, uint32_t line)
{
    return cl_names_text(&lookup->names, line);
}

/* An interval's line as a JSON text or null. NULL on failure. */
json_t *cl_line_json(cl_line_lookup *lookup, cl_reader *reader, int64_t id, cl_error *error);

void cl_line_lookup_free(cl_line_lookup *lookup);

#endif
