#include "analysis/path/why.h"

#include <inttypes.h>

#include "analysis/graph/describe.h"
#include "analysis/path/verdict.h"
#include "analysis/sources/subjects.h"

/* An interval at a moment, with the top-level one around it; null for none. */
static json_t *describe_cause(cl_graph *graph, cl_mention cause)
{
    if (!cause.slot)
        return json_null();
    cl_vertex_slot slot = cause.slot;
    cl_vertex_slot top = cl_vertex_at(graph, slot)->top;
    const cl_json_member members[] = {
        {"at_ns", json_integer(cause.time)},
        {"within", top && top != slot ? cl_vertex_json(graph, top) : json_null()},
        {0},
    };
    return cl_json_extend(cl_vertex_json(graph, slot), members);
}

/* The innermost interval at a point; null for no point. */
static json_t *describe_point(cl_graph *graph, cl_point point)
{
    return describe_cause(graph, cl_mention_of(graph, point));
}

/* A search from an interval, through events, for the intervals on their other side. */
typedef struct {
    cl_graph *graph;
    bool of_causes;
    bool complete;
    size_t wanted;
    CL_VEC(int64_t) queue; /* the interval, and then the events that lead from it */
    cl_map seen;
    int64_t own_time;          /* the moment in the interval that the edge at hand is linked to */
    CL_VEC(int64_t) own_times; /* that moment for each item of the queue */
    json_t *list;
} neighbours;

static json_t *describe_neighbour(const neighbours *search, const cl_edge *edge,
                                  cl_vertex_slot slot)
{
    const cl_vertex *other = cl_vertex_at(search->graph, slot);
    int64_t time = search->of_causes ? other->stop : cl_gate_time(other);
    if (search->of_causes && edge->at != CL_NO_TIME)
        time = edge->at + cl_profile_offset(search->graph->profile, edge->from);
    const cl_json_member members[] = {
        {"dependency", json_string(cl_edge_kind_name(edge->kind))},
        {"at_ns", json_integer(time)},
        {"own_ns", json_integer(search->own_time)},
        {0},
    };
    return cl_json_extend(cl_vertex_json(search->graph, slot), members);
}

static cl_visit follow_edge(void *context, const cl_edge *edge)
{
    neighbours *search = context;
    cl_graph *graph = search->graph;
    if (json_array_size(search->list) == search->wanted) {
        search->complete = false;
        return CL_STOP;
    }
    int64_t id = search->of_causes ? edge->from : edge->to;
    if (cl_map_get(&search->seen, (uint64_t)id))
        return CL_CONTINUE;
    int status = cl_map_put(&search->seen, (uint64_t)id, 1);
    if (!search->of_causes && edge->from == search->queue.items[0]) {
        search->own_time = search->own_times.items[0];
        if (edge->at != CL_NO_TIME)
            search->own_time = edge->at + cl_profile_offset(graph->profile, edge->from);
    }
    cl_vertex_slot slot = cl_graph_slot(graph, id);
    if (cl_vertex_at(graph, slot)->kind == CL_KIND_EVENT)
        status = status || cl_vec_push(&search->queue, id) ||
                 cl_vec_push(&search->own_times, search->own_time);
    else
        status |= json_array_append_new(search->list, describe_neighbour(search, edge, slot));
    cl_graph_allocated(graph, status);
    return cl_graph_rest(graph) ? CL_CONTINUE : CL_FAILED;
}

/* Loading the graph moves the reader's cursor on the edges, so this has a reader of its own. */
static json_t *list_neighbours(cl_gate *gate, cl_reader *reader, bool of_causes, size_t wanted,
                               bool *complete)
{
    cl_graph *graph = gate->origins.graph;
    neighbours search = {graph, of_causes, .complete = true, .wanted = wanted,
                         .list = json_array()};
    cl_graph_allocated(
        graph, !search.list || cl_vec_push(&search.queue, gate->vertex.id) ||
                   cl_vec_push(&search.own_times, of_causes ? gate->time : gate->vertex.stop) ||
                   cl_map_put(&search.seen, (uint64_t)gate->vertex.id, 1));
    for (size_t i = 0; i < search.queue.count && search.complete && cl_graph_rest(graph); i++) {
        int64_t id = search.queue.items[i];
        search.own_time = search.own_times.items[i];
        graph->failed |= (of_causes ? cl_causes_visit : cl_effects_visit)(reader, id, follow_edge,
                                                                          &search, &graph->error);
    }
    *complete = search.complete;
    cl_vec_free(&search.queue);
    cl_vec_free(&search.own_times);
    cl_map_free(&search.seen);
    return search.list;
}

