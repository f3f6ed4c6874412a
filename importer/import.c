#include "importer/import.h"

#include <stdlib.h>
#include <string.h>

#include "importer/inputs.h"
#include "importer/ranks/ranks.h"

/* Past this many bytes of logs, what a node parks between phases goes to disk. */
enum { PARK_ON_DISK_FROM = 32 << 20 };

/* For the large vectors of a part that waits until the other ranks' logs are read. */
typedef struct {
    cl_ticket items, styles, causes, slots;
} held_part;

typedef struct {
    const cl_inputs *inputs;
    const cl_inputs *files; /* the same, unless those are the processes of a bundle */
    cl_progress *progress;
    cl_supplements *supplements;
    void *archive; /* loaded, if the logs are the nodes of one */
    void *bundle;  /* loaded, if they are the processes in one */
    int64_t origin;
    cl_build build;
    held_part *held;       /* by node */
    XXH128_hash_t *hashes; /* by node, of the logs that are read as streams */
    CL_VEC(size_t) ranks;  /* the nodes that communicate */
    cl_exchange *exchange;
} import_job;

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

static int read_stream(import_job *job, const cl_log *log, cl_part *part, cl_error *error)
{
    cl_stream stream;
    int status = cl_stream_open(&stream, log->path, job->build.workers, job->progress, error) ||
                 cl_stream_start_hash(&stream, error);
    if (!status) {
        status = log->format->read(&stream, part, error);
        if (!status && cl_stream_is_bomb(&stream))
            status = cl_fail_as(error, CL_TOO_LARGE, "%s", cl_stream_problem(&stream));
        if (status)
            cl_error_prefix(error, "%s", log->path);
        else
            job->hashes[log - job->inputs->logs.items] = cl_stream_finish_hash(&stream);
    }
    cl_stream_close(&stream);
    return status ? -1 : 0;
}

/* A file of an archive that cannot be read has a warning from its format, and adds nothing. */
static int hash_file(const char *path, const cl_progress *progress, XXH128_hash_t *content,
                     cl_error *error)
{
    cl_stream stream;
    cl_error ignored;
    int status = 0;
    if (!cl_stream_open(&stream, path, NULL, NULL, &ignored) &&
        !(status = cl_stream_start_hash(&stream, error))) {
        while (!cl_progress_cancelled(progress) && cl_stream_refill(&stream, 1))
            stream.at = stream.end;
        if (!(status = cl_progress_check(progress, error)))
            cl_content_add(content, cl_stream_finish_hash(&stream));
    }
    cl_stream_close(&stream);
    return status;
}

/* Supplements are left out, since a run is the same with them and without. */
static int identify_run(import_job *job, cl_error *error)
{
    const cl_inputs *files = job->files;
    const cl_format *format = files->logs.items->format;
    XXH128_hash_t content = {0};
    for (size_t i = 0; i < files->logs.count; i++) {
        const char *path = files->logs.items[i].path;
        bool is_repeated = i && strcmp(path, files->logs.items[i - 1].path) == 0;
        if (!format->archive && !format->bundle)
            cl_content_add(&content, job->hashes[i]);
        else if (!is_repeated && hash_file(path, job->progress, &content, error))
            return -1;
    }
    for (size_t i = 0; i < files->members.count; i++) {
        if (hash_file(files->members.items[i], job->progress, &content, error))
            return -1;
    }
    cl_writer_set_content(job->build.writer, cl_content_id_of(content));
    return 0;
}

static int read_log(import_job *job, const cl_log *log, cl_part *part, cl_error *error)
{
    if (cl_part_init(part, log->header.node, log->path))
        return cl_fail_memory(error);
    if (log->format->archive)
        return log->format->archive->read(job->archive, part, error);
    part->supplements = job->supplements;
    part->origin = job->origin;
    part->own_origin = log->header.origin;
    part->own_base = log->header.base;
    part->workers = job->build.workers;
    part->writer = job->build.writer;
    if (!log->format->bundle)
        return read_stream(job, log, part, error);
    cl_progress_add(job->progress, log->size);
    return log->format->bundle->read(job->bundle, log->header.member, part, error);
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
            status = cl_fail_as(error, CL_TOO_LARGE, "%s: %s", path, cl_stream_problem(&stream));
        cl_stream_close(&stream);
    }
    return status ? -1 : 0;
}

