/* worker.h: a query in a process of its own.
 * Nothing can interrupt one call of an SQL function, and some take hours. So a worker's time limit
 * is a timer that kills it, and all that it took goes back to the system. The passes that a query
 * needs are run by the parent, within its limits and with its progress, while the timer stands. */
#ifndef CRITLINE_ANALYSIS_SQL_WORKER_H
#define CRITLINE_ANALYSIS_SQL_WORKER_H

#include "analysis/sql/query.h"

/* `critline` becomes a worker if this is its first argument. */
#define CL_QUERY_WORKER_WORD "--run-a-query"

/* For a program whose `main` follows that word. Any other, such as a fuzzer, runs its queries
 * itself, and can stop them only between calls. */
void cl_query_use_workers(void);

/* As cl_query_run. After a failure, what it has appended is of no use. */
int cl_query_run_apart(const cl_profile *profile, const cl_query *query, cl_progress *progress,
                       cl_buffer *out, cl_error *error);

/* Ends the process, or returns an exit status. */
int cl_query_worker_main(void);

#endif
