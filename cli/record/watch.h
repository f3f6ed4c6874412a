/* watch.h: a process that is killed cannot log its end. So while the command runs, the logs of its
 * own process and of MPI's ranks are stamped with when each was last seen alive.
 * A log that cannot be stamped is no failure: it then ends at its last event. */
#ifndef CRITLINE_CLI_RECORD_WATCH_H
#define CRITLINE_CLI_RECORD_WATCH_H

#include <sys/types.h>

#include "base/folders.h"
#include "base/map.h"
#include "base/vec.h"

typedef struct {
    unsigned node;
    pid_t pid; /* or 0 if it runs on another host */
} cl_watched_log;

/* Set `folder`, and leave the rest as zeros. */
typedef struct {
    const char *folder;
    cl_map known; /* the nodes whose headers have been read */
    CL_VEC(cl_watched_log) alive;
} cl_watch;

/* A cl_child_tick, whose context is a cl_watch. */
void cl_watch_look(void *context, pid_t child);

/* For when a launcher has ended. Its ranks on other hosts are taken to have lived until now. */
void cl_watch_end_remote_ranks(cl_watch *watch);

void cl_watch_free(cl_watch *watch);

#endif
