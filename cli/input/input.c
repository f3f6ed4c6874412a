#include "cli/input/input.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "base/lasting_id.h"
#include "base/terminal.h"
#include "base/text.h"
#include "cli/input/slow_messages.h"
#include "cli/input/trim.h"

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}

/* The path as given, if it cannot be resolved. */
static cl_file_path full_path(const char *path)
{
    cl_file_path full;
    if (!realpath(path, full.text))
        (void)snprintf(full.text, sizeof full.text, "%s", path);
    return full;
}

int cl_input_take(const cl_arguments *arguments, cl_run *run, cl_input *input, cl_error *error)
{
    (void)snprintf(input->name, sizeof input->name, "%s", run->name);
    if (run->is_profile)
        return cl_profile_open(run->key, cl_chosen_clock(arguments), &input->profile, error);
    if (cl_run_take_logs(run, &input->logs, error))
        return -1;
    return cl_trim_logs(arguments, input->logs, error);
}

int cl_input_find(const cl_arguments *arguments, const char *const *paths, size_t count,
                  cl_input *input, cl_error *error)
{
    *input = (cl_input){0};
    if (cl_choose_runs(arguments, paths, count, CL_TAKES_ONE_RUN, &input->found, error))
        return -1;
    return cl_input_take(arguments, input->found.list.items, input, error);
}

static uint64_t add_to_id(uint64_t id, const char *text)
{
    return cl_lasting_id_add(id, text, strlen(text) + 1);
}

static uint64_t add_size_to_id(uint64_t id, const char *path)
{
    struct stat file;
    return cl_lasting_id_add_integer(id, stat(path, &file) == 0 ? file.st_size : -1);
}

uint64_t cl_input_identity(const cl_input *input)
{
    uint64_t id = CL_LASTING_ID_START;
    if (!input->logs)
        return add_to_id(id, input->profile->stored_fingerprint);
    for (size_t i = 0; i < cl_inputs_count(input->logs); i++) {
        const char *path = cl_inputs_path(input->logs, i);
        id = add_size_to_id(add_to_id(id, last_part(path)), path);
    }
    for (size_t i = 0; cl_inputs_member(input->logs, i); i++)
        id = add_size_to_id(id, cl_inputs_member(input->logs, i));
    return id;
}

/* Every key of the cache starts from what, besides its input, decides an import's result. */
static uint64_t start_key(cl_clock clock)
{
    const int64_t settings[] = {CL_IMPORT_REVISION, CL_FORMAT_VERSION, clock};
    return XXH3_64bits(settings, sizeof settings);
}

static uint64_t add_to_key(uint64_t key, const char *text)
{
    return XXH3_64bits_withSeed(text, strlen(text), key);
}

/* The ctime is included because, unlike the mtime, no program can set it back. */
static uint64_t add_file_to_key(uint64_t key, const char *path)
{
    struct stat file;
    key = add_to_key(key, full_path(path).text);
    if (stat(path, &file))
        return key;
    int64_t state[] = {file.st_size,         (int64_t)file.st_ino, file.st_mtim.tv_sec,
                       file.st_mtim.tv_nsec, file.st_ctim.tv_sec,  file.st_ctim.tv_nsec};
    return XXH3_64bits_withSeed(state, sizeof state, key);
}

/* Differs whenever an import could give another profile. */
static uint64_t cache_key(const cl_inputs *logs, cl_clock clock)
{
    uint64_t key = start_key(clock);
    for (size_t i = 0; i < cl_inputs_count(logs); i++)
        key = add_file_to_key(key, cl_inputs_path(logs, i));
    for (size_t i = 0; cl_inputs_member(logs, i); i++)
        key = add_file_to_key(key, cl_inputs_member(logs, i));
    return key;
}

/* A cache that cannot be trimmed is no reason to withhold a profile. */
static void trim_cache(const cl_cache *cache)
{
    cl_cache_trimming done;
    cl_error error;
    if (cl_cache_trim(cache, &done, &error))
        cl_tell("warning: %s", error.message);
}

static int reset_entry(const cl_input *input, cl_error *error)
{
    cl_buffer source = {0};
    size_t count = cl_inputs_count(input->logs);
    cl_buffer_add_text(&source, full_path(cl_inputs_path(input->logs, 0)).text);
    if (count > 1)
        cl_buffer_printf(&source, " and %zu more", count - 1);
    const char *text = cl_buffer_text(&source);
    int result = text ? cl_cache_reset(&input->hold, text, error) : cl_fail_memory(error);
    cl_buffer_free(&source);
    return result;
}

