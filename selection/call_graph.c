#include "selection/call_graph.h"

#include "selection/signature.h"

#define NAN_BITS UINT64_C(0x7ff8000000000000)

static void free_adjacency(cl_adjacency *edges)
{
    cl_vec_free(&edges->starts);
    cl_vec_free(&edges->others);
}

void cl_call_graph_free(cl_call_graph *graph)
{
    cl_vec_free(&graph->functions);
    cl_intern_free(&graph->names);
    cl_vec_free(&graph->first_named);
    cl_intern_free(&graph->files);
    cl_intern_free(&graph->keys);
    for (size_t i = 0; i < graph->columns.count; i++)
        cl_vec_free(&graph->columns.items[i]);
    cl_vec_free(&graph->columns);
    cl_vec_free(&graph->calls);
    cl_vec_free(&graph->overrides);
    free_adjacency(&graph->callees);
    free_adjacency(&graph->callers);
    free_adjacency(&graph->overriders);
}

cl_function cl_function_find(const cl_call_graph *graph, const char *name)
{
    uint32_t number = cl_intern_find(&graph->names, name, strlen(name));
    return number ? graph->first_named.items[number - 1] : CL_NO_FUNCTION;
}

cl_function cl_function_named(cl_call_graph *graph, const char *name)
{
    cl_function function = cl_function_find(graph, name);
    if (function != CL_NO_FUNCTION)
        return function;
    function = cl_function_count(graph);
    if (cl_vec_push(&graph->functions, (cl_function_entry){0}) ||
        cl_function_set_name(graph, function, name))
        return CL_NO_FUNCTION;
    return function;
}

int cl_function_set_name(cl_call_graph *graph, cl_function function, const char *name)
{
    uint32_t number = cl_intern_add_text(&graph->names, name);
    graph->functions.items[function].name = number;
    if (number > graph->first_named.count)
        return cl_vec_push(&graph->first_named, function);
    return number ? 0 : -1;
}

int cl_function_set_file(cl_call_graph *graph, cl_function function, const char *file)
{
    uint32_t number = cl_intern_add_text(&graph->files, file);
    graph->functions.items[function].file = number;
    return number ? 0 : -1;
}

static int drop_repeats(cl_adjacency *edges, cl_function count)
{
    cl_functions seen_from = {0}; /* by function: the last caller that met it, plus 1 */
    if (cl_array_resize(&seen_from, (size_t)count + 1))
        return -1;
    size_t kept = 0;
    for (cl_function function = 0; function < count; function++) {
        cl_neighbours others = cl_neighbours_of(edges, function);
        edges->starts.items[function] = kept;
        for (size_t i = 0; i < others.count; i++) {
            cl_function other = others.items[i];
            if (seen_from.items[other] != function + 1)
                edges->others.items[kept++] = other;
            seen_from.items[other] = function + 1;
        }
    }
    edges->starts.items[count] = kept;
    cl_vec_free(&seen_from);
    return 0;
}

/* A counting sort, which keeps the order in which the calls were added. */
static int index_calls(cl_adjacency *edges, const cl_calls *calls, cl_function count, bool reversed)
{
    free_adjacency(edges);
    if (cl_array_resize(&edges->starts, (size_t)count + 2) ||
        cl_array_resize(&edges->others, calls->count + 1))
        return -1;
    size_t *starts = edges->starts.items;
    for (size_t i = 0; i < calls->count; i++)
        starts[(size_t)(reversed ? calls->items[i].to : calls->items[i].from) + 2]++;
    for (size_t i = 2; i < edges->starts.count; i++)
        starts[i] += starts[i - 1];
    for (size_t i = 0; i < calls->count; i++) {
        cl_call call =
            reversed ? (cl_call){calls->items[i].to, calls->items[i].from} : calls->items[i];
        edges->others.items[starts[call.from + 1]++] = call.to;
    }
    return drop_repeats(edges, count);
}

static int find_overridden(const cl_call_graph *graph, cl_set *overridden)
{
    cl_signature signature = {0};
    int status = cl_set_init(overridden, cl_function_count(graph));
    for (cl_function function = 0; function < cl_function_count(graph) && !status; function++) {
        if (!cl_neighbours_of(&graph->overriders, function).count)
            continue;
        status = cl_signature_read(&signature, cl_function_name(graph, function));
        if (!status && !strstr(signature.name, "::~"))
            cl_set_add(overridden, function);
    }
    cl_signature_free(&signature);
    return status;
}

