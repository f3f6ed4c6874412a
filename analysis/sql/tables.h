/* tables.h: a connection that shows a profile and its passes' results as one database. */
#ifndef CRITLINE_ANALYSIS_SQL_TABLES_H
#define CRITLINE_ANALYSIS_SQL_TABLES_H

#include "analysis/sql/guard.h"

/* It runs no pass. The guard, which has not begun yet, may be NULL if no row will be read. Close
 * `*database` whether or not this succeeds. */
int cl_query_connect(const cl_profile *profile, cl_guard *guard, sqlite3 **database,
                     cl_error *error);

/* Hides `warnings` behind a copy whose messages name no folders. The guard closes the original. */
int cl_query_hide_paths(const cl_profile *profile, sqlite3 *database, cl_error *error);

#endif
