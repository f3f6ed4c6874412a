/* process.h: this program again, as a child that does work which may crash or have to be killed.
 * Starting one copies nothing of the parent, so it costs the same however large that has grown. */
#ifndef CRITLINE_BASE_PROCESS_H
#define CRITLINE_BASE_PROCESS_H

#include <sys/types.h>

#include "base/progress.h"

/* `main` calls this first. In a child it enters the plan's folder, and arranges to be killed when
 * the thread that started it ends. If it fails, nothing more may be done. */
int cl_process_begin(void);

enum { CL_STREAM_INHERITED = -1, CL_STREAM_TO_PARENT = -2, CL_MAX_PROCESS_VARIABLES = 2 };

typedef struct {
    char *const *line;  /* from "critline" to NULL */
    const char *folder; /* or NULL for the parent's */
    int streams[3];     /* its standard input, output and error: a descriptor, or a CL_STREAM_ */
    const char *variables[CL_MAX_PROCESS_VARIABLES]; /* as NAME=VALUE, over the parent's own */
} cl_process_plan;

/* The parent's side. */
typedef struct {
    pid_t pid;
    int socket; /* to the streams that are CL_STREAM_TO_PARENT */
} cl_process;

/* Returns 0, or -1 with errno set. One that was started must be waited for, or ended. */
int cl_process_launch(const cl_process_plan *plan, cl_process *process);

/* The same for `critline WORD`, with `input` as its standard input and the socket as its output. */
int cl_process_start(const char *word, int input, cl_process *process);

/* Returns its status, as waitpid gives it. */
int cl_process_wait(cl_process *process);

/* Kills it if it still runs, and waits for it. Returns the signal that ended it, or 0. */
int cl_process_end(cl_process *process);

/* For either side. Both return 0, or -1 if the other side has gone. Receiving also gives up on a
 * cancel; `progress` may be NULL. */
int cl_process_send(int socket, const void *bytes, size_t size);
int cl_process_receive(int socket, void *bytes, size_t size, const cl_progress *progress);

/* Receives a cl_error. It is sound even if the child was not. */
int cl_process_receive_error(int socket, cl_error *error, const cl_progress *progress);

#endif
