#include <signal.h>
#include <string.h>

#include "analysis/sql/query.h"
#include "cli/help/habits.h"
#include "cli/help/help.h"
#include "cli/terminal/signals.h"
#include "cli/terminal/terminal.h"

#define COMMAND_ROW(name) &cl_##name##_command,
static const cl_command *const commands[] = {CL_COMMANDS(COMMAND_ROW) NULL};

static int run_command(const cl_command *command, char **words)
{
    cl_arguments arguments;
    cl_error error = {0};
    int status = 0;
    if (cl_arguments_parse(command->options, words, &arguments, &error))
        status = CL_EXIT_USAGE;
    else if (arguments.wants_help)
        cl_print_help(stdout, command);
    else if (command->needs_operand && !arguments.operands.count)
        status = cl_fail_usage(&error, "too few arguments");
    else
        status = command->run(&arguments, &error);
    cl_arguments_free(&arguments);

    if (status < 0 || status == CL_EXIT_USAGE)
        cl_tell("%s", error.message);
    if (status == CL_EXIT_USAGE)
        fprintf(stderr, "Usage: critline %s %s\n'critline %s --help' says more.\n", command->name,
                command->usage, command->name);
    if (status < 0)
        cl_signals_resend();
    return status < 0 ? CL_EXIT_FAILURE : status;
}

static const cl_command *find_command(const char *name)
{
    for (const cl_command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
    }
    return cl_habit_command(name);
}

static int dispatch(char **words)
{
    const char *name = *words++;
    if (!name) {
        cl_print_overview(stderr, commands);
        return CL_EXIT_USAGE;
    }
    if (!strcmp(name, "--version") || !strcmp(name, "-V")) {
        cl_print("%s", PACKAGE_STRING);
        return 0;
    }
    bool wants_help = !strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help");
    if (wants_help && !*words) {
        cl_print_overview(stdout, commands);
        return 0;
    }
    if (wants_help)
        name = *words;
    const cl_command *command = find_command(name);
    if (command == &cl_serve_command || command == &cl_stats_command)
        cl_drop_idle_options(words);
    if (command)
        return run_command(command, wants_help ? (char *[]){"--help", NULL} : words);
    if (cl_habit_advice(name))
        cl_tell("'%s' is a command of legion_prof; here, %s", name, cl_habit_advice(name));
    else
        cl_tell("unknown command '%s'; 'critline --help' lists the commands", name);
    return CL_EXIT_USAGE;
}

int main(int count, char **words)
{
    /* A limit on the size of files then gives an error, as a full disk does. */
    (void)signal(SIGXFSZ, SIG_IGN);
    cl_query_setup();
    int status = dispatch(words + (count > 0));
    if (fflush(stdout) || ferror(stdout)) {
        cl_tell("cannot write to the standard output");
        return CL_EXIT_FAILURE;
    }
    return status;
}
