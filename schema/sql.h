/* sql.h: opening a database file for SQL, with the settings that a file from anywhere needs. */
#ifndef CRITLINE_SCHEMA_SQL_H
#define CRITLINE_SCHEMA_SQL_H

#include <sqlite3.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/json.h"

/* Returns SQLite's status. Close `*database` whether or not this succeeds, and before `fd`. */
int cl_sql_open(int fd, sqlite3 **database);

/* A text column; "" for NULL. */
const char *cl_sql_text(sqlite3_stmt *statement, int column);

json_t *cl_json_column(sqlite3_stmt *row, int column);

/* A column of JSON text, parsed. What does not parse stays a string. */
json_t *cl_json_parsed_column(sqlite3_stmt *row, int column);

#endif
