/* command.h: the commands of critline. Most come from a question (questions/core/question.h). Any
 * other is a file and a row in cli/commands.c. */
#ifndef CRITLINE_CLI_COMMAND_H
#define CRITLINE_CLI_COMMAND_H

#include "questions/core/question.h"

enum { CL_EXIT_FAILURE = 1, CL_EXIT_USAGE = 2, CL_EXIT_REGRESSION = 3 };

typedef struct {
    const char *name;
    const char *usage; /* after the name */
    const char *summary;
    const char *description; /* the help wraps it */
    const char *details;     /* more, for the manual alone; may be NULL */
    const cl_option *const *options;
    const cl_example *examples; /* the first is shown in the overview */
    bool needs_operand;

    /* Returns an exit status, or -1 with an error. NULL for a question. */
    int (*run)(const cl_arguments *arguments, cl_error *error);
    const cl_question *question;
} cl_command;

extern const cl_command cl_serve_command, cl_import_command, cl_record_command, cl_refine_command,
    cl_cache_command, cl_reference_command;
extern const cl_question cl_export_question;

/* Every command, in the order of the help. It ends with a row of zeros. */
const cl_command *cl_commands(void);

/* It knows legion_prof's names too. NULL if there is none. */
const cl_command *cl_command_named(const char *name);

/* Parses a command line. Options and operands may be mixed, and `--` ends the options. Names cannot
 * be shortened, so that a new option breaks no script. `words` ends with NULL.
 * Returns 0, 1 if it met --help, or -1. Free the arguments in each case. */
int cl_command_parse(const cl_command *command, char **words, cl_arguments *arguments,
                     cl_error *error);

extern const cl_option cl_json_option;

/* Opens what the operands name, finds the answer under the progress bar, and prints it. Returns an
 * exit status, or -1. */
int cl_ask_as_command(const cl_question *question, const cl_arguments *arguments, cl_error *error);

#endif
