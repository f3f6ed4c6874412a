#include "analysis/graph/lost_time.h"

#include <math.h>
#include <stdlib.h>

#include "base/intern.h"
#include "schema/counters.h"
#include "schema/tracks.h"

/* Less than this is within the error of the samples. */
enum { LEAST_NS = 20000 };

static bool has_found(cl_graph *graph, int found)
{
    graph->failed |= found < 0;
    return found > 0 && !graph->failed;
}

static void add_thread(cl_lost_time *lost, int64_t track_id, int64_t counter_id)
{
    cl_graph *graph = lost->graph;
    uint64_t node = (uint64_t)cl_id_node(track_id);
    uint32_t place = (uint32_t)lost->threads.count + 1;
    int status =
        cl_vec_push(&lost->threads, (cl_lost_thread){.track_id = track_id}) ||
        cl_map_put(&lost->places, (uint64_t)track_id, place) ||
        (!cl_map_get(&lost->first_places, node) && cl_map_put(&lost->first_places, node, place));
    if (!cl_graph_allocated(graph, status))
        return;
    cl_pairs *shares = &cl_vec_last(&lost->threads)->shares;
    int64_t offset = cl_profile_offset(graph->profile, counter_id);
    graph->failed = cl_counter_read_unclipped(graph->reader, counter_id, lost->start - offset,
                                              lost->stop - offset, shares, &graph->error) != 0;
    for (size_t i = 0; i < shares->count; i++)
        shares->items[i].key += offset;
    if (!shares->count)
        return;

    /* A sample keeps its whole length, so that what a stretch lost does not depend on the window.
     */
    cl_pair *last = cl_vec_last(shares);
    int64_t end = CL_MAX(lost->stop, graph->profile->stop + LEAST_NS);
    if (last->key > lost->stop)
        *last = cl_sample(last->key, 0);
    else if (last->key < end)
        cl_graph_allocated(graph, cl_vec_push(shares, cl_sample(end, 0)));
}

/* Each counter in the group has the name of one of its node's processors. */
static void read_group(cl_lost_time *lost, int64_t group_id)
{
    cl_graph *graph = lost->graph;
    cl_intern names = {0};
    cl_map indexes = {0}; /* of the processors' tracks, by name */
    int64_t node = cl_id_node(group_id);
    cl_track_row track = {.id = cl_id(node, 0)};
    while (has_found(graph, cl_track_next(graph->reader, "processor", &track, &graph->error)) &&
           cl_id_node(track.id) == node) {
        uint32_t name = cl_intern_add(&names, track.name, strlen(track.name));
        cl_graph_allocated(graph, !name || cl_map_put(&indexes, name, cl_id_index(track.id)));
    }
    track = (cl_track_row){.id = group_id};
    while (has_found(graph, cl_track_next(graph->reader, NULL, &track, &graph->error)) &&
           track.parent_id == group_id) {
        uint32_t name = cl_intern_add(&names, track.name, strlen(track.name));
        uint32_t index = cl_map_get(&indexes, name);
        if (cl_graph_allocated(graph, !name) && index)
            add_thread(lost, cl_id(node, index), track.id);
    }
    cl_intern_free(&names);
    cl_map_free(&indexes);
}

void cl_lost_time_read(cl_lost_time *lost, cl_graph *graph, int64_t start, int64_t stop)
{
    /* It reads a little further, to tell a sample that ends with the window from one that goes on.
     */
    *lost = (cl_lost_time){.graph = graph, .start = start, .stop = stop + LEAST_NS};
    if (stop - start < LEAST_NS)
        return;
    const char *name = cl_traits_get(&graph->profile->traits, CL_TRAIT_DESCHEDULED_GROUP);
    cl_track_row group = {0};
    while (name && has_found(graph, cl_group_next(graph->reader, name, &group, &graph->error)))
        read_group(lost, group.id);
}

