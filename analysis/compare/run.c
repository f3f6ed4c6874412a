#include "analysis/compare/run.h"

#include <stdlib.h>

#include "analysis/sources/lines.h"
#include "base/sort.h"

/* Whether a name tells one program from another, as the runtime's and an entry point's do not. */
static bool is_distinctive(const cl_profile *profile, cl_kind kind, const char *name)
{
    unsigned common_roles = 1U << CL_TRAIT_BACKGROUND | 1U << CL_TRAIT_ENTRY_POINT;
    return (kind == CL_KIND_TASK || kind == CL_KIND_KERNEL || kind == CL_KIND_RANGE ||
            kind == CL_KIND_CONSTRUCT) &&
           !(cl_roles_of(&profile->traits, kind, name) & common_roles);
}

static bool may_be_thread(const cl_profile *profile, cl_kind kind)
{
    return kind == CL_KIND_TASK && !cl_run_uses(&profile->traits, CL_USES_MAPPED_TASKS);
}

static int read_whole(const cl_profile *profile, const cl_scope *scope, cl_progress *progress,
                      cl_diff_run *run, cl_error *error)
{
    if (cl_statistics_get(profile, scope, progress, &run->statistics, error))
        return -1;
    for (size_t i = 0; i < run->statistics.rows.count; i++) {
        const cl_statistic *own = &run->statistics.rows.items[i];
        cl_diff_row row = {
            .kind = own->kind,
            .name = own->name,
            .is_distinctive = is_distinctive(profile, own->kind, own->name),
            .may_be_thread = may_be_thread(profile, own->kind),
            .sums = own->sums,
            .deviation = own->deviation,
        };
        if (cl_vec_push(&run->whole, row))
            return cl_fail_memory(error);
    }
    return 0;
}

/* A census numbers its labels as threads meet them, and an answer must not depend on that. */
static int compare_rows(const void *left, const void *right)
{
    const cl_diff_row *a = left;
    const cl_diff_row *b = right;
    if (a->kind != b->kind)
        return CL_COMPARE(a->kind, b->kind);
    int by_name = strcmp(a->name, b->name);
    return by_name || !a->source ? by_name : strcmp(a->source, b->source);
}

static int read_part(cl_reader *reader, const cl_scope *scope, bool by_line, cl_progress *progress,
                     cl_diff_run *run, cl_error *error)
{
    cl_census *census = &run->census;
    cl_progress_stage(progress, cl_statistics_pass.stage);
    if (cl_census_take(reader, scope, (cl_census_lines){.splits = by_line}, progress, census,
                       error))
        return -1;
    for (uint32_t label = 1; label <= census->sums.labels.count; label++) {
        cl_label_sums *own = &census->sums.labels.items[label - 1];
        cl_diff_row row = {
            .kind = cl_label_kind(census, label),
            .name = cl_label_name(census, label),
            .source = by_line ? cl_label_line(census, label) : NULL,
            .may_be_thread = may_be_thread(cl_reader_profile(reader), cl_label_kind(census, label)),
            .sums = own->sums,
            .deviation = cl_distribution_deviation(&own->durations),
        };
        if (cl_vec_push(&run->part, row))
            return cl_fail_memory(error);
    }
    if (run->part.count)
        qsort(run->part.items, run->part.count, sizeof(cl_diff_row), compare_rows);
    return 0;
}

int cl_diff_run_read(cl_reader *reader, const cl_scope *scope, bool by_line, cl_progress *progress,
                     cl_diff_run *run, cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(reader);
    *run = (cl_diff_run){.has_part = by_line || !cl_scope_has_all_time(scope, profile)};
    bool failed =
        read_whole(profile, scope, progress, run, error) ||
        (run->has_part && read_part(reader, scope, by_line, progress, run, error)) ||
        cl_path_open(&run->path, reader, scope, 0, progress, error) ||
        cl_path_summary_get(&run->path, CL_PATH_APPLICATION, progress, &run->summary, error) ||
        cl_loop_costs_read(profile, scope, progress, &run->loop, error);
    return failed ? -1 : 0;
}

void cl_diff_run_free(cl_diff_run *run)
{
    cl_vec_free(&run->whole);
    cl_vec_free(&run->part);
    cl_statistics_free(&run->statistics);
    cl_census_free(&run->census);
    cl_loop_costs_free(&run->loop);
    cl_path_summary_free(&run->summary);
    cl_path_close(&run->path);
}

bool cl_diff_run_has_line(const cl_diff_run *run, const char *wanted)
{
    for (size_t i = 0; i < run->part.count; i++) {
        const char *source = run->part.items[i].source;
        if (source && (!wanted || cl_line_matches(source, wanted, strlen(wanted))))
            return true;
    }
    return false;
}
