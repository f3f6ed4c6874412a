#include "importer/import.h"

#include <stdlib.h>
#include <string.h>

#include "importer/inputs.h"

/* Past this many bytes of logs, what a node parks between phases goes to disk. */
enum { PARK_ON_DISK_FROM = 32 << 20 };

typedef struct {
    const cl_inputs *inputs;
    cl_progress *progress;
    cl_supplements *supplements;
    void *archive; /* loaded, if the logs are the nodes of one */
    int64_t origin;
    cl_build build;
} import_job;

static int check_cancelled(const import_job *job, cl_error *error)
{
    return cl_progress_check(job->progress, error);
}

static int load_archive(import_job *job, cl_error *error)
{
    const cl_log *log = job->inputs->logs.items;
    const cl_archive_format *format = log->format->archive;
    if (!format ||
        !format->load(log->path, job->progress, &job->archive, &job->build.warnings, error))
        return 0;
    cl_error_prefix(error, "%s", log->path);
    return -1;
}

static int read_log(import_job *job, const cl_log *log, cl_part *part, cl_error *error)
{
    if (log->format->archive)
        return cl_part_init(part, log->header.node, log->path)
                   ? cl_fail_memory(error)
                   : log->format->archive->read(job->archive, part, error);
    cl_stream stream;
    int status = cl_stream_open(&stream, log->path, job->build.workers, job->progress, error);
    if (!status) {
        status = cl_part_init(part, log->header.node, log->path) ? cl_fail_memory(error) : 0;
        part->supplements = job->supplements;
        part->origin = job->origin;
        part->own_origin = log->header.origin;
        part->own_base = log->header.base;
        part->workers = job->build.workers;
        part->writer = job->build.writer;
        if (!status)
            status = log->format->read(&stream, part, error);
        if (!status && cl_stream_is_bomb(&stream))
            status = cl_fail(error, "%s", cl_stream_problem(&stream));
        if (status)
            cl_error_prefix(error, "%s", log->path);
    }
    cl_stream_close(&stream);
    return status;
}

static int read_supplements(import_job *job, cl_error *error)
{
    int status = 0;
    for (size_t i = 0; i < job->inputs->supplements.count && !status; i++) {
        const char *path = job->inputs->supplements.items[i].path;
        cl_stream stream;
        status = cl_stream_open(&stream, path, job->build.workers, job->progress, error) ||
                 cl_supplement->read(&stream, path, &job->supplements, &job->build.warnings, error);
        if (!status && cl_stream_is_bomb(&stream))
            status = cl_fail(error, "%s: %s", path, cl_stream_problem(&stream));
        cl_stream_close(&stream);
    }
    return status ? -1 : 0;
}

/* Reading a log counts for half of its share of the progress, and each later phase for a quarter.
 */
static int read_and_build(void *context, size_t index, cl_error *error)
{
    import_job *job = context;
    const cl_log *log = &job->inputs->logs.items[index];
    cl_node_build *node = &job->build.nodes[index];
    if (read_log(job, log, &node->part, error) || check_cancelled(job, error))
        return -1;
    if (index + 1 == job->build.node_count)
        cl_progress_stage(job->progress, "Building the timeline");
    if (cl_build_node(&job->build, node, error))
        return -1;
    cl_progress_add(job->progress, log->size / 2);
    return check_cancelled(job, error);
}

static int finish(void *context, size_t index, cl_error *error)
{
    import_job *job = context;
    if (cl_finish_node(&job->build, &job->build.nodes[index], error))
        return -1;
    cl_progress_add(job->progress, job->inputs->logs.items[index].size / 2);
    return check_cancelled(job, error);
}

static int run_phases(import_job *job, const char *format, cl_error *error)
{
    cl_build *build = &job->build;
    cl_progress_stage(job->progress, "Reading the logs");
    int status = read_supplements(job, error) || load_archive(job, error) ||
                 cl_parallel_for(build->workers, build->node_count, read_and_build, job, error);
    cl_supplement->free(job->supplements);
    if (job->archive)
        job->inputs->logs.items->format->archive->free(job->archive);
    if (status)
        return -1;
    cl_progress_stage(job->progress, "Linking dependencies");
    if (cl_link_nodes(build, error) ||
        cl_parallel_for(build->workers, build->node_count, finish, job, error))
        return -1;

    int64_t tracked_count = 0;
    for (size_t i = 0; i < build->node_count; i++) {
        tracked_count +=
            build->nodes[i].tracked_count + (int64_t)build->nodes[i].part.samples.count;
    }
    if (!tracked_count) {
        cl_warn(&build->warnings, "no_timings", 1, "the logs hold no timings%s",
                strcmp(format, "legion")
                    ? ""
                    : "; a Legion run that is killed leaves them only with -lg:prof_footprint");
    }
    cl_progress_stage(job->progress, "Saving the profile");
    if (cl_writer_seal(build->writer, error) || cl_write_catalog(build, error) ||
        check_cancelled(job, error))
        return -1;
    return cl_writer_publish(build->writer, format, job->origin, error);
}

static int64_t earliest_origin(const cl_inputs *inputs)
{
    int64_t earliest = 0;
    for (size_t i = 0; i < inputs->logs.count; i++) {
        int64_t origin = inputs->logs.items[i].header.origin;
        if (origin > 0 && (!earliest || origin < earliest))
            earliest = origin;
    }
    return earliest;
}

int cl_import(const cl_inputs *inputs, const char *output, const cl_import_options *options,
              cl_error *error)
{
    const cl_format *format = inputs->logs.items[0].format;
    cl_workers workers;
    cl_workers_init(&workers, options->jobs);
    import_job job = {.inputs = inputs, .progress = options->progress};
    job.origin = earliest_origin(inputs);
    cl_build *build = &job.build;
    build->workers = &workers;
    build->clock = options->clock;
    build->describe_name = format->describe_name;
    build->describe_attributes = format->describe_attributes;
    build->nodes = calloc(inputs->logs.count, sizeof *build->nodes);
    if (!build->nodes)
        return cl_fail_memory(error);
    build->node_count = inputs->logs.count;
    cl_warnings_gather(&build->warnings, &inputs->warnings);

    int64_t size = 0;
    for (size_t i = 0; i < inputs->logs.count; i++)
        size += inputs->logs.items[i].size;
    int64_t work = 2 * size;
    for (size_t i = 0; i < inputs->supplements.count; i++)
        work += inputs->supplements.items[i].size;
    cl_progress_begin(job.progress, work);
    int status = cl_writer_open(output, &build->writer, error) ||
                 (size > PARK_ON_DISK_FROM && cl_stash_open(&build->stash, error)) ||
                 run_phases(&job, format->name, error);

    cl_writer_close(build->writer);
    cl_stash_close(&build->stash);
    for (size_t i = 0; i < build->node_count; i++)
        cl_node_build_free(&build->nodes[i]);
    free(build->nodes);
    cl_dictionary_free(&build->dictionary);
    cl_warnings_free(&build->warnings);
    cl_buffer_free(&build->clock_report);
    return status ? -1 : 0;
}
