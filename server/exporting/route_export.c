/* A run as one page or a site, to download. The server may not use export/, so `critline export`
 * makes the file, as a child, in a scratch folder. That is gone before the answer is sent. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/passes/sidecar.h"
#include "base/text.h"
#include "base/workers.h"
#include "server/api/routes.h"
#include "server/exporting/scratch.h"
#include "server/http/workload.h"
#include "server/library/child.h"
#include "server/sharing/shares.h"
#include "server/store/store.h"

#define INPUT_FOLDER "input"

enum { MAX_NAME = 100, MAX_WORDS = 16 };

static const cl_option form_option = {
    .key = "as",
    .type = CL_OPTION_CHOICE,
    .value = "page|site",
    .required = true,
    .help = "one HTML file, or a zip file of a folder for any static web host",
};
static const cl_option notes_option = {
    .key = "notes",
    .type = CL_OPTION_CHOICE,
    .value = "yes|no",
    .help = "whether the notes and named views go in (default: yes)",
};

/* In the order of the option's words. */
static const struct {
    const char *suffix;
    const char *media;
} forms[] = {{".html", "text/html; charset=utf-8"}, {".zip", "application/zip"}};

typedef struct {
    cl_request *request;
    cl_export_scratch scratch;
    char name[MAX_NAME + 1];   /* of the run, as a file's name */
    char input[MAX_NAME + 16]; /* these two are within the scratch folder */
    char output[MAX_NAME + 16];
} export_job;

/* The last part of the entry's name, cut between two characters. */
static void choose_name(const char *entry_name, char *name)
{
    const char *slash = strrchr(entry_name, '/');
    const char *last = slash ? slash + 1 : entry_name;
    last += strspn(last, ".");
    size_t size = strlen(last) - (cl_ends_with(last, ".db") ? strlen(".db") : 0);
    size = CL_MIN(size, (size_t)MAX_NAME);
    while (size && ((unsigned char)last[size] & 0xc0) == 0x80)
        size--;
    (void)snprintf(name, MAX_NAME + 1, "%.*s", size ? (int)size : MAX_NAME, size ? last : "run");
    for (; *name; name++) {
        if ((unsigned char)*name < ' ' || *name == '\\')
            *name = '_';
    }
}

/* The child shares the results of the passes, wherever the daemon keeps them. */
static int link_results(const cl_profile *profile, const char *input, cl_error *error)
{
    cl_sidecar sidecar;
    char real[PATH_MAX];
    bool has_folder = cl_sidecar_name(profile, "", 0, CL_SIDECAR_BESIDE, true, &sidecar) ||
                      cl_sidecar_name(profile, "", 0, CL_SIDECAR_PRIVATE, true, &sidecar);
    if (!has_folder || !realpath(sidecar.folder, real))
        return 0;
    char link[PATH_MAX + sizeof CL_SIDECAR_SUFFIX];
    (void)snprintf(link, sizeof link, "%s" CL_SIDECAR_SUFFIX, input);
    return symlink(real, link) ? cl_fail_errno(error, "%s: cannot write", link) : 0;
}

/* The child reads the very file that is served, whatever has become of its path, under the run's
 * name. That is its standard input, which has a path only in /proc. Without that it gets a copy. */
static int link_input(const export_job *job, cl_error *error)
{
    const cl_profile *profile = job->request->profile;
    cl_file_path input = cl_file_path_join(job->scratch.path.text, job->input);
    bool has_proc = access("/proc/self/fd", X_OK) == 0;
    if (cl_folder_make(cl_file_path_join(job->scratch.path.text, INPUT_FOLDER).text) ||
        (has_proc && symlink("/proc/self/fd/0", input.text)))
        return cl_fail_errno(error, "%s: cannot write", input.text);
    return has_proc ? link_results(profile, input.text, error)
                    : cl_profile_save_copy(profile, input.text, job->request->progress, error);
}

static void add_time(cl_child_words *line, const cl_arguments *arguments, const cl_option *option)
{
    char text[48];
    (void)snprintf(text, sizeof text, "%s=%" PRId64 "ns", option->name,
                   cl_option_number(arguments, option, 0));
    if (cl_option_given(arguments, option))
        cl_child_add_word(line, "--", text);
}

/* A daemon that has stored nothing yet has no database. The file alone does not say which run it
 * is: a part of a run is known by the run and the cut. */
