#include <signal.h>
#include <string.h>

#include "analysis/sql/worker.h"
#include "base/process.h"
#include "base/terminal.h"
#include "cli/help/habits.h"
#include "cli/help/help.h"
#include "cli/terminal/signals.h"
#include "schema/sql.h"
#include "server/library/child.h"
#include "server/library/surveyor.h"
#include "server/library/vetting.h"

static int run_command(const cl_command *command, char **words)
{
    cl_arguments arguments;
    cl_error error = {0};
    int status = cl_command_parse(command, words, &arguments, &error);
    if (status == 0)
        status = cl_sql_check_library(&error);
    if (status > 0) {
        cl_print_help(stdout, command);
        status = 0;
    } else if (status == 0) {
        status = command->question ? cl_ask_as_command(command->question, &arguments, &error)
                                   : command->run(&arguments, &error);
    }
    cl_arguments_free(&arguments);
    if (status >= 0)
        return status;

    cl_tell("%s", error.message);
    cl_child_tell_fault(&error);
    if (error.code == CL_WRONG_USAGE) {
        fprintf(stderr, "Usage: critline %s %s\n'critline %s --help' says more.\n", command->name,
                command->usage, command->name);
        return CL_EXIT_USAGE;
    }
    cl_signals_resend();
    return CL_EXIT_FAILURE;
}

static int dispatch(char **words)
{
    const char *name = *words++;
    if (!name) {
        cl_print_overview(stderr);
        return CL_EXIT_USAGE;
    }
    if (!strcmp(name, CL_SURVEYOR_WORD))
        return cl_surveyor_main();
    if (!strcmp(name, CL_VETTING_WORD))
        return cl_vetting_main();
    if (!strcmp(name, CL_QUERY_WORKER_WORD))
        return cl_query_worker_main();
    if (!strcmp(name, "--version") || !strcmp(name, "-V")) {
        cl_print("%s", PACKAGE_STRING);
        return 0;
    }
    bool wants_help = !strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help");
    if (wants_help && !*words) {
        cl_print_overview(stdout);
        return 0;
    }
    if (wants_help)
        name = *words;
    const cl_command *command = cl_command_named(name);
    if (command && cl_has_habits(command->name))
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
    if (cl_process_begin())
        return CL_EXIT_FAILURE;
    /* A limit on the size of files then gives an error, as a full disk does. */
    (void)signal(SIGXFSZ, SIG_IGN);
    cl_query_setup();
    cl_query_use_workers();
    int status = cl_child_run_words(words + (count > 0), dispatch);
    if (fflush(stdout) || ferror(stdout)) {
        cl_tell("cannot write to the standard output");
        return CL_EXIT_FAILURE;
    }
    return status;
}