/* Reading a log counts for half of its share of the progress, and each later phase a quarter. */
static int build_node(import_job *job, size_t index, cl_error *error)
{
    const cl_log *log = &job->inputs->logs.items[index];
    cl_node_build *node = &job->build.nodes[index];
    if (index + 1 == job->build.node_count)
        cl_progress_stage(job->progress, "Building the timeline");
    if (cl_build_node(&job->build, node, error))
        return -1;
    cl_progress_add(job->progress, log->size / 2);
    node->finishing_work = log->size / 2;
    return cl_progress_check(job->progress, error);
}

static int read_and_build(void *context, size_t index, cl_error *error)
{
    import_job *job = context;
    cl_part *part = &job->build.nodes[index].part;
    if (read_log(job, &job->inputs->logs.items[index], part, error) ||
        cl_progress_check(job->progress, error))
        return -1;
    if (!cl_part_communicates(part))
        return build_node(job, index, error);
    cl_stash *stash = &job->build.stash;
    held_part *held = &job->held[index];
    if (cl_stash_put(stash, &part->items, &held->items, error) ||
        cl_stash_put(stash, &part->styles, &held->styles, error) ||
        cl_stash_put(stash, &part->causes, &held->causes, error))
        return -1;
    return cl_stash_put(stash, &part->slots, &held->slots, error);
}

static int link_and_build(void *context, size_t position, cl_error *error)
{
    import_job *job = context;
    size_t index = job->ranks.items[position];
    cl_part *part = &job->build.nodes[index].part;
    cl_stash *stash = &job->build.stash;
    held_part *held = &job->held[index];
    if (cl_stash_get(stash, &part->items, &held->items, error) ||
        cl_stash_get(stash, &part->styles, &held->styles, error) ||
        cl_stash_get(stash, &part->causes, &held->causes, error) ||
        cl_stash_get(stash, &part->slots, &held->slots, error) ||
        cl_exchange_link(job->exchange, position, error))
        return -1;
    return build_node(job, index, error);
}

/* A rank's waits depend on the others' logs, so its timeline is built only now. */
static int build_ranks(import_job *job, cl_error *error)
{
    cl_build *build = &job->build;
    CL_VEC(cl_part *) parts = {0};
    int status = 0;
    for (size_t i = 0; i < build->node_count && !status; i++) {
        cl_part *part = &build->nodes[i].part;
        if (cl_part_communicates(part) &&
            (cl_vec_push(&parts, part) || cl_vec_push(&job->ranks, i)))
            status = cl_fail_memory(error);
    }
    if (!status && parts.count) {
        cl_progress_stage(job->progress, "Matching messages");
        for (size_t i = 0; i < build->node_count; i++)
            build->nodes[i].part.knows_offset = true;
        status =
            cl_exchange_match(parts.items, parts.count, &build->warnings, &job->exchange, error) ||
            cl_parallel_for(build->workers, parts.count, link_and_build, job, error);
    }
    cl_exchange_free(job->exchange);
    cl_vec_free(&job->ranks);
    cl_vec_free(&parts);
    return status ? -1 : 0;
}

/* The first warning that says that some of a log could not be read, or NULL. */
static const char *first_damage(const cl_warnings *warnings)
{
    static const char *const codes[] = {
        "damaged_log",    "damaged_file",   "damaged_json",    "damaged_definitions",
        "damaged_events", "missing_events", "unreadable_file", "damaged_table",
        "cut_trace",      "truncated",      "garbled_line",    "bad_event",
        "deep_event",     "large_event",    "no_time",         "damaged_container",
    };
    for (size_t i = 0; i < warnings->list.count; i++) {
        for (size_t code = 0; code < CL_COUNT(codes); code++) {
            if (strcmp(warnings->list.items[i].code, codes[code]) == 0)
                return warnings->list.items[i].message;
        }
    }
    return NULL;
}

