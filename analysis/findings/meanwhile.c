#include "analysis/findings/meanwhile.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

enum {
    MOST_NAMED = 3,
};

void cl_worst_cases_add(cl_worst_cases *worst, const cl_seen_step *step, int64_t cost)
{
    size_t place = worst->count;
    while (place && worst->costs[place - 1] < cost)
        place--;
    if (cost <= 0 || place == CL_MOST_CASES)
        return;
    worst->count = CL_MIN(worst->count + 1, (size_t)CL_MOST_CASES);
    for (size_t i = worst->count - 1; i > place; i--) {
        worst->steps[i] = worst->steps[i - 1];
        worst->costs[i] = worst->costs[i - 1];
    }
    worst->steps[place] = *step;
    worst->costs[place] = cost;
    while (worst->costs[worst->count - 1] < worst->costs[0] / 10)
        worst->count--;
}

void cl_say_interval(cl_inquiry *inquiry, cl_buffer *text, cl_vertex_slot slot)
{
    const cl_vertex *vertex = cl_vertex_at(inquiry->graph, slot);
    const char *name = cl_vertex_name(inquiry->graph, slot);
    cl_say_name(text, name);
    if (strcmp(name, cl_kind_name(vertex->kind)) == 0)
        cl_buffer_printf(text, " %" PRId64, vertex->id);
    else
        cl_buffer_printf(text, " (%s %" PRId64 ")", cl_kind_name(vertex->kind), vertex->id);
}

typedef struct {
    cl_inquiry *inquiry;
    cl_account *account;
} charging;

static void charge_running(void *context, cl_running running)
{
    const charging *to = context;
    cl_stretch stretch = {running.start, running.stop,
                          cl_vertex_at(to->inquiry->graph, running.top)->id};
    cl_charge(to->inquiry, to->account, cl_names_of_vertex(&to->inquiry->names, running.top),
              running.stop - running.start, stretch);
}

void cl_charge_running(cl_inquiry *inquiry, cl_account *account, const cl_lane *lane,
                       cl_stretch stretch, bool with_runtime)
{
    cl_running_visitor visitor = {stretch.start, stretch.stop, with_runtime, charge_running,
                                  &(charging){inquiry, account}};
    cl_running_visit(inquiry->graph, lane, &visitor);
}

void cl_say_largest(cl_inquiry *inquiry, cl_buffer *text, cl_account *account)
{
    assert(account->entries.count > 0);
    cl_account_sort(account);
    size_t count = account->entries.count;
    for (size_t i = 0; i < CL_MIN(count, (size_t)MOST_NAMED); i++) {
        const cl_charged *entry = &account->entries.items[i];
        const char *separator = i + 1 == count ? " and " : ", ";
        cl_buffer_add_text(text, i ? separator : "");
        cl_say_name(text, cl_names_text(&inquiry->names, entry->name));
        cl_buffer_printf(text, " (%s%s)", cl_duration_text(entry->time).text,
                         entry->count > 1 ? " summed" : "");
    }
    if (count > MOST_NAMED)
        cl_buffer_printf(text, " and %zu other name%s", count - MOST_NAMED,
                         cl_plural((int64_t)count - MOST_NAMED));
}

static cl_stretch say_end(cl_inquiry *inquiry, cl_buffer *text, cl_vertex_slot slot,
                          cl_stretch step)
{
    const cl_vertex *vertex = cl_vertex_at(inquiry->graph, slot);
    cl_say_interval(inquiry, text, slot);
    if (cl_id_node(vertex->id) != cl_id_node(step.id))
        cl_buffer_printf(text, " on node %" PRId64, cl_id_node(vertex->id));
    cl_buffer_printf(text, ", which took %s and ended %s earlier.",
                     cl_duration_text(vertex->stop - vertex->start).text,
                     cl_duration_text(step.stop - vertex->stop).text);
    return (cl_stretch){vertex->start, vertex->stop, vertex->id};
}

/* The very last is often a piece of tidying up, so the last long one is named too. */
cl_stretch cl_say_last_to_end(cl_inquiry *inquiry, cl_buffer *text, const cl_lanes *lanes,
                              const cl_seen_step *step)
{
    cl_stretch span = step->stretch;
    cl_vertex_slot last =
        cl_last_to_end(inquiry->graph, lanes, span.id, span.start, span.stop, false);
    if (!last) {
        cl_buffer_add_text(text, "No other work ended shortly before that.");
        return span;
    }
    cl_buffer_add_text(text, "The last work to end before that was ");
    cl_stretch link = say_end(inquiry, text, last, span);
    cl_vertex_slot long_one =
        cl_last_to_end(inquiry->graph, lanes, span.id, span.start, span.stop, true);
    if (!long_one || long_one == last)
        return link;
    cl_buffer_add_text(text, " The last long one was ");
    return say_end(inquiry, text, long_one, span);
}
