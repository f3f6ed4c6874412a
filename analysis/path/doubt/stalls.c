/* Gaps that are far longer than the path's usual ones. Knowing what came before such a gap does not
 * explain it. docs/explained.md gives the reasons for the figures. */
#include "analysis/graph/running.h"
#include "analysis/path/doubt/doubt.h"
#include "schema/segments.h"

enum {
    MILLISECOND = 1000000,
    ENOUGH_FOR_MEDIAN = 8,
    COMMON_GAP_NS = 50000, /* what is usual where the gaps are fewer */
    ENOUGH_FOR_NOISE = 50,
    LONGEST_NOISE_NS = 20 * MILLISECOND, /* a few of a scheduler's turns */
    LONGEST_LAUNCH_NS = MILLISECOND / 2, /* of work that a graph has queued on a GPU */
    STEPS = 8,                           /* of a histogram, for each doubling */
};

/* The gaps by length, each rounded down by under an eighth. */
typedef struct {
    size_t counts[64 * STEPS];
} histogram;

static int64_t length_of(const cl_walk *walk, size_t step)
{
    return cl_walk_stop(walk, step) - walk->steps.items[step].start;
}

static size_t place_of(int64_t length)
{
    size_t doublings = 0;
    for (; length >= 2 * STEPS; length /= 2)
        doublings++;
    return doublings * STEPS + (size_t)length;
}

static int64_t length_at(size_t place)
{
    return place < STEPS ? (int64_t)place : (int64_t)(STEPS + place % STEPS) << (place / STEPS - 1);
}

static size_t count_below(const histogram *gaps, int64_t length)
{
    size_t count = 0;
    for (size_t place = 0; place < place_of(length); place++)
        count += gaps->counts[place];
    return count;
}

/* The length of the gap that has `rank` shorter ones. */
static int64_t ranked_length(const histogram *gaps, size_t rank)
{
    size_t place = 0;
    for (size_t count = gaps->counts[0]; count <= rank; count += gaps->counts[place])
        place++;
    return length_at(place);
}

/* Time that a thread spent descheduled is explained, however long it is. */
static bool is_latency(const cl_walk_step *step)
{
    return step->gap != CL_NO_GAP && step->gap != CL_GAP_DESCHEDULED;
}

static int64_t stall_threshold(const cl_walk *walk)
{
    histogram gaps = {0};
    for (size_t i = 0; i < walk->steps.count; i++)
        gaps.counts[place_of(length_of(walk, i))] += is_latency(&walk->steps.items[i]);
    size_t count = count_below(&gaps, INT64_MAX);
    int64_t median = count ? ranked_length(&gaps, (count - 1) / 2) : 0;
    median = CL_MIN(median, count < ENOUGH_FOR_MEDIAN ? COMMON_GAP_NS : CL_MAX_TIME / 1000);
    int64_t in_any_run = CL_MAX(1000 * median, 5 * MILLISECOND);
    int64_t with_slow_gaps = CL_MAX(20 * median, 50 * MILLISECOND);
    int64_t in_short_run =
        CL_MAX(CL_MAX(100 * median, CL_SHORTEST_STALL_NS), (walk->stop - walk->start) / 20);
    int64_t threshold = CL_MIN(in_any_run, CL_MIN(with_slow_gaps, in_short_run));

    size_t short_count = count_below(&gaps, LONGEST_NOISE_NS);
    int64_t noise = short_count < ENOUGH_FOR_NOISE ? 0 : ranked_length(&gaps, short_count * 9 / 10);
    return CL_MAX(threshold, CL_MIN(20 * noise, 100 * MILLISECOND));
}

static cl_visit add_busy_time(void *total, const cl_segment *segment)
{
    *(int64_t *)total += segment->busy;
    return CL_CONTINUE;
}

/* Whether the track of what a gap held up was busy for most of it, as a channel with a queue is.
 * Only processors say what ran before, so the walk cannot see that. It lists the lanes if they have
 * not been. */
static bool was_queued(cl_graph *graph, cl_lanes *all, const cl_walk_step *gap, int64_t stop)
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
    if (!all->count)
        cl_lanes_list(graph, all);
    cl_lanes lanes = cl_lanes_of_track(all, cl_id(cl_id_node(held_up.id), held_up.track));
    for (size_t i = 0; i < lanes.count && busy < stop - gap->start && !graph->failed; i++)
        graph->failed =
            cl_segments_summarised(graph->reader, &lanes.items[i], gap->start - offset,
                                   stop - offset, 1, add_busy_time, &busy, &graph->error) != 0;
    return busy > (stop - gap->start) / 2;
}

/* A profiler may leave out some of a graph's kernels. The holes are then the path's usual gaps, and
 * still far too long for launches. */
static bool is_hole_in_graph(cl_graph *graph, const cl_walk_step *step, int64_t stop)
{
    return stop - step->start >= LONGEST_LAUNCH_NS &&
           cl_run_uses(&graph->profile->traits, CL_USES_GPU_GRAPHS) &&
           cl_kind_is_device_work(cl_vertex_at(graph, step->slot)->kind);
}

bool cl_is_stall(cl_graph *graph, cl_lanes *lanes, const cl_walk_step *step, int64_t stop,
                 int64_t shortest)
{
    if (!is_latency(step) || step->gap == CL_GAP_UNKNOWN ||
        (stop - step->start < shortest && !is_hole_in_graph(graph, step, stop)) ||
        !cl_graph_rest(graph))
        return false;
    return step->gap != CL_GAP_DISPATCH || !was_queued(graph, lanes, step, stop);
}

int64_t cl_mark_stalls(cl_graph *graph, cl_walk *walk)
{
    int64_t shortest = stall_threshold(walk);
    cl_lanes lanes = {0};
    for (size_t i = 0; i < walk->steps.count; i++) {
        cl_walk_step *step = &walk->steps.items[i];
        if (cl_is_stall(graph, &lanes, step, cl_walk_stop(walk, i), shortest))
            *step = (cl_walk_step){step->start, step->slot, .gap = CL_GAP_STALL};
    }
    cl_vec_free(&lanes);
    return shortest;
}
