/* name_key.h: what is left of a name without the parts that differ from run to run. */
#ifndef CRITLINE_ANALYSIS_COMPARE_NAME_KEY_H
#define CRITLINE_ANALYSIS_COMPARE_NAME_KEY_H

#include "base/buffer.h"

/* Appends the name with "*" for each address (0x7f3a), id ("#12", " <12>", "UID 12", "id=12") and
 * place in a file ("a.cc:12:3"). Other numbers stay: "part 1" is not "part 2". */
void cl_name_key(cl_buffer *out, const char *name);

#endif
