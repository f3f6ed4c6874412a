/* Lists the files under the paths that matter: logs, supplements, profiles, and those that seem
 * meant as logs. Folders wait in a queue, so depth costs no stack, and none is read twice. */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include "analysis/passes/sidecar.h"
#include "base/folders.h"
#include "base/text.h"
#include "importer/nsight/report.h"
#include "importer/runs/file_names.h"
#include "importer/runs/search.h"

typedef struct {
    char *path;
    uint64_t identity;
    bool is_nested;    /* it was not named */
    bool is_container; /* it becomes a folder only if it is wanted */
} waiting_folder;

typedef struct {
    runs_search *search;
    size_t operand;
    CL_VEC(waiting_folder) queue;
    cl_map seen; /* folders, by identity */
    runs_facts
        *foreign; /* the first file of a format that is only named, in the folder being read */
} walk;

/* How a file was come upon. */
typedef enum { NAMED, IN_NAMED_FOLDER, NESTED } finding;

static uint64_t identity_of(const struct stat *folder)
{
    uint64_t numbers[] = {folder->st_dev, folder->st_ino};
    return XXH3_64bits(numbers, sizeof numbers);
}

static size_t folder_length(const char *path, size_t length)
{
    const char *slash = memrchr(path, '/', length);
    return slash ? (size_t)(slash - path) + (slash == path) : 0;
}

/* Files in folders such as rank0/ and rank1/ count as lying side by side in the one above. */
static uint32_t folder_number(runs_search *search, const char *path, finding how)
{
    size_t length = folder_length(path, strlen(path));
    size_t above = folder_length(path, length);
    size_t name = above + (path[above] == '/');
    if (how == NESTED && name < length && cl_rank_of_folder(path + name, length - name) >= 0)
        length = above;
    return length ? cl_intern_add(&search->folders, path, length)
                  : cl_intern_add_text(&search->folders, ".");
}

/* `facts` is NULL if there was no memory for them. */
static int keep(walk *walking, runs_facts *facts, finding how, cl_error *error)
{
    runs_search *search = walking->search;
    runs_file file = {
        .facts = facts,
        .order = search->files.count,
        .operand = walking->operand,
        .folder = facts ? folder_number(search, facts->log.path, how) : 0,
        .is_named = how == NAMED,
        .is_nested = how == NESTED,
        .rank = -1,
    };
    return !file.folder || cl_vec_push(&search->files, file) ? cl_fail_memory(error) : 0;
}

static int keep_problem(walk *walking, const char *path, const cl_error *problem, finding how,
                        cl_error *error)
{
    return keep(walking, runs_note_problem(walking->search->examined, path, problem), how, error);
}

static int keep_folder_problem(walk *walking, const char *path, const cl_error *problem,
                               finding how, cl_error *error)
{
    if (keep_problem(walking, path, problem, how, error))
        return -1;
    cl_vec_last(&walking->search->files)->is_folder = true;
    return 0;
}

/* A folder may hold anything, so a file in one is only a lost log if it is named like a log. */
static bool is_named_like_a_log(const char *path)
{
    static const char *const endings[] = {".gz",   ".zst",    ".xz",      ".bz2",
                                          ".prof", ".sqlite", ".pftrace", ".perfetto-trace"};
    for (size_t i = 0; i < CL_COUNT(endings); i++) {
        if (cl_ends_with(path, endings[i]))
            return true;
    }
    return false;
}

static bool is_lost_log(const cl_log *log)
{
    return (log->format && !log->format->sniffs_loosely) || is_named_like_a_log(log->path) ||
           (log->needs_export && !nsight_report_is_exported(log->path));
}

static int queue_folder(walk *walking, const char *path, const struct stat *folder, bool is_nested,
                        cl_error *error)
{
    waiting_folder waiting = {strdup(path), identity_of(folder), is_nested,
                              S_ISREG(folder->st_mode)};
    if (waiting.path && cl_vec_push(&walking->queue, waiting) == 0)
        return 0;
    free(waiting.path);
    return cl_fail_memory(error);
}