static int add_notes(cl_child_words *line, const cl_request *request, cl_error *error)
{
    bool is_wanted = cl_option_number(&request->arguments, &notes_option, 0) == 0;
    char database[PATH_MAX];
    cl_child_add_word(line, "--notes-of=", request->entry->run.content.text);
    if (is_wanted && realpath(cl_store_path(request->store), database))
        cl_child_add_word(line, "--database=", database);
    else if (!is_wanted || errno == ENOENT)
        cl_child_add_word(line, "--no-notes", "");
    else
        return cl_fail_errno(error, "%s: cannot read", cl_store_path(request->store));
    return 0;
}

static int run_child(const export_job *job, cl_error *error)
{
    const cl_request *request = job->request;
    const char *folder = job->scratch.path.text;
    cl_child_words line = {0};
    cl_child_add_word(&line, "critline", "");
    cl_child_add_word(&line, "export", "");
    cl_child_add_word(&line, job->input, "");
    cl_child_add_word(&line, "--quiet", "");
    cl_child_add_word(&line, "--output=", job->output);
    cl_child_add_word(&line, "--tmpdir=", folder);
    cl_child_add_word(&line,
                      "--clock=", request->profile->clock == CL_CLOCK_RAW ? "raw" : "aligned");
    cl_child_add_number(&line, "--memory=", (int64_t)cl_memory_cap());
    cl_child_add_number(&line, "--jobs=", cl_shared_workers()->jobs);
    add_time(&line, &request->arguments, &cl_start_option);
    add_time(&line, &request->arguments, &cl_stop_option);
    cl_child child = {.job = "export", .temporary_folder = folder};
    int status =
        add_notes(&line, request, error) ||
        cl_child_launch(folder, &line, cl_profile_descriptor(request->profile), &child, error);
    cl_child_free_words(&line);
    if (status)
        return -1;
    if (!cl_child_follow(&child, request->progress, error))
        return 0;
    if (cl_progress_check(request->progress, error))
        return -1;
    if (child.has_refused)
        error->code = CL_EXPORT_FAILED;
    else
        cl_error_prefix(error, "cannot export %s in %s", job->name, cl_memory_spill_folder());
    return -1;
}

static int make_file(cl_request *request)
{
    cl_error *error = &request->error;
    int64_t form = cl_option_number(&request->arguments, &form_option, 0);
    export_job job = {.request = request};
    choose_name(cl_shown_name(request, request->entry), job.name);
    (void)snprintf(job.input, sizeof job.input, INPUT_FOLDER "/%s", job.name);

    /* A zip file's folder has this name, and a part must not unpack over the whole run. */
    bool is_part = cl_option_given(&request->arguments, &cl_start_option) ||
                   cl_option_given(&request->arguments, &cl_stop_option);
    (void)snprintf(job.output, sizeof job.output, "%s%s%s", job.name, is_part ? "-part" : "",
                   forms[form].suffix);
    if (cl_export_scratch_make(&job.scratch, error))
        return -1;
    bool failed =
        link_input(&job, error) || run_child(&job, error) ||
        cl_profile_check_unchanged(request->profile, error) ||
        cl_request_send_file(request, cl_file_path_join(job.scratch.path.text, job.output).text);
    cl_export_scratch_remove(&job.scratch);
    request->content_type = forms[form].media;
    return failed ? -1 : 0;
}

/* An export takes all the jobs that the daemon may run, so they go one at a time, and hold up no
 * other request meanwhile. */
static int post_export(cl_request *request)
{
    const cl_arguments *arguments = &request->arguments;
    if (cl_option_number(arguments, &cl_start_option, INT64_MIN) >=
        cl_option_number(arguments, &cl_stop_option, INT64_MAX))
        return cl_refuse(request, CL_BAD_PARAMETER, "stop_ns must be after start_ns");
    cl_slow_request slow;
    if (cl_workload_enter(request, &slow))
        return -1;
    int status = cl_workload_take_turn(request, CL_COST_WHOLE_MACHINE);
    if (!status) {
        status = make_file(request);
        cl_workload_end_turn(request, CL_COST_WHOLE_MACHINE);
    }
    cl_workload_leave(request, &slow);
    return status;
}

const cl_route cl_export_routes[] = {
    {
        .method = "POST",
        .path = CL_PROFILE_PATH "/export",
        .operation = "exportProfile",
        .summary = "download the run, or a window of it, as one page or as a site",
        .notes = "It is a slow request, whose answer is what [`critline export`](export.md) "
                 "writes. A page is `text/html`.",
        .options = CL_OPTIONS(&form_option, &cl_start_option, &cl_stop_option, &notes_option),
        .media = "application/zip",
        .handle = post_export,
    },
    {0},
};
