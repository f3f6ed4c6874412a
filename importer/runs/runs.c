/* Takes a search through its steps, and makes a run of each draft. */
#include <stdio.h>
#include <stdlib.h>

#include "base/stand_in.h"
#include "importer/runs/drafts.h"
#include "importer/runs/file_names.h"

static char *push_copy(cl_paths *paths, const char *path)
{
    char *copy = strdup(path);
    if (copy && cl_vec_push(paths, copy) == 0)
        return copy;
    free(copy);
    return NULL;
}

static int add_nodes(cl_inputs *inputs, const runs_file *file, cl_log log)
{
    if (log.format->bundle) {
        log.header = (cl_log_header){.node = -1, .movable = true};
    } else if (file->is_named_rank) {
        log.header.node = file->rank;
        log.header.is_named_rank = true;
    }
    int64_t count = log.format->archive ? log.header.node_count : 1;
    for (int64_t i = 0; i < count; i++, log.header.node++) {
        if (cl_vec_push(&inputs->logs, log))
            return -1;
    }
    for (size_t i = 0; i < file->facts->members.count; i++) {
        if (!push_copy(&inputs->members, file->facts->members.items[i]))
            return -1;
    }
    return 0;
}

/* A supplement is no log, and that is no problem unless it began as a log does. */
static bool is_unreadable(const runs_facts *facts)
{
    const cl_format *format = facts->log.format;
    return facts->sort == RUNS_USELESS ||
           (facts->sort == RUNS_SUPPLEMENT && format && !format->sniffs_loosely);
}

static int add_input(cl_inputs *inputs, const runs_file *file)
{
    if (is_unreadable(file->facts)) {
        cl_warnings one = {0};
        cl_warn(&one, "unreadable_file", 1, "%s; the file is left out", file->facts->problem);
        cl_warnings_gather(&inputs->warnings, &one);
        cl_warnings_free(&one);
    }
    if (file->is_folder)
        return 0;
    cl_log log = file->facts->log;
    log.path = push_copy(&inputs->paths, log.path);
    if (!log.path || (log.supplements && cl_vec_push(&inputs->supplements, log)))
        return -1;
    return file->facts->sort == RUNS_LOG ? add_nodes(inputs, file, log) : 0;
}