static bool is_link(const char *path)
{
    struct stat file;
    return lstat(path, &file) == 0 && S_ISLNK(file.st_mode);
}

static cl_file_path folder_of(const char *path)
{
    cl_file_path folder;
    (void)snprintf(folder.text, sizeof folder.text, "%.*s", (int)folder_length(path, strlen(path)),
                   path);
    return folder;
}

static bool has_linked_member(const cl_paths *members)
{
    for (size_t i = 0; i < members->count; i++) {
        if (is_link(members->items[i]))
            return true;
    }
    return members->count && is_link(folder_of(*cl_vec_last(members)).text);
}

/* The folder of an archive's members has files for each thread, and no logs. */
static int pass_members_by(walk *walking, const cl_paths *members)
{
    struct stat folder;
    if (members->count < 2 || stat(folder_of(*cl_vec_last(members)).text, &folder))
        return 0;
    return cl_map_put(&walking->seen, identity_of(&folder), 1);
}

static int add_file(walk *walking, const char *path, const struct stat *file, finding how,
                    cl_error *error)
{
    runs_facts *facts = runs_examine(walking->search->examined, path, file);
    if (!facts || pass_members_by(walking, &facts->members))
        return cl_fail_memory(error);
    if (walking->search->options->skips_links && has_linked_member(&facts->members)) {
        cl_error problem;
        cl_error_set(&problem, "%s: some of its files are symbolic links, which are not followed",
                     path);
        return keep_problem(walking, path, &problem, how, error);
    }
    if (facts->is_container && (how == NAMED || cl_is_named_like_a_container(path)))
        return queue_folder(walking, path, file, how != NAMED, error);
    bool matters = facts->sort != RUNS_USELESS || how == NAMED || is_lost_log(&facts->log);
    if (!matters && facts->is_foreign && !walking->foreign)
        walking->foreign = facts;
    return matters ? keep(walking, facts, how, error) : 0;
}

/* A zip file of one folder stands for that folder, and not for one that holds it. */
static void enter_only_folder(cl_file_path *folder)
{
    struct dirent **entries = NULL;
    int count = scandir(folder->text, &entries, cl_is_visible, NULL);
    cl_file_path inner = count == 1 ? cl_file_path_join(folder->text, entries[0]->d_name) : *folder;
    struct stat status;
    if (stat(inner.text, &status) == 0 && S_ISDIR(status.st_mode))
        *folder = inner;
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
}

/* Takes a container, a pipe, or a path that leads into a container. */
static int add_container(walk *walking, const char *path, finding how, cl_error *error)
{
    runs_search *search = walking->search;
    cl_file_path content;
    cl_error problem;
    struct stat file;
    cl_progress *progress = search->options->progress;
    int found =
        how == NAMED
            ? cl_containers_open(search->containers, path, progress, &content, &problem)
            : cl_containers_open_found(search->containers, path, progress, &content, &problem);
    if (cl_progress_check(progress, error))
        return -1;
    if (found > 0 && !cl_container_prefix(path))
        enter_only_folder(&content);
    if (found == 0 || (found > 0 && (stat(content.text, &file) || cl_is_container(content.text))))
        found = cl_fail(&problem, "it changed while it was read");
    if (found < 0) {
        cl_error_prefix(&problem, "%s", strcmp(path, "-") == 0 ? "stdin" : path);
        return keep_problem(walking, path, &problem, how, error);
    }
    return S_ISDIR(file.st_mode) ? queue_folder(walking, content.text, &file, how != NAMED, error)
                                 : add_file(walking, content.text, &file, how, error);
}

