/* child.h: another program, run as if critline were not in between. */
#ifndef CRITLINE_CLI_RECORD_CHILD_H
#define CRITLINE_CLI_RECORD_CHILD_H

#include <sys/types.h>

#include "base/error.h"

/* `tick` is called while the child runs: after each hundredth of its time so far, but no more often
 * than every 10 ms and at least once a second. */
typedef void cl_child_tick(void *context, pid_t child);

typedef struct {
    cl_child_tick *tick;
    void *context;
} cl_child_watcher;

/* Runs it to its end, with our files and terminal, and gives its status as waitpid does. Signals
 * that are sent to us go to it. `settings` are "NAME=VALUE", added to its environment; they and
 * `command` end with NULL. No other thread may be running. */
int cl_child_run(const char *const *command, char *const *settings, cl_child_watcher watcher,
                 int *status, cl_error *error);

/* Ends this process as the child ended: with its exit status, or by its signal. */
_Noreturn void cl_child_end_alike(int status);

#endif
