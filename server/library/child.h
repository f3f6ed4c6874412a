/* child.h: a command, such as `critline import`, as a process, so that no log can harm the daemon.
 * It is killed when the thread that started it ends, however that happens. */
#ifndef CRITLINE_SERVER_LIBRARY_CHILD_H
#define CRITLINE_SERVER_LIBRARY_CHILD_H

#include "base/process.h"
#include "server/library/sources.h"

typedef struct {
    const char *job;              /* a noun for messages, such as "import" */
    const char *temporary_folder; /* its $TMPDIR, or NULL for the daemon's */
    cl_process process;
    bool has_refused; /* it failed for what it was asked, and not for the machine or a damaged file
                       */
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

/* Starts an import. `profile` is a path within the library. */
int cl_child_start(const cl_library_options *options, const cl_source *run, const char *profile,
                   cl_child *child, cl_error *error);

/* For `main`: runs a command line, to which a library's child first adds the files of its run.
 * Returns the exit status. */
int cl_child_run_words(char **given, int (*run)(char **line));

/* For a command that has failed: if it is a child, this lets its parent set `has_refused`. */
void cl_child_tell_fault(const cl_error *error);

/* Passes on its progress until it ends, and kills it on a cancel. */
int cl_child_follow(cl_child *child, cl_progress *progress, cl_error *error);

#endif
