/* Mapper calls that last long, with all that is nested in them. */
#include "analysis/findings/loop/loop.h"

enum {
    SLOW_CALL_NS = 1000000,
    NOTABLE_CALL_NS = 100000, /* no shorter call is slow */
    TIMES_THE_QUICK = 4,
};

/* In a loop shorter calls add up. One is slow for its kind if it takes several times as long as the
 * quick ones of its name, or longer than all the runtime's own work around it. */
static bool is_slow(cl_inquiry *inquiry, cl_vertex_slot slot)
{
    cl_vertex call = *cl_vertex_at(inquiry->graph, slot);
    int64_t length = call.stop - call.start;
    if (length >= SLOW_CALL_NS || length < NOTABLE_CALL_NS || !inquiry->loop)
        return length >= SLOW_CALL_NS;
    const cl_vertex *top = cl_vertex_at(inquiry->graph, call.top);
    if (length > (top->stop - top->start) / 2)
        return true;
    uint32_t name = cl_names_of_vertex(&inquiry->names, slot);
    int64_t quick = cl_quick_call_length(cl_runtime_load_of(inquiry), name);
    return quick && length >= TIMES_THE_QUICK * quick;
}

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    for (cl_vertex_slot slot = step->gap ? 0 : step->slot; slot;) {
        const cl_vertex *vertex = cl_vertex_at(inquiry->graph, slot);
        if (vertex->kind == CL_KIND_MAPPER_CALL)
            return is_slow(inquiry, slot) && cl_charge_step(inquiry, account, step, slot);
        slot = vertex->parent;
    }
    return false;
}

static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    const cl_charged *largest = &account->entries.items[0];
    if (!inquiry->loop || !largest->count)
        return;
    cl_buffer text = {0};
    cl_say_name(&text, cl_largest_name(inquiry, account));
    cl_buffer_printf(&text, " takes %s a call, %.1f times in each iteration's path.",
                     cl_duration_text(largest->time / largest->count).text,
                     (double)largest->count / (double)inquiry->loop->count);
    cl_add_note(inquiry, verdict, &text, largest->example);
    cl_buffer_add_text(&verdict->own_advice, "Cache what ");
    cl_say_name(&verdict->own_advice, cl_largest_name(inquiry, account));
    cl_buffer_add_text(&verdict->own_advice, cl_runtime_load_of(inquiry)->replays
                                                 ? " works out."
                                                 : " works out, or trace the loop: a replay does "
                                                   "not map its tasks again.");
}

const cl_finding_rule cl_slow_mapper_call_rule = {
    .code = "slow_mapper_call",
    .least_percent = 1,
    .take = take,
    .judge = judge,
    .subject = "Slow mapper calls take",
    .names_largest = true,
    .advice = {{CL_USES_MAPPED_TASKS,
                "Cache what the mapper works out, such as its queries of the machine and its "
                "instances. Mark ranges inside the call to see which part is slow."},
               {NULL, "Cache what these calls work out."}},
};
