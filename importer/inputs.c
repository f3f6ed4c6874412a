/* From a user's arguments to the logs that they stand for. */
#include "importer/inputs.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "importer/nsight/report.h"
#include "schema/sqlite_header.h"

typedef struct {
    cl_inputs *inputs;
    cl_error first_problem; /* what to say if no log is left */
    bool any_problem;
} search;

static int probe(cl_stream *stream, cl_log *log, cl_error *error)
{
    if (log->format->archive)
        return 0;
    if (log->format->bundle) {
        log->header = (cl_log_header){.node = -1, .movable = true};
        return log->format->bundle->check(log->path, error);
    }
    if (log->format->probe(stream, &log->header, error))
        return -1;
    if (log->header.node >= CL_MAX_NODES)
        return cl_fail(error, "it claims to be of node %" PRId64 ", and a run has at most %d nodes",
                       log->header.node, CL_MAX_NODES);
    return 0;
}

/* Returns 1 for a log, 0 for a file of no known format, or -1. Only 1 leaves no message. */
static int identify(cl_stream *stream, cl_log *log, cl_error *error)
{
    log->supplements = cl_supplement->sniff(stream);
    cl_stream_need(stream, CL_SNIFF_SIZE);
    size_t size = CL_MIN(cl_stream_left(stream), (size_t)CL_SNIFF_SIZE);
    const char *problem = cl_stream_problem(stream);
    log->format = size ? cl_format_sniff(stream->at, size) : NULL;
    log->needs_export = !log->format && nsight_is_report(log->path, stream->at, size);
    if (log->needs_export) {
        nsight_advise_export(log->path, error);
        return -1;
    }
    if (!size)
        return cl_fail(error, "byte 0: %s", problem ? problem : "the file is empty");
    if (log->format)
        return probe(stream, log, error) ? -1 : 1;
    cl_buffer titles = {0};
    cl_formats_list(&titles);
    const char *text = cl_buffer_text(&titles);
    cl_error_set(error, "byte 0: not %s", text ? text : "a log");
    cl_buffer_free(&titles);
    return 0;
}

static int examine(cl_log *log, cl_error *error)
{
    struct stat status;
    if (stat(log->path, &status))
        return cl_fail_errno(error, "%s", log->path);
    if (!S_ISREG(status.st_mode))
        return cl_fail(error, "%s: not a regular file, which a log must be: it is read twice",
                       log->path);
    log->size = status.st_size;
    cl_stream stream;
    int found = cl_stream_open(&stream, log->path, NULL, NULL, error);
    if (!found && (found = identify(&stream, log, error)) < 1)
        cl_error_prefix(error, "%s", log->path);
    cl_stream_close(&stream);
    return found;
}

static void note_problem(search *looking, const cl_error *problem)
{
    if (!looking->any_problem)
        looking->first_problem = *problem;
    looking->any_problem = true;
    cl_warnings one = {0};
    cl_warn(&one, "unreadable_file", 1, "%s; the file is left out", problem->message);
    cl_warnings_gather(&looking->inputs->warnings, &one);
    cl_warnings_free(&one);
}

/* A folder may hold anything, so a file in one is only a lost log if it is named like a log. */
static bool is_named_like_a_log(const char *path)
{
    static const char *const endings[] = {".gz", ".zst", ".prof", ".sqlite"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < CL_COUNT(endings); i++) {
        if (strcmp(dot, endings[i]) == 0)
            return !cl_profile_sniff(path);
    }
    return false;
}

/* Adds a log for each node of an archive. */
static int add_archive(search *looking, cl_log log, cl_error *error)
{
    cl_archive_listing listing = {.files = &looking->inputs->members};
    cl_error problem;
    int status = log.format->archive->list(log.path, &listing, &problem);
    if (!status && listing.node_count > CL_MAX_NODES)
        status = cl_fail(&problem, "it has more than %d processes", CL_MAX_NODES);
    if (status) {
        cl_error_prefix(&problem, "%s", log.path);
        note_problem(looking, &problem);
        return 0;
    }
    for (int64_t node = 0; node < listing.node_count; node++) {
        log.header = (cl_log_header){node, listing.node_count, .origin = listing.origin,
                                     .identity = listing.identity};
        if (cl_vec_push(&looking->inputs->logs, log))
            return cl_fail_memory(error);
    }
    return 0;
}

