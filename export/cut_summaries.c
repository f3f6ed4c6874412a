/* The tiles and plots of a cut's node. */
#include "analysis/memory/memory.h"
#include "export/cut_steps.h"
#include "schema/counters.h"

static const cl_interval *first_of(const cl_cut_node *node, const cl_lane *lane)
{
    return &node->intervals.items[cl_id_index(lane->first_id) - 1];
}

static void get_box(const void *first, size_t position, cl_box *box)
{
    const cl_interval *interval = (const cl_interval *)first + position;
    *box = (cl_box){interval->start,  interval->stop, cl_id_index(interval->id),
                    interval->parent, interval->name, interval->kind};
}

static int add_span(cl_cut *cut, cl_pairs *changes, const cl_interval *interval, int64_t weight)
{
    if (cl_vec_push(changes, (cl_pair){interval->start, weight}) ||
        cl_vec_push(changes, (cl_pair){interval->stop, -weight}))
        return cl_fail_memory(cut->error);
    return 0;
}

/* A top-level interval counts for as long as it does not wait. */
static int add_changes(cl_cut *cut, const cl_cut_node *node, const cl_cut_track *track,
                       cl_pairs *changes)
{
    if (!track->rows)
        return 0;
    const cl_interval *first = first_of(node, &node->lanes.items[track->first_lane]);
    int64_t weight = 0;
    int64_t waited_until = INT64_MIN;
    for (const cl_interval *at = first; at < first + track->count; at++) {
        int status = 0;
        if (!at->parent) {
            weight = track->sort != CL_PLOT_BYTES && !cl_kind_is_wait(at->kind);
            waited_until = INT64_MIN;
            if (track->sort == CL_PLOT_BYTES &&
                cl_size_get(cut->reader, at, &weight, cut->error) < 0)
                return -1;
            weight = CL_MAX(weight, 0);
            status = add_span(cut, changes, at, weight);
        } else if (cl_kind_is_wait(at->kind) && at->start >= waited_until) {
            waited_until = at->stop;
            status = add_span(cut, changes, at, -weight);
        }
        if (status)
            return -1;
    }
    return 0;
}

/* Turns (time, change) into (time, value from then on), with no value above `most`. */
static int make_steps(cl_cut *cut, cl_pairs *pairs, int64_t most)
{
    if (cl_sort_pairs(pairs->items, pairs->count))
        return cl_fail_memory(cut->error);
    size_t kept = 0;
    uint64_t sum = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        int64_t time = pairs->items[i].key;
        sum += (uint64_t)pairs->items[i].value;
        int64_t value = CL_MAX(CL_MIN((int64_t)sum, most), 0);
        bool is_last = i + 1 == pairs->count || pairs->items[i + 1].key != time;
        if (is_last && value != (kept ? pairs->items[kept - 1].value : 0))
            pairs->items[kept++] = (cl_pair){time, value};
    }
    pairs->count = kept;
    return 0;
}

static int keep_plot(cl_cut *cut, cl_cut_track *track, const cl_pairs *steps, cl_summaries *out)
{
    for (size_t i = 0; i < steps->count; i++) {
        if (steps->items[i].value > track->peak) {
            track->peak = steps->items[i].value;
            track->peak_at = steps->items[i].key;
        }
    }
    return cl_summarise_plot(out, track->id, steps->items, steps->count, cut->error);
}

static int plot_track(cl_cut *cut, const cl_cut_node *node, cl_cut_track *track, cl_pairs *total,
                      cl_summaries *out)
{
    bool is_memory = track->sort == CL_PLOT_BYTES;
    cl_pairs steps = {0};
    int status = add_changes(cut, node, track, &steps) ||
                 make_steps(cut, &steps, is_memory ? INT64_MAX : 1) ||
                 (is_memory && keep_plot(cut, track, &steps, out));
    for (size_t i = 0; i < steps.count && !status; i++) {
        int64_t change = steps.items[i].value - (i ? steps.items[i - 1].value : 0);
        if (cl_vec_push(total, (cl_pair){steps.items[i].key, change}))
            status = cl_fail_memory(cut->error);
    }
    cl_vec_free(&steps);
    return status;
}

/* A group's tracks follow it. */
static int plot_group(cl_cut *cut, const cl_cut_node *node, cl_cut_track *group, cl_summaries *out)
{
    const cl_cut_track *end = node->tracks.items + node->tracks.count;
    cl_pairs total = {0};
    int status = 0;
    group->capacity = 0;
    for (cl_cut_track *track = group + 1; track < end && track->parent_id == group->id && !status;
         track++) {
        if (track->sort == CL_PLOT_VALUE)
            continue;
        group->sort = track->sort;
        group->capacity =
            cl_size_sum(group->capacity, track->sort == CL_PLOT_BYTES ? track->capacity : 1);
        status = plot_track(cut, node, track, &total, out);
    }
    bool any_will_do = group->sort == CL_PLOT_ANY_BUSY;
    if (any_will_do)
        group->capacity = 1;
    status = status || make_steps(cut, &total, any_will_do ? 1 : INT64_MAX) ||
             keep_plot(cut, group, &total, out);
    cl_vec_free(&total);
    return status;
}

/* The last sample holds for as long as it did in the source. */
static int plot_counter(cl_cut *cut, const cl_cut_node *node, cl_cut_track *track,
                        cl_summaries *out)
{
    const cl_scope *window = &cut->options->region;
    int64_t start = CL_MAX(window->start, cut->profile->start) - node->source->offset;
    int64_t stop = CL_MIN(window->stop, cut->profile->stop) - node->source->offset;
    if (start <= stop &&
        cl_counter_read(cut->reader, track->id, start, stop, &track->samples, cut->error))
        return -1;
    return cl_summarise_counter(out, track->id, &track->samples, CL_MIN(stop, CL_MAX_TIME),
                                cut->error);
}

int cl_cut_write_summaries(cl_cut *cut, cl_cut_node *node)
{
    cl_summaries summaries = {0};
    int status = 0;
    for (size_t i = 0; i < node->tracks.count && !status; i++) {
        if (node->tracks.items[i].is_group)
            status = plot_group(cut, node, &node->tracks.items[i], &summaries);
        else if (node->tracks.items[i].sort == CL_PLOT_VALUE)
            status = plot_counter(cut, node, &node->tracks.items[i], &summaries);
    }
    for (size_t i = 0; i < node->lanes.count && !status; i++) {
        const cl_lane *lane = &node->lanes.items[i];
        status = cl_summarise_lane(&summaries, lane, get_box, first_of(node, lane), cut->error);
    }
    if (!status)
        status =
            cl_writer_add_summaries(cut->writer, node->source->node, &summaries, 1, cut->error);
    cl_summaries_free(&summaries);
    return status ? -1 : 0;
}
