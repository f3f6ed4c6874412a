/* source_line.h: the SQL function source_line(id), which gives an interval's line or null. */
#ifndef CRITLINE_ANALYSIS_SQL_SOURCE_LINE_H
#define CRITLINE_ANALYSIS_SQL_SOURCE_LINE_H

#include <sqlite3.h>

#include "schema/profile.h"

/* The profile must outlive the connection. Returns 0, or -1 if there is no memory. */
int cl_source_line_add(sqlite3 *database, const cl_profile *profile);

#endif
