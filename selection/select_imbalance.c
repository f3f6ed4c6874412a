/* Selection by the pass `imbalance`, and a round of PIRA's LIDe. */
#include "selection/refinement.h"

int cl_select_imbalanced(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    if (call->argument_count == 1)
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "give a bound too, as in imbalance(\">\", 0.25)");
    cl_metric flag = cl_metric_find(call->graph, "imbalance.imbalanced");
    cl_metric percentage = cl_metric_find(call->graph, "imbalance.percentage");
    CL_EACH_MEMBER (function, call->inputs[0]) {
        if (call->argument_count ? cl_compare(cl_metric_get(call->graph, percentage, function),
                                              call->arguments[0].text, call->arguments[1].number)
                                 : cl_metric_get(call->graph, flag, function) > 0)
            cl_set_add(out, function);
    }
    return 0;
}

/* The first of each list is the default. */
enum { PERCENTAGE, EFFICIENCY, VARIATION };
static const char *const metric_types[] = {"ImbalancePercentage", "Efficiency", "VariationCoeff",
                                           NULL};
static const char *const metric_keys[] = {"imbalance.lide_percentage", "imbalance.lide_efficiency",
                                          "imbalance.lide_variation"};

enum { MAJOR_PATHS, ALL_PATHS, PARENT_STEPS, NO_CONTEXT };
static const char *const contexts[] = {"MajorPathsToMain", "AllPathsToMain", "MajorParentSteps",
                                       "None", NULL};

enum { RELATIVE_TO_MAIN, RELATIVE_TO_PARENT, CONSTANT, ALL_CHILDREN };
static const char *const child_rules[] = {"RelativeToMain", "RelativeToParent", "ConstantThreshold",
                                          "All", NULL};

typedef struct {
    int metric_type;
    double least_imbalance;
    double least_relevance;
    int context;
    size_t context_steps;
    int child_rule;
    double child_constant;
    double child_fraction;
} settings;

typedef struct {
    cl_call_graph *graph;
    settings how;
    cl_function main_function;
    cl_metric visited;
    cl_metric irrelevant;
    cl_metric imbalanced;
    CL_VEC(double) sizes; /* by function */
    cl_set *out;
} lide;

static double number_or(const cl_selector_call *call, size_t argument, double otherwise)
{
    return argument < call->argument_count ? call->arguments[argument].number : otherwise;
}

static int read_settings(const cl_selector_call *call, settings *how, cl_error *error)
{
    *how = (settings){
        .metric_type = cl_choose_word(call, 0, metric_types, error),
        .least_imbalance = number_or(call, 1, 0.05),
        .least_relevance = number_or(call, 2, 0.05),
        .context = cl_choose_word(call, 3, contexts, error),
        .context_steps = (size_t)fmin(number_or(call, 4, 5), UINT32_MAX),
        .child_rule = cl_choose_word(call, 5, child_rules, error),
        .child_constant = number_or(call, 6, 1),
        .child_fraction = number_or(call, 7, 0.001),
    };
    return how->metric_type < 0 || how->context < 0 || how->child_rule < 0 ? -1 : 0;
}

/* A callee that closes a cycle has not been sized yet, and counts as 0. */
static double size_of(const lide *round, cl_metric statements, cl_function function)
{
    const cl_call_graph *graph = round->graph;
    double size = cl_metric_or_zero(graph, statements, function);
    bool is_abstract = size == 0 && cl_neighbours_of(&graph->overriders, function).count;
    cl_neighbours callees = cl_neighbours_of(&graph->callees, function);
    for (size_t i = 0; i < callees.count; i++) {
        double more = round->sizes.items[callees.items[i]];
        size = is_abstract ? fmax(size, more) : size + more;
    }
    return size;
}

typedef struct {
    cl_function function;
    size_t next; /* of its callees */
} frame;

/* LIDe's own count of statements, in which a shared callee repeats. */
static int find_sizes(lide *round)
{
    const cl_call_graph *graph = round->graph;
    size_t count = cl_function_count(graph);
    cl_metric statements = cl_metric_find(graph, "numStatements");
    CL_VEC(frame) stack = {0};
    cl_set seen = {0};
    int status = cl_array_resize(&round->sizes, count) || cl_array_reserve(&stack, count + 1) ||
                 cl_set_init(&seen, count);
    for (size_t i = 0; i < count && !status; i++) {
        cl_function first = (cl_function)((round->main_function + i) % count);
        if (!cl_set_has(&seen, first))
            stack.items[stack.count++] = (frame){first, 0};
        while (stack.count) {
            frame *top = cl_vec_last(&stack);
            cl_set_add(&seen, top->function);
            cl_neighbours callees = cl_neighbours_of(&graph->callees, top->function);
            if (top->next == callees.count) {
                round->sizes.items[top->function] = size_of(round, statements, top->function);
                stack.count--;
            } else if (!cl_set_has(&seen, callees.items[top->next++])) {
                stack.items[stack.count++] = (frame){callees.items[top->next - 1], 0};
            }
        }
    }
    cl_vec_free(&stack);
    cl_set_free(&seen);
    return status;
}

