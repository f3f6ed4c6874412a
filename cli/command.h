/* command.h: the commands of critline. A new one is a file and a row in CL_COMMANDS. */
#ifndef CRITLINE_CLI_COMMAND_H
#define CRITLINE_CLI_COMMAND_H

#include "cli/options.h"

enum { CL_EXIT_FAILURE = 1, CL_EXIT_USAGE = 2, CL_EXIT_REGRESSION = 3 };

#define cl_fail_usage(error, ...) (cl_error_set(error, __VA_ARGS__), CL_EXIT_USAGE)

typedef struct {
    const char *words; /* after "critline " */
    const char *effect;
} cl_example;

typedef struct {
    const char *name;
    const char *usage; /* after the name */
    const char *summary;
    const char *description;         /* the help wraps it */
    const cl_option *const *options; /* ends with NULL */
    const cl_example *examples;      /* ends with a row of zeros; the first is the best known */
    bool needs_operand;

    /* Returns an exit status, or -1 for CL_EXIT_FAILURE. The error is printed after -1 and after
     * CL_EXIT_USAGE. */
    int (*run)(const cl_arguments *arguments, cl_error *error);
} cl_command;

/* In the order of the help. X(serve) stands for cl_serve_command, in command_serve.c. */
#define CL_COMMANDS(X) \
    X(serve)           \
    X(import)          \
    X(record)          \
    X(refine)          \
    X(report)          \
    X(path)            \
    X(why)             \
    X(slack)           \
    X(imbalance)       \
    X(what_if)         \
    X(diff)            \
    X(search)          \
    X(show)            \
    X(memory)          \
    X(stats)           \
    X(model)           \
    X(query)           \
    X(select)          \
    X(export)          \
    X(passes)          \
    X(cache)

#define CL_DECLARE_COMMAND(name) extern const cl_command cl_##name##_command;
CL_COMMANDS(CL_DECLARE_COMMAND)

#endif
