#include "server/library/survey.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef enum { ANSWERED, FAILED, DIED } outcome;

static int start(cl_surveyor *surveyor, const char *folder, cl_error *error)
{
    int note = memfd_create("note", MFD_CLOEXEC);
    cl_process_plan plan = {
        .line = (char *[]){"critline", CL_SURVEYOR_WORD, NULL},
        .folder = folder,
        .streams = {CL_STREAM_TO_PARENT, note, CL_STREAM_INHERITED},
    };
    cl_process process;
    if (note < 0 || cl_process_launch(&plan, &process)) {
        cl_error_set_errno(error, "cannot start a process to look for runs");
        if (note >= 0)
            close(note);
        return -1;
    }
    *surveyor = (cl_surveyor){process, note, surveyor->harmful};
    return 0;
}

/* Returns the signal that ended it, or 0. */
static int stop(cl_surveyor *surveyor)
{
    int ended_by = cl_process_end(&surveyor->process);
    close(surveyor->note);
    surveyor->process.pid = 0;
    return ended_by;
}

void cl_surveyor_free(cl_surveyor *surveyor)
{
    if (surveyor->process.pid)
        stop(surveyor);
    cl_buffer_free(&surveyor->harmful);
}

static cl_buffer request_for(const cl_surveyor *surveyor, const cl_library_options *options,
                             const cl_survey *survey)
{
    cl_buffer request = {0};
    char scratch[PATH_MAX];
    bool has_scratch = options->spill_folder && realpath(options->spill_folder, scratch);
    cl_field_add_number(&request, survey->subject);
    cl_field_add(&request, survey->path);
    cl_field_add(&request, survey->copies ? survey->copies : "");
    cl_field_add(&request, has_scratch ? scratch : "");
    if (survey->choices)
        cl_buffer_add(&request, survey->choices->bytes, survey->choices->size);
    else
        cl_field_add_number(&request, 0);
    if (surveyor->harmful.size)
        cl_buffer_add(&request, surveyor->harmful.bytes, surveyor->harmful.size);
    request.failed |= surveyor->harmful.failed;
    return request;
}

/* Sets `suspect` to the file that it had last turned to, or to the empty path. */
static void bury(cl_surveyor *surveyor, cl_file_path *suspect, cl_error *error)
{
    ssize_t size = pread(surveyor->note, suspect->text, sizeof suspect->text - 1, 0);
    suspect->text[CL_MAX(size, 0)] = '\0';
    int ended_by = stop(surveyor);
    if (ended_by)
        cl_error_set(error, "the search for runs was ended by a signal: %s", strsignal(ended_by));
    else
        cl_error_set(error, "the search for runs could not be finished");
}

static outcome ask_once(cl_surveyor *surveyor, const cl_library_options *options,
                        const cl_survey *survey, cl_buffer *listing, cl_file_path *suspect,
                        cl_error *error)
{
    if (!surveyor->process.pid && start(surveyor, options->folder, error))
        return FAILED;
    cl_buffer request = request_for(surveyor, options, survey);
    cl_buffer problem = {0};
    outcome result = FAILED;
    if (request.failed) {
        cl_error_set_memory(error);
    } else if (cl_message_send(surveyor->process.socket, &request) ||
               cl_message_receive(surveyor->process.socket, survey->progress, &problem) ||
               cl_message_receive(surveyor->process.socket, survey->progress, listing)) {
        bury(surveyor, suspect, error);
        result = cl_progress_check(survey->progress, error) ? FAILED : DIED;
    } else if (problem.size) {
        cl_fields fields = cl_fields_of(&problem);
        cl_error_set(error, "%s", cl_field_take(&fields));
    } else {
        result = ANSWERED;
    }
    cl_buffer_free(&request);
    cl_buffer_free(&problem);
    return result;
}

/* A surveyor may die of something else, so the file is tried alone before it is blamed. */
static bool convict(cl_surveyor *surveyor, const cl_library_options *options, const char *suspect,
                    const cl_progress *progress)
{
    struct stat file;
    if (!*suspect || lstat(cl_file_path_join(options->folder, suspect).text, &file))
        return false;
    cl_surveyor trial = {.harmful = surveyor->harmful};
    cl_survey alone = {CL_SURVEY_TREE, suspect, .progress = progress};
    cl_buffer listing = {0};
    cl_file_path last;
    cl_error ignored;
    outcome result = ask_once(&trial, options, &alone, &listing, &last, &ignored);
    if (trial.process.pid)
        stop(&trial);
    cl_buffer_free(&listing);
    if (result != DIED || !*last.text)
        return false;
    cl_stamp stamp = {0};
    cl_stamp_add(&stamp, suspect, &file);
    cl_field_add(&surveyor->harmful, suspect);
    cl_field_add_number(&surveyor->harmful, stamp.version);
    return true;
}

int cl_surveyor_ask(cl_surveyor *surveyor, const cl_library_options *options,
                    const cl_survey *survey, cl_buffer *listing, cl_error *error)
{
    cl_file_path suspect;
    outcome result;
    do {
        result = ask_once(surveyor, options, survey, listing, &suspect, error);
    } while (result == DIED && convict(surveyor, options, suspect.text, survey->progress));
    return result == ANSWERED ? 0 : -1;
}
