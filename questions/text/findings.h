/* findings.h: a report's findings and its typical iteration, on stdout. */
#ifndef CRITLINE_QUESTIONS_TEXT_FINDINGS_H
#define CRITLINE_QUESTIONS_TEXT_FINDINGS_H

#include "base/error.h"
#include "base/json.h"

#define CL_ANY_ROOM SIZE_MAX

/* Every finding gets its title. The first gets its main evidence and advice too, and so do the next
 * while all fits in `room` lines. With CL_ANY_ROOM nothing is left out. A heading for each group
 * is printed on request. */
void cl_print_findings(const json_t *findings, size_t room, bool with_headings);

/* The report must have a "steady". This prints that, and then the time around the loop. */
int cl_print_steady(const json_t *report, bool is_cut, size_t room, cl_error *error);

#endif
