/* child.h: `critline import` as a process of its own, so that no log can harm the daemon.
 * It is killed when the thread that started it ends, however that happens. */
#ifndef CRITLINE_SERVER_LIBRARY_CHILD_H
#define CRITLINE_SERVER_LIBRARY_CHILD_H

#include <sys/types.h>

#include "server/library/sources.h"

typedef struct {
    pid_t pid;
    int output; /* a pipe from its stdout and stderr */
} cl_child;

/* Runs this program in a folder. `streams` become its standard input, output and error, and -1
 * leaves one as it is. Returns its process id, or -1 with errno set. */
pid_t cl_child_spawn(const char *folder, char **line, char **variables, const int streams[3]);

/* `profile` is a path within the library. */
int cl_child_start(const cl_library_options *options, const cl_source *run, const char *profile,
                   cl_child *child, cl_error *error);

/* For `main`: runs a command line, to which a library's child first adds the files of its run.
 * Returns the exit status. */
int cl_child_run_words(char **given, int (*run)(char **line));

/* Passes on its progress until it ends, and kills it on a cancel. For one thread of a process. */
int cl_child_follow(cl_child *child, cl_progress *progress, cl_error *error);

#endif
