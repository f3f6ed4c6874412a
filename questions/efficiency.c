/* How well the ranks, threads and GPUs were used. */
#include "questions/text/efficiency.h"

#include "questions/core/lookup.h"
#include "questions/questions.h"

static json_t *answer(const cl_ask *ask, cl_error *error)
{
    return cl_lookup_document(ask, "efficiency", error);
}

const cl_question cl_efficiency_question = {
    .summary = "say how well the ranks, threads and GPUs were used, and who waited for whom",
    .description =
        "Gives the POP efficiencies (parallel, load balance and communication) for ranks "
        "and threads; the waiting time by class, by the line that waits, and by the "
        "rank and line that caused it; each GPU's idle share and its overlapped and "
        "exposed communication; and the bytes sent between ranks.",
    .options = CL_OPTIONS(CL_SCOPE_OPTIONS, &cl_top_option),
    .command = "efficiency",
    .examples = CL_EXAMPLES(
        {"efficiency run.db", "see how much time went on waiting, and which rank caused it"},
        {"efficiency run.db --iterations steady", "judge the loop, without start-up and warm-up"}),
    .path = "/efficiency",
    .operation = "getEfficiency",
    .paging = CL_WHOLE_LISTS("devices"),
    .cost = CL_COST_SLOW,
    .pass = &cl_efficiency_pass,
    .gives = "{within: Scope?, parallel_efficiency load_balance communication_efficiency: number?, "
             "unknown_because: string?, start_ns stop_ns set_up_ns unused_ns elapsed_ns "
             "traced_ns: integer, "
             "processors waits waiting_lines wait_causes late_ranks devices: [object], "
             "traffic: object, next: string?}",
    .notes = "[Efficiency](efficiency.md#json) describes the members.",
    .answer = answer,
    .print = cl_print_efficiency,
};
