/* The names whose imbalance lengthens the path, less those that owe it to a name inside them. */
#include "analysis/findings/findings.h"
#include "analysis/imbalance/imbalance.h"

static void survey(cl_inquiry *inquiry, cl_account *account)
{
    cl_graph *graph = inquiry->graph;
    cl_results results;
    int found = -1;
    if (!cl_results_open(graph->profile, "imbalance", inquiry->asked, 0, NULL, &results,
                         &graph->error)) {
        cl_name_load row;
        for (int64_t number = 1; (found = cl_results_row(&results, &cl_name_load_table, number,
                                                         &row, &graph->error)) > 0;
             number++) {
            cl_stretch example = {row.straggler_start, row.straggler_stop, row.straggler_id};
            if (!row.because_of)
                cl_charge(inquiry, account, cl_names_of_text(&inquiry->names, row.name),
                          row.path_gain, example);
        }
    }
    graph->failed |= found < 0;
    cl_results_close(&results);
}

/* Names run side by side and inside each other, so only the worst one's gain is the cost. */
static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    verdict->cost = CL_MIN(account->entries.items[0].time, cl_window_length(inquiry));
    cl_vertex_slot slot = cl_graph_slot(inquiry->graph, account->entries.items[0].example.id);
    const cl_vertex *straggler = cl_vertex_at(inquiry->graph, slot);
    bool is_thread = inquiry->has_ranks && straggler->kind == CL_KIND_TASK && !straggler->parent &&
                     !cl_source_of(&inquiry->subjects, slot);
    cl_buffer_printf(&verdict->title, "Sharing %s evenly would save up to %s",
                     is_thread ? "the threads' work" : cl_largest_name(inquiry, account),
                     cl_duration_text(verdict->cost).text);
}

const cl_finding_rule cl_uneven_names_rule = {
    .code = "load_imbalance",
    .extent = CL_RUN_ONLY,
    .only_for = CL_USES_WORKERS,
    .least_percent = 5,
    .survey = survey,
    .judge = judge,
    .advice = {{CL_USES_MPI, "Share the work more evenly among ranks and threads. `critline "
                             "imbalance` lists the stragglers."},
               {CL_USES_OPENMP,
                "Hand out the work in smaller pieces, the longest first, as with "
                "`schedule(dynamic)` or tasks. `critline imbalance` lists the stragglers."},
               {NULL, "Cut the data by the work that each piece takes, or into more pieces than "
                      "there are processors. `critline imbalance` lists the stragglers."}},
};