static json_t *name_link(const cl_link *link)
{
    return link ? json_string(cl_link_words[link->sort]) : json_null();
}

static json_t *describe_gaps(const cl_trail *trail)
{
    json_t *list = json_array();
    for (size_t i = 0; i < trail->gap_count; i++) {
        const cl_trail_gap *gap = &trail->gaps[i];
        const cl_json_member members[] = {
            {"reason", json_string(cl_gap_reason_name(gap->reason))},
            {"start_ns", json_integer(gap->start)},
            {"stop_ns", json_integer(gap->stop)},
            {0},
        };
        list = cl_json_append(list, cl_json_extend(json_object(), members));
    }
    return list;
}

/* All about the gate that the trail has just passed. */
static json_t *describe_gate(cl_trail *trail, cl_reader *edge_reader, size_t wanted)
{
    cl_gate *gate = &trail->gate;
    cl_graph *graph = gate->origins.graph;
    int64_t created = gate->vertex.created;
    cl_vertex_slot top = gate->vertex.top;
    bool is_in_call = cl_kind_is_wait(gate->vertex.kind) && gate->vertex.parent != top;
    cl_verdict verdict = cl_verdict_of(gate);
    bool all_causes;
    bool all_effects;
    json_t *causes = list_neighbours(gate, edge_reader, true, wanted, &all_causes);
    json_t *effects = list_neighbours(gate, edge_reader, false, wanted, &all_effects);
    const cl_json_member members[] = {
        {"within", top && top != trail->slot ? cl_vertex_json(graph, top) : json_null()},
        {"created_ns", created == CL_NO_TIME ? json_null() : json_integer(created)},
        {"ready_ns", json_integer(gate->ready)},
        {"running_ns", json_integer(gate->time)},
        {"launched_by", describe_cause(graph, verdict.launched_by)},
        {"waited_for", describe_cause(graph, verdict.waited_for)},
        {"held_by", describe_cause(graph, verdict.held_by)},
        {"awaited_call", describe_cause(graph, verdict.awaited_call)},
        {"call", is_in_call ? cl_vertex_json(graph, gate->vertex.parent) : json_null()},
        {"ready_by", name_link(gate->last)},
        {"decided_by", name_link(verdict.decided_by)},
        {"uncertain", json_boolean(gate->uncertain)},
        {"gaps", describe_gaps(trail)},
        {"causes", causes},
        {"more_causes", json_boolean(!all_causes)},
        {"effects", effects},
        {"more_effects", json_boolean(!all_effects)},
        {0},
    };
    return cl_json_extend(cl_vertex_json(graph, trail->slot), members);
}

static json_t *describe_decided(cl_graph *graph, cl_point cause)
{
    if (!cause.slot)
        return json_null();
    const cl_json_member members[] = {
        {"in_runtime", json_boolean(cl_point_in_runtime(graph, cause))},
        {0},
    };
    return cl_json_extend(describe_point(graph, cause), members);
}

