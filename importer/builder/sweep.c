/* One pass in time over a group's tracks. It finds what held each processor before a task began or
 * resumed, and makes the plots of busy processors and of live bytes. */
#include <stdlib.h>

#include "importer/builder/steps.h"

#include "base/heap.h"

/* Walks the stretches in which a lane's top-level items run, that is, do not wait. */
typedef struct {
    uint32_t next; /* the first index not yet passed */
    uint32_t end;
    uint32_t top;    /* the top-level item that is running */
    uint32_t opener; /* what begins the stretch: `top` by starting, or a wait by ending */
    uint32_t closer; /* what ends the stretch: `top` by ending, or a wait by starting */
    uint32_t track;  /* counted within the group */
    int64_t start;
    int64_t stop;
    int64_t bytes;
} stretch;

typedef struct {
    cl_pairs steps;
    int64_t value;
} plot;

typedef struct {
    plot bytes;
    int64_t running;
    uint32_t last_closer; /* what last gave up the track */
} track_state;

typedef struct {
    cl_node_build *node;
    cl_placed_track *group; /* its tracks follow it */
    cl_track_kind kind;
    CL_VEC(stretch) lanes;
    CL_VEC(track_state) tracks;
    cl_pairs queue; /* (2 * time + is_start, lane), so that at one time ends come before starts */
    plot total;
    bool failed;
} sweep;

static bool is_wait(const cl_node_build *node, const cl_item *item)
{
    return cl_kind_is_wait(cl_item_style(&node->part, item)->kind);
}

/* A wait is top-level only if its owner is lost. Nothing counts as running within it. */
static bool is_running_top(const cl_node_build *node, const cl_item *item)
{
    return !item->nested && !is_wait(node, item);
}

/* Moves past the wait that closed the last stretch, and any that follow it without a break. */
static void pass_waits(const cl_node_build *node, stretch *lane)
{
    lane->opener = lane->closer;
    lane->start = cl_item_at(node, lane->closer)->stop;
    for (; lane->next < lane->end; lane->next++) {
        const cl_item *item = cl_item_at(node, lane->next);
        if (!item->nested || item->start > lane->start)
            break;
        if (is_wait(node, item) && item->stop > lane->start) {
            lane->opener = lane->next;
            lane->start = item->stop;
        }
    }
}

static bool next_stretch(const cl_node_build *node, stretch *lane)
{
    if (lane->closer != lane->top) {
        pass_waits(node, lane);
    } else {
        while (lane->next < lane->end && !is_running_top(node, cl_item_at(node, lane->next)))
            lane->next++;
        if (lane->next == lane->end)
            return false;
        lane->top = lane->opener = lane->next++;
        lane->start = cl_item_at(node, lane->top)->start;
        lane->bytes = cl_item_style(&node->part, cl_item_at(node, lane->top))->bytes;
    }
    lane->closer = lane->top;
    lane->stop = cl_item_at(node, lane->top)->stop;
    while (lane->next < lane->end && cl_item_at(node, lane->next)->nested) {
        const cl_item *item = cl_item_at(node, lane->next++);
        if (is_wait(node, item)) {
            lane->closer = lane->next - 1;
            lane->stop = item->start;
            break;
        }
    }
    return true;
}

static void set_step(sweep *pass, cl_pairs *steps, int64_t time, int64_t value)
{
    if (steps->count && cl_vec_last(steps)->key == time)
        steps->count--;
    int64_t before = steps->count ? cl_vec_last(steps)->value : 0;
    if (value != before && cl_vec_push(steps, (cl_pair){time, value}))
        pass->failed = true;
}

/* `sign` is 1 at a stretch's start and -1 at its end. */
static void count_stretch(sweep *pass, const stretch *lane, int64_t time, int sign)
{
    track_state *track = &pass->tracks.items[lane->track];
    bool was_busy = track->running;
    track->running += sign;
    if (pass->kind == CL_TRACK_MEMORY) {
        track->bytes.value += sign * lane->bytes;
        pass->total.value += sign * lane->bytes;
        set_step(pass, &track->bytes.steps, time, track->bytes.value);
    } else {
        pass->total.value += (track->running > 0) - was_busy;
    }
    bool any_will_do = pass->kind == CL_TRACK_CHANNEL || pass->kind == CL_TRACK_PARTITIONING;
    set_step(pass, &pass->total.steps, time,
             any_will_do ? pass->total.value > 0 : pass->total.value);
}

