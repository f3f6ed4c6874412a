/* Stretches in which the path may have been waiting for work that nothing links to it. */
#include "analysis/graph/running.h"
#include "analysis/path/doubt/doubt.h"

/* A pause in that work is passed over if it is under this part of the run, and shorter than the
 * work before it. A wait goes on through such pauses, and each would cost the path two steps. */
enum { LONGEST_PAUSE_PART = 1000 };

typedef struct {
    cl_graph *graph;
    int64_t home;          /* the node on which the path ends */
    CL_VEC(cl_pairs) near; /* by the node's place, when its unlinked threads were at work */
    cl_pairs afar;         /* when those of the other nodes were, if the log hides waits for them */
    bool has_work;         /* the track at hand */
} blind_spots;

static cl_pairs *near_spans(const blind_spots *spots, int64_t id)
{
    const cl_profile *profile = spots->graph->profile;
    const cl_node *node = cl_profile_node(profile, cl_id_node(id));
    return node ? &spots->near.items[node - profile->nodes] : NULL;
}

static void add_span(cl_graph *graph, cl_pairs *spans, cl_running running)
{
    if (spans->count && cl_vec_last(spans)->value == running.start)
        cl_vec_last(spans)->value = running.stop;
    else
        cl_graph_allocated(graph, cl_vec_push(spans, (cl_pair){running.start, running.stop}));
}

static void note_work(void *context, cl_running running)
{
    blind_spots *spots = context;
    const cl_vertex *work = cl_vertex_at(spots->graph, running.top);
    int64_t node = cl_id_node(work->id);
    if (cl_would_show_wait(spots->graph, work, node))
        return;
    bool is_afar = node != spots->home && !cl_would_show_wait(spots->graph, work, spots->home);
    cl_pairs *spans = is_afar ? &spots->afar : near_spans(spots, work->id);
    if (spans)
        add_span(spots->graph, spans, running);
    spots->has_work = true;
}

static void join_spans(cl_graph *graph, cl_pairs *spans, int64_t longest_pause)
{
    if (!spans->count || !cl_graph_allocated(graph, cl_sort_pairs(spans->items, spans->count)))
        return;
    cl_pair *last = spans->items;
    for (const cl_pair *next = last + 1; next < spans->items + spans->count; next++) {
        if (next->key - last->value <= CL_MIN(longest_pause, last->value - last->key))
            last->value = CL_MAX(last->value, next->value);
        else
            *++last = *next;
    }
    spans->count = (size_t)(last - spans->items) + 1;
}

/* A thread may wait for another. Work that runs on a device does not, though its rank may. */
static const cl_pairs *near_step(void *context, const cl_walk_step *step)
{
    const blind_spots *spots = context;
    const cl_vertex *vertex = cl_vertex_at(spots->graph, step->slot);
    return cl_kind_is_device_work(vertex->kind) ? NULL : near_spans(spots, vertex->id);
}

static const cl_pairs *afar_of_step(void *context, const cl_walk_step *step)
{
    (void)step;
    return &((const blind_spots *)context)->afar;
}

static void note_tracks(blind_spots *spots, const cl_walk *walk, cl_unlinked_tracks *unlinked)
{
    cl_lanes lanes = {0};
    cl_lanes_list(spots->graph, &lanes);
    size_t kept = 0;
    for (size_t i = 0; i < unlinked->count && !spots->graph->failed; i++) {
        cl_unlinked_track track = unlinked->items[i];
        cl_running_visitor visitor = {track.since, walk->stop, false, note_work, spots};
        spots->has_work = false;
        cl_lanes rows = cl_lanes_of_track(&lanes, track.track_id);
        for (size_t row = 0; row < rows.count; row++)
            cl_running_visit(spots->graph, &rows.items[row], &visitor);
        if (spots->has_work)
            unlinked->items[kept++] = track;
    }
    unlinked->count = kept;
    cl_vec_free(&lanes);
}

void cl_mark_blind(cl_graph *graph, cl_walk *walk, cl_unlinked_tracks *unlinked)
{
    blind_spots spots = {.graph = graph};
    if (!unlinked->count || !walk->steps.count ||
        !cl_graph_allocated(graph, cl_vec_resize(&spots.near, graph->profile->node_count)))
        return;
    spots.home = cl_id_node(cl_vertex_at(graph, cl_vec_last(&walk->steps)->slot)->id);
    note_tracks(&spots, walk, unlinked);
    int64_t longest_pause = (walk->stop - walk->start) / LONGEST_PAUSE_PART;
    join_spans(graph, &spots.afar, longest_pause);
    if (spots.afar.count)
        cl_cast_doubt(graph, walk, CL_DOUBT_BLIND, afar_of_step, &spots);
    for (size_t i = 0; i < spots.near.count; i++)
        join_spans(graph, &spots.near.items[i], longest_pause);
    if (unlinked->count)
        cl_cast_doubt(graph, walk, CL_DOUBT_BLIND, near_step, &spots);
    for (size_t i = 0; i < spots.near.count; i++)
        cl_vec_free(&spots.near.items[i]);
    cl_vec_free(&spots.near);
    cl_vec_free(&spots.afar);
}
