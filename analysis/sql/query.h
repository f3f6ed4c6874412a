/* query.h: a user's SQL on a profile and its passes' results. docs/sql.md describes it.
 * Each query has a connection of its own, on which it can only read, within its limits. */
#ifndef CRITLINE_ANALYSIS_SQL_QUERY_H
#define CRITLINE_ANALYSIS_SQL_QUERY_H

#include "base/json.h"
#include "base/progress.h"
#include "schema/profile.h"

typedef struct {
    const char *sql;
    int64_t skip; /* rows */
    int64_t limit;
    int64_t time_ns;  /* not counting the passes that it runs */
    int64_t memory;   /* bytes, for SQLite; the answer may take an eighth as much again */
    bool hides_paths; /* `warnings` names files without their folders */
} cl_query;

/* Call it once, before anything uses SQLite. Without it, queries are refused. */
void cl_query_setup(void);

/* {"columns": [{"name", "is_interval"}], "rows": [[...]], "next"}, or NULL. The fault of a query is
 * CL_BAD_QUERY, or CL_QUERY_LIMIT if it went over a limit. */
json_t *cl_query_run(const cl_profile *profile, const cl_query *query, cl_progress *progress,
                     cl_error *error);

/* Appends such an answer as CSV. */
void cl_query_add_csv(cl_buffer *out, const json_t *answer);

/* {"tables": [{"name", "summary", "columns"}]}: those worth querying. It runs no pass. */
json_t *cl_query_schema(const cl_profile *profile, cl_error *error);

#endif
