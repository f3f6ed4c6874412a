/* guard.h: what keeps a user's SQL to reading, and within its time and memory.
 * SQLite's own heap limit is the whole process's, so one greedy query would fail every other
 * request. Here an allocator counts for each thread instead. */
#ifndef CRITLINE_ANALYSIS_SQL_GUARD_H
#define CRITLINE_ANALYSIS_SQL_GUARD_H

#include "analysis/sql/query.h"
#include "schema/sql.h"

enum { CL_GUARDED_FUNCTIONS = 7 };

/* Starts as {0}, and belongs to one thread. */
typedef struct {
    cl_progress *progress;
    const cl_query_host *host; /* or NULL */
    int64_t deadline;          /* on the monotonic clock */
    int64_t time_left;         /* while it is paused */
    int64_t memory_left;       /* bytes */
    unsigned allocations;
    bool is_late;
    bool is_full;
    bool hides_paths; /* the stored messages of `warnings` read as null */
    bool was_denied;
    const char *costly_function; /* whose call was refused, or NULL */
    bool has_error;              /* a pass has failed, and `error` says why */
    cl_error error;
    sqlite3 *plain; /* has the built-in forms of the guarded functions */
    sqlite3_stmt *calls[CL_GUARDED_FUNCTIONS];
} cl_guard;

/* Guards the connection, and all that this thread does in SQLite, until cl_guard_end. That must be
 * called whether or not this succeeds, and before the connection is closed. */
int cl_guard_begin(cl_guard *guard, sqlite3 *database, const cl_query *query, cl_progress *progress,
                   cl_error *error);
void cl_guard_end(cl_guard *guard);

/* Between these, the thread's time and memory are not the query's. */
void cl_guard_pause(cl_guard *guard);
void cl_guard_resume(cl_guard *guard);

/* Whether the time is up, or the query was cancelled. */
bool cl_guard_must_stop(cl_guard *guard);

#endif
