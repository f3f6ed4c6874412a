/* The pass that compares what workers had to do. See docs/imbalance.md. */
#include "analysis/imbalance/excess.h"
#include "analysis/ranks/lateness.h"

static const cl_result_column name_columns[] = {
    {"name", CL_TEXT_AT(cl_name_load, name)},
    {"kind", CL_KIND_AT(cl_name_load, kind)},
    {"imbalanced", CL_FLAG_AT(cl_name_load, is_imbalanced)},
    {"serial", CL_FLAG_AT(cl_name_load, is_serial)},
    {"gain_ns", CL_TIME_AT(cl_name_load, gain)},
    {"gain_share", CL_REAL_AT(cl_name_load, gain_share)},
    {"across", CL_TEXT_AT(cl_name_load, across)},
    {"idle_count", CL_INTEGER_AT(cl_name_load, idle_count)},
    {"percentage", CL_REAL_AT(cl_name_load, percentage)},
    {"lide_percentage", CL_REAL_AT(cl_name_load, lide_percentage)},
    {"lide_efficiency", CL_REAL_AT(cl_name_load, lide_efficiency)},
    {"lide_variation", CL_REAL_AT(cl_name_load, lide_variation)},
    {"inherited", CL_FLAG_AT(cl_name_load, is_inherited)},
    {"launch_count", CL_INTEGER_AT(cl_name_load, launch_count)},
    {"imbalanced_launch_count", CL_INTEGER_AT(cl_name_load, imbalanced_launch_count)},
    {"because_of", CL_OPTIONAL_TEXT_AT(cl_name_load, because_of)},
    {"straggler_interval_id", CL_ID_AT(cl_name_load, straggler_id)},
    {"straggler_start_ns", CL_TIME_AT(cl_name_load, straggler_start)},
    {"straggler_stop_ns", CL_TIME_AT(cl_name_load, straggler_stop)},
    {"path_gain_ns", CL_TIME_AT(cl_name_load, path_gain)},
    {"replicated", CL_FLAG_AT(cl_name_load, is_replicated)},
    {"by_arrival", CL_FLAG_AT(cl_name_load, is_by_arrival)},
    {0},
};

const cl_result_table cl_name_load_table = {"imbalance", "how unevenly each name's work is shared",
                                            name_columns, false};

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
    .revision = 12,
    .run = find_imbalance,
};
