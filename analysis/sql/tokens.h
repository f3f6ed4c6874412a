/* tokens.h: SQL that SQLite has accepted, cut into tokens, and runs of those.
 * A bracket, or a CASE, knows its other end, so a reader can step over all that it holds. */
#ifndef CRITLINE_ANALYSIS_SQL_TOKENS_H
#define CRITLINE_ANALYSIS_SQL_TOKENS_H

#include <stdbool.h>

#include "base/vec.h"

typedef enum {
    CL_SQL_WORD,   /* a keyword, or a bare name */
    CL_SQL_QUOTED, /* a name in double quotes, backticks or square brackets */
    CL_SQL_STRING,
    CL_SQL_NUMBER, /* or a blob */
    CL_SQL_SIGN,   /* one character */
} cl_sql_token_type;

typedef struct {
    cl_sql_token_type type;
    const char *text; /* with any quotes */
    size_t size;
    size_t reach; /* how many tokens ahead its other end is, or 0 */
} cl_sql_token;

typedef CL_VEC(cl_sql_token) cl_sql_tokens;

/* Tokens from `at` up to `end`. */
typedef struct {
    const cl_sql_token *at;
    const cl_sql_token *end;
} cl_sql_run;

/* Reads the first statement. Returns 0, or -1 if there is no memory or brackets do not pair up.
 * The tokens point into the text. Free them whether or not this succeeds. */
int cl_sql_tokenize(const char *sql, cl_sql_tokens *tokens);

/* Whether the token is one of these keywords or signs, which have spaces between them. */
bool cl_sql_is(const cl_sql_token *token, const char *words);

/* The same for the first token of a run, which may be empty. Taking also moves past it. */
bool cl_sql_starts(cl_sql_run run, const char *words);
bool cl_sql_take(cl_sql_run *run, const char *words);

/* Takes a token that can be a name, or gives NULL. */
const cl_sql_token *cl_sql_take_name(cl_sql_run *run);

/* Takes a pair of brackets, and sets `inside` to what they hold. */
bool cl_sql_take_brackets(cl_sql_run *run, cl_sql_run *inside);

/* Takes all that comes before the first of these words outside any brackets, or else everything. */
cl_sql_run cl_sql_take_until(cl_sql_run *run, const char *words);

/* Writes a name without its quotes. `room` must be larger than the token's size. */
void cl_sql_unquote(const cl_sql_token *token, char *room);

#endif
