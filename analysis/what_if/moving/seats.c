#include "analysis/what_if/moving/seats.h"

#include "schema/tracks.h"

/* In `task_numbers`, the mark of an interval that has to wait for a seat. */
#define MOVES (UINT32_C(1) << 31)

/* In `track_seats`, a track that is not one of the application's processors. */
#define NO_SEAT UINT32_MAX

void cl_seating_init(cl_seating *seating, cl_graph *graph)
{
    *seating = (cl_seating){.graph = graph, .of_processors = cl_run_reorders_tasks(graph->profile)};
    cl_graph_allocated(graph,
                       cl_vec_resize(&seating->seats, 1) || cl_vec_resize(&seating->homes, 1));
}

void cl_seating_free(cl_seating *seating)
{
    cl_vec_free(&seating->seats);
    cl_vec_free(&seating->homes);
    cl_intern_free(&seating->pools);
    cl_map_free(&seating->task_numbers);
    cl_map_free(&seating->track_seats);
}

/* Seats with the same two keys share a pool. Returns 0 on failure. */
static uint32_t add_seat(cl_seating *seating, int64_t first_key, int64_t second_key)
{
    int64_t keys[] = {first_key, second_key};
    uint32_t pool = cl_intern_add(&seating->pools, keys, sizeof keys);
    if (!cl_graph_allocated(seating->graph, !pool || cl_vec_push(&seating->seats, pool)))
        return 0;
    return (uint32_t)seating->seats.count - 1;
}

static uint32_t add_task(cl_seating *seating, cl_vertex_slot top, uint32_t home, uint32_t mark)
{
    uint32_t task = (uint32_t)seating->homes.count;
    bool is_added =
        home && cl_graph_allocated(seating->graph,
                                   task >= MOVES || cl_vec_push(&seating->homes, home) ||
                                       cl_map_put(&seating->task_numbers, top, task | mark));
    return is_added ? task : 0;
}

/* The processors of a group are a pool. */
static uint32_t seat_of_processor(cl_seating *seating, cl_vertex_slot top)
{
    cl_graph *graph = seating->graph;
    cl_interval task;
    graph->failed = graph->failed || cl_interval_need(graph->reader, cl_vertex_at(graph, top)->id,
                                                      &task, &graph->error);
    if (graph->failed)
        return 0;
    int64_t track_id = cl_id(cl_id_node(task.id), task.track);
    uint32_t seat = cl_map_get(&seating->track_seats, (uint64_t)track_id);
    if (!seat) {
        cl_track_row track;
        int found = cl_track_get(graph->reader, track_id, &track, &graph->error);
        graph->failed = found < 0;
        bool is_seat = found > 0 && cl_track_is_worker(graph->profile, &track);
        seat = is_seat ? add_seat(seating, track.parent_id, 0) : NO_SEAT;
        if (seat)
            cl_graph_allocated(graph, cl_map_put(&seating->track_seats, (uint64_t)track_id, seat));
    }
    return seat == NO_SEAT ? 0 : seat;
}

uint32_t cl_seating_task_of(cl_seating *seating, cl_vertex_slot top)
{
    uint32_t task = cl_map_get(&seating->task_numbers, top) & ~MOVES;
    if (task || seating->of_processors)
        return task;
    /* A team is the threads that one call set going. */
    cl_point launch = cl_point_of_launch(seating->graph, top);
    uint32_t seat =
        launch.slot ? add_seat(seating, launch.slot, launch.time) : add_seat(seating, 0, top);
    return add_task(seating, top, seat, 0);
}

uint32_t cl_seating_admit(cl_seating *seating, cl_vertex_slot top)
{
    cl_graph *graph = seating->graph;
    const cl_vertex *vertex = cl_vertex_at(graph, top);
    assert(!vertex->parent);
    if (seating->of_processors) {
        bool is_task = vertex->kind == CL_KIND_TASK && cl_vertex_is_goal(graph, top);
        return is_task ? add_task(seating, top, seat_of_processor(seating, top), MOVES) : 0;
    }
    if (!vertex->previous || !cl_vertex_has_role(graph, top, CL_TRAIT_MOVABLE))
        return 0;
    const cl_vertex *previous = cl_vertex_at(graph, vertex->previous);
    uint32_t host = cl_seating_task_of(seating, previous->top);
    if (!host)
        return 0;
    if (previous->kind != CL_KIND_BLOCKED || cl_seating_is_lent(seating, vertex->previous))
        return add_task(seating, top, seating->homes.items[host], MOVES);
    cl_graph_allocated(graph, cl_map_put(&seating->task_numbers, top, host));
    return 0;
}

bool cl_seating_moves(const cl_seating *seating, cl_vertex_slot top)
{
    return cl_map_get(&seating->task_numbers, top) & MOVES;
}

bool cl_seating_is_lent(const cl_seating *seating, cl_vertex_slot wait)
{
    cl_graph *graph = seating->graph;
    const cl_vertex *vertex = cl_vertex_at(graph, wait);
    assert(cl_kind_is_wait(vertex->kind));
    if (seating->of_processors)
        return cl_seating_moves(seating, vertex->top);
    if (vertex->kind == CL_KIND_READY)
        return cl_seating_moves(seating, cl_vertex_at(graph, vertex->previous)->top);
    return cl_vertex_has_role(graph, wait, CL_TRAIT_SCHEDULING_POINT);
}
