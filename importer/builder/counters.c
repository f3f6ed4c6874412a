/* Counter tracks: their samples in order, and their plots. */
#include "schema/counters.h"
#include "importer/builder/steps.h"

static void keep_last_of_each_time(cl_pairs *samples)
{
    size_t kept = 0;
    for (size_t i = 0; i < samples->count; i++) {
        if (i + 1 == samples->count || samples->items[i + 1].key != samples->items[i].key)
            samples->items[kept++] = samples->items[i];
    }
    samples->count = kept;
}

int cl_order_samples(cl_node_build *node, cl_error *error)
{
    for (size_t i = 0; i < node->part.samples.count; i++) {
        cl_pairs *samples = &node->part.samples.items[i];
        if (cl_sort_pairs(samples->items, samples->count))
            return cl_fail_memory(error);
        keep_last_of_each_time(samples);
        bool is_first = !i && !node->tracked_count;
        int64_t start = samples->items[0].key;
        int64_t stop = cl_vec_last(samples)->key;
        node->start = is_first ? start : CL_MIN(node->start, start);
        node->stop = is_first ? stop : CL_MAX(node->stop, stop);
    }
    return 0;
}

int cl_plot_counters(cl_node_build *node, uint32_t group, cl_summaries *plots, cl_error *error)
{
    cl_part *part = &node->part;
    int64_t stop = part->is_ready_made ? part->ready_made.samples_stop : node->stop;
    for (uint32_t i = 1; i <= node->tracks.items[group].track_count; i++) {
        cl_track *track = &node->tracks.items[group + i].track;
        track->capacity = 1; /* so that its share of the capacity is its value */
        if (track->samples &&
            cl_summarise_counter(plots, cl_id(part->node, track->index),
                                 &part->samples.items[track->samples - 1], stop, error))
            return -1;
    }
    return 0;
}
