/* json.h: JSON bodies, from the rows of a query. */
#ifndef CRITLINE_SERVER_HTTP_JSON_H
#define CRITLINE_SERVER_HTTP_JSON_H

#include "base/json.h"
#include "schema/sql.h"
#include "server/http/request.h"

/* An array of what `convert` makes of each row of a query. `sql` must be a literal. */
typedef json_t *cl_row_converter(cl_request *request, sqlite3_stmt *row);
json_t *cl_json_rows(cl_request *request, const char *sql, cl_row_converter *convert);

/* The request's own body, which must be a JSON object. The caller frees it. NULL if refused. */
json_t *cl_json_input(cl_request *request);

/* Makes the tree the body, and frees it. NULL fails, as out of memory if no error is set. */
int cl_json_answer(cl_request *request, json_t *tree);

/* Appends `before` and then the value. */
void cl_json_add_column(cl_buffer *out, const char *before, sqlite3_stmt *row, int column);

#endif
