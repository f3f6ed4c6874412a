/* query.h: a user's SQL on a profile and its passes' results. docs/sql.md describes it.
 * Each query has a connection of its own, on which it can only read, within its limits. */
#ifndef CRITLINE_ANALYSIS_SQL_QUERY_H
#define CRITLINE_ANALYSIS_SQL_QUERY_H

#include "analysis/passes/results.h"
#include "base/json.h"
#include "base/progress.h"
#include "schema/profile.h"

enum { CL_MAX_QUERY_BYTES = 64 << 10, CL_MAX_QUERY_COLUMNS = 200 };

/* What a worker (worker.h) does for the query that it runs. */
typedef struct {
    void (*set_timer)(int64_t ns); /* which ends the process; 0 stops it */
    void (*have_run)(const cl_pass *pass, bool is_damaged);
    int (*pass_on)(cl_buffer *out, cl_error *error); /* empties the buffer */
} cl_query_host;

typedef enum {
    CL_QUERY_AS_JSON,      /* a page: {"columns": [{"name", "is_interval"}], "rows", "next"} */
    CL_QUERY_AS_CSV,       /* every row, or a failure */
    CL_QUERY_AS_FIRST_CSV, /* no more rows than the limit, and a warning on stderr if more follow */
} cl_query_form;

typedef struct {
    const char *sql;
    cl_query_form form;
    const cl_query_host *host; /* or NULL */
    int64_t skip;              /* rows */
    int64_t limit;
    int64_t time_ns;  /* not counting the passes that it runs */
    int64_t memory;   /* bytes, for SQLite; as much again for CSV, and an eighth for JSON */
    bool hides_paths; /* `warnings` names files without their folders */
} cl_query;

/* Call it once, before anything uses SQLite. Without it, queries are refused. */
void cl_query_setup(void);

/* Appends the answer. The fault of a query is CL_BAD_QUERY, or CL_QUERY_LIMIT if it went over a
 * limit. It runs in this process, so all but worker.h should call cl_query_run_apart. */
int cl_query_run(const cl_profile *profile, const cl_query *query, cl_progress *progress,
                 cl_buffer *out, cl_error *error);

/* What a query and the parent of its worker both do. The first returns -1. */
int cl_query_fail_late(const cl_query *query, cl_error *error);
void cl_query_show_stage(cl_progress *progress);
int cl_query_open_results(const cl_profile *profile, const cl_pass *pass, cl_progress *progress,
                          cl_results *results, cl_error *error);

/* {"tables": [{"name", "summary", "columns"}]}: those worth querying. It runs no pass. */
json_t *cl_query_schema(const cl_profile *profile, cl_error *error);

#endif
