/* What a cut carries of the whole run: the path, the slack and the iterations that lie in it. */
#include <stdio.h>

#include "analysis/findings/outlasting.h"
#include "analysis/iterations/iterations.h"
#include "analysis/path/carried_path.h"
#include "analysis/path/path.h"
#include "importer/cut/steps.h"
#include "schema/tile.h"

static int add_tuple(cl_cut *cut, cl_carried_list list, const int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (cl_vec_push(&cut->carried_lists[list], numbers[i]))
            return cl_fail_memory(cut->error);
    }
    return 0;
}

typedef struct {
    cl_cut *cut;
    cl_map tracks; /* the set of those that are kept */
    int64_t done;  /* the steps before this time are carried */
} path_cut;

/* The new id of what a step is about, or 0 if that is on a track that is left out. A gap at the
 * window's end holds up work that starts after it, and an event stands in for that. */
static int find_subject(path_cut *path, const cl_step *step, int64_t *id)
{
    cl_cut *cut = path->cut;
    cl_part *part = cl_cut_part(cut, step->about_id);
    *id = 0;
    for (int64_t source_id = step->about_id, depth = 0; part && depth < CL_MAX_DEPTH; depth++) {
        *id = cl_cut_id(cut, source_id);
        if (*id)
            return 0;
        cl_interval lost;
        if (cl_interval_need(cut->reader, source_id, &lost, cut->error))
            return -1;
        if (lost.track && !cl_map_get(&path->tracks, (uint64_t)cl_id(part->node, lost.track)))
            return 0;
        if (!lost.parent || !cl_cut_drops_call(cut->options, &lost))
            return step->gap ? cl_cut_add_held_up(cut, part, step->stop - part->offset, id) : 0;
        /* What a dropped call did, its caller did. */
        source_id = cl_id(part->node, lost.parent);
    }
    return 0;
}

/* Carries the path up to `stop`, as a new step or as more of the last. */
static int add_step(path_cut *path, int64_t stop, int64_t id, int64_t code)
{
    cl_carried_numbers *steps = &path->cut->carried_lists[CL_CARRIED_STEPS];
    const int64_t step[] = {stop - path->done, id, id ? code : 0};
    if (stop <= path->done)
        return 0;
    path->done = stop;
    int64_t *last = steps->count ? &steps->items[steps->count - CL_COUNT(step)] : NULL;
    if (!last || last[1] != step[1] || last[2] != step[2])
        return add_tuple(path->cut, CL_CARRIED_STEPS, step, CL_COUNT(step));
    last[0] += step[0];
    return 0;
}

/* The source may be a cut itself, whose path has holes. */
static cl_visit carry_step(void *context, const cl_step *step)
{
    path_cut *path = context;
    int64_t id;
    bool failed = find_subject(path, step, &id) || add_step(path, step->start, 0, 0) ||
                  add_step(path, step->stop, id, cl_step_code(step)) ||
                  cl_progress_check(path->cut->build.progress, path->cut->error);
    return failed ? CL_FAILED : CL_CONTINUE;
}

static int carry_unlinked(path_cut *path, cl_results *results)
{
    cl_cut *cut = path->cut;
    for (int64_t number = 1;; number++) {
        cl_unlinked_track track;
        int found = cl_results_row(results, &cl_unlinked_table, number, &track, cut->error);
        if (found <= 0)
            return found;
        const int64_t tuple[] = {track.track_id, CL_MAX(track.since, -2 * CL_MAX_TIME)};
        if (cl_map_get(&path->tracks, (uint64_t)track.track_id) &&
            add_tuple(cut, CL_CARRIED_UNLINKED, tuple, CL_COUNT(tuple)))
            return -1;
    }
}

static int carry_waits(cl_cut *cut, cl_path *path)
{
    cl_graph graph;
    cl_wait_slots waits = {0};
    int status = cl_graph_open(&graph, cut->reader, NULL, cut->error);
    if (!status && path->within.start < path->within.stop)
        cl_list_outlasting_waits(&graph, path, &path->within, &waits);
    for (size_t i = 0; i < waits.count && !status; i++) {
        int64_t id = cl_cut_id(cut, cl_vertex_at(&graph, waits.items[i])->id);
        status = id ? add_tuple(cut, CL_CARRIED_WAITS, &id, 1) : 0;
    }
    status = status || cl_graph_check(&graph, cut->error);
    cl_vec_free(&waits);
    cl_graph_close(&graph);
    return status ? -1 : 0;
}

static void carry_head(cl_carried *carried, const cl_path *path)
{
    const cl_path_head *head = &path->heads[CL_PATH_FULL];
    carried->path_start = path->within.start;
    carried->path_stop = path->within.stop;
    carried->late_start =
        cl_scope_overlap(&path->within, head->start, head->start + head->late_start);
    carried->path_length = head->whole_length;
    carried->shortest_stall = CL_MIN(head->shortest_stall, 2 * CL_MAX_TIME);
    carried->dead_ends = head->dead_ends;
    carried->cycles = head->cycles;
    carried->goes_on = head->goes_on || path->within.stop < path->stop;
}