void cl_lost_time_free(cl_lost_time *lost)
{
    for (size_t i = 0; i < lost->threads.count; i++)
        cl_vec_free(&lost->threads.items[i].shares);
    cl_vec_free(&lost->threads);
    cl_map_free(&lost->places);
    cl_map_free(&lost->first_places);
}

int64_t cl_lost_stretch_count(const cl_lost_time *lost)
{
    int64_t count = 0;
    for (size_t i = 0; i < lost->threads.count; i++) {
        const cl_pairs *shares = &lost->threads.items[i].shares;
        for (size_t sample = 0; sample < shares->count; sample++)
            count += cl_sample_value(shares->items[sample].value) > 0;
    }
    return count;
}

/* What a stretch was to the thread whose lost time is asked for. */
typedef enum { RUNNING, OWN_GAP, GAP_OF_ANOTHER } stretch_sort;

/* What a sample covers is spread evenly over it, unless the thread went on just as a gap ended. It
 * then had no core for as much of the gap as the sample allows, since with one it would have gone
 * on sooner. */
static int64_t lost_within(const cl_lost_thread *thread, int64_t start, int64_t stop,
                           stretch_sort sort)
{
    const cl_pair *samples = thread->shares.items;
    size_t next = cl_pairs_lower_bound(samples, thread->shares.count, start + 1);
    int64_t total = 0;
    for (next += !next; next < thread->shares.count && samples[next - 1].key < stop; next++) {
        cl_pair covered = {samples[next - 1].key, samples[next].key};
        int64_t overlap = CL_MIN(covered.value, stop) - CL_MAX(covered.key, start);
        bool ends_gap =
            sort == OWN_GAP || (sort == GAP_OF_ANOTHER && llabs(covered.value - stop) < LEAST_NS);
        int64_t length = ends_gap ? covered.value - covered.key : overlap;
        double share = fmin(fmax(cl_sample_value(samples[next - 1].value), 0), 1);
        total += CL_MIN(llround(share * (double)length), overlap);
    }
    return total;
}

static int64_t lost_by_own_thread(cl_lost_time *lost, int64_t id, int64_t start, int64_t stop,
                                  stretch_sort sort)
{
    cl_graph *graph = lost->graph;
    cl_interval interval;
    graph->failed |= cl_interval_need(graph->reader, id, &interval, &graph->error) != 0;
    if (graph->failed)
        return 0;
    uint32_t place = cl_map_get(&lost->places, (uint64_t)cl_id(cl_id_node(id), interval.track));
    return place ? lost_within(&lost->threads.items[place - 1], start, stop, sort) : 0;
}

int64_t cl_lost_in_running(cl_lost_time *lost, cl_vertex_slot slot, int64_t start, int64_t stop)
{
    if (!lost->threads.count || stop - start < LEAST_NS)
        return 0;
    int64_t own =
        lost_by_own_thread(lost, cl_vertex_at(lost->graph, slot)->id, start, stop, RUNNING);
    return own < LEAST_NS ? 0 : own;
}

/* A thread that is woken needs others to run too: the one that wakes it, and at a barrier those
 * that pass the word on. So a gap loses as much as any thread of its node does meanwhile. */
int64_t cl_lost_in_gap(cl_lost_time *lost, cl_vertex_slot held_up, int64_t start, int64_t stop)
{
    if (!lost->threads.count || stop - start < LEAST_NS)
        return 0;
    int64_t id = cl_vertex_at(lost->graph, held_up)->id;
    uint32_t first = cl_map_get(&lost->first_places, (uint64_t)cl_id_node(id));
    if (!first)
        return 0;
    int64_t most = lost_by_own_thread(lost, id, start, stop, OWN_GAP);
    for (size_t i = first - 1; i < lost->threads.count && stop - start - most >= LEAST_NS; i++) {
        const cl_lost_thread *other = &lost->threads.items[i];
        if (cl_id_node(other->track_id) != cl_id_node(id))
            break;
        int64_t others = lost_within(other, start, stop, GAP_OF_ANOTHER);
        most = CL_MAX(most, others);
    }
    return most < LEAST_NS ? 0 : most;
}
