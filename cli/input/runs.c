#include "cli/input/runs.h"

#include <string.h>

#include "base/stand_in.h"
#include "base/terminal.h"
#include "cli/input/importing.h"

enum { MOST_LISTED = 12 };

const cl_option cl_one_run_option = {
    .name = "one-run",
    .help = "read all the logs as the nodes of one run, even if they seem to be of several",
};

const cl_option cl_separate_runs_option = {
    .name = "separate-runs",
    .help = "take each log for a run of its own, even if some seem to be ranks of one job",
};

const cl_option cl_run_option = {
    .name = "run",
    .type = CL_OPTION_TEXT,
    .value = "NAME",
    .help = "if the input holds several runs, take only the one of this name",
};

static cl_grouping chosen_grouping(const cl_arguments *arguments)
{
    if (cl_option_given(arguments, &cl_one_run_option))
        return CL_GROUP_BY_FORCE;
    return cl_option_given(arguments, &cl_separate_runs_option) ? CL_GROUP_APART
                                                                : CL_GROUP_BY_CONTENT;
}

static void add_names(const cl_runs *runs, cl_buffer *out)
{
    size_t count = CL_MIN(runs->list.count, (size_t)MOST_LISTED);
    for (size_t i = 0; i < count; i++)
        cl_buffer_printf(out, "%s%s", i ? ", " : "", runs->list.items[i].name);
    if (count < runs->list.count)
        cl_buffer_printf(out, " and %zu more", runs->list.count - count);
}

static int keep_named_run(cl_runs *runs, const char *name, cl_error *error)
{
    for (size_t i = 0; i < runs->list.count; i++) {
        if (strcmp(runs->list.items[i].name, name) == 0) {
            while (runs->list.count > i + 1)
                cl_runs_remove(runs, runs->list.count - 1);
            while (runs->list.count > 1)
                cl_runs_remove(runs, runs->list.count - 2);
            return 0;
        }
    }
    cl_buffer names = {0};
    add_names(runs, &names);
    int status =
        cl_buffer_text(&names)
            ? cl_fail_as(error, CL_NOT_FOUND, "--run: no run is named '%s'; there %s %s", name,
                         runs->list.count > 1 ? "are" : "is only", cl_buffer_text(&names))
            : cl_fail_memory(error);
    cl_buffer_free(&names);
    return status;
}

/* A wildcard often matches the profile that the last import wrote. But to import a profile that is
 * packed is to unpack it. */
static int drop_profiles(cl_runs *runs, cl_error *error)
{
    bool has_logs = false;
    for (size_t i = 0; i < runs->list.count; i++)
        has_logs |= !runs->list.items[i].is_profile;
    if (!has_logs && runs->list.count &&
        cl_containers_stamp(runs->containers, runs->list.items->key))
        return 0;
    if (!has_logs)
        return cl_runs_explain_none(runs, error);
    for (size_t i = runs->list.count; i > 0; i--) {
        if (runs->list.items[i - 1].is_profile)
            cl_runs_remove(runs, i - 1);
    }
    return 0;
}

/* To name logs for an import is to say that they go together. But a tree of folders says no such
 * thing, and nor does one folder that has several captures of a rank. */
static bool were_given_together(const cl_runs *runs, size_t operand_count)
{
    for (size_t i = 0; i < runs->list.count; i++) {
        const cl_run *run = &runs->list.items[i];
        if (run->is_nested || (operand_count == 1 && run->repeats_rank))
            return false;
    }
    return true;
}

static void list_runs(const cl_runs *runs)
{
    size_t count = CL_MIN(runs->list.count, (size_t)MOST_LISTED);
    for (size_t i = 0; i < count; i++) {
        const cl_run *run = &runs->list.items[i];
        cl_file_path first = cl_shown_path(run->key);
        bool has_second = run->log_count > 1 && run->files.count > 1;
        cl_file_path second = cl_shown_path(has_second ? run->files.items[1] : "");
        if (has_second && run->log_count == 2)
            cl_tell("  %s: %s and %s", run->name, first.text, second.text);
        else if (has_second)
            cl_tell("  %s: %s, %s and %zu more", run->name, first.text, second.text,
                    run->log_count - 2);
        else if (run->log_count > 1)
            cl_tell("  %s: %s and %zu more", run->name, first.text, run->log_count - 1);
        else
            cl_tell("  %s: %s", run->name, first.text);
    }
    if (count < runs->list.count)
        cl_tell("  and %zu more", runs->list.count - count);
}

static void tell_of_several(const cl_runs *runs)
{
    cl_tell("the input holds %zu runs:", runs->list.count);
    list_runs(runs);
    if (runs->parting)
        cl_tell("%s", runs->parting);
}

