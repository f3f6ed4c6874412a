#include "cli/help/help.h"

#include <string.h>

enum { WIDTH = 80, SUMMARY_COLUMN = 13, OPTION_COLUMN = 28, GAP = 2 };

/* Ends a line of which `used` columns are printed, with the text starting in column `indent`. */
static void print_wrapped(FILE *out, int used, int indent, const char *text)
{
    bool fresh = true;
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (fresh ? used && used + GAP > indent : used + 1 + length > WIDTH) {
            fputc('\n', out);
            used = 0;
            fresh = true;
        }
        used += fprintf(out, "%*s%.*s", fresh ? indent - used : 1, "", length, text);
        fresh = false;
        text += length + (text[length] == ' ');
    }
    fputc('\n', out);
}

/* bootstrap reads these lines to learn which options take a value. */
static void print_option(FILE *out, const cl_option *option)
{
    int used = option->letter ? fprintf(out, "  -%c, ", option->letter) : fprintf(out, "      ");
    used += fprintf(out, "--%s", option->name);
    if (option->value)
        used += fprintf(out, " %s", option->value);
    print_wrapped(out, used, OPTION_COLUMN, option->help);
}

static void print_example(FILE *out, const cl_example *example)
{
    fprintf(out, "  # %s\n  critline %s\n", example->effect, example->words);
}

void cl_print_overview(FILE *out)
{
    fputs("Usage: critline COMMAND [ARGUMENT...]\n\n"
          "Shows why a run took as long as it did, from its profiling logs.\n\n"
          "Commands:\n",
          out);
    for (const cl_command *at = cl_commands(); at->name; at++)
        print_wrapped(out, fprintf(out, "  %s", at->name), SUMMARY_COLUMN, at->summary);
    fputs("\nExamples:\n", out);
    for (const cl_command *at = cl_commands(); at->name; at++)
        print_example(out, at->examples);
    fputs("\n'critline COMMAND --help' describes a command.\n"
          "'critline --version' prints the version.\n",
          out);
}

static void print_operands(FILE *out, const cl_question *question)
{
    fputc('\n', out);
    print_wrapped(out, 0, 0,
                  question->operands == CL_SEVERAL_RUNS
                      ? "Each run is a profile, a log or a folder of logs."
                      : "The INPUT is a profile, or the logs of one run.");
    for (const cl_option *const *option = question->options; option && *option; option++) {
        if ((*option)->type == CL_OPTION_INTERVAL)
            fputs("A NAME stands for the last interval that has it.\n", out);
    }
}

void cl_print_help(FILE *out, const cl_command *command)
{
    fprintf(out, "Usage: critline %s %s\n\n", command->name, command->usage);
    print_wrapped(out, 0, 0, command->description);
    if (command->question)
        print_operands(out, command->question);
    fputs("\nOptions:\n", out);
    for (const cl_option *const *option = command->options; option && *option; option++)
        print_option(out, *option);
    print_option(out, &(cl_option){.name = "help", .letter = 'h', .help = "print this text"});
    fputs("\nExamples:\n", out);
    for (const cl_example *example = command->examples; example->words; example++)
        print_example(out, example);
}

static int print_reference(const cl_arguments *arguments, cl_error *error)
{
    const char *page = arguments->operands.count == 1 ? arguments->operands.items[0] : "";
    if (strcmp(page, "routes") == 0)
        cl_print_route_reference();
    else if (strcmp(page, "commands") == 0 || strcmp(page, "man") == 0)
        cl_print_command_reference(strcmp(page, "man") == 0);
    else
        return cl_fail_usage(error, "name one page: commands, routes or man");
    return 0;
}

const cl_command cl_reference_command = {
    .name = "reference",
    .usage = "commands|routes|man",
    .summary = "print the reference of the commands or of the REST API",
    .description =
        "Prints the reference of the commands or of the routes as Markdown, or the man page.",
    .examples = CL_EXAMPLES({"reference routes", "look up the REST API"}),
    .needs_operand = true,
    .run = print_reference,
};
