#include "cli/input/input.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "base/lasting_id.h"
#include "base/stand_in.h"
#include "base/terminal.h"
#include "base/text.h"
#include "cli/input/slow_messages.h"
#include "cli/input/trim.h"
#include "server/identity/adoption.h"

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

static uint64_t add_to_id(uint64_t id, const char *text)
{
    return cl_lasting_id_add(id, text, strlen(text) + 1);
}

static uint64_t add_size_to_id(uint64_t id, const char *path)
{
    struct stat file;
    return cl_lasting_id_add_integer(id, stat(path, &file) == 0 ? file.st_size : -1);
}

static uint64_t add_to_key(uint64_t key, const char *text)
{
    return XXH3_64bits_withSeed(text, strlen(text), key);
}

static uint64_t add_stamp_to_key(uint64_t key, uint64_t stamp)
{
    return XXH3_64bits_withSeed(&stamp, sizeof stamp, key);
}

static cl_run_digest digest_logs(const cl_arguments *arguments, const cl_inputs *logs)
{
    uint64_t id = CL_LASTING_ID_START;
    uint64_t key = add_stamp_to_key(cl_start_key(arguments), cl_inputs_decisions(logs));
    for (size_t i = 0; i < cl_inputs_count(logs); i++) {
        const char *path = cl_inputs_path(logs, i);
        id = add_size_to_id(add_to_id(id, last_part(path)), path);
        key = add_stamp_to_key(key, cl_inputs_stamp(logs, path));
    }
    for (size_t i = 0; cl_inputs_member(logs, i); i++) {
        const char *path = cl_inputs_member(logs, i);
        id = add_size_to_id(id, path);
        key = add_stamp_to_key(key, cl_inputs_stamp(logs, path));
    }
    return (cl_run_digest){id, key, cl_inputs_are_by_node(logs)};
}

static int64_t last_changed(const cl_inputs *logs)
{
    int64_t last = 0;
    for (size_t i = 0; i < cl_inputs_count(logs); i++)
        last = CL_MAX(last, cl_date_of_change(cl_inputs_path(logs, i)));
    return last;
}

static const cl_run *run_of(const cl_input *input)
{
    return &input->among->runs.list.items[input->index];
}

/* One that was unpacked gets a key, because it is copied into the cache as if it were imported. */
static int take_profile(const cl_arguments *arguments, cl_input *input, cl_error *error)
{
    const char *path = run_of(input)->key;
    if (cl_profile_open(path, cl_chosen_clock(arguments), &input->profile, error))
        return -1;
    input->digest.identity = add_to_id(CL_LASTING_ID_START, input->profile->stored_fingerprint);
    uint64_t stamp = cl_containers_stamp(input->among->runs.containers, path);
    if (stamp) {
        input->digest.cache_key = add_stamp_to_key(cl_start_key(arguments), stamp);
        cl_profile_close(input->profile);
        input->profile = NULL;
    }
    return 0;
}

static int take_recalled(const cl_arguments *arguments, cl_input *input, cl_error *error)
{
    cl_found_runs *found = input->among;
    input->digest = found->digests.items[input->index];
    input->profile = found->profiles.items[input->index];
    input->changed = cl_date_of_change(run_of(input)->key);
    input->hold = found->holds.items[input->index];
    found->profiles.items[input->index] = NULL;
    found->holds.items[input->index].held = false;
    return cl_cache_locate(arguments, &input->cache, error);
}

int cl_input_take(const cl_arguments *arguments, cl_found_runs *found, size_t index,
                  cl_input *input, cl_error *error)
{
    cl_run *run = &found->runs.list.items[index];
    input->among = found;
    input->index = index;
    (void)snprintf(input->name, sizeof input->name, "%s", run->name);
    if (found->profiles.count)
        return take_recalled(arguments, input, error);
    if (run->is_profile)
        return take_profile(arguments, input, error);
    if (cl_run_take_logs(run, &input->logs, error) || cl_trim_logs(arguments, input->logs, error))
        return -1;
    input->digest = digest_logs(arguments, input->logs);
    input->changed = last_changed(input->logs);
    return 0;
}

int cl_input_find(const cl_arguments *arguments, const char *const *paths, size_t count,
                  cl_input *input, cl_error *error)
{
    *input = (cl_input){0};
    if (cl_find_runs(arguments, paths, count, CL_TAKES_ONE_RUN, &input->own, error))
        return -1;
    return cl_input_take(arguments, &input->own, 0, input, error);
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
    size_t count = input->logs ? cl_inputs_count(input->logs) : 1;
    const char *first = input->logs ? cl_inputs_path(input->logs, 0) : run_of(input)->key;
    cl_buffer_add_text(&source, cl_shown_path(full_path(first).text).text);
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
        (input->logs ? cl_import_as_asked(job->arguments, input->logs, path, progress, error)
                     : cl_copy_profile(run_of(input)->key, path, error)) ||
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
        cl_cache_acquire(&input->cache, input->digest.cache_key, progress, &input->hold, error))
        return -1;
    /* A cached profile that is damaged is imported again, as a missing one is. */
    cl_error ignored;
    int result = 0;
    if (cl_profile_open(input->hold.profile.text, clock, &input->profile, &ignored))
        result = fill_entry(job, progress, error);
    if (!result && input->among->request)
        cl_note_run(&input->hold, input->among->request, &input->among->runs, input->index,
                    &input->digest);
    cl_cache_share(&input->hold);
    return result;
}

static uint64_t trimmed_key(const cl_arguments *arguments, const cl_input *input)
{
    uint64_t key =
        add_to_key(cl_start_key(arguments) ^ cl_cut_revision(), input->profile->content_key);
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
    int status = input->profile ? 0 : cl_run_job(arguments, load_logs, &job, progress, error);
    cl_inputs_free(input->logs);
    input->logs = NULL;
    cl_found_runs_drop_files(&input->own);
    if (status)
        return -1;
    input->content = input->profile->content_id;
    if (cl_trim_needs_cut(arguments, input->digest.is_by_node) &&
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
    cl_found_runs_free(&input->own);
    if (input->hold.held) {
        cl_cache_release(&input->hold);
        trim_cache(&input->cache);
    }
    *input = (cl_input){0};
}