static int add_virtual_calls(cl_call_graph *graph)
{
    cl_set overridden = {0};
    cl_functions seen_from = {0}; /* by function: the last caller that met it, plus 1 */
    cl_functions open = {0};
    int status = find_overridden(graph, &overridden) ||
                 cl_array_resize(&seen_from, cl_function_count(graph));
    for (cl_function caller = 0; caller < cl_function_count(graph) && !status; caller++) {
        cl_neighbours callees = cl_neighbours_of(&graph->callees, caller);
        for (size_t i = 0; i < callees.count && !status; i++) {
            if (cl_set_has(&overridden, callees.items[i]))
                status = cl_vec_push(&open, callees.items[i]);
        }
        while (open.count && !status) {
            cl_neighbours others = cl_neighbours_of(&graph->overriders, open.items[--open.count]);
            for (size_t i = 0; i < others.count && !status; i++) {
                cl_function other = others.items[i];
                if (seen_from.items[other] != caller + 1)
                    status = cl_call_add(graph, caller, other) || cl_vec_push(&open, other);
                seen_from.items[other] = caller + 1;
            }
        }
    }
    cl_set_free(&overridden);
    cl_vec_free(&seen_from);
    cl_vec_free(&open);
    return status ? -1 : 0;
}

int cl_call_graph_link(cl_call_graph *graph)
{
    cl_function count = cl_function_count(graph);
    if (index_calls(&graph->overriders, &graph->overrides, count, false) ||
        index_calls(&graph->callees, &graph->calls, count, false))
        return -1;
    if (graph->overrides.count &&
        (add_virtual_calls(graph) || index_calls(&graph->callees, &graph->calls, count, false)))
        return -1;
    return index_calls(&graph->callers, &graph->calls, count, true);
}

int cl_breadth_first(const cl_breadth_first_rules *rules, cl_reached_list *reached)
{
    assert(rules->edges->starts.count && "the graph must be linked");
    assert(!reached->count);
    size_t room = rules->edges->starts.count;
    cl_set seen = {0};
    if (cl_array_reserve(reached, room) || cl_set_init(&seen, room))
        return -1;
    cl_set_add_all(&seen, rules->starts);
    CL_EACH_MEMBER (start, rules->starts)
        reached->items[reached->count++] = (cl_reached){start, 0};
    for (size_t at = 0; at < reached->count; at++) {
        cl_reached from = reached->items[at];
        if (rules->most_steps && from.steps == rules->most_steps)
            break;
        cl_neighbours others = cl_neighbours_of(rules->edges, from.function);
        for (size_t i = 0; i < others.count; i++) {
            cl_function other = others.items[i];
            if (cl_set_has(&seen, other) || (rules->within && !cl_set_has(rules->within, other)))
                continue;
            cl_set_add(&seen, other);
            reached->items[reached->count++] = (cl_reached){other, from.steps + 1};
        }
    }
    cl_set_free(&seen);
    return 0;
}

int cl_set_spread(cl_set *set, const cl_adjacency *edges, size_t steps)
{
    cl_reached_list reached = {0};
    int status = cl_breadth_first(&(cl_breadth_first_rules){set, edges, NULL, steps}, &reached);
    for (size_t i = 0; i < reached.count; i++)
        cl_set_add(set, reached.items[i].function);
    cl_vec_free(&reached);
    return status;
}

cl_metric cl_metric_find(const cl_call_graph *graph, const char *key)
{
    return cl_intern_find(&graph->keys, key, strlen(key));
}

cl_metric cl_metric_named(cl_call_graph *graph, const char *key)
{
    if (cl_array_reserve(&graph->columns, graph->columns.count + 1))
        return 0;
    cl_metric metric = cl_intern_add_text(&graph->keys, key);
    graph->columns.count = cl_intern_count(&graph->keys);
    return metric;
}

double cl_metric_get(const cl_call_graph *graph, cl_metric metric, cl_function function)
{
    if (!metric || function >= graph->columns.items[metric - 1].count)
        return NAN;
    uint64_t bits = graph->columns.items[metric - 1].items[function] ^ NAN_BITS;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

int cl_metric_set(cl_call_graph *graph, cl_metric metric, cl_function function, double value)
{
    if (!metric)
        return -1;
    cl_metric_column *column = &graph->columns.items[metric - 1];
    if (function >= column->count && cl_array_resize(column, (size_t)function + 1))
        return -1;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    column->items[function] = bits ^ NAN_BITS;
    return 0;
}