typedef struct {
    const cl_arguments *arguments;
    cl_input *input;
} load_job;

static int fill_entry(const load_job *job, cl_progress *progress, cl_error *error)
{
    cl_input *input = job->input;
    const char *path = input->hold.profile.text;
    if (reset_entry(input, error) ||
        cl_import_as_asked(job->arguments, input->logs, path, progress, error) ||
        cl_profile_open(path, cl_chosen_clock(job->arguments), &input->profile, error))
        return -1;
    trim_cache(&input->cache);
    int64_t size = cl_folder_size(input->hold.folder.text);
    if (input->cache.cap && size > input->cache.cap)
        cl_tell("warning: the profile of %s takes %s, more than --cache-size, so it will not be "
                "kept; 'critline import' writes one that stays",
                input->name, cl_size_text(size).text);
    return 0;
}

static int load_logs(void *context, cl_progress *progress, cl_error *error)
{
    const load_job *job = context;
    cl_input *input = job->input;
    cl_clock clock = cl_chosen_clock(job->arguments);
    if (cl_cache_locate(job->arguments, &input->cache, error) ||
        cl_cache_acquire(&input->cache, cache_key(input->logs, clock), progress, &input->hold,
                         error))
        return -1;
    /* A cached profile that is damaged is imported again, as a missing one is. */
    cl_error ignored;
    int result = 0;
    if (cl_profile_open(input->hold.profile.text, clock, &input->profile, &ignored))
        result = fill_entry(job, progress, error);
    cl_cache_share(&input->hold);
    return result;
}

static uint64_t trimmed_key(const cl_arguments *arguments, const cl_input *input)
{
    uint64_t key = add_to_key(start_key(cl_chosen_clock(arguments)), input->profile->content_key);
    return cl_trim_add_to_id(arguments, add_to_key(key, input->name));
}

static int open_trimmed(const load_job *job, const cl_cache_hold *hold, cl_profile **trimmed,
                        cl_progress *progress, cl_error *error)
{
    const cl_input *input = job->input;
    const char *path = hold->profile.text;
    cl_clock clock = cl_chosen_clock(job->arguments);
    cl_error ignored;
    if (!cl_profile_open(path, clock, trimmed, &ignored))
        return 0;
    char source[sizeof input->name + 16];
    (void)snprintf(source, sizeof source, "a part of %s", input->name);
    if (cl_cache_reset(hold, source, error) ||
        cl_trim_profile(job->arguments, input->profile, input->name, path, progress, error))
        return -1;
    return cl_profile_open(path, clock, trimmed, error);
}

/* The part is an entry of its own, so that another part of the run needs no new import. */
static int load_trimmed(void *context, cl_progress *progress, cl_error *error)
{
    const load_job *job = context;
    cl_input *input = job->input;
    cl_cache_hold hold = {0};
    cl_profile *trimmed = NULL;
    if (cl_cache_locate(job->arguments, &input->cache, error) ||
        cl_cache_acquire(&input->cache, trimmed_key(job->arguments, input), progress, &hold, error))
        return -1;
    int result = open_trimmed(job, &hold, &trimmed, progress, error);
    cl_cache_share(&hold);
    cl_profile_close(input->profile);
    if (input->hold.held)
        cl_cache_release(&input->hold);
    input->profile = trimmed;
    input->hold = hold;
    return result;
}

int cl_input_load(const cl_arguments *arguments, cl_input *input, cl_progress *progress,
                  cl_error *error)
{
    load_job job = {arguments, input};
    if (!input->profile && cl_run_job(arguments, load_logs, &job, progress, error))
        return -1;
    if (cl_trim_needs_cut(arguments, input->logs && cl_inputs_are_by_node(input->logs)) &&
        cl_run_job(arguments, load_trimmed, &job, progress, error))
        return -1;
    return cl_warn_of_slow_messages(arguments, input->profile, error);
}

int cl_input_open(const cl_arguments *arguments, cl_input *input, cl_error *error)
{
    *input = (cl_input){0};
    if (cl_apply_limits(arguments, error) ||
        cl_input_find(arguments, arguments->operands.items, arguments->operands.count, input,
                      error) ||
        cl_input_load(arguments, input, NULL, error))
        return -1;
    return 0;
}

void cl_input_close(cl_input *input)
{
    cl_profile_close(input->profile);
    cl_inputs_free(input->logs);
    cl_runs_free(&input->found);
    if (input->hold.held) {
        cl_cache_release(&input->hold);
        trim_cache(&input->cache);
    }
    *input = (cl_input){0};
}