static int refuse_several(const cl_arguments *arguments, const cl_runs *runs, cl_error *error)
{
    tell_of_several(runs);
    bool may_join = runs->parting && chosen_grouping(arguments) == CL_GROUP_BY_CONTENT;
    return cl_fail_as(error, CL_BAD_PARAMETER,
                      "this command takes one run: give only its files, or --run NAME%s. `critline "
                      "serve` shows them all, and `critline diff` compares two",
                      may_join ? "; if they are of one run after all, give --one-run" : "");
}

/* Logs that state their nodes and their run's size leave nothing to decide, and nothing to say. */
void cl_tell_decision(const cl_arguments *arguments, const cl_runs *runs)
{
    if (cl_option_given(arguments, &cl_quiet_option))
        return;
    if (runs->passed_over)
        cl_tell("%s holds logs too, which are left out; name that folder to read them",
                runs->passed_over);
    if (chosen_grouping(arguments) != CL_GROUP_BY_CONTENT)
        return;
    if (runs->list.count > 1 && runs->parting) {
        tell_of_several(runs);
        cl_tell("to read all the logs as one run, give --one-run");
    }
    size_t told = 0;
    for (size_t i = 0; i < runs->list.count && told < MOST_LISTED; i++) {
        const cl_run *run = &runs->list.items[i];
        if (run->is_judged)
            cl_tell("%s is one run, as %.*s%s", run->name, (int)strcspn(run->why, ";"), run->why,
                    told++ ? "" : "; --separate-runs would part them");
    }
}

typedef struct {
    const char *const *paths;
    size_t count;
    const char *name; /* of the run to take, or NULL */
    cl_appetite appetite;
    cl_run_search search;
    cl_runs *runs;
} request;

static int find_once(const request *asked, cl_runs *runs, cl_error *error)
{
    if (cl_runs_find(asked->paths, asked->count, &asked->search, runs, error))
        return -1;
    if (asked->appetite == CL_IMPORTS_ONE_RUN && drop_profiles(runs, error))
        return -1;
    return asked->name && runs->list.count ? keep_named_run(runs, asked->name, error) : 0;
}

/* It is a job of its own because it may have to unpack containers, or wait for a pipe. */
static int find(void *context, cl_progress *progress, cl_error *error)
{
    request *asked = context;
    cl_runs *runs = asked->runs;
    asked->search.progress = progress;
    asked->search.examined = cl_examined_new();
    asked->search.containers = cl_containers_new();
    bool has_memory = asked->search.examined && asked->search.containers;
    int status = has_memory ? find_once(asked, runs, error) : cl_fail_memory(error);
    if (!status && asked->appetite == CL_IMPORTS_ONE_RUN && runs->list.count > 1 &&
        asked->search.grouping == CL_GROUP_BY_CONTENT && were_given_together(runs, asked->count)) {
        cl_runs_free(runs);
        asked->search.grouping = CL_GROUP_AS_ONE;
        status = find_once(asked, runs, error);
    }
    cl_examined_free(asked->search.examined);
    cl_containers_release(asked->search.containers);
    return status;
}

int cl_choose_runs(const cl_arguments *arguments, const char *const *paths, size_t count,
                   cl_appetite appetite, cl_runs *runs, cl_error *error)
{
    *runs = (cl_runs){0};
    if (cl_option_given(arguments, &cl_one_run_option) &&
        cl_option_given(arguments, &cl_separate_runs_option))
        return cl_fail_usage(error, "--one-run does not go with --separate-runs");
    request asked = {paths, count, cl_option_text(arguments, &cl_run_option, NULL),
                     .appetite = appetite};
    asked.search.grouping = chosen_grouping(arguments);
    asked.search.wants_one = appetite != CL_TAKES_ALL_RUNS && !asked.name;
    asked.runs = runs;
    if (cl_run_job(arguments, find, &asked, NULL, error))
        return -1;
    bool takes_one = appetite != CL_TAKES_ALL_RUNS;
    if (takes_one && !runs->list.count)
        return cl_runs_explain_none(runs, error);
    bool is_refused = takes_one && runs->list.count > 1;
    if (!is_refused)
        cl_tell_decision(arguments, runs);
    for (size_t i = 0; i < runs->unread.count && takes_one; i++) {
        if (is_refused || !runs->unread.items[i].is_told)
            cl_print_warning(NULL, runs->unread.items[i].message, "unreadable_file", 1);
    }
    return is_refused ? refuse_several(arguments, runs, error) : 0;
}
