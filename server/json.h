/* json.h: JSON bodies. Small ones are jansson trees; large ones are written straight to a buffer.
 * A function that makes a tree returns NULL on failure, and json_pack passes a NULL on. */
#ifndef CRITLINE_SERVER_JSON_H
#define CRITLINE_SERVER_JSON_H

#include <jansson.h>

#include "server/request.h"

/* A string with bad bytes replaced, or null for NULL. */
json_t *cl_json_text(const char *text);

json_t *cl_json_column(sqlite3_stmt *row, int column);

/* A column of JSON text, parsed. What does not parse stays a string. */
json_t *cl_json_parsed_column(sqlite3_stmt *row, int column);

/* An array of what `convert` makes of each row of a query. `sql` must be a literal. */
typedef json_t *cl_row_converter(cl_request *request, sqlite3_stmt *row);
json_t *cl_json_rows(cl_request *request, const char *sql, cl_row_converter *convert);

typedef struct {
    const char *key;
    json_t *value;
} cl_json_member;

/* Moves members, up to one with no key, into an object. If any is NULL, it frees them all. */
json_t *cl_json_extend(json_t *object, const cl_json_member *members);

/* Makes the tree the body, and frees it. NULL fails, as out of memory if no error is set. */
int cl_json_answer(cl_request *request, json_t *tree);

/* These append `before`, such as ",\"name\":", and then a value. */
void cl_json_add_integer(cl_buffer *out, const char *before, int64_t value);
void cl_json_add_text(cl_buffer *out, const char *before, const char *text);
void cl_json_add_column(cl_buffer *out, const char *before, sqlite3_stmt *row, int column);

#endif
