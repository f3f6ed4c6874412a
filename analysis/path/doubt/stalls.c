/* Gaps that are far longer than the path's usual ones. Knowing what came before such a gap does not
 * explain it. docs/explained.md gives the reasons for the figures. */
#include "analysis/graph/running.h"
#include "analysis/path/doubt/doubt.h"
#include "schema/segments.h"

enum {
    MILLISECOND = 1000000,
    ENOUGH_GAPS = 8,       /* for their median to say what is usual */
    COMMON_GAP_NS = 50000, /* what is usual where they are fewer */
    LENGTH_BITS = 64,
};

static int64_t length_of(const cl_walk *walk, size_t step)
{
    return cl_walk_stop(walk, step) - walk->steps.items[step].start;
}

/* The median's bits are found from the top, a byte in each sweep, so that it needs no memory. */
static int64_t usual_gap(const cl_walk *walk)
{
    uint64_t median = 0;
    size_t gaps = 0;
    size_t shorter = 0; /* gaps whose leading bytes are less than the median's */
    for (size_t i = 0; i < walk->steps.count; i++)
        gaps += walk->steps.items[i].gap != CL_NO_GAP;
    for (int shift = LENGTH_BITS - 8; gaps && shift >= 0; shift -= 8) {
        size_t counts[256] = {0};
        for (size_t i = 0; i < walk->steps.count; i++) {
            uint64_t leading = (uint64_t)length_of(walk, i) >> shift;
            if (walk->steps.items[i].gap && leading >> 8 == median)
                counts[leading & 255]++;
        }
        size_t byte = 0;
        for (; shorter + counts[byte] <= (gaps - 1) / 2; byte++)
            shorter += counts[byte];
        median = median << 8 | byte;
    }
    return gaps < ENOUGH_GAPS ? CL_MIN((int64_t)median, COMMON_GAP_NS) : (int64_t)median;
}

static int64_t stall_threshold(const cl_walk *walk)
{
    int64_t usual = CL_MIN(usual_gap(walk), CL_MAX_TIME / 1000);
    int64_t in_any_run = CL_MAX(1000 * usual, 5 * MILLISECOND);
    int64_t with_slow_gaps = CL_MAX(20 * usual, 50 * MILLISECOND);
    int64_t in_short_run =
        CL_MAX(CL_MAX(100 * usual, CL_SHORTEST_STALL_NS), (walk->stop - walk->start) / 20);
    return CL_MIN(in_any_run, CL_MIN(with_slow_gaps, in_short_run));
}

static cl_visit add_busy_time(void *total, const cl_segment *segment)
{
    *(int64_t *)total += segment->busy;
    return CL_CONTINUE;
}

/* Whether the track of what a gap held up was busy for most of it, as a channel with a queue is.
 * Only processors say what ran before, so the walk cannot see that. */
static bool was_queued(cl_graph *graph, const cl_walk_step *gap, int64_t stop)
{
    cl_interval held_up;
    if (cl_interval_need(graph->reader, cl_vertex_at(graph, gap->slot)->id, &held_up,
                         &graph->error)) {
        graph->failed = true;
        return false;
    }
    if (held_up.kind != CL_KIND_COPY && held_up.kind != CL_KIND_FILL &&
        held_up.kind != CL_KIND_PARTITION)
        return false;
    int64_t offset = cl_profile_offset(graph->profile, held_up.id);
    int64_t busy = 0;
    cl_lanes lanes = {0};
    cl_track_lanes_list(graph, cl_id(cl_id_node(held_up.id), held_up.track), &lanes);
    for (size_t i = 0; i < lanes.count && busy < stop - gap->start && !graph->failed; i++)
        graph->failed =
            cl_segments_summarised(graph->reader, &lanes.items[i], gap->start - offset,
                                   stop - offset, 1, add_busy_time, &busy, &graph->error) != 0;
    cl_vec_free(&lanes);
    return busy > (stop - gap->start) / 2;
}

int64_t cl_mark_stalls(cl_graph *graph, cl_walk *walk)
{
    int64_t shortest = stall_threshold(walk);
    for (size_t i = 0; i < walk->steps.count; i++) {
        cl_walk_step *step = &walk->steps.items[i];
        if (!step->gap || step->gap == CL_GAP_UNKNOWN || length_of(walk, i) < shortest ||
            !cl_graph_rest(graph))
            continue;
        if (step->gap != CL_GAP_DISPATCH || !was_queued(graph, step, cl_walk_stop(walk, i)))
            *step = (cl_walk_step){step->start, step->slot, .gap = CL_GAP_STALL};
    }
    return shortest;
}
