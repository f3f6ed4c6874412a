/* The reference of commands, as Markdown or as the man page. */
#include <stdio.h>
#include <string.h>

#include "cli/help/help.h"

enum { LEAST_TO_SHARE = 4 }; /* an option of so many commands is described once */

static const char introduction[] =
    "critline turns the profiling logs of a parallel program into a profile, which is an SQLite "
    "file. It answers questions about a profile, and serves it to a browser and to scripts.\n"
    "An INPUT is a log, packed or plain, a folder of logs or, except for `import`, a profile. Logs "
    "must be of one run, and their profile is kept in the cache. An ID is an interval's id, as "
    "reports, the viewer and SQL show it; a NAME in its place means the last to end of those that "
    "have it. A SIZE is a number of bytes, or one with K, M, G or T, which are powers of 1,024. A "
    "TIME is a number with ns, us, ms, s, min or h.\n"
    "Options may come anywhere after the command, as `--jobs 4`, `--jobs=4` or `-j4`, and `--` "
    "ends them. Answers go to stdout and warnings to stderr. SIGINT, SIGTERM and SIGHUP cancel the "
    "work "
    "and end critline by that signal; a second one, a second later, ends it at once. "
    "`critline COMMAND --help` describes a command, and `critline --version` prints the version.";

static const struct {
    const char *title;
    const char *text;
} closing_sections[] = {
    {"Coming from legion_prof",
     "`view` is another name for `serve`, and `statistics` for `stats`. They take legion_prof's "
     "`--nodes`, `--start-trim`, `--stop-trim` and `--call-threshold`, on logs and on profiles. "
     "These cut a part from the run, which stays in the cache. Intervals are clipped to the "
     "window, and times are not shifted. Only under the name `stats` is `--nodes` a scope instead. "
     "`--message-threshold` and `--message-percentage` ask for a warning of slow messages, and "
     "`--verbose` has no effect. The other "
     "commands of legion_prof say what to type instead."},
    {"Exit status",
     "0 is success, perhaps with warnings. 1 is failure, and the message names the file and the "
     "cause. 2 is wrong usage. 3 is a regression that `diff --fail-over` found."},
    {"Files",
     "`FILE.db.results/` holds what the analyses have found out about a profile. It may be deleted "
     "at any time."},
};

static bool is_man_page;

/* Prints text in which `this` is code and a line break ends a paragraph. */
static void print_text(const char *text, bool in_table)
{
    bool in_code = false;
    if (is_man_page && *text == '.')
        fputs("\\&", stdout); /* a line that starts with a full stop would be a request */
    for (; *text; text++) {
        in_code ^= *text == '`';
        if (*text == '\n')
            fputs(is_man_page ? "\n.PP\n\\&" : "\n\n", stdout);
        else if (is_man_page && *text == '`')
            fputs(in_code ? "\\fB" : "\\fP", stdout);
        else if (is_man_page && strchr("-\\'", *text))
            fputs(*text == '-' ? "\\-" : (*text == '\\' ? "\\e" : "\\(aq"), stdout);
        else
            printf("%s%c", in_table && !is_man_page && *text == '|' ? "\\" : "", *text);
    }
}

static void print_paragraph(const char *text)
{
    fputs(is_man_page ? ".PP\n" : "\n", stdout);
    print_text(text, false);
    putchar('\n');
}

static void print_heading(const char *title, bool is_command)
{
    if (is_man_page)
        printf("%s \"%s\"\n", is_command ? ".SS" : ".SH", title);
    else
        printf("\n## %s\n", title);
}

static void print_command_line(const char *name, const char *words, const char *remark)
{
    fputs(is_man_page ? ".EX\ncritline " : "    critline ", stdout);
    print_text(name, false);
    print_text(*name ? " " : "", false);
    print_text(words, false);
    if (remark)
        printf("    # %s", remark);
    fputs(is_man_page ? "\n.EE\n" : "\n", stdout);
}

static void print_option(const cl_option *option, bool is_first)
{
    char letter[8] = "";
    char label[128];
    if (option->letter)
        (void)snprintf(letter, sizeof letter, "`-%c`, ", option->letter);
    (void)snprintf(label, sizeof label, "%s`--%s%s%s`", letter, option->name,
                   option->value ? " " : "", option->value ? option->value : "");
    if (is_first && !is_man_page)
        puts("\n| Option | Effect |\n|---|---|");
    fputs(is_man_page ? ".TP\n" : "| ", stdout);
    print_text(label, true);
    fputs(is_man_page ? "\n" : " | ", stdout);
    print_text(option->help, true);
    puts(is_man_page ? "" : " |");
}

static bool takes(const cl_command *command, const cl_option *wanted)
{
    const cl_option *const *option = command->options;
    while (option && *option && *option != wanted)
        option++;
    return option && *option;
}

/* How many of the commands before `end`, or of all for NULL, take the option. */
static int count_takers(const cl_option *option, const cl_command *end)
{
    int count = 0;
    for (const cl_command *command = cl_commands(); command->name && command != end; command++)
        count += takes(command, option);
    return count;
}

static void print_command(const cl_command *command)
{
    print_heading(command->name, true);
    fputs(is_man_page ? "" : "\n", stdout);
    print_command_line(command->name, command->usage, NULL);
    print_paragraph(command->description);
    if (command->details)
        print_paragraph(command->details);

    char shared[512] = "";
    int own_count = 0;
    for (const cl_option *const *option = command->options; option && *option; option++) {
        size_t used = strlen(shared);
        if (count_takers(*option, NULL) < LEAST_TO_SHARE)
            print_option(*option, own_count++ == 0);
        else
            (void)snprintf(shared + used, sizeof shared - used, "%s `--%s`",
                           used ? "," : "Shared options:", (*option)->name);
    }
    if (*shared)
        print_paragraph(shared);
    fputs(is_man_page ? ".PP\n" : "\n", stdout);
    for (const cl_example *example = command->examples; example->words; example++)
        print_command_line("", example->words, example->effect);
}

static void print_shared_options(void)
{
    print_heading("Shared options", false);
    int count = 0;
    for (const cl_command *command = cl_commands(); command->name; command++) {
        for (const cl_option *const *option = command->options; option && *option; option++) {
            if (count_takers(*option, NULL) >= LEAST_TO_SHARE && !count_takers(*option, command))
                print_option(*option, count++ == 0);
        }
    }
}

void cl_print_command_reference(bool as_man_page)
{
    is_man_page = as_man_page;
    if (is_man_page)
        puts(".TH CRITLINE 1 \"\" \"" PACKAGE_STRING "\" \"User Commands\"\n.SH NAME\n"
             "critline \\- show why a run took as long as it did\n"
             ".SH SYNOPSIS\n.B critline\nCOMMAND [ARGUMENT...]\n.SH DESCRIPTION");
    else
        puts("<!-- `make reference` writes this page. -->\n# Commands");
    print_paragraph(introduction);

    puts(is_man_page ? ".SH COMMANDS" : "\n| Command | What it does |\n|---|---|");
    for (const cl_command *command = cl_commands(); command->name && !is_man_page; command++)
        printf("| [`%s`](#%s) | %s |\n", command->name, command->name, command->summary);
    for (const cl_command *command = cl_commands(); command->name; command++)
        print_command(command);
    print_shared_options();
    for (size_t i = 0; i < CL_COUNT(closing_sections); i++) {
        print_heading(closing_sections[i].title, false);
        print_paragraph(closing_sections[i].text);
    }
}
