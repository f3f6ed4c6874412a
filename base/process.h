/* process.h: this program again, as a child that does work which may crash or have to be killed.
 * Starting one copies nothing of the parent, so it costs the same however large that has grown. */
#ifndef CRITLINE_BASE_PROCESS_H
#define CRITLINE_BASE_PROCESS_H

#include <sys/types.h>

#include "base/progress.h"

/* The parent's side. */
typedef struct {
    pid_t pid;
    int socket; /* to the child's standard output */
} cl_process;

/* Starts `critline WORD`, with the descriptor `input` as its standard input. Returns 0, or -1 with
 * errno set. One that was started must be ended. */
int cl_process_start(const char *word, int input, cl_process *process);

/* Kills it if it still runs, and waits for it. Returns the signal that ended it, or 0. */
int cl_process_end(cl_process *process);

/* The child calls this first, to be killed when the thread that started it ends. */
void cl_process_follow_parent(void);

/* For either side. Both return 0, or -1 if the other side has gone. Receiving also gives up on a
 * cancel; `progress` may be NULL. */
int cl_process_send(int socket, const void *bytes, size_t size);
int cl_process_receive(int socket, void *bytes, size_t size, const cl_progress *progress);

/* Receives a cl_error. It is sound even if the child was not. */
int cl_process_receive_error(int socket, cl_error *error, const cl_progress *progress);

#endif