/* Whole logs with no timings still describe a run. An empty profile of broken ones would mislead.
 */
static int check_if_empty(cl_build *build, const cl_format *format, cl_error *error)
{
    const char *damage = NULL;
    for (size_t i = 0; i < build->node_count; i++) {
        if (build->nodes[i].tracked_count || build->nodes[i].part.samples.count)
            return 0;
        damage = damage ? damage : first_damage(&build->nodes[i].part.warnings);
    }
    damage = damage ? damage : first_damage(&build->warnings);
    const char *separator = format->why_empty ? "; " : "";
    const char *usual_reason = format->why_empty ? format->why_empty : "";
    if (damage)
        return cl_fail_as(error, CL_DAMAGED, "no timings could be read: %s%s%s", damage, separator,
                          usual_reason);
    cl_warn(&build->warnings, "no_timings", 1, "the logs hold no timings%s%s", separator,
            usual_reason);
    return 0;
}

static int run_phases(import_job *job, const char *format, cl_error *error)
{
    cl_build *build = &job->build;
    build->node_count = job->inputs->logs.count;
    job->held = calloc(build->node_count, sizeof *job->held);
    job->hashes = calloc(build->node_count, sizeof *job->hashes);
    if (!job->held || !job->hashes)
        return cl_fail_memory(error);
    cl_progress_stage(job->progress, "Reading the logs");
    int status = read_supplements(job, error) || load_archive(job, error) ||
                 cl_parallel_for(build->workers, build->node_count, read_and_build, job, error);
    cl_supplement->free(job->supplements);
    if (job->archive)
        job->inputs->logs.items->format->archive->free(job->archive);
    status = status || build_ranks(job, error) || identify_run(job, error);
    if (status || check_if_empty(build, job->inputs->logs.items->format, error))
        return -1;
    return cl_build_publish(build, format, job->origin, error);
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

static int import_logs(const cl_inputs *files, const cl_inputs *inputs, void *bundle,
                       const char *output, const cl_import_options *options, cl_error *error)
{
    const cl_format *format = inputs->logs.items[0].format;
    cl_workers workers;
    cl_workers_init(&workers, options->jobs);
    import_job job = {
        .inputs = inputs, .files = files, .progress = options->progress, .bundle = bundle};
    job.origin = earliest_origin(inputs);
    cl_build *build = &job.build;
    build->workers = &workers;
    build->progress = options->progress;
    build->clock = options->clock;
    build->describe_name = format->describe_name;
    build->describe_attributes = format->describe_attributes;
    cl_warnings_gather(&build->warnings, &inputs->warnings);

    int64_t size = 0;
    for (size_t i = 0; i < inputs->logs.count; i++)
        size += inputs->logs.items[i].size;
    int64_t work = 2 * size;
    for (size_t i = 0; i < inputs->supplements.count; i++)
        work += inputs->supplements.items[i].size;
    cl_progress_begin(job.progress, work);
    int status = cl_build_open(build, output, inputs->logs.count, error) ||
                 (size > PARK_ON_DISK_FROM && cl_stash_open(&build->stash, error)) ||
                 run_phases(&job, format->name, error);
    cl_build_close(build);
    free(job.held);
    free(job.hashes);
    return status ? -1 : 0;
}

int cl_import(const cl_inputs *inputs, const char *output, const cl_import_options *options,
              cl_error *error)
{
    const cl_bundle_format *format = inputs->logs.items[0].format->bundle;
    if (!format)
        return import_logs(inputs, inputs, NULL, output, options, error);
    cl_workers workers;
    cl_workers_init(&workers, options->jobs);
    cl_bundle bundle = {.workers = &workers, .progress = options->progress};
    cl_inputs nodes = {0};
    cl_progress_stage(options->progress, "Reading the logs");
    int status = cl_check_replaceable(output, error) ||
                 cl_inputs_unbundle(inputs, &bundle, &nodes, error) ||
                 import_logs(inputs, &nodes, bundle.loaded, output, options, error);
    format->free(bundle.loaded);
    cl_vec_free(&nodes.logs);
    cl_warnings_free(&nodes.warnings);
    return status ? -1 : 0;
}
