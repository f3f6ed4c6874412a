#include "cli/help/help.h"

#include <string.h>

enum { WIDTH = 80, SUMMARY_COLUMN = 12, OPTION_COLUMN = 28, GAP = 2 };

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

void cl_print_overview(FILE *out, const cl_command *const *commands)
{
    fputs("Usage: critline COMMAND [ARGUMENT...]\n\n"
          "Shows why a run took as long as it did, from its profiling logs.\n\n"
          "Commands:\n",
          out);
    for (const cl_command *const *at = commands; *at; at++)
        print_wrapped(out, fprintf(out, "  %s", (*at)->name), SUMMARY_COLUMN, (*at)->summary);
    fputs("\nExamples:\n", out);
    for (const cl_command *const *at = commands; *at; at++)
        print_example(out, (*at)->examples);
    fputs("\n'critline COMMAND --help' describes a command.\n"
          "'critline --version' prints the version.\n",
          out);
}

void cl_print_help(FILE *out, const cl_command *command)
{
    fprintf(out, "Usage: critline %s %s\n\n", command->name, command->usage);
    print_wrapped(out, 0, 0, command->description);
    fputs("\nOptions:\n", out);
    for (const cl_option *const *option = command->options; *option; option++)
        print_option(out, *option);
    print_option(out, &(cl_option){.name = "help", .letter = 'h', .help = "print this text"});
    fputs("\nExamples:\n", out);
    for (const cl_example *example = command->examples; example->words; example++)
        print_example(out, example);
}