static bool is_passed_by(const cl_run_search *options, const char *path, const struct stat *file,
                         finding how)
{
    if (S_ISDIR(file->st_mode))
        return how != NAMED && cl_ends_with(path, CL_SIDECAR_SUFFIX);
    if (S_ISREG(file->st_mode))
        return options->passes_by && options->passes_by(options->context, path, file);
    return S_ISLNK(file->st_mode);
}

/* Every path that is named or found comes through here. */
static int add_path(walk *walking, const char *path, finding how, cl_error *error)
{
    const cl_run_search *options = walking->search->options;
    if (cl_progress_check(options->progress, error))
        return -1;
    if (how == NAMED && (cl_is_pipe(path) || cl_container_prefix(path)))
        return add_container(walking, path, how, error);
    struct stat file;
    cl_error problem;
    if (options->skips_links && how != NAMED ? lstat(path, &file) : stat(path, &file))
        cl_error_set_errno(&problem, "%s", path);
    else if (is_passed_by(options, path, &file, how))
        return 0;
    else if (S_ISREG(file.st_mode))
        return add_file(walking, path, &file, how, error);
    else if (!S_ISDIR(file.st_mode))
        cl_error_set(&problem, "%s: not a regular file", path);
    else
        return queue_folder(walking, path, &file, how != NAMED, error);
    bool matters = how == NAMED || is_named_like_a_log(path);
    return matters ? keep_problem(walking, path, &problem, how, error) : 0;
}

static bool has_log_from(const runs_search *search, size_t first)
{
    for (size_t i = first; i < search->files.count; i++) {
        if (search->files.items[i].facts->sort == RUNS_LOG)
            return true;
    }
    return false;
}

static int read_folder(walk *walking, waiting_folder folder, cl_error *error)
{
    if (cl_map_put(&walking->seen, folder.identity, 1))
        return cl_fail_memory(error);
    struct dirent **entries = NULL;
    int count = scandir(folder.path, &entries, cl_is_visible, versionsort);
    if (count < 0) {
        cl_error problem;
        cl_error_set_errno(&problem, "%s", folder.path);
        return keep_folder_problem(walking, folder.path, &problem,
                                   folder.is_nested ? NESTED : NAMED, error);
    }
    const char *separator = cl_ends_with(folder.path, "/") ? "" : "/";
    finding how = folder.is_nested ? NESTED : IN_NAMED_FOLDER;
    size_t before = walking->search->files.count;
    walking->foreign = NULL;
    int status = 0;
    for (int i = 0; i < count; i++) {
        char *path = NULL;
        if (!status && asprintf(&path, "%s%s%s", folder.path, separator, entries[i]->d_name) < 0)
            status = cl_fail_memory(error);
        else if (!status)
            status = add_path(walking, path, how, error);
        free(path);
        free(entries[i]);
    }
    free(entries);

    /* A profiler may write several formats at once, and then those that cannot be read are no loss.
     */
    if (!status && walking->foreign && !has_log_from(walking->search, before))
        status = keep(walking, walking->foreign, how, error);
    return status;
}

/* A profile that lies beside logs was most likely made from them. */
static void drop_profiles_from(runs_search *search, size_t first)
{
    size_t kept = first;
    for (size_t i = first; i < search->files.count; i++) {
        if (search->files.items[i].facts->sort == RUNS_PROFILE)
            continue;
        search->files.items[kept] = search->files.items[i];
        search->files.items[kept].order = kept;
        kept++;
    }
    search->files.count = kept;
}

/* The anchor of the OTF2 archive that would have this folder or file among its members. */
static cl_file_path anchor_for(const char *member)
{
    size_t length = strlen(member);
    while (length > 1 && member[length - 1] == '/')
        length--;
    if (cl_ends_with(member, ".def") || cl_ends_with(member, ".marker"))
        length = (size_t)(strrchr(member, '.') - member);
    cl_file_path anchor;
    (void)snprintf(anchor.text, sizeof anchor.text, "%.*s.otf2", (int)length, member);
    return anchor;
}

