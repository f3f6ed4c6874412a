/* result_tables.h: the passes' results, as virtual tables of a connection.
 * A pass runs when a statement first reads a row of it, and at no other time. So an answer never
 * depends on what ran before, and a statement pays only for what it reads. */
#ifndef CRITLINE_ANALYSIS_SQL_RESULT_TABLES_H
#define CRITLINE_ANALYSIS_SQL_RESULT_TABLES_H

#include "analysis/passes/passes.h"
#include "analysis/sql/guard.h"

/* Adds one of a pass's tables under a name, which a table of the profile's would hide. The guard
 * must be at work whenever a row is read, and gets any failure. Returns an SQLite status. */
int cl_result_table_add(sqlite3 *database, const char *name, const cl_profile *profile,
                        const cl_pass *pass, const cl_result_table *table, cl_guard *guard);

#endif