static int compare_paths(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

/* Other formats fail if their logs clash, and bundles check their own times as they are loaded. */
static void warn_of_stranger(const runs_drafts *all, const runs_draft *one, cl_inputs *inputs)
{
    const runs_file *stranger = one->stranger;
    if (!stranger || runs_header(stranger)->cut || stranger->facts->log.format->bundle)
        return;
    cl_error reason;
    runs_say_why_parted(all->search, one->first, stranger, &reason);
    cl_warn(&inputs->warnings, "unrelated_logs", 1,
            "%s and %s seem to be of different runs, but are read as nodes of one: %s",
            runs_path(one->first), runs_path(stranger), reason.message);
}

/* A bundle checks for itself the times of processes that state no rank. */
static void warn_of_doubt(const runs_draft *one, cl_inputs *inputs)
{
    const runs_file *log = one->stranger ? NULL : runs_doubted_log(one->first);
    if (!log ||
        (log->facts->log.format->bundle && log->is_named_rank && log->doubt == RUNS_DOUBT_GAP))
        return;
    cl_error reason;
    runs_say_doubt(log, &reason);
    cl_warn(&inputs->warnings, "doubtful_run", 1,
            "%s and %s are read as ranks of one job, but may be of two: %s", runs_path(one->first),
            runs_path(log), reason.message);
}

/* A container's files are found one after another, so its warnings are taken once. */
static void warn_of_containers(const runs_draft *one, cl_inputs *inputs)
{
    const cl_warnings *last = NULL;
    for (size_t i = 0; i < one->files.count; i++) {
        const cl_warnings *own =
            cl_containers_warnings(inputs->containers, runs_path(one->files.items[i]));
        if (own && own != last) {
            cl_warnings_gather(&inputs->warnings, own);
            last = own;
        }
    }
}

static int make_inputs(const runs_drafts *all, const runs_draft *one, cl_run *run)
{
    cl_inputs *inputs = run->logs = calloc(1, sizeof *inputs);
    if (!inputs)
        return -1;
    inputs->containers = cl_containers_hold(all->search->containers);
    warn_of_containers(one, inputs);
    inputs->is_forced = all->search->options->grouping == CL_GROUP_BY_FORCE;
    for (size_t i = 0; i < one->files.count; i++) {
        if (add_input(inputs, one->files.items[i]))
            return -1;
    }
    assert(inputs->paths.items);
    qsort(inputs->paths.items, inputs->paths.count, sizeof(char *), compare_paths);
    warn_of_stranger(all, one, inputs);
    warn_of_doubt(one, inputs);
    cl_error clash;
    if (cl_inputs_check_run(inputs, &clash) == 0)
        return inputs->warnings.failed ? -1 : 0;
    cl_inputs_free(inputs);
    run->logs = NULL;
    if (!(run->failure = malloc(sizeof clash)))
        return -1;
    *run->failure = clash;
    return 0;
}

/* The logs come first, in order of name. */
static int list_files(const runs_draft *one, cl_run *run)
{
    for (size_t i = 0; i < one->files.count; i++) {
        const runs_file *file = one->files.items[i];
        run->log_count += file->facts->sort == RUNS_LOG;
        if (!file->is_folder && !push_copy(&run->files, runs_path(file)))
            return -1;
    }
    qsort(run->files.items, run->log_count, sizeof(char *), compare_paths);
    for (size_t i = 0; i < run->log_count; i++) {
        const cl_paths *members = &one->files.items[i]->facts->members;
        for (size_t member = 0; member < members->count; member++) {
            if (!push_copy(&run->files, members->items[member]))
                return -1;
        }
    }
    run->key = strdup(run->files.items[0]);
    return run->key ? 0 : -1;
}

/* How much of a folder's path is that of one which holds the other folder too. */
static size_t shared_length(const char *folder, size_t length, const char *other)
{
    while (length && (strncmp(folder, other, length) || (other[length] && other[length] != '/'))) {
        const char *slash = memrchr(folder, '/', length);
        length = slash ? (size_t)(slash - folder) : 0;
    }
    return length;
}

static int place(const runs_drafts *all, const runs_draft *one, cl_run *run)
{
    const cl_intern *folders = &all->search->folders;
    const char *folder = cl_intern_get(folders, one->first->folder);
    size_t length = strlen(folder);
    run->is_nested = true;
    for (size_t i = 0; i < CL_MAX(run->log_count, (size_t)1); i++) {
        const runs_file *log = one->files.items[i];
        if (!log->is_copy)
            length = shared_length(folder, length, cl_intern_get(folders, log->folder));
        run->is_nested &= log->is_nested;
    }
    run->folder = length ? strndup(folder, length) : strdup(*folder == '/' ? "/" : ".");
    if (!run->folder)
        return -1;
    uint32_t number = cl_intern_find(folders, run->folder, strlen(run->folder));
    const runs_draft_numbers *here = &all->by_folder.items[number];
    run->is_alone = !here->count || (here->count == 1 && here->items[0] + 1 == one->first->run);
    return 0;
}

/* The run of logs that this one is most likely to be mistaken for, or NULL. It has the same format,
 * and only the first few are tried. */
static const runs_draft *neighbour_of(const runs_drafts *all, const runs_draft *one)
{
    enum { MOST_TRIED = 64 };
    const runs_draft_numbers *near = &all->by_folder.items[one->first->folder];
    near = near->count > 1 || one->first->is_nested ? near : &all->unnested;
    for (size_t i = 0; i < near->count && i < MOST_TRIED; i++) {
        const runs_draft *other = &all->drafts.items[near->items[i]];
        if (other != one &&
            strcmp(other->first->facts->log.format->name, one->first->facts->log.format->name) == 0)
            return other;
    }
    return NULL;
}

static int explain(const runs_drafts *all, const runs_draft *one, cl_run *run)
{
    cl_buffer why = {0};
    const runs_draft *other = run->is_profile ? NULL : neighbour_of(all, one);
    if (run->is_profile)
        cl_buffer_add_text(&why, "it is a profile");
    else if (one->stranger)
        cl_buffer_printf(&why, "its %zu logs were given as one run", run->log_count);
    else
        runs_say_why_grouped(one->first, &why);
    if (other) {
        cl_error reason;
        runs_say_why_parted(all->search, other->first, one->first, &reason);
        cl_buffer_printf(&why, "; %s is of another run: %s", cl_file_name(runs_path(other->first)),
                         reason.message);
        run->repeats_rank = other->first->folder == one->first->folder && one->first->rank >= 0 &&
                            runs_shared_seat(all->search, other->first, one->first);
    }
    run->is_judged = !run->is_profile && !one->stranger && one->first->size > 1 &&
                     runs_header(one->first)->movable;
    run->why = cl_buffer_text(&why) ? strdup(cl_buffer_text(&why)) : NULL;
    cl_buffer_free(&why);
    return run->why ? 0 : -1;
}

static int add_run(const runs_drafts *all, const runs_draft *one, cl_runs *runs)
{
    if (cl_vec_push(&runs->list, (cl_run){0}))
        return -1;
    cl_run *run = cl_vec_last(&runs->list);
    run->is_profile = one->first->facts->sort == RUNS_PROFILE;
    return list_files(one, run) || place(all, one, run) || explain(all, one, run) ||
           (!run->is_profile && make_inputs(all, one, run));
}

static int add_unread(cl_runs *runs, const runs_file *file)
{
    cl_unread_file unread = {strdup(runs_path(file)),
                             NULL,
                             file->is_named,
                             file->run != 0,
                             file->facts->is_foreign || file->facts->log.needs_export,
                             file->is_nested};
    if (is_unreadable(file->facts))
        unread.message = strdup(file->facts->problem);
    else if (asprintf(&unread.message, "%s: %s", cl_shown_path(runs_path(file)).text,
                      cl_supplement->alone) < 0)
        unread.message = NULL;
    if (unread.path && unread.message && cl_vec_push(&runs->unread, unread) == 0)
        return 0;
    free(unread.path);
    free(unread.message);
    return -1;
}

static int say_parting(const runs_drafts *all, cl_runs *runs)
{
    if (all->drafts.count < 2 || all->drafts.items[1].first->facts->sort != RUNS_LOG)
        return 0;
    const runs_file *a = all->drafts.items[0].first;
    const runs_file *b = all->drafts.items[1].first;
    cl_error reason;
    runs_say_why_parted(all->search, a, b, &reason);
    cl_error_prefix(&reason, "%s and %s are logs of different runs", runs_path(a), runs_path(b));
    runs->parting = strdup(reason.message);
    return runs->parting ? 0 : -1;
}

/* A folder's profiles come after its logs, so that the first run is the one that it stands for. */
static int compare_drafts(const void *left, const void *right)
{
    const runs_file *a = (*(runs_draft *const *)left)->files.items[0];
    const runs_file *b = (*(runs_draft *const *)right)->files.items[0];
    bool a_is_profile = a->facts->sort == RUNS_PROFILE;
    bool b_is_profile = b->facts->sort == RUNS_PROFILE;
    if (a->operand != b->operand)
        return CL_COMPARE(a->operand, b->operand);
    if (a_is_profile != b_is_profile)
        return CL_COMPARE(a_is_profile, b_is_profile);
    return CL_COMPARE(a->order, b->order);
}

static int add_runs(const runs_drafts *all, cl_runs *runs)
{
    CL_VEC(runs_draft *) ordered = {0};
    int status = 0;
    for (size_t i = 0; i < all->drafts.count && !status; i++)
        status = cl_vec_push(&ordered, &all->drafts.items[i]);
    if (ordered.count)
        qsort(ordered.items, ordered.count, sizeof(runs_draft *), compare_drafts);
    for (size_t i = 0; i < ordered.count && !status; i++)
        status = add_run(all, ordered.items[i], runs);
    cl_vec_free(&ordered);
    return status;
}

/* Files that are of no use come before supplements that lack a run, as they may be its logs. */
static int list_unread(const runs_search *search, cl_runs *runs)
{
    for (size_t i = 0; i < search->files.count; i++) {
        const runs_file *file = &search->files.items[i];
        if (is_unreadable(file->facts) && add_unread(runs, file))
            return -1;
    }
    for (size_t i = 0; i < search->files.count; i++) {
        const runs_file *file = &search->files.items[i];
        if (!is_unreadable(file->facts) && !file->run && add_unread(runs, file))
            return -1;
    }
    return 0;
}

/* Runs whose logs lie in a folder for each host can share the one above, which has no logs. */
static int mark_shared_folders(cl_runs *runs)
{
    cl_intern folders = {0};
    cl_map first_runs = {0}; /* places in the list plus 1, by a folder's number */
    int status = 0;
    for (size_t i = 0; i < runs->list.count && !status; i++) {
        cl_run *run = &runs->list.items[i];
        if (run->is_profile || !run->is_alone)
            continue;
        uint32_t number = cl_intern_add_text(&folders, run->folder);
        uint32_t first = cl_map_get(&first_runs, number);
        if (first)
            run->is_alone = runs->list.items[first - 1].is_alone = false;
        else
            status = number ? cl_map_put(&first_runs, number, (uint32_t)i + 1) : -1;
    }
    cl_intern_free(&folders);
    cl_map_free(&first_runs);
    return status;
}

static int assemble(runs_search *search, cl_runs *runs, cl_error *error)
{
    runs_drafts all = {.search = search};
    bool failed = runs_make_drafts(&all) || add_runs(&all, runs) || say_parting(&all, runs) ||
                  list_unread(search, runs) || mark_shared_folders(runs) || runs_give_titles(runs);
    runs_free_drafts(&all);
    return failed ? cl_fail_memory(error) : 0;
}

int cl_runs_find(const char *const *paths, size_t count, const cl_run_search *options,
                 cl_runs *runs, cl_error *error)
{
    *runs = (cl_runs){.containers = options->containers ? cl_containers_hold(options->containers)
                                                        : cl_containers_new()};
    if (!runs->containers)
        return cl_fail_memory(error);
    runs_search search = {options, .containers = runs->containers,
                          .examined = options->examined ? options->examined : cl_examined_new()};
    if (!search.examined)
        return cl_fail_memory(error);
    runs_begin_examining(search.examined);
    bool failed = runs_walk(&search, paths, count, error) || runs_group(&search, error) ||
                  assemble(&search, runs, error);
    runs_end_examining(search.examined);
    runs->passed_over = search.passed_over;
    if (!options->examined)
        cl_examined_free(search.examined);
    cl_vec_free(&search.files);
    cl_intern_free(&search.folders);
    cl_map_free(&search.seats);
    return failed ? -1 : 0;
}

int cl_run_take_logs(cl_run *run, cl_inputs **logs, cl_error *error)
{
    assert(run->logs || run->failure);
    *logs = run->logs;
    run->logs = NULL;
    if (!run->failure)
        return 0;
    *error = *run->failure;
    return -1;
}

int cl_runs_explain_none(const cl_runs *runs, cl_error *error)
{
    if (runs->unread.count)
        return cl_fail(error, "%s", runs->unread.items[0].message);
    if (runs->list.count)
        return cl_fail(error, "%s: it is a profile already, and no log", runs->list.items[0].key);
    return cl_fail(error, "no logs were named");
}

static void free_run(cl_run *run)
{
    for (size_t i = 0; i < run->files.count; i++)
        free(run->files.items[i]);
    cl_vec_free(&run->files);
    free(run->name);
    free(run->key);
    free(run->folder);
    free(run->why);
    free(run->failure);
    cl_inputs_free(run->logs);
}

void cl_runs_remove(cl_runs *runs, size_t index)
{
    assert(index < runs->list.count);
    cl_run *run = &runs->list.items[index];
    free_run(run);
    memmove(run, run + 1, (--runs->list.count - index) * sizeof *run);
}

void cl_runs_free(cl_runs *runs)
{
    for (size_t i = 0; i < runs->list.count; i++)
        free_run(&runs->list.items[i]);
    for (size_t i = 0; i < runs->unread.count; i++) {
        free(runs->unread.items[i].path);
        free(runs->unread.items[i].message);
    }
    cl_vec_free(&runs->list);
    cl_vec_free(&runs->unread);
    free(runs->parting);
    free(runs->passed_over);
    runs->parting = runs->passed_over = NULL;
    cl_containers_release(runs->containers);
    runs->containers = NULL;
}
