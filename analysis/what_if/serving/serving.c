#include "analysis/what_if/serving/serving.h"

#include <math.h>

#include "analysis/what_if/serving/farm.h"

/* What is done at a gate. It has an anchor or some requests, and they end with the gate's own. */
typedef struct {
    cl_vertex_slot anchor; /* the gate of the farm's first request */
    cl_estimate lag;       /* its delay beyond the anchor's */
    size_t end;
    size_t round_first; /* with no send between, so their order can hardly affect their coming */
    size_t phase_first; /* with no collective between */
} adjustment;

typedef struct {
    cl_graph *graph;
    const cl_replay *in_order;
    cl_replay replay;
    cl_requests requests;
    CL_VEC(adjustment) adjustments;
    cl_map places; /* by slot, that of its adjustment, plus 1 */
    cl_pairs arrivals;
} serving;

static void add_adjustment(serving *all, cl_vertex_slot slot, adjustment added)
{
    cl_graph_allocated(all->graph,
                       cl_vec_push(&all->adjustments, added) ||
                           cl_map_put(&all->places, slot, (uint32_t)all->adjustments.count));
}

static int64_t part_of(int64_t time, double share)
{
    return llroundl((long double)share * time);
}

/* The farm's change is spread evenly over its time. A worker's first request is as it was. */
static void pace_farm(serving *all, const cl_request *requests, size_t count, cl_estimate delay)
{
    cl_graph *graph = all->graph;
    cl_vertex_slot anchor = requests->wait;
    cl_estimate lag = cl_estimate_shift(delay, -all->in_order->gates.items[anchor].delay.likely);
    int64_t start = cl_request_times_of(graph, NULL, requests).taken;
    int64_t length = cl_request_times_of(graph, NULL, &requests[count - 1]).taken - start;
    cl_map senders = {0};
    for (const cl_request *own = requests; own < requests + count && cl_graph_rest(graph); own++) {
        int64_t since = cl_request_times_of(graph, NULL, own).taken - start;
        double share = since < length ? (double)CL_MAX(since, 0) / (double)length : 1;
        adjustment paced = {anchor, .lag = {part_of(lag.low, share), part_of(lag.likely, share),
                                            part_of(lag.high, share)}};
        if (cl_map_get(&senders, (uint64_t)own->sender))
            add_adjustment(all, own->send, paced);
        cl_graph_allocated(graph, cl_map_put(&senders, (uint64_t)own->sender, 1));
        if (own->wait == anchor)
            continue;
        add_adjustment(all, own->wait, paced);
        if (own->receipt != own->wait)
            add_adjustment(all, own->receipt, paced);
    }
    cl_map_free(&senders);
}

/* The requests from `first` to `end` have no collective between them. */
static void plan_phase(serving *all, size_t first, size_t end)
{
    const cl_requests *requests = &all->requests;
    size_t phase_first = first;
    for (size_t next; first < end && cl_graph_rest(all->graph); first = next) {
        next = cl_requests_end(requests, first, CL_AFTER_OTHER_SEND);
        cl_estimate delay;
        if (cl_farm_delay(all->in_order, requests->items + first, next - first, &delay)) {
            pace_farm(all, requests->items + first, next - first, delay);
            phase_first = next;
            continue;
        }
        for (size_t round = first, after; round < next; round = after) {
            after = cl_requests_end(requests, round, CL_AFTER_ANSWER);
            adjustment reordered = {.end = after,
                                    .round_first = round,
                                    .phase_first = after == end ? phase_first : round};
            if (after - reordered.phase_first > 1)
                add_adjustment(all, requests->items[after - 1].wait, reordered);
        }
    }
}

/* How much sooner the last of some requests is taken if they are taken in the order of their
 * coming. The time between two of the thread's waits stays as it is. */
