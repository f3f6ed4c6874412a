/* tables.h: a connection that shows a profile and its passes' results as one database. */
#ifndef CRITLINE_ANALYSIS_SQL_TABLES_H
#define CRITLINE_ANALYSIS_SQL_TABLES_H

#include "analysis/sql/query.h"

/* Attaches the results that are stored, after running the passes whose results `sql` names.
 * Close `*database` whether or not this succeeds. */
int cl_query_connect(const cl_profile *profile, const char *sql, cl_progress *progress,
                     sqlite3 **database, cl_error *error);

#endif
