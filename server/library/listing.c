#include "server/library/listing.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/intern.h"
#include "base/stand_in.h"
#include "importer/inputs.h"
#include "importer/runs/file_names.h"

/* Traces and exports can each be joined among themselves, but not with one another. */
typedef enum { TRACES, EXPORTS, FAMILY_COUNT } family;

typedef struct {
    size_t of[FAMILY_COUNT];
} run_counts;

typedef struct {
    const cl_listing_plan *plan;
    const cl_runs *runs;
    cl_buffer *out;
    cl_intern folders;           /* of the runs that could be joined with others */
    CL_VEC(run_counts) joinable; /* how many each has, by its number less 1 */
    run_counts joinable_total;
} lister;

const char *cl_listed_path(const char *found)
{
    return strncmp(found, "./", 2) == 0 ? found + 2 : found;
}

/* Files in a container are listed as runs.zip/a/prof_0.gz, which `import` takes too. */
static cl_file_path shown(const char *found)
{
    return cl_shown_path(cl_listed_path(found));
}

static void stamp_file(cl_stamp *stamp, const char *found)
{
    struct stat file;
    if (lstat(found, &file) == 0)
        cl_stamp_add(stamp, cl_listed_path(found), &file);
}

/* Other formats say themselves which logs make a run, so there is nothing to choose. */
static bool is_open_to_choice(const cl_run *run)
{
    return run->logs && run->logs->logs.items[0].header.movable;
}

static family family_of(const cl_run *run)
{
    return run->logs->logs.items[0].format->bundle ? EXPORTS : TRACES;
}

static int count_joinable(lister *all)
{
    for (size_t i = 0; i < all->runs->list.count; i++) {
        const cl_run *run = &all->runs->list.items[i];
        if (!is_open_to_choice(run))
            continue;
        uint32_t number = cl_intern_add_text(&all->folders, run->folder);
        if (!number || (number > all->joinable.count && cl_vec_resize(&all->joinable, number)))
            return -1;
        all->joinable.items[number - 1].of[family_of(run)]++;
        all->joinable_total.of[family_of(run)]++;
    }
    return 0;
}

static void offer_choice(const lister *all, const cl_run *run, cl_source *source)
{
    if (!is_open_to_choice(run))
        return;
    uint32_t number = cl_intern_find(&all->folders, run->folder, strlen(run->folder));
    if (run->log_count > 1) {
        source->other = CL_LIBRARY_SEPARATE;
    } else if (all->joinable.items[number - 1].of[family_of(run)] > 1) {
        source->other = CL_LIBRARY_ONE;
    } else if (all->plan->is_upload && all->joinable_total.of[family_of(run)] > 1) {
        source->other = CL_LIBRARY_ONE;
        source->scope = all->plan->top;
    }
}

static int copy_file(const char *from, const char *to, cl_error *error)
{
    int in = open(from, O_RDONLY | O_CLOEXEC);
    int out = in < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    int64_t copied = out < 0 ? -1 : cl_file_copy(in, out);
    int status =
        copied < 0 || fsync(out) ? cl_fail_errno(error, "%s: cannot keep a copy", from) : 0;
    if (in >= 0)
        close(in);
    if (out >= 0)
        close(out);
    return status;
}

/* What lies in a container is gone after the survey, so a profile is copied out. */
static int keep_profile(const lister *all, const cl_run *run, cl_source *source, cl_error *error)
{
    if (strcmp(source->key, cl_listed_path(run->key)) == 0)
        return 0;
    char name[32];
    (void)snprintf(name, sizeof name, "%s.db", cl_source_id(source->key).text);
    cl_field_add(&source->files, name);
    return copy_file(run->key, cl_file_path_join(all->plan->copies, name).text, error);
}

/* How much of its first file's name is the run's title, as "before" is of before_rank0.json. */
static int64_t title_length(const cl_run *run)
{
    const char *title = cl_file_name(run->name);
    const char *name = cl_file_name(run->key);
    size_t length = strlen(title);
    return length < cl_stem_length(name) && strncmp(title, name, length) == 0 ? (int64_t)length : 0;
}

/* `choice` is the one that made the run, or NULL. */
static int write_run(const lister *all, const cl_run *run, const cl_choice *choice, cl_error *error)
{
    cl_file_path key = shown(run->key);
    cl_file_path folder = shown(run->folder);
    cl_source source = {
        .kind = run->is_profile ? CL_SOURCE_PROFILE : CL_SOURCE_RUN,
        .key = key.text,
        .folder = folder.text,
        .scope = choice ? choice->scope : folder.text,
        .grouping = choice ? choice->grouping : CL_LIBRARY_AUTO,
        .is_first = run == all->runs->list.items,
        .log_count = (int64_t)run->log_count,
        .title_length = title_length(run),
    };
    if (!choice)
        offer_choice(all, run, &source);
    if (run->failure) {
        source.kind = CL_SOURCE_UNREADABLE;
        source.why = run->failure->message;
    } else if (choice) {
        source.why = choice->grouping == CL_LIBRARY_ONE ? "its logs were joined on request"
                                                        : "it was split off on request";
    } else if (source.other != source.grouping || !run->is_alone || run->log_count > 1) {
        source.why = run->is_profile ? "" : run->why;
    }
    for (size_t i = 0; i < run->files.count; i++)
        stamp_file(&source.stamp, run->files.items[i]);
    for (size_t i = 0; run->logs && i < cl_inputs_count(run->logs); i++)
        cl_field_add(&source.files, shown(cl_inputs_path(run->logs, i)).text);
    int status = run->is_profile ? keep_profile(all, run, &source, error) : 0;
    cl_source_write(&source, all->out);
    cl_buffer_free(&source.files);
    return status;
}

