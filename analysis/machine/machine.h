/* machine.h: what a run ran on. It reads only the small tables, so it needs no pass. */
#ifndef CRITLINE_ANALYSIS_MACHINE_MACHINE_H
#define CRITLINE_ANALYSIS_MACHINE_MACHINE_H

#include "base/json.h"
#include "schema/profile.h"

/* {"nodes", "hosts", "processors": [{"name", "count"}]}. NULL on failure. */
json_t *cl_machine_json(cl_reader *reader, cl_error *error);

#endif
