/* Gaps in which a cause travelled from another node. */
#include <inttypes.h>

#include "analysis/findings/findings.h"

typedef struct {
    int64_t node;       /* of the latest step, which sent the message that the next may be */
    int64_t sender;     /* that of the step before it */
    cl_pairs latencies; /* (a message's whole gap, its sender and receiver as an id) */
} messages;

static void watch(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    (void)inquiry;
    messages *seen = account->state;
    seen->sender = seen->node;
    seen->node = cl_id_node(step->vertex.id);
}

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    if (step->gap != CL_GAP_NETWORK)
        return false;
    messages *seen = account->state;
    int64_t before = account->time;
    if (inquiry->loop) /* the operation that a message serves says more than its own name */
        cl_charge_stretch(inquiry, account, cl_names_of_text(&inquiry->names, "messages"),
                          step->stretch);
    else
        cl_charge_step(inquiry, account, step, step->vertex.top);
    cl_pair added = {step->stretch.stop - step->stretch.start,
                     cl_id(seen->sender, (uint32_t)seen->node)};
    if (account->time > before)
        cl_graph_allocated(inquiry->graph, cl_vec_push(&seen->latencies, added));
    return true;
}

static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    cl_pairs *latencies = &((messages *)account->state)->latencies;
    if (!latencies->count ||
        !cl_graph_allocated(inquiry->graph, cl_sort_pairs(latencies->items, latencies->count)))
        return;
    cl_pair worst = *cl_vec_last(latencies);
    int64_t sender = cl_id_node(worst.value);
    int64_t receiver = cl_id_index(worst.value);
    cl_buffer_printf(&verdict->title, ": their median latency is %s, and the worst %s",
                     cl_duration_text(latencies->items[(latencies->count - 1) / 2].key).text,
                     cl_duration_text(worst.key).text);
    if (sender != receiver)
        cl_buffer_printf(&verdict->title, ", from node %" PRId64 " to node %" PRId64, sender,
                         receiver);
}

static void free_state(void *state)
{
    cl_vec_free(&((messages *)state)->latencies);
}

const cl_finding_rule cl_late_messages_rule = {
    .code = "late_messages",
    .least_percent = 5,
    .watch = watch,
    .take = take,
    .state_size = sizeof(messages),
    .free_state = free_state,
    .subject = "Messages between nodes take",
    .judge = judge,
    .advice = {{NULL,
                "Keep dependent work on one node, and check that the network's threads have cores "
                "of their own. Any skew left between the clocks is part of this figure."}},
};