static json_t *describe_skipped(cl_graph *graph, const cl_skipped_links *skipped)
{
    if (!skipped->count)
        return json_null();
    const cl_json_member members[] = {
        {"links", json_integer(skipped->count)},
        {"ns", json_integer(skipped->time)},
        {"unexplained_ns", json_integer(skipped->unexplained)},
        {"longest", describe_point(graph, skipped->longest)},
        {"longest_ns", json_integer(skipped->longest_time)},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

/* An event stands for the work that set it off, as it does at the end of a path. */
static cl_point point_of_moment(cl_graph *graph, cl_vertex_slot slot, int64_t time)
{
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    if (vertex->kind != CL_KIND_EVENT)
        return cl_point_at(graph, slot, time);
    cl_point origin = cl_point_of_subject(graph, vertex->id);
    if (!origin.slot)
        return (cl_point){time, slot}; /* the profile is damaged */
    return cl_point_at(graph, origin.slot, CL_MIN(time, origin.time));
}

static json_t *explain(cl_trail *trail, cl_reader *edge_reader, const cl_why_request *request)
{
    cl_graph *graph = trail->gate.origins.graph;
    cl_vertex_slot slot = cl_graph_slot(graph, request->id);
    cl_point moment = {INT64_MAX, 0};
    cl_blind_time blind;
    if (request->has_moment) {
        moment = point_of_moment(graph, slot, request->moment);
        cl_trail_follow(trail, moment);
        blind = cl_caveats_blind(&trail->caveats, trail->slot, trail->hop.source.time, moment.time);
    } else {
        cl_trail_pass(trail, cl_slot_with_gate(graph, slot));
        blind = cl_caveats_blind(&trail->caveats, slot, trail->hop.source.time, trail->hop.running);
    }
    json_t *answer = describe_gate(trail, edge_reader, request->neighbours);

    /* Most top-level intervals of a log without links have no cause. A guess searches every lane,
     * so it is made only for one who follows a trail or asks about a wait. */
    bool guesses = request->has_moment || cl_kind_is_wait(trail->gate.vertex.kind);
    json_t *guess = guesses ? describe_cause(graph, cl_guess_of(trail, blind)) : json_null();
    cl_skipped_links skipped;
    cl_point cause = cl_trail_onward(trail, moment.time, request->skips_runtime, &skipped);
    const cl_json_member members[] = {
        {"moment", describe_point(graph, moment)},
        {"blind_ns", json_integer(blind.time)},
        {"guess", guess},
        {"decided", describe_decided(graph, cause)},
        {"skipped", describe_skipped(graph, &skipped)},
        {0},
    };
    return cl_json_extend(answer, members);
}

/* Accepts any value, and leaves alone what describes no interval. */
static void add_source(cl_subjects *subjects, json_t *described)
{
    cl_graph *graph = subjects->names->graph;
    json_int_t id = json_integer_value(json_object_get(described, "interval_id"));
    cl_vertex_slot slot = cl_graph_rest(graph) ? cl_graph_slot(graph, id) : 0;
    if (slot)
        cl_graph_allocated(
            graph, json_object_set_new(described, "source", cl_source_json(subjects, slot)));
}

/* The same, and for the top-level interval that it is within. */
static void add_source_and_outer(cl_subjects *subjects, json_t *described)
{
    add_source(subjects, described);
    add_source(subjects, json_object_get(described, "within"));
}

/* Gives the interval that was asked about, and each that the answer names, its source line. */
static json_t *add_sources(cl_graph *graph, json_t *answer)
{
    cl_names names = {.graph = graph};
    cl_subjects subjects = {.names = &names};
    add_source(&subjects, answer);
    for (void *at = json_object_iter(answer); at; at = json_object_iter_next(answer, at)) {
        json_t *member = json_object_iter_value(at);
        add_source_and_outer(&subjects, member);
        add_source_and_outer(&subjects, json_object_get(member, "longest"));
        for (size_t i = 0; i < json_array_size(member); i++)
            add_source(&subjects, json_array_get(member, i));
    }
    cl_subjects_free(&subjects);
    cl_names_free(&names);
    return answer;
}

json_t *cl_why_late(cl_reader *reader, const cl_why_request *request, cl_progress *progress,
                    cl_error *error)
{
    cl_graph graph;
    cl_reader *edge_reader = NULL;
    json_t *answer = NULL;
    int status = cl_graph_open(&graph, reader, progress, error) ||
                 cl_reader_open(graph.profile, &edge_reader, error);
    if (!status && !cl_graph_slot(&graph, request->id))
        status = cl_fail_as(error, CL_NOT_FOUND, "%s: has no interval %" PRId64,
                            graph.profile->path, request->id);
    if (!status) {
        cl_trail trail;
        cl_trail_init(&trail, &graph);
        answer = add_sources(&graph, explain(&trail, edge_reader, request));
        answer = cl_graph_answer(&graph, answer, error);
        cl_trail_free(&trail);
    }
    cl_reader_close(edge_reader);
    cl_graph_close(&graph);
    return answer;
}