static void run_sweep(sweep *pass)
{
    cl_node_build *node = pass->node;
    while (pass->queue.count) {
        cl_pair head = pass->queue.items[0];
        stretch *lane = &pass->lanes.items[head.value];
        track_state *track = &pass->tracks.items[lane->track];
        if (head.key & 1) {
            if (pass->group[1 + lane->track].track.serial)
                node->previous.items[lane->opener] = track->last_closer;
            count_stretch(pass, lane, lane->start, 1);
            cl_heap_replace(&pass->queue, (cl_pair){lane->stop * 2, head.value});
            continue;
        }
        count_stretch(pass, lane, lane->stop, -1);
        /* An instant is only a mark, which nothing waits behind. */
        if (cl_item_style(&node->part, cl_item_at(node, lane->closer))->kind != CL_KIND_INSTANT)
            track->last_closer = lane->closer;
        if (next_stretch(node, lane))
            cl_heap_replace(&pass->queue, (cl_pair){lane->start * 2 + 1, head.value});
        else
            cl_heap_pop(&pass->queue);
    }
}

static int queue_lanes(sweep *pass)
{
    for (uint32_t i = 0; i < pass->group->track_count; i++) {
        const cl_placed_track *track = &pass->group[1 + i];
        for (uint32_t row = 0; row < track->rows; row++) {
            const cl_lane *lane = &pass->node->lanes.items[track->first_lane - 1 + row];
            uint32_t first = cl_id_index(lane->first_id);
            stretch walk = {.next = first, .end = first + (uint32_t)lane->count, .track = i};
            if (!next_stretch(pass->node, &walk))
                continue;
            cl_pair entry = {walk.start * 2 + 1, (int64_t)pass->lanes.count};
            if (cl_heap_push(&pass->queue, entry) || cl_vec_push(&pass->lanes, walk))
                return -1;
        }
    }
    return 0;
}

static int keep_plot(sweep *pass, cl_placed_track *track, const cl_pairs *steps,
                     cl_summaries *plots, cl_error *error)
{
    for (size_t i = 0; i < steps->count; i++) {
        if (steps->items[i].value > track->peak) {
            track->peak = steps->items[i].value;
            track->peak_at = steps->items[i].key;
        }
    }
    int64_t id = cl_id(pass->node->part.node, track->track.index);
    return steps->count ? cl_summarise_plot(plots, id, steps->items, steps->count, error) : 0;
}

/* A group's capacity is unknown, which is 0, if that of any memory that held something is. */
static void add_up_capacities(cl_placed_track *group)
{
    int64_t sum = 0;
    bool is_known = true;
    for (cl_placed_track *memory = group + 1; memory <= group + group->track_count; memory++) {
        memory->track.capacity = CL_MAX(memory->track.capacity, 0);
        is_known &= memory->track.capacity || !memory->peak;
        sum += CL_MIN(memory->track.capacity, INT64_MAX - sum);
    }
    group->track.capacity = is_known ? sum : 0;
}

static int keep_plots(sweep *pass, cl_summaries *plots, cl_error *error)
{
    cl_placed_track *group = pass->group;
    bool counts_tracks = pass->kind == CL_TRACK_PROCESSOR || pass->kind == CL_TRACK_DEVICE;
    if (pass->kind != CL_TRACK_MEMORY)
        group->track.capacity = counts_tracks ? group->track_count : 1;
    for (uint32_t i = 0; i < group->track_count && pass->kind == CL_TRACK_MEMORY; i++) {
        if (keep_plot(pass, &group[1 + i], &pass->tracks.items[i].bytes.steps, plots, error))
            return -1;
    }
    if (pass->kind == CL_TRACK_MEMORY)
        add_up_capacities(group);
    return keep_plot(pass, group, &pass->total.steps, plots, error);
}

int cl_sweep_group(cl_node_build *node, uint32_t group, cl_summaries *plots, cl_error *error)
{
    sweep pass = {.node = node, .group = &node->tracks.items[group]};
    pass.kind = pass.group[1].track.kind;
    pass.failed = cl_vec_resize(&pass.tracks, pass.group->track_count) || queue_lanes(&pass);
    if (!pass.failed)
        run_sweep(&pass);
    int status = pass.failed ? cl_fail_memory(error) : keep_plots(&pass, plots, error);
    for (size_t i = 0; i < pass.tracks.count; i++)
        cl_vec_free(&pass.tracks.items[i].bytes.steps);
    cl_vec_free(&pass.tracks);
    cl_vec_free(&pass.lanes);
    cl_vec_free(&pass.queue);
    cl_vec_free(&pass.total.steps);
    return status;
}
