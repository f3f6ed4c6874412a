#include "analysis/path/doubt/unlinked.h"

#include <string.h>

#include "analysis/graph/running.h"
#include "base/heap.h"

/* A cause may be logged this long after its effect has started. */
enum { CLOCK_SLACK_NS = 1000000 };

static const cl_result_column columns[] = {
    {"track_id", CL_ID_AT(cl_unlinked_track, track_id)},
    {"since_ns", CL_TIME_AT(cl_unlinked_track, since)},
    {0},
};

const cl_result_table cl_unlinked_table = {
    "unlinked_tracks", "the tracks with work that nothing links to the path, and from when",
    columns, false};

bool cl_would_show_wait(const cl_graph *graph, const cl_vertex *work, int64_t node)
{
    const cl_traits *traits = &graph->profile->traits;
    return (cl_kind_is_device_work(work->kind) && cl_shows_waits(traits, CL_WAITS_FOR_DEVICES)) ||
           (cl_id_node(work->id) != node && cl_shows_waits(traits, CL_WAITS_FOR_RANKS));
}

typedef struct {
    cl_vertex_slot unread; /* its first interval whose edges have not been followed */
    cl_vertex_slot last;
    size_t first_of_track; /* a place among the lanes */
    int64_t linked_until;  /* kept in the track's first lane */
} lane_state;

/* The search goes backwards in time, so that it comes to most tracks only once. */
typedef struct {
    cl_graph *graph;
    cl_lanes lanes;
    cl_pairs firsts; /* (first slot, 0) of each lane */
    CL_VEC(lane_state) states;
    cl_pairs pending; /* a heap of (minus a time, the first lane of a track linked until then) */
    CL_VEC(uint8_t) seen_events; /* by slot */
    CL_VEC(cl_vertex_slot) events;
} search;

static void start_over(search *at)
{
    cl_graph *graph = at->graph;
    if (!cl_graph_allocated(graph, cl_vec_resize(&at->firsts, at->lanes.count) ||
                                       cl_vec_resize(&at->states, at->lanes.count) ||
                                       cl_vec_resize(&at->seen_events, graph->slot_count)))
        return;
    memset(at->seen_events.items, 0, at->seen_events.count);
    for (size_t i = 0; i < at->lanes.count; i++) {
        const cl_lane *lane = &at->lanes.items[i];
        bool shares_track = i && lane->track_id == lane[-1].track_id;
        at->states.items[i] =
            (lane_state){cl_graph_slot(graph, lane->first_id),
                         cl_graph_slot(graph, lane->first_id + lane->count - 1),
                         shares_track ? at->states.items[i - 1].first_of_track : i, CL_NO_TIME};
        at->firsts.items[i].key = at->states.items[i].unread;
    }
}

/* The state of the first lane of the track that holds a slot, or NULL. */
static lane_state *track_of(search *at, cl_vertex_slot slot)
{
    size_t next = cl_pairs_lower_bound(at->firsts.items, at->firsts.count, (int64_t)slot + 1);
    if (!next || at->graph->failed || slot > at->states.items[next - 1].last)
        return NULL;
    return &at->states.items[at->states.items[next - 1].first_of_track];
}

static void link_track(search *at, cl_vertex_slot slot, int64_t time)
{
    lane_state *track = track_of(at, slot);
    if (!track || time <= track->linked_until)
        return;
    track->linked_until = time;
    cl_pair entry = {-time, (int64_t)track->first_of_track};
    cl_graph_allocated(at->graph, cl_heap_push(&at->pending, entry));
}

/* Whether a thread was idle or waiting when an edge left for it. If it was running, it may have
 * been waiting for the same work in a way that the log does not show. */
static bool found_it_waiting(cl_graph *graph, const cl_vertex *to, int64_t departure)
{
    if (cl_kind_is_wait(to->kind))
        return to->start < departure;
    const cl_vertex *before = cl_vertex_at(graph, to->previous);
    return !to->previous ||
           (cl_kind_is_wait(before->kind) ? before->start : before->stop) <= departure;
}

/* An edge into the middle of a thread's running shows no wait. Nor does a message or a launch that
 * found the thread busy. Any other cause is one that the thread itself asked to wait for. */
