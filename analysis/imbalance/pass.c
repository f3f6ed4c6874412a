/* The pass that compares what workers had to do. See docs/imbalance.md. */
#include "analysis/imbalance/excess.h"
#include "analysis/ranks/lateness.h"

static int find_imbalance(cl_pass_run *run, cl_error *error)
{
    cl_graph *graph = &run->graph;
    cl_loads loads;
    CL_VEC(cl_launch_sum) sums = {0};
    json_t *document = NULL;
    cl_loads_read(&loads, graph, &run->scope);
    cl_excess excess;
    cl_excess_init(&excess, &loads, run);
    cl_find_barrier_excess(&excess);
    if (cl_graph_allocated(graph, cl_vec_resize(&sums, cl_intern_count(&loads.names.texts) + 1U))) {
        json_t *launches = cl_launches_json(&excess, sums.items);
        document = json_pack("{sososo}", "within", cl_scope_json(&run->scope, graph->profile),
                             "rows", cl_name_loads_json(&excess, sums.items), "launches", launches);
    }
    cl_vec_free(&sums);
    cl_excess_free(&excess);
    cl_loads_free(&loads);
    cl_find_lateness(run);
    return cl_pass_add_document(run, "imbalance", document, error);
}

const cl_pass cl_imbalance_pass = {
    .name = "imbalance",
    .summary = "how unevenly each name and each index launch is shared, and its straggler",
    .stage = "Comparing loads",
    .needs = "critical_path",
    .fact = "imbalance_ns",
    .documents = "imbalance",
    .tables = {&cl_name_load_table, &cl_excess_table, &cl_late_stretch_table, &cl_late_wait_table},
    .follows = CL_FOLLOWS_WINDOW | CL_FOLLOWS_NODES,
    .revision = 9,
    .run = find_imbalance,
};