static bool has_flag(const lide *round, cl_metric flag, cl_function function)
{
    return cl_metric_get(round->graph, flag, function) > 0;
}

static void select_children(const lide *round, cl_function parent)
{
    const settings *how = &round->how;
    double least = how->child_rule == ALL_CHILDREN ? 0 : how->child_constant;
    if (how->child_rule == RELATIVE_TO_MAIN || how->child_rule == RELATIVE_TO_PARENT) {
        cl_function base = how->child_rule == RELATIVE_TO_MAIN ? round->main_function : parent;
        least = fmax(least, floor(how->child_fraction * round->sizes.items[base]));
    }
    cl_neighbours callees = cl_neighbours_of(&round->graph->callees, parent);
    for (size_t i = 0; i < callees.count; i++) {
        cl_function child = callees.items[i];
        if (!has_flag(round, round->irrelevant, child) && round->sizes.items[child] >= least)
            cl_set_add(round->out, child);
    }
}

static int judge_measured(const lide *round)
{
    cl_call_graph *graph = round->graph;
    cl_metric time = cl_metric_find(graph, "total_ns");
    cl_metric metric = cl_metric_find(graph, metric_keys[round->how.metric_type]);
    double if_alone = round->how.metric_type == EFFICIENCY ? 1 : 0;
    double least_time =
        round->how.least_relevance * cl_metric_or_zero(graph, time, round->main_function);
    for (cl_function function = 0; function < cl_function_count(graph); function++) {
        double own_time = cl_metric_get(graph, time, function);
        if (isnan(own_time) || has_flag(round, round->irrelevant, function))
            continue;
        cl_metric verdict = round->irrelevant;
        if (own_time >= least_time) {
            select_children(round, function);
            if (fmax(cl_metric_get(graph, metric, function), if_alone) >=
                round->how.least_imbalance) {
                verdict = round->imbalanced;
                cl_set_add(round->out, function);
            }
        }
        if (cl_metric_set(graph, round->visited, function, 1) ||
            cl_metric_set(graph, verdict, function, 1))
            return -1;
    }
    return 0;
}

static int add_context(const lide *round, const cl_set *from_main)
{
    const settings *how = &round->how;
    cl_function count = cl_function_count(round->graph);
    bool by_steps = how->context == PARENT_STEPS;
    if (how->context == NO_CONTEXT)
        return 0;
    cl_set above = {0};
    int status = cl_set_init(&above, count);
    for (cl_function function = 0; function < count && !status; function++) {
        if (has_flag(round, round->imbalanced, function))
            cl_set_add(&above, function);
    }
    if (!status && (!by_steps || how->context_steps))
        status = cl_set_spread(&above, &round->graph->callers, by_steps ? how->context_steps : 0);
    CL_EACH_MEMBER (function, &above) {
        if ((by_steps || cl_set_has(from_main, function)) &&
            (how->context == ALL_PATHS || has_flag(round, round->visited, function)))
            cl_set_add(round->out, function);
    }
    cl_set_free(&above);
    return status;
}

int cl_select_lide_round(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    lide round = {
        .graph = call->graph,
        .visited = cl_metric_named(call->graph, CL_LASTING_METRICS "visited"),
        .irrelevant = cl_metric_named(call->graph, CL_LASTING_METRICS "irrelevant"),
        .imbalanced = cl_metric_named(call->graph, CL_LASTING_METRICS "imbalanced"),
        .out = out,
    };
    cl_set from_main = {0};
    int status = -1;
    if (!read_settings(call, &round.how, error) &&
        !cl_reach_from_main(call, &round.main_function, &from_main, error)) {
        cl_set_add(out, round.main_function);
        bool failed =
            find_sizes(&round) || judge_measured(&round) || add_context(&round, &from_main);
        status = failed ? cl_fail_memory(error) : 0;
    }
    cl_keep_input(call, out);
    cl_set_free(&from_main);
    cl_vec_free(&round.sizes);
    return status;
}
