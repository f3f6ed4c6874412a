#include "cli/region.h"

#include "cli/command.h"

const cl_option cl_start_option = {
    .name = "start",
    .type = CL_OPTION_DURATION,
    .value = "TIME",
    .help = "look only from this moment on, such as 1.5s",
};

const cl_option cl_stop_option = {
    .name = "stop",
    .type = CL_OPTION_DURATION,
    .value = "TIME",
    .help = "look only up to this moment",
};

const cl_option cl_tracks_option = {
    .name = "tracks",
    .type = CL_OPTION_TEXT,
    .value = "ID,ID",
    .help = "look only at these tracks, groups or nodes, by their ids in the table `tracks`",
};

static cl_scope window_of(const cl_arguments *arguments)
{
    return (cl_scope){
        .start = cl_option_number(arguments, &cl_start_option, INT64_MIN),
        .stop = cl_option_number(arguments, &cl_stop_option, INT64_MAX),
    };
}

int cl_region_check_options(const cl_arguments *arguments, cl_error *error)
{
    cl_scope window = window_of(arguments);
    return window.stop < window.start ? cl_fail_usage(error, "--stop is before --start") : 0;
}

int cl_question_region(const cl_question *question, int64_t tracks[CL_MAX_SCOPE_TRACKS],
                       cl_scope *region, cl_error *error)
{
    *region = window_of(question->arguments);
    const char *list = cl_option_text(question->arguments, &cl_tracks_option, NULL);
    return list ? cl_scope_parse_tracks(question->reader, list, tracks, region, error) : 0;
}
