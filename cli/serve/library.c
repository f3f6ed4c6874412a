#include "cli/serve/library.h"

#include "base/terminal.h"
#include "cli/input/importing.h"

enum { DEFAULT_POLL_SECONDS = 5, DAY_SECONDS = 86400 };
static const int64_t default_upload_limit = INT64_C(4) << 30;

const cl_option cl_library_option = {
    .name = "library",
    .type = CL_OPTION_TEXT,
    .value = "DIR",
    .help = "in place of INPUT: serve every profile and run under this folder, and take uploads",
};

const cl_option cl_poll_option = {
    .name = "poll",
    .type = CL_OPTION_INTEGER,
    .value = "SECONDS",
    .least = 1,
    .most = DAY_SECONDS,
    .help = "how often to look through the library; a run is imported once it has not changed "
            "for twice as long (default: 5)",
};

const cl_option cl_max_upload_option = {
    .name = "max-upload",
    .type = CL_OPTION_SIZE,
    .value = "SIZE",
    .least = 1,
    .help = "the largest upload that the library takes (default: 4G)",
};

static void report_error(const cl_error *error)
{
    cl_tell("%s", error->message);
}

int cl_open_library_as_asked(const cl_arguments *arguments, cl_catalog *catalog, cl_store *store,
                             cl_error *error)
{
    cl_library_options options = {
        .folder = cl_option_text(arguments, &cl_library_option, NULL),
        .store = store,
        .poll_seconds = (int)cl_option_number(arguments, &cl_poll_option, DEFAULT_POLL_SECONDS),
        .upload_limit = cl_option_number(arguments, &cl_max_upload_option, default_upload_limit),
        .clock = cl_chosen_clock(arguments),
        .jobs = cl_option_number(arguments, &cl_jobs_option, 0),
        .memory = cl_option_number(arguments, &cl_memory_option, 0),
        .spill_folder = cl_option_text(arguments, &cl_tmpdir_option, NULL),
        .on_error = report_error,
    };
    return cl_library_open(catalog, &options, error);
}
