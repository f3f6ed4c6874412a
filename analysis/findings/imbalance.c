/* The names that the pass `imbalance` flags, less those that owe it to a name inside them. */
#include "analysis/imbalance/imbalance.h"
#include "analysis/findings/findings.h"

void cl_survey_imbalance(cl_inquiry *inquiry, cl_account *account)
{
    cl_graph *graph = inquiry->graph;
    cl_results results;
    int found = -1;
    if (!cl_results_open(graph->profile, "imbalance", &CL_WHOLE_RUN, 0, NULL, &results,
                         &graph->error)) {
        cl_name_load row;
        for (int64_t number = 1; (found = cl_results_row(&results, &cl_name_load_table, number,
                                                         &row, &graph->error)) > 0;
             number++) {
            cl_stretch example = {row.straggler_start, row.straggler_stop, row.straggler_id};
            if (!row.because_of)
                cl_charge(inquiry, account, cl_names_of_text(&inquiry->names, row.name), row.gain,
                          example);
        }
    }
    graph->failed |= found < 0;
    cl_results_close(&results);
}
