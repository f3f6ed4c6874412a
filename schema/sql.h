/* sql.h: plain SQL, for the reader and for the queries that users write. */
#ifndef CRITLINE_SCHEMA_SQL_H
#define CRITLINE_SCHEMA_SQL_H

#include <sqlite3.h>

#include "base/json.h"
#include "schema/profile.h"

/* Refuses a SQLite that critline cannot work with. It may not be the one that it was built with. */
int cl_sql_check_library(cl_error *error);

/* Applies the settings that a file from anywhere needs. Returns SQLite's status. */
int cl_sql_harden(sqlite3 *database);

/* A read-only connection, with those settings. Close it whether or not this succeeds, and before
 * the profile. */
int cl_profile_connect(const cl_profile *profile, sqlite3 **database, cl_error *error);

/* Sets the error after one of our own statements has failed, and returns -1. */
int cl_sql_fail(const cl_profile *profile, sqlite3 *database, cl_error *error);

/* A text column; "" for NULL. */
const char *cl_sql_text(sqlite3_stmt *statement, int column);

json_t *cl_json_column(sqlite3_stmt *row, int column);

#endif