static int64_t gain_by_order(serving *all, const cl_replay *replay, size_t first, size_t end)
{
    cl_graph *graph = all->graph;
    const cl_request *requests = all->requests.items;
    all->arrivals.count = 0;
    for (size_t i = first; i < end && cl_graph_rest(graph); i++) {
        cl_pair arrival = {cl_request_times_of(graph, replay, &requests[i]).arrived, 0};
        cl_graph_allocated(graph, cl_vec_push(&all->arrivals, arrival));
    }
    cl_graph_allocated(graph, cl_sort_pairs(all->arrivals.items, all->arrivals.count));
    int64_t gain = 0;
    int64_t taken = 0;
    for (size_t i = first; i < end && cl_graph_rest(graph); i++) {
        cl_request_times times = cl_request_times_of(graph, replay, &requests[i]);
        bool shares_wait = i > first && requests[i].wait == requests[i - 1].wait;
        taken =
            CL_MAX(shares_wait ? taken : times.awaited - gain, all->arrivals.items[i - first].key);
        gain = cl_bounded_time(times.taken - taken);
    }
    return gain;
}

/* What the recorded run would seem to gain is none of the change's doing. */
static int64_t gain_by_change(serving *all, size_t first, size_t end)
{
    int64_t gain =
        gain_by_order(all, &all->replay, first, end) - gain_by_order(all, NULL, first, end);
    return CL_MAX(cl_bounded_time(gain), 0);
}

static cl_estimate adjust_gate(void *context, cl_vertex_slot slot, cl_estimate delay)
{
    serving *all = context;
    uint32_t place = cl_map_get(&all->places, slot);
    if (!place)
        return delay;
    const adjustment *own = &all->adjustments.items[place - 1];
    if (own->anchor)
        return cl_estimate_add(all->replay.gates.items[own->anchor].delay, own->lag);
    all->replay.gates.items[slot].delay = delay;
    int64_t gain = gain_by_change(all, own->round_first, own->end);
    int64_t most = gain;
    if (own->phase_first < own->round_first)
        most = CL_MAX(most, gain_by_change(all, own->phase_first, own->end));
    bool is_certain = all->requests.items[own->end - 1].is_certain;
    return cl_estimate_add(delay, (cl_estimate){-most, is_certain ? -gain : 0, 0});
}

static cl_estimate correction(cl_estimate served, cl_estimate in_order)
{
    return cl_estimate_add(served, (cl_estimate){-in_order.low, -in_order.likely, -in_order.high});
}

static void replay_again(serving *all, cl_gate *gate, cl_served_run *served)
{
    const cl_replay *in_order = all->in_order;
    all->replay = (cl_replay){in_order->changes, in_order->chosen_end, .adjust = adjust_gate,
                              .adjust_context = all};
    for (size_t i = 0; i < CL_MARKS; i++)
        all->replay.marks[i].time = in_order->marks[i].time;
    cl_replay_run(&all->replay, gate);
    served->end = correction(all->replay.end, in_order->end);
    for (size_t i = 0; i < CL_MARKS; i++)
        served->marks[i] = correction(all->replay.marks[i].delay, in_order->marks[i].delay);
    cl_replay_free(&all->replay);
}

void cl_serve_first_comers(const cl_replay *in_order, cl_gate *gate, cl_served_run *served)
{
    *served = (cl_served_run){0};
    serving all = {in_order->changes->graph, .in_order = in_order};
    if (in_order->changes->total || in_order->changes->targets.scales_gaps)
        cl_requests_list(all.graph, &all.requests);
    for (size_t first = 0, end; first < all.requests.count; first = end) {
        end = cl_requests_end(&all.requests, first, CL_AFTER_COLLECTIVE);
        plan_phase(&all, first, end);
    }
    if (all.adjustments.count && !all.graph->failed)
        replay_again(&all, gate, served);
    cl_vec_free(&all.requests);
    cl_vec_free(&all.adjustments);
    cl_map_free(&all.places);
    cl_vec_free(&all.arrivals);
}