/* A choice for a whole upload comes before one for a folder in it. */
static const cl_choice *choice_for(const cl_listing_plan *plan, const cl_run *run)
{
    const cl_choice *found = NULL;
    if (!plan->choices.count || !run->logs)
        return NULL;
    cl_file_path folder = shown(run->folder);
    for (size_t i = 0; i < plan->choices.count; i++) {
        const cl_choice *choice = &plan->choices.items[i];
        if (plan->is_upload && strcmp(choice->scope, plan->top) == 0)
            return choice;
        if (is_open_to_choice(run) && strcmp(choice->scope, folder.text) == 0)
            found = choice;
    }
    /* Splitting a folder's runs leaves those of one log as they are. */
    return found && found->grouping == CL_LIBRARY_SEPARATE && run->log_count == 1 ? NULL : found;
}

/* NULL if there is no memory, and then the search remembers nothing. */
static cl_examined *memory_for(cl_choice_memory *memory, size_t place)
{
    if (place >= memory->count && cl_vec_resize(memory, place + 1))
        return NULL;
    if (!memory->items[place])
        memory->items[place] = cl_examined_new();
    return memory->items[place];
}

static int write_chosen(const lister *all, size_t place, family wanted, cl_error *error)
{
    const cl_choice *choice = &all->plan->choices.items[place];
    assert(choice);
    CL_VEC(const char *) paths = {0};
    int status = 0;
    for (size_t i = 0; i < all->runs->list.count; i++) {
        const cl_run *run = &all->runs->list.items[i];
        bool is_chosen = choice_for(all->plan, run) == choice && family_of(run) == wanted;
        size_t count = is_chosen ? cl_inputs_count(run->logs) : 0;
        for (size_t file = 0; file < count && !status; file++)
            status =
                cl_vec_push(&paths, cl_inputs_path(run->logs, file)) ? cl_fail_memory(error) : 0;
    }
    cl_run_search search = {
        .grouping = choice->grouping == CL_LIBRARY_ONE ? CL_GROUP_BY_FORCE : CL_GROUP_APART,
        .skips_links = true,
        .examined = memory_for(all->plan->memory, place * FAMILY_COUNT + wanted),
    };
    cl_runs chosen = {0};
    if (status == 0 && paths.count)
        status = cl_runs_find(paths.items, paths.count, &search, &chosen, error);
    for (size_t i = 0; i < chosen.list.count && !status; i++)
        status = write_run(all, &chosen.list.items[i], choice, error);
    cl_runs_free(&chosen);
    cl_vec_free(&paths);
    return status;
}

/* A folder that cannot be read may be a colleague's, and the library's own may be empty. A file of
 * another tool is no part of the run beside it, even if that warns of it. */
static bool needs_entry(const lister *all, const cl_unread_file *file)
{
    struct stat status;
    bool is_folder = lstat(file->path, &status) == 0 && S_ISDIR(status.st_mode);
    bool is_all_there_is = !all->runs->list.count && strcmp(all->plan->top, ".") != 0;
    return (!file->is_told || file->has_advice) && (!is_folder || is_all_there_is);
}

static const char *cause_of(const cl_unread_file *file)
{
    const char *rest = strstr(file->message, ": ");
    return rest ? rest : file->message;
}

static bool fail_alike(const cl_unread_file *a, const cl_unread_file *b)
{
    return a->is_told == b->is_told && strcmp(cause_of(a), cause_of(b)) == 0 &&
           strcmp(cl_folder_above(a->path).text, cl_folder_above(b->path).text) == 0;
}

/* Neighbours that fail alike share an entry, as the empty logs of a job that has died do. */
static void write_unread(const lister *all)
{
    const cl_unread_file *files = all->runs->unread.items;
    bool is_first = !all->runs->list.count;
    for (size_t i = 0, count; i < all->runs->unread.count; i += count) {
        count = 1;
        if (!needs_entry(all, &files[i]))
            continue;
        cl_file_path key = shown(files[i].path);
        cl_file_path folder = cl_folder_above(key.text);
        cl_source source = {CL_SOURCE_UNREADABLE, key.text, folder.text, .is_first = is_first};
        stamp_file(&source.stamp, files[i].path);
        for (; i + count < all->runs->unread.count && fail_alike(&files[i], &files[i + count]);
             count++)
            stamp_file(&source.stamp, files[i + count].path);
        cl_error problem;
        if (count == 1)
            cl_error_set(&problem, "%s", files[i].message);
        else
            cl_error_set(&problem, "%s (%zu files fail so)", files[i].message, count);
        source.why = problem.message;
        cl_source_write(&source, all->out);
        is_first = false;
    }
}

int cl_listing_write(const cl_listing_plan *plan, const cl_runs *runs, cl_buffer *listing,
                     cl_error *error)
{
    lister all = {.plan = plan, .runs = runs, .out = listing};
    int status = count_joinable(&all) ? cl_fail_memory(error) : 0;
    for (size_t i = 0; i < plan->choices.count && !status; i++) {
        for (family each = 0; each < FAMILY_COUNT && !status; each++)
            status = write_chosen(&all, i, each, error);
    }
    for (size_t i = 0; i < runs->list.count && !status; i++) {
        if (!choice_for(plan, &runs->list.items[i]))
            status = write_run(&all, &runs->list.items[i], NULL, error);
    }
    if (status == 0)
        write_unread(&all);
    cl_intern_free(&all.folders);
    cl_vec_free(&all.joinable);
    return status;
}