static bool shows_wait(cl_graph *graph, const cl_vertex *to, cl_edge_kind kind, int64_t departure)
{
    if (to->kind == CL_KIND_EVENT || cl_kind_is_device_work(to->kind))
        return true;
    if (!cl_kind_is_wait(to->kind) && (to->parent || departure > to->start + CLOCK_SLACK_NS))
        return false;
    return (kind != CL_EDGE_MESSAGE && kind != CL_EDGE_LAUNCH) ||
           found_it_waiting(graph, to, departure);
}

static void follow_edges(search *at, cl_vertex_slot slot)
{
    cl_graph *graph = at->graph;
    const cl_input_edge *edges = cl_vertex_edges(graph, slot);
    const cl_vertex *to = cl_vertex_at(graph, slot);
    for (uint32_t i = 0; i < to->edge_count; i++) {
        const cl_vertex *from = cl_vertex_at(graph, edges[i].from);
        int64_t departure = edges[i].at == CL_NO_TIME ? from->stop : edges[i].at;
        if (from->kind != CL_KIND_EVENT) {
            if (shows_wait(graph, to, edges[i].kind, departure))
                link_track(at, edges[i].from, departure);
        } else if (!at->seen_events.items[edges[i].from]) {
            at->seen_events.items[edges[i].from] = 1;
            cl_graph_allocated(graph, cl_vec_push(&at->events, edges[i].from));
        }
    }
}

static void read_lane(search *at, lane_state *lane, int64_t until)
{
    cl_graph *graph = at->graph;
    for (; lane->unread && lane->unread <= lane->last && cl_graph_rest(graph); lane->unread++) {
        if (cl_vertex_at(graph, lane->unread)->start > until)
            return;
        follow_edges(at, lane->unread);
        while (at->events.count && cl_graph_rest(graph))
            follow_edges(at, at->events.items[--at->events.count]);
    }
}

/* Links all of the track that holds a slot, and whatever leads to it. */
static void link_from(search *at, cl_vertex_slot slot)
{
    start_over(at);
    link_track(at, slot, 4 * CL_MAX_TIME);
    while (at->pending.count && !at->graph->failed) {
        cl_pair next = cl_heap_pop(&at->pending);
        size_t first = (size_t)next.value;
        if (-next.key != at->states.items[first].linked_until)
            continue;
        for (size_t i = first; i < at->states.count && at->states.items[i].first_of_track == first;
             i++)
            read_lane(at, &at->states.items[i], -next.key);
    }
}

static void list_tracks(const search *at, cl_unlinked_tracks *unlinked)
{
    cl_graph *graph = at->graph;
    for (size_t i = 0; i < at->lanes.count && !graph->failed; i++) {
        const cl_lane *lane = &at->lanes.items[i];
        int64_t until = at->states.items[at->states.items[i].first_of_track].linked_until;
        cl_unlinked_track track = {lane->track_id, CL_MAX(until, graph->profile->start)};
        bool is_listed = unlinked->count && cl_vec_last(unlinked)->track_id == track.track_id;
        if (!is_listed && lane->stop + cl_profile_offset(graph->profile, lane->id) > track.since)
            cl_graph_allocated(graph, cl_vec_push(unlinked, track));
    }
}

/* Work that joins the run after a chosen end is linked to it too, since the log shows how the two
 * are related. So the search starts from the run's end, unless that is not linked to this one. */
void cl_find_unlinked(cl_graph *graph, cl_point end, cl_unlinked_tracks *unlinked)
{
    if (!end.slot || cl_shows_waits(&graph->profile->traits, CL_WAITS_FOR_ANYTHING))
        return;
    search at = {.graph = graph};
    cl_lanes_list(graph, &at.lanes);
    if (at.lanes.count && at.lanes.items[0].track_id != cl_vec_last(&at.lanes)->track_id) {
        link_from(&at, cl_point_of_run_end(graph).slot);
        const lane_state *own = track_of(&at, end.slot);
        if (own && own->linked_until < end.time)
            link_from(&at, end.slot);
        list_tracks(&at, unlinked);
    }
    cl_vec_free(&at.lanes);
    cl_vec_free(&at.firsts);
    cl_vec_free(&at.states);
    cl_vec_free(&at.pending);
    cl_vec_free(&at.seen_events);
    cl_vec_free(&at.events);
}
