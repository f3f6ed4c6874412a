/* waiting.h: the scope's waits, added up by class, by the line that waits, and by their causes.
 * Memory grows with the number of lines and ranks, and with one rank's waits. A failure is left in
 * the graph. */
#ifndef CRITLINE_ANALYSIS_EFFICIENCY_WAITING_H
#define CRITLINE_ANALYSIS_EFFICIENCY_WAITING_H

#include "analysis/efficiency/usage.h"

/* Takes an object, and adds the members that docs/efficiency.md describes under "Waits". */
json_t *cl_waiting_extend(json_t *object, cl_usage *usage, const cl_scope *scope);

#endif