static int carry_path(cl_cut *cut, const cl_scope *window)
{
    cl_path path;
    path_cut kept = {.cut = cut};
    bool failed = cl_path_open(&path, cut->reader, window, 0, cut->build.progress, cut->error);
    if (!failed) {
        carry_head(&cut->carried, &path);
        kept.done = path.within.start;
        failed = cl_cut_list_tracks(cut->reader, cut->options, &kept.tracks, cut->error) ||
                 cl_path_steps(&path, CL_PATH_FULL, INT64_MIN, carry_step, &kept, cut->error) ||
                 add_step(&kept, path.within.stop, 0, 0) || carry_unlinked(&kept, &path.results) ||
                 carry_waits(cut, &path);
    }
    cl_map_free(&kept.tracks);
    cl_path_close(&path);
    return failed ? -1 : 0;
}

static int carry_slack(cl_cut *cut)
{
    cl_results results;
    int status = cl_results_open(cut->profile, "slack_ns", &CL_WHOLE_RUN, 0, cut->build.progress,
                                 &results, cut->error);
    for (size_t i = 0; i < cut->kept.count && status >= 0; i++) {
        int64_t tuple[] = {cl_cut_id(cut, cut->kept.items[i]), 0};
        status = cl_results_fact(&results, cut->kept.items[i], &tuple[1], cut->error);
        if (status > 0)
            status = add_tuple(cut, CL_CARRIED_SLACK, tuple, CL_COUNT(tuple));
    }
    cl_results_close(&results);
    return status < 0 ? -1 : 0;
}

/* One that an end of the window clips is left out. */
static int carry_iterations(cl_cut *cut, const cl_scope *window)
{
    cl_carried *carried = &cut->carried;
    cl_iterations all;
    int status = cl_iterations_get(cut->profile, window, cut->build.progress, &all, cut->error);
    for (size_t i = 0; i < all.list.count && !status; i++) {
        const cl_iteration *own = &all.list.items[i];
        if (own->start < window->start || own->stop > window->stop)
            continue;
        if (!cut->carried_lists[CL_CARRIED_ITERATIONS].count) {
            carried->first_iteration = own->index;
            (void)snprintf(carried->found_by, sizeof carried->found_by, "%s", all.found_by);
        }
        const int64_t tuple[] = {own->start, own->stop, own->class};
        status = add_tuple(cut, CL_CARRIED_ITERATIONS, tuple, CL_COUNT(tuple));
    }
    carried->iteration_count = all.run_count;
    carried->median = all.median;
    carried->mean = all.mean;
    carried->slow_period = all.slow_period;
    carried->drifts = all.drifts;
    cl_iterations_free(&all);
    return status;
}

uint64_t cl_cut_revision(void)
{
    return (uint64_t)cl_path_pass.revision << 32 | (uint64_t)cl_slack_pass.revision << 16 |
           (uint64_t)cl_iterations_pass.revision;
}

int cl_cut_whole_run(cl_cut *cut)
{
    const cl_profile *profile = cut->profile;
    const cl_scope window = {.start = cut->options->scope.start, .stop = cut->options->scope.stop};
    cl_carried inherited;
    int found = cl_carried_get(cut->reader, &inherited, cut->error);
    if (found < 0)
        return -1;
    /* A cut that knows nothing of its run has nothing to hand on. */
    cut->carries = cl_profile_is_cut(profile) ? found : cl_cut_is_part(cut);
    if (!cut->carries)
        return 0;
    cut->carried.has_all_work = !cut->lacks_tracks && cl_scope_has_all_time(&window, profile) &&
                                (!found || inherited.has_all_work);
    for (size_t i = 0; i < cut->build.node_count; i++)
        cut->carried.has_offsets |= cut->build.nodes[i].part.offset != 0;
    bool failed = carry_iterations(cut, &window) || carry_path(cut, &window) || carry_slack(cut);
    cl_progress_stage(cut->build.progress, "Cutting");
    return failed ? -1 : 0;
}

/* The path and the iterations fill the window, also where none of the tracks that are kept do. */
void cl_cut_span_window(cl_cut *cut)
{
    cl_node_build *first = NULL;
    cl_node_build *last = NULL;
    for (size_t i = 0; i < cut->build.node_count; i++) {
        cl_node_build *node = &cut->build.nodes[i];
        if (!node->tracked_count)
            continue;
        if (!first || node->start + node->part.offset < first->start + first->part.offset)
            first = node;
        if (!last || node->stop + node->part.offset > last->stop + last->part.offset)
            last = node;
    }
    if (!cut->carries || !first || !last)
        return;
    cl_scope span = cl_scope_clamp(&cut->options->scope, cut->profile->start, cut->profile->stop);
    first->start = CL_MIN(first->start, CL_MAX(span.start - first->part.offset, -CL_MAX_TIME));
    last->stop = CL_MAX(last->stop, CL_MIN(span.stop - last->part.offset, CL_MAX_TIME));
}
