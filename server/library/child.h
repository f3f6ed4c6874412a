/* child.h: a command, such as `critline import`, as a process, so that no log can harm the daemon.
 * It is killed when the thread that started it ends, however that happens. */
#ifndef CRITLINE_SERVER_LIBRARY_CHILD_H
#define CRITLINE_SERVER_LIBRARY_CHILD_H

#include <sys/types.h>

#include "server/library/sources.h"

typedef struct {
    const char *job;              /* a noun for messages, such as "import" */
    const char *temporary_folder; /* its $TMPDIR, or NULL for the daemon's */
    pid_t pid;
    int output; /* a pipe from its stdout and stderr */
} cl_child;

/* A command line. It starts as {0}. */
typedef struct {
    CL_VEC(char *) list;
    bool failed;
} cl_child_words;

/* A word is made of two parts. A number that is 0 is left out. */
void cl_child_add_word(cl_child_words *all, const char *start, const char *rest);
void cl_child_add_number(cl_child_words *all, const char *option, int64_t value);
void cl_child_free_words(cl_child_words *all);

/* Starts a child whose first two members are set. `input` becomes its standard input. */
int cl_child_launch(const char *folder, cl_child_words *line, int input, cl_child *child,
                    cl_error *error);

/* Runs this program in a folder. `streams` become its standard input, output and error, and -1
 * leaves one as it is. Returns its process id, or -1 with errno set. */
pid_t cl_child_spawn(const char *folder, char **line, char **variables, const int streams[3]);

/* Starts an import. `profile` is a path within the library. */
int cl_child_start(const cl_library_options *options, const cl_source *run, const char *profile,
                   cl_child *child, cl_error *error);

/* For `main`: runs a command line, to which a library's child first adds the files of its run.
 * Returns the exit status. */
int cl_child_run_words(char **given, int (*run)(char **line));

/* Passes on its progress until it ends, and kills it on a cancel. */
int cl_child_follow(cl_child *child, cl_progress *progress, cl_error *error);

#endif
