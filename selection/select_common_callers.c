/* The callers at which the paths to two sets part. The two sets are the "sides".
 * A component's gate is the nearest place that all its paths to either side pass through before
 * they part. Paths part at a component that is its own gate, and that makes it a candidate. One
 * sweep from callees to callers finds the gates, and one back down chooses. */
#include "selection/components.h"
#include "selection/selectors.h"

enum { SIDES = 2, BOTH = 3 };
typedef enum { ANY, PARTIAL, DISTINCT } demand;

typedef struct {
    uint64_t gate; /* 1 or 2 for a side, own_gate() of a component, or 0 if it reaches neither */
    uint32_t distances[SIDES]; /* the fewest candidates that lie between it and each side */
    uint8_t reaches;           /* a bit for each side */
    uint8_t calls_alone;       /* the sides that some callee reaches without the other */
    bool calls_common;         /* some callee reaches both sides */
    bool is_chosen;
} summary;

static uint64_t own_gate(uint32_t component)
{
    return (uint64_t)component + SIDES + 1;
}

static bool is_candidate(const summary *all, uint32_t component)
{
    return all[component].gate == own_gate(component);
}

static void add_way(summary *all, uint32_t component, const summary *callee, bool passes_candidate)
{
    summary *own = &all[component];
    if (!callee->reaches)
        return;
    own->gate = !own->gate || own->gate == callee->gate ? callee->gate : own_gate(component);
    for (int side = 0; side < SIDES; side++) {
        uint32_t distance = callee->distances[side] + passes_candidate;
        bool is_first = !(own->reaches >> side & 1);
        if (callee->reaches >> side & 1 && (is_first || distance < own->distances[side]))
            own->distances[side] = distance;
    }
    own->reaches |= callee->reaches;
    own->calls_common |= callee->reaches == BOTH;
    own->calls_alone |= callee->reaches == BOTH ? 0 : callee->reaches;
}

static void sweep_up(const cl_selector_call *call, const cl_components *components, summary *all)
{
    for (size_t at = 0; at < components->order.count; at++) {
        cl_function function = components->order.items[at];
        uint32_t component = components->of.items[function];
        for (int side = 1; side <= SIDES; side++) {
            if (cl_set_has(call->inputs[side - 1], function))
                add_way(all, component,
                        &(summary){.gate = (uint64_t)side, .reaches = (uint8_t)side}, false);
        }
        cl_neighbours callees = cl_neighbours_of(&call->graph->callees, function);
        for (size_t i = 0; i < callees.count; i++) {
            uint32_t other = components->of.items[callees.items[i]];
            if (other != component)
                add_way(all, component, &all[other], is_candidate(all, other));
        }
    }
}

static bool qualifies(const summary *own, demand wanted, double farthest)
{
    bool is_lowest = !own->calls_common;
    return CL_MAX(own->distances[0], own->distances[1]) <= farthest &&
           (wanted == ANY || is_lowest || own->calls_alone == BOTH ||
            (wanted == PARTIAL && own->calls_alone));
}

static int select_common(const cl_selector_call *call, demand wanted, cl_set *out, cl_error *error)
{
    double farthest = call->argument_count ? call->arguments[0].number : INFINITY;
    cl_components components;
    CL_VEC(summary) all = {0};
    int status = cl_components_find(call->graph, &components) ||
                 cl_array_resize(&all, (size_t)components.count + 1);
    if (!status)
        sweep_up(call, &components, all.items);
    for (size_t at = components.order.count; at && !status; at--) {
        cl_function function = components.order.items[at - 1];
        uint32_t component = components.of.items[function];
        const summary *own = &all.items[component];
        bool starts = is_candidate(all.items, component) && qualifies(own, wanted, farthest);
        if (!own->reaches || !(starts || own->is_chosen))
            continue;
        cl_set_add(out, function);
        cl_neighbours callees = cl_neighbours_of(&call->graph->callees, function);
        for (size_t i = 0; i < callees.count; i++)
            all.items[components.of.items[callees.items[i]]].is_chosen = true;
    }
    cl_set_add_all(out, call->inputs[0]);
    cl_set_add_all(out, call->inputs[1]);
    cl_components_free(&components);
    cl_vec_free(&all);
    return status ? cl_fail_memory(error) : 0;
}

int cl_select_common_callers(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    return select_common(call, ANY, out, error);
}

int cl_select_partial_callers(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    return select_common(call, PARTIAL, out, error);
}

int cl_select_distinct_callers(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    return select_common(call, DISTINCT, out, error);
}
