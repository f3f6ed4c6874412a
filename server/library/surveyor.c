#include "server/library/surveyor.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "importer/containers/containers.h"
#include "server/library/listing.h"

typedef struct {
    const char *path;
    int64_t version;
} harmful_file;

typedef struct {
    cl_survey_subject subject;
    cl_listing_plan plan;
    CL_VEC(harmful_file) harmful;
    cl_buffer set_aside; /* a listing of the files that the search has passed by */
} survey;

static int read_request(const cl_buffer *request, survey *job)
{
    cl_fields fields = cl_fields_of(request);
    job->subject = (cl_survey_subject)cl_field_take_number(&fields, 0, CL_SURVEY_OLD_UPLOAD);
    job->plan.top = cl_field_take(&fields);
    job->plan.copies = cl_field_take(&fields);
    job->plan.is_upload = job->subject >= CL_SURVEY_UPLOAD;
    const char *scratch = cl_field_take(&fields);
    cl_memory_configure(0, *scratch ? scratch : NULL);
    for (int64_t left = cl_field_take_number(&fields, 0, INT32_MAX); left > 0; left--) {
        cl_choice choice = {.scope = cl_field_take(&fields)};
        choice.grouping =
            (cl_library_grouping)cl_field_take_number(&fields, CL_LIBRARY_ONE, CL_LIBRARY_SEPARATE);
        if (fields.failed || cl_vec_push(&job->plan.choices, choice))
            return -1;
    }
    while (cl_fields_left(&fields)) {
        harmful_file file = {.path = cl_field_take(&fields)};
        file.version = cl_field_take_number(&fields, 0, INT64_MAX);
        if (cl_vec_push(&job->harmful, file))
            return -1;
    }
    return fields.failed ? -1 : 0;
}

static bool is_harmful(const survey *job, const char *path, const struct stat *file)
{
    for (size_t i = 0; i < job->harmful.count; i++) {
        if (strcmp(job->harmful.items[i].path, path) != 0)
            continue;
        cl_stamp stamp = {0};
        cl_stamp_add(&stamp, path, file);
        if (stamp.version == job->harmful.items[i].version)
            return true;
    }
    return false;
}

/* A container is left for a survey of its own, once it has settled. */
static bool sets_aside(void *context, const char *found, const struct stat *file)
{
    survey *job = context;
    const char *path = cl_listed_path(found);
    bool is_container = cl_is_named_like_a_container(path);
    if (!is_container && !is_harmful(job, path, file)) {
        (void)cl_write_at(STDOUT_FILENO, path, strlen(path) + 1, 0);
        return false;
    }
    cl_error problem;
    cl_error_set(&problem, "%s: reading it crashes critline", path);
    cl_file_path folder = cl_folder_above(path);
    cl_source source = {
        .kind = is_container ? CL_SOURCE_PACKAGE : CL_SOURCE_UNREADABLE,
        .key = path,
        .folder = folder.text,
        .why = is_container ? "" : problem.message,
    };
    cl_stamp_add(&source.stamp, path, file);
    cl_source_write(&source, &job->set_aside);
    return true;
}

/* What was dropped together is judged as the operands of a command are. */
static int list_entries(const char *folder, cl_paths *paths, cl_error *error)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, cl_is_visible, versionsort);
    if (count < 0)
        return cl_fail_errno(error, "%s", folder);
    int status = 0;
    for (int i = 0; i < count; i++) {
        char *path = strdup(cl_file_path_join(folder, entries[i]->d_name).text);
        if (!path || cl_vec_push(paths, path)) {
            free(path);
            status = cl_fail_memory(error);
        }
        free(entries[i]);
    }
    free(entries);
    return status;
}

static int search_upload(const survey *job, cl_run_search *search, cl_runs *runs, cl_error *error)
{
    bool is_old = job->subject == CL_SURVEY_OLD_UPLOAD;
    search->grouping = is_old ? CL_GROUP_BY_FORCE : CL_GROUP_BY_CONTENT;
    cl_file_path files = cl_file_path_join(job->plan.top, CL_UPLOADED_FILES);
    cl_paths paths = {0};
    int status = list_entries(is_old ? job->plan.top : files.text, &paths, error) ||
                 cl_runs_find((const char *const *)paths.items, paths.count, search, runs, error);
    for (size_t i = 0; i < paths.count; i++)
        free(paths.items[i]);
    cl_vec_free(&paths);
    return status ? -1 : 0;
}

static int make_listing(survey *job, cl_examined *examined, cl_buffer *listing, cl_error *error)
{
    cl_run_search search = {
        .skips_links = true,
        .examined = examined,
        .passes_by = job->subject == CL_SURVEY_TREE ? sets_aside : NULL,
        .context = job,
    };
    cl_runs runs = {0};
    int status = job->plan.is_upload ? search_upload(job, &search, &runs, error)
                                     : cl_runs_find(&job->plan.top, 1, &search, &runs, error);
    if (status == 0)
        status = cl_listing_write(&job->plan, &runs, listing, error);
    cl_runs_free(&runs);
    if (job->set_aside.size)
        cl_buffer_add(listing, job->set_aside.bytes, job->set_aside.size);
    return status == 0 && (listing->failed || job->set_aside.failed) ? cl_fail_memory(error)
                                                                     : status;
}

/* An answer is a message with the error, empty if there is none, and one with the listing. */
static int answer(const cl_buffer *request, cl_examined *examined, cl_choice_memory *memory)
{
    survey job = {.plan.memory = memory};
    cl_buffer problem = {0};
    cl_buffer listing = {0};
    cl_error error;
    int status = read_request(request, &job);
    if (status == 0 && make_listing(&job, examined, &listing, &error)) {
        cl_field_add(&problem, error.message);
        cl_buffer_free(&listing);
    }
    if (status == 0)
        status = cl_message_send(STDIN_FILENO, &problem) || cl_message_send(STDIN_FILENO, &listing);
    cl_buffer_free(&problem);
    cl_buffer_free(&listing);
    cl_buffer_free(&job.set_aside);
    cl_vec_free(&job.harmful);
    cl_vec_free(&job.plan.choices);
    return status;
}

int cl_surveyor_main(void)
{
    cl_examined *examined = cl_examined_new();
    cl_choice_memory memory = {0};
    cl_buffer request = {0};
    int status = examined ? 0 : -1;
    while (status == 0 && cl_message_receive(STDIN_FILENO, NULL, &request) == 0)
        status = answer(&request, examined, &memory);
    cl_buffer_free(&request);
    for (size_t i = 0; i < memory.count; i++)
        cl_examined_free(memory.items[i]);
    cl_vec_free(&memory);
    cl_examined_free(examined);
    return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