/* `losses` is NULL unless the folder stands for a container. */
static void explain_empty(const char *path, const cl_warnings *losses, cl_error *problem)
{
    cl_file_path anchor = anchor_for(path);
    if (losses && losses->list.count)
        cl_error_set(problem, "%s; what could be read holds no logs",
                     losses->list.items[0].message);
    else if (losses)
        cl_error_set(problem, "%s: the container holds no logs", path);
    else if (access(anchor.text, F_OK) == 0)
        cl_error_set(problem, "%s: the folder is only a part of an OTF2 archive; give %s", path,
                     anchor.text);
    else
        cl_error_set(problem, "%s: the folder holds no logs", path);
}

static int add_operand(walk *walking, const char *path, cl_error *error)
{
    runs_search *search = walking->search;
    size_t before = search->files.count;
    int status = add_path(walking, path, NAMED, error);
    bool is_new = false;              /* it is a folder that no earlier path led to */
    const cl_warnings *losses = NULL; /* of its container */
    bool has_enough = false;
    for (size_t i = 0; i < walking->queue.count; i++) {
        waiting_folder folder = walking->queue.items[i];
        if (!folder.is_nested && !folder.is_container) {
            is_new = !cl_map_get(&walking->seen, folder.identity);
            losses = cl_containers_warnings(search->containers, folder.path);
        }
        bool is_wanted = !(has_enough && folder.is_nested);
        if (!status && is_wanted && folder.is_container)
            status = add_container(walking, folder.path, folder.is_nested ? NESTED : NAMED, error);
        else if (!status && is_wanted && !cl_map_get(&walking->seen, folder.identity))
            status = read_folder(walking, folder, error);
        else if (!status && !folder.is_container && !cl_map_get(&walking->seen, folder.identity))
            runs_note_passed_over(search, folder.path);
        if (!folder.is_nested)
            has_enough = search->options->wants_one && has_log_from(search, before);
        free(folder.path);
    }
    walking->queue.count = 0;
    if (has_enough)
        drop_profiles_from(search, before);
    if (status || !is_new || search->files.count > before)
        return status;
    cl_error problem;
    explain_empty(path, losses, &problem);
    return keep_folder_problem(walking, path, &problem, NAMED, error);
}

/* A wildcard that matches profiles matches the folders of their results too. */
static bool is_results_of_operand(const char *const *paths, size_t count, const char *folder)
{
    if (!cl_ends_with(folder, CL_SIDECAR_SUFFIX))
        return false;
    size_t length = strlen(folder) - strlen(CL_SIDECAR_SUFFIX);
    for (size_t i = 0; i < count; i++) {
        if (strlen(paths[i]) == length && memcmp(paths[i], folder, length) == 0)
            return true;
    }
    return false;
}

/* A wildcard that matches an archive's anchor matches its members too. */
static bool is_member_of_operand(const char *const *paths, size_t count, const char *path)
{
    cl_file_path anchor = anchor_for(path);
    struct stat member;
    if (access(anchor.text, F_OK) || stat(path, &member))
        return false;
    bool may_be_member =
        S_ISDIR(member.st_mode) || cl_ends_with(path, ".def") || cl_ends_with(path, ".marker");
    for (size_t i = 0; i < count && may_be_member; i++) {
        if (strcmp(paths[i], anchor.text) == 0)
            return true;
    }
    return false;
}

int runs_walk(runs_search *search, const char *const *paths, size_t count, cl_error *error)
{
    walk walking = {.search = search};
    int status = 0;
    for (; walking.operand < count && !status; walking.operand++) {
        const char *path = paths[walking.operand];
        if (!is_results_of_operand(paths, count, path) && !is_member_of_operand(paths, count, path))
            status = add_operand(&walking, path, error);
    }
    cl_vec_free(&walking.queue);
    cl_map_free(&walking.seen);
    return status;
}
