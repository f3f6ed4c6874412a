#include "analysis/what_if/serving/requests.h"

#include "schema/messages.h"

enum { MOST_LOOKED_BACK = 4 }; /* a probe or a poll, and its wait, come just before the receive */

typedef struct {
    cl_graph *graph;
    cl_requests *requests;
    CL_VEC(cl_message_row) rows; /* of one node */
    cl_pairs order;              /* the call in which each took effect, and its place */
    cl_vertex_slot thread;       /* the top-level interval at hand */
    cl_request_break since_last;
} listing;

static cl_visit note_row(void *context, const cl_message_row *row)
{
    listing *all = context;
    bool is_receive = row->sort == CL_RECEIVE;
    if (is_receive && (!row->first_come || !row->done_id))
        return CL_CONTINUE;
    cl_pair effect = {is_receive ? row->done_id : row->interval_id, (int64_t)all->rows.count};
    int status = cl_vec_push(&all->order, effect) || cl_vec_push(&all->rows, *row);
    return cl_graph_allocated(all->graph, status) ? CL_CONTINUE : CL_STOP;
}

/* The latest edge into a gate from the sender's node, if there is one. */
static bool find_edge(cl_graph *graph, cl_vertex_slot gate, int32_t sender, cl_input_edge *found)
{
    *found = (cl_input_edge){.at = CL_NO_TIME};
    for (uint32_t i = 0; i < cl_vertex_at(graph, gate)->edge_count; i++) {
        cl_input_edge edge = cl_vertex_edges(graph, gate)[i];
        const cl_vertex *from = cl_vertex_at(graph, edge.from);
        if (cl_id_node(from->id) == sender && from->kind != CL_KIND_EVENT && edge.at > found->at)
            *found = edge;
    }
    return found->from != 0;
}

/* Returns whether the profile shows the message's send. */
static bool find_gates(cl_graph *graph, cl_vertex_slot done, cl_request *request)
{
    const cl_vertex *next = cl_vertex_at(graph, done + 1);
    cl_vertex_slot slot = done + (next->parent == done && next->kind == CL_KIND_BLOCKED);
    cl_vertex_slot top = cl_vertex_at(graph, done)->top;
    for (; slot > top && slot + MOST_LOOKED_BACK >= done; slot--) {
        cl_input_edge edge;
        if (!find_edge(graph, slot, request->sender, &edge) ||
            (request->send && edge.from != request->send))
            continue;
        if (!request->send) {
            request->send = edge.from;
            request->sent = cl_point_at(graph, edge.from, edge.at);
            request->receipt = slot;
        }
        request->wait = slot;
    }
    return request->send != 0;
}

static void add_request(listing *all, const cl_message_row *row, cl_vertex_slot done)
{
    cl_graph *graph = all->graph;
    cl_request request = {.sender = row->peer,
                          .after = all->since_last,
                          .is_certain = row->first_come == CL_FIRST_COME};
    if (!find_gates(graph, done, &request))
        return;
    cl_vertex_slot posting = cl_graph_slot(graph, row->interval_id);
    request.posting = posting != done && posting < request.wait ? posting : 0;
    cl_graph_allocated(graph, cl_vec_push(all->requests, request));
    all->since_last = CL_AFTER_NOTHING;
}

static void note_send(listing *all, const cl_message_row *row, cl_vertex_slot call)
{
    cl_request *last = all->since_last < CL_AFTER_OTHER_SEND ? cl_vec_last(all->requests) : NULL;
    bool answers = last && last->sender == row->peer;
    if (answers)
        last->answer = call;
    all->since_last = CL_MAX(all->since_last, answers ? CL_AFTER_ANSWER : CL_AFTER_OTHER_SEND);
}

static void list_on_node(listing *all, int64_t node)
{
    cl_graph *graph = all->graph;
    all->rows.count = all->order.count = 0;
    if (cl_messages_visit(graph->reader, cl_id(node, 1), cl_id(node, UINT32_MAX), note_row, all,
                          &graph->error))
        graph->failed = true;
    cl_graph_allocated(graph, cl_sort_pairs(all->order.items, all->order.count));
    for (size_t i = 0; i < all->order.count && cl_graph_rest(graph); i++) {
        const cl_message_row *row = &all->rows.items[all->order.items[i].value];
        cl_vertex_slot call = cl_graph_slot(graph, all->order.items[i].key);
        cl_vertex_slot thread = cl_vertex_at(graph, call)->top;
        if (thread != all->thread || row->sort == CL_COLLECTIVE)
            all->since_last = CL_AFTER_COLLECTIVE;
        all->thread = thread;
        if (row->sort == CL_RECEIVE)
            add_request(all, row, call);
        else if (row->sort == CL_SEND)
            note_send(all, row, call);
    }
}

void cl_requests_list(cl_graph *graph, cl_requests *requests)
{
    if (graph->failed || !cl_has_first_come(graph->reader))
        return;
    listing all = {graph, requests, .since_last = CL_AFTER_COLLECTIVE};
    for (size_t i = 0; i < graph->profile->node_count && !graph->failed; i++)
        list_on_node(&all, graph->profile->nodes[i].node);
    cl_vec_free(&all.rows);
    cl_vec_free(&all.order);
}

size_t cl_requests_end(const cl_requests *requests, size_t first, cl_request_break parting)
{
    size_t end = first + 1;
    while (end < requests->count && requests->items[end].after < parting)
        end++;
    return end;
}

static int64_t time_of(const cl_replay *replay, cl_point point)
{
    return cl_bounded_time(point.time + (replay ? cl_replay_delay_at(replay, point).likely : 0));
}

static int64_t time_of_gate(cl_graph *graph, const cl_replay *replay, cl_vertex_slot slot)
{
    return time_of(replay, (cl_point){cl_gate_time(cl_vertex_at(graph, slot)), slot});
}

cl_request_times cl_request_times_of(cl_graph *graph, const cl_replay *replay,
                                     const cl_request *request)
{
    cl_point entry = {cl_vertex_at(graph, request->wait)->start, request->wait - 1};
    cl_request_times times = {time_of(replay, request->sent), time_of(replay, entry),
                              .taken = time_of_gate(graph, replay, request->wait)};
    if (request->posting)
        times.arrived = CL_MAX(times.arrived, time_of_gate(graph, replay, request->posting));
    times.answered = request->answer ? time_of_gate(graph, replay, request->answer) : times.taken;
    return times;
}
