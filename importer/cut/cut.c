#include <inttypes.h>

#include "base/text.h"
#include "importer/cut/steps.h"

int cl_cut_keep(cl_cut *cut, cl_part *part, cl_interval *interval, uint32_t index)
{
    /* Only in a damaged file do two lanes hold the same interval. */
    if (cl_cut_id(cut, interval->id))
        return cl_fail_damaged(cut->error, cut->profile->path);
    uint64_t name_id = (uint64_t)cl_id(part->node, interval->name);
    uint32_t name = cl_map_get(&cut->names, name_id);
    if (!name) {
        const char *text = cl_name_get(cut->reader, part->node, interval->name, cut->error);
        if (!text)
            return -1;
        name = cl_part_plain_name(part, text);
        if (!name || cl_map_put(&cut->names, name_id, name))
            return cl_fail_memory(cut->error);
    }
    interval->name = name;
    if (cl_vec_push(&cut->kept, interval->id) ||
        cl_map_put(&cut->indexes, (uint64_t)interval->id, index))
        return cl_fail_memory(cut->error);
    return cl_progress_check(cut->build.progress, cut->error);
}

static void describe_cut(const cl_cut *cut, cl_buffer *out)
{
    enum { MOST_LISTED = 16 };
    const cl_cut_options *options = cut->options;
    cl_buffer_add_text(out, "this is a cut of ");
    cl_text_add_utf8(out, options->name, strlen(options->name));
    cl_buffer_printf(out, " (%s), from %.6f s to %.6f s", cut->profile->stored_fingerprint,
                     (double)CL_MAX(options->scope.start, cut->profile->start) / 1e9,
                     (double)CL_MIN(options->scope.stop, cut->profile->stop) / 1e9);
    for (size_t i = 0; i < CL_MIN(options->scope.node_count, MOST_LISTED); i++)
        cl_buffer_printf(out, "%s%" PRId64, i ? "," : ", on nodes ", options->scope.nodes[i]);
    if (options->scope.node_count > MOST_LISTED)
        cl_buffer_printf(out, " and %zu more", options->scope.node_count - MOST_LISTED);
    if (options->scope.track_count)
        cl_buffer_add_text(out, ", on chosen tracks");
    if (options->least_call > 0)
        cl_buffer_printf(out, ", without calls under %" PRId64 " ns", options->least_call);
    cl_buffer_printf(out, "; intervals clipped: %" PRId64 ", causes cut away: %" PRId64,
                     cut->clipped_count, cut->lost_count);
    if (cut->carries)
        cl_buffer_add_text(out, ". Its path, slack and iterations are the whole run's, but its "
                                "findings miss any cause outside it");
}

/* The first warning says what was cut, unless nothing was. The source's follow. */
static void add_warnings(cl_cut *cut)
{
    const cl_profile *profile = cut->profile;
    cl_warnings *warnings = &cut->build.warnings;
    if (cl_cut_is_part(cut)) {
        cl_buffer message = {0};
        describe_cut(cut, &message);
        if (cl_buffer_text(&message))
            cl_warnings_add(warnings, "cut", 1, cl_buffer_text(&message));
        warnings->failed |= message.failed;
        cl_buffer_free(&message);
    }
    for (size_t i = 0; i < profile->warning_count; i++) {
        const cl_warning_row *row = &profile->warnings[i];
        cl_warnings_add(warnings, row->code, row->count, row->message);
    }
}

/* The offsets are the source's, so its account of them still holds. */
static int copy_clock_report(cl_cut *cut)
{
    const char *json;
    int found = cl_stored_json_get(cut->reader, "clock", &json, cut->error);
    if (found > 0)
        cl_buffer_add_text(&cut->build.clock_report, json);
    return found < 0 ? -1 : 0;
}

static int read_parts(cl_cut *cut)
{
    bool failed = cl_cut_tracks(cut) || cl_cut_intervals(cut) || cl_cut_causes(cut) ||
                  cl_cut_metadata(cut) || cl_cut_messages(cut) || copy_clock_report(cut) ||
                  cl_cut_whole_run(cut) || cl_profile_check_unchanged(cut->profile, cut->error);
    add_warnings(cut);
    cl_vec_free(&cut->lanes);
    cl_vec_free(&cut->kept);
    cl_map_free(&cut->indexes);
    cl_map_free(&cut->names);
    return failed ? -1 : 0;
}

static int build_node(void *context, size_t position, cl_error *error)
{
    cl_build *build = context;
    return cl_build_node(build, &build->nodes[position], error);
}

static int write_carried(void *context, cl_writer *writer, cl_error *error)
{
    const cl_cut *cut = context;
    return cut->carries ? cl_carried_write(writer, &cut->carried, cut->carried_lists, error) : 0;
}

static int publish(cl_cut *cut)
{
    cl_cut_span_window(cut);
    cut->build.add_results = write_carried;
    cut->build.results_context = cut;
    return cl_build_publish(&cut->build, cut->profile->format, cut->profile->origin, cut->error);
}

int cl_cut_profile(cl_reader *source, const cl_cut_options *options, const char *path,
                   cl_progress *progress, cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(source);
    cl_cut cut = {source, profile, options, error,
                  .build = {.workers = cl_shared_workers(), .progress = progress}};
    cl_build *build = &cut.build;
    cl_progress_stage(progress, "Cutting");
    bool failed = cl_build_open(build, path, profile->node_count, error) || read_parts(&cut) ||
                  cl_parallel_for(build->workers, build->node_count, build_node, build, error) ||
                  publish(&cut);
    for (size_t i = 0; i < CL_CARRIED_LISTS; i++)
        cl_vec_free(&cut.carried_lists[i]);
    cl_build_close(build);
    return failed ? -1 : 0;
}
