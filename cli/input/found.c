#include "cli/input/found.h"

#include <xxhash.h>

#include "cli/input/importing.h"

uint64_t cl_start_key(const cl_arguments *arguments)
{
    const int64_t settings[] = {CL_IMPORT_REVISION, CL_FORMAT_VERSION, cl_chosen_clock(arguments)};
    return XXH3_64bits(settings, sizeof settings);
}

typedef struct {
    const cl_arguments *arguments;
    cl_cache cache;
    cl_found_runs *found;
} recall_job;

/* Holds every run's entry, so that none can be deleted before it is used. */
static int open_entries(void *context, cl_progress *progress, cl_error *error)
{
    const recall_job *job = context;
    cl_found_runs *found = job->found;
    size_t count = found->runs.list.count;
    if (cl_vec_resize(&found->holds, count) || cl_vec_resize(&found->profiles, count))
        return cl_fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        cl_cache_hold *hold = &found->holds.items[i];
        if (cl_cache_acquire(&job->cache, found->digests.items[i].cache_key, progress, hold, error))
            return -1;
        cl_cache_share(hold);
        if (cl_profile_open(hold->profile.text, cl_chosen_clock(job->arguments),
                            &found->profiles.items[i], error))
            return -1;
    }
    return 0;
}

static bool recall(const cl_arguments *arguments, uint64_t request, cl_appetite appetite,
                   cl_found_runs *found)
{
    recall_job job = {arguments, .found = found};
    cl_error ignored;
    return !cl_cache_locate(arguments, &job.cache, &ignored) &&
           cl_recall_runs(&job.cache, request, &found->runs, &found->digests) &&
           (appetite == CL_TAKES_ALL_RUNS || found->runs.list.count == 1) &&
           !cl_run_job(arguments, open_entries, &job, NULL, &ignored);
}

/* Only a search can tell of these, so a request that has any is not noted. */
static bool has_untold_files(const cl_runs *runs)
{
    for (size_t i = 0; i < runs->unread.count; i++) {
        if (!runs->unread.items[i].is_told)
            return true;
    }
    return false;
}

int cl_find_runs(const cl_arguments *arguments, const char *const *paths, size_t count,
                 cl_appetite appetite, cl_found_runs *found, cl_error *error)
{
    *found = (cl_found_runs){0};
    uint64_t request = cl_request_key(arguments, paths, count, appetite, cl_start_key(arguments));
    if (request && recall(arguments, request, appetite, found)) {
        cl_tell_decision(arguments, &found->runs);
        return 0;
    }
    cl_found_runs_free(found);
    if (cl_choose_runs(arguments, paths, count, appetite, &found->runs, error))
        return -1;
    found->request = has_untold_files(&found->runs) ? 0 : request;
    return 0;
}

void cl_found_runs_drop_files(cl_found_runs *found)
{
    cl_containers_release(found->runs.containers);
    found->runs.containers = NULL;
}

void cl_found_runs_free(cl_found_runs *found)
{
    for (size_t i = 0; i < found->profiles.count; i++)
        cl_profile_close(found->profiles.items[i]);
    for (size_t i = 0; i < found->holds.count; i++)
        cl_cache_release(&found->holds.items[i]);
    cl_vec_free(&found->profiles);
    cl_vec_free(&found->holds);
    cl_vec_free(&found->digests);
    cl_runs_free(&found->runs);
    *found = (cl_found_runs){0};
}
