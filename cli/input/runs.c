#include "cli/input/runs.h"

#include <string.h>
#include <sys/stat.h>

#include "analysis/passes/sidecar.h"

typedef CL_VEC(const char *) path_list;

static int add_run(const cl_arguments *arguments, const char *const *paths, size_t count,
                   cl_runs *runs)
{
    if (cl_vec_push(runs, (cl_named_run){0}))
        return -1;
    cl_named_run *run = cl_vec_last(runs);
    run->found = cl_input_find(arguments, paths, count, &run->input, &run->failure) == 0;
    return 0;
}

/* The length of the part of a path that names its run's folder. */
static size_t folder_length(const char *path)
{
    struct stat file;
    if (stat(path, &file) == 0 && S_ISDIR(file.st_mode))
        return strlen(path);
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) : 0;
}

/* How many paths, from `first` on, are in the same folder. */
static size_t count_neighbours(const path_list *logs, size_t first)
{
    const char *path = logs->items[first];
    size_t length = folder_length(path);
    size_t end = first + 1;
    while (end < logs->count && folder_length(logs->items[end]) == length &&
           memcmp(logs->items[end], path, length) == 0)
        end++;
    return end - first;
}

static int add_logs(const cl_arguments *arguments, const path_list *logs, cl_runs *runs)
{
    if (add_run(arguments, logs->items, logs->count, runs))
        return -1;
    if (cl_vec_last(runs)->found || count_neighbours(logs, 0) == logs->count)
        return 0;
    cl_input_close(&runs->items[--runs->count].input);
    for (size_t first = 0; first < logs->count;) {
        size_t count = count_neighbours(logs, first);
        if (add_run(arguments, logs->items + first, count, runs))
            return -1;
        first += count;
    }
    return 0;
}

/* A wildcard that matches profiles matches the folders of their results too. */
static bool is_results_folder(const char *path)
{
    const char *suffix = strrchr(path, '.');
    struct stat file;
    return suffix && strcmp(suffix, CL_SIDECAR_SUFFIX) == 0 && stat(path, &file) == 0 &&
           S_ISDIR(file.st_mode);
}

/* Whether the path is the results folder of a profile that is among the operands. */
static bool belongs_to_operand(const cl_arguments *arguments, const char *folder)
{
    size_t length = strlen(folder) - strlen(CL_SIDECAR_SUFFIX);
    for (size_t i = 0; i < arguments->operands.count; i++) {
        const char *path = arguments->operands.items[i];
        if (strlen(path) == length && memcmp(path, folder, length) == 0)
            return true;
    }
    return false;
}

int cl_runs_find(const cl_arguments *arguments, cl_runs *runs, cl_error *error)
{
    *runs = (cl_runs){0};
    path_list logs = {0};
    int result = 0;
    for (size_t i = 0; i < arguments->operands.count && !result; i++) {
        const char *path = arguments->operands.items[i];
        if (is_results_folder(path) && belongs_to_operand(arguments, path))
            continue;
        result =
            cl_profile_sniff(path) ? add_run(arguments, &path, 1, runs) : cl_vec_push(&logs, path);
    }
    if (result == 0 && logs.count)
        result = add_logs(arguments, &logs, runs);
    cl_vec_free(&logs);
    return result ? cl_fail_memory(error) : 0;
}

void cl_runs_close(cl_runs *runs)
{
    for (size_t i = 0; i < runs->count; i++)
        cl_input_close(&runs->items[i].input);
    cl_vec_free(runs);
}
