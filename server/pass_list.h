/* pass_list.h: the table of passes, as the API and `critline passes` show it. */
#ifndef CRITLINE_SERVER_PASS_LIST_H
#define CRITLINE_SERVER_PASS_LIST_H

#include "analysis/passes/passes.h"

/* Whether asking for the pass's results would run nothing. */
bool cl_pass_is_stored(const cl_profile *profile, const cl_pass *pass, int64_t subject);

/* {"passes": [...]}, as in docs/api.md. With no profile, "stored" is null. NULL on failure. */
json_t *cl_passes_json(const cl_profile *profile);

#endif