/* Takes `path`, which is NULL if there was no memory for it. */
static int add_file(search *looking, char *path, bool named, cl_error *error)
{
    cl_inputs *inputs = looking->inputs;
    if (!path || cl_vec_push(&inputs->paths, path)) {
        free(path);
        return cl_fail_memory(error);
    }
    cl_log log = {.path = path};
    cl_error problem;
    int found = examine(&log, &problem);
    if (found > 0 && log.format && log.format->archive)
        return add_archive(looking, log, error);
    if ((found > 0 && cl_vec_push(&inputs->logs, log)) ||
        (log.supplements && cl_vec_push(&inputs->supplements, log)))
        return cl_fail_memory(error);
    bool is_damaged_log = log.format && !log.format->sniffs_loosely;
    if (found > 0 || (log.supplements && !is_damaged_log))
        return 0;
    bool lacks_export = log.needs_export && !nsight_report_is_exported(path);
    if (named || is_damaged_log || lacks_export || is_named_like_a_log(path))
        note_problem(looking, &problem);
    else
        free(inputs->paths.items[--inputs->paths.count]);
    return 0;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && entry->d_type != DT_DIR;
}

static int add_folder(search *looking, const char *folder, cl_error *error)
{
    struct dirent **entries = NULL;
    cl_error problem;
    int count = scandir(folder, &entries, is_visible, versionsort);
    if (count < 0) {
        cl_error_set_errno(&problem, "%s", folder);
        note_problem(looking, &problem);
        return 0;
    }
    size_t before = looking->inputs->paths.count;
    const char *separator = folder[strlen(folder) - 1] == '/' ? "" : "/";
    int status = 0;
    for (int i = 0; i < count; i++) {
        char *path = NULL;
        if (!status && asprintf(&path, "%s%s%s", folder, separator, entries[i]->d_name) < 0)
            path = NULL;
        status = status ? status : add_file(looking, path, false, error);
        free(entries[i]);
    }
    free(entries);
    if (!status && looking->inputs->paths.count == before) {
        cl_error_set(&problem, "%s: the folder holds no logs", folder);
        note_problem(looking, &problem);
    }
    return status;
}

static int compare_paths(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

static int find_logs(cl_inputs *inputs, const char *const *arguments, size_t count, cl_error *error)
{
    search looking = {.inputs = inputs, .first_problem = {.message = "no logs were named"}};
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        bool is_folder = stat(arguments[i], &status) == 0 && S_ISDIR(status.st_mode);
        if (is_folder ? add_folder(&looking, arguments[i], error)
                      : add_file(&looking, strdup(arguments[i]), true, error))
            return -1;
    }
    if (!inputs->logs.count && inputs->supplements.count && !looking.any_problem)
        return cl_fail(error, "%s: %s", inputs->supplements.items[0].path, cl_supplement->alone);
    if (!inputs->logs.count) {
        *error = looking.first_problem;
        return -1;
    }
    qsort(inputs->paths.items, inputs->paths.count, sizeof *inputs->paths.items, compare_paths);
    return cl_inputs_check_run(inputs, error);
}

int cl_inputs_find(const char *const *arguments, size_t count, cl_inputs **inputs, cl_error *error)
{
    *inputs = calloc(1, sizeof **inputs);
    if (!*inputs)
        return cl_fail_memory(error);
    if (find_logs(*inputs, arguments, count, error)) {
        cl_inputs_free(*inputs);
        *inputs = NULL;
        return -1;
    }
    return 0;
}

void cl_inputs_free(cl_inputs *inputs)
{
    if (!inputs)
        return;
    for (size_t i = 0; i < inputs->paths.count; i++)
        free(inputs->paths.items[i]);
    for (size_t i = 0; i < inputs->members.count; i++)
        free(inputs->members.items[i]);
    cl_vec_free(&inputs->members);
    cl_vec_free(&inputs->paths);
    cl_vec_free(&inputs->logs);
    cl_vec_free(&inputs->supplements);
    cl_warnings_free(&inputs->warnings);
    free(inputs);
}

size_t cl_inputs_count(const cl_inputs *inputs)
{
    return inputs->paths.count;
}

const char *cl_inputs_path(const cl_inputs *inputs, size_t index)
{
    return inputs->paths.items[index];
}

bool cl_inputs_are_by_node(const cl_inputs *inputs)
{
    const cl_format *format = inputs->logs.items->format;
    return !format->archive && !format->bundle;
}

bool cl_is_log_database(const char *path)
{
    uint8_t header[CL_SQLITE_HEADER_SIZE];
    if (!cl_sqlite_header_read(path, header))
        return false;
    const cl_format *format = cl_format_sniff(header, sizeof header);
    cl_error problem;
    return format && format->bundle && !format->bundle->check(path, &problem);
}

int64_t cl_inputs_node(const cl_inputs *inputs, size_t index)
{
    for (size_t i = 0; i < inputs->logs.count; i++) {
        if (inputs->logs.items[i].path == inputs->paths.items[index])
            return inputs->logs.items[i].header.node;
    }
    return -1;
}

const char *cl_inputs_member(const cl_inputs *inputs, size_t index)
{
    return index < inputs->members.count ? inputs->members.items[index] : NULL;
}
