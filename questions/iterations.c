/* The turns of the run's main loop. */
#include "analysis/iterations/iterations.h"
#include "questions/questions.h"
#include "questions/text/iterations.h"

static json_t *list_iterations(const cl_iterations *all, const cl_scope *scope)
{
    size_t count;
    const cl_iteration *first = cl_iterations_within(all, scope, &count);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        const cl_iteration *own = &first[i];
        list = cl_json_append(list,
                              json_pack("{sIsIsIss}", "index", (json_int_t)own->index, "start_ns",
                                        (json_int_t)own->start, "stop_ns", (json_int_t)own->stop,
                                        "class", cl_iteration_class_words[own->class]));
    }
    return list;
}

static json_t *answer(const cl_ask *ask, cl_error *error)
{
    cl_iterations all;
    json_t *tree = NULL;
    if (!cl_iterations_get(ask->profile, &ask->scope, ask->progress, &all, error)) {
        bool has_loop = all.run_count > 0;
        const cl_json_member members[] = {
            {"found_by", cl_json_text(all.found_by)},
            {"count", json_integer(all.run_count)},
            {"median_ns", has_loop ? json_integer(all.median) : json_null()},
            {"mean_ns", has_loop ? json_integer(all.mean) : json_null()},
            {"drifts", json_boolean(all.drifts)},
            {"slow_period", all.slow_period ? json_integer(all.slow_period) : json_null()},
            {"why_none", cl_json_text(cl_why_no_iterations(&all))},
            {"iterations", list_iterations(&all, &ask->scope)},
            {0},
        };
        tree = cl_json_extend(json_object(), members);
    }
    cl_iterations_free(&all);
    return tree;
}

const cl_question cl_iterations_question = {
    .summary = "list the turns of the main loop",
    .description = "Finds the run's main loop, and tells its warm-up, steady and slow iterations "
                   "apart. An iteration ends when the last work that it launched ends.",
    .options = CL_OPTIONS(CL_WINDOW_OPTIONS, &cl_top_option),
    .command = "iterations",
    .examples = CL_EXAMPLES({"iterations run.db", "see how long a time step takes"},
                            {"iterations run.db --iteration solve", "say which range is one"}),
    .path = "/iterations",
    .operation = "getIterations",
    .paging = CL_WHOLE_LISTS("iterations"),
    .cost = CL_COST_SLOW,
    .pass = &cl_iterations_pass,
    .gives = "{found_by: string?, count: integer, median_ns mean_ns slow_period: integer?, drifts: "
             "boolean, why_none: string?, iterations: [{index start_ns stop_ns: integer, class: "
             "string}], next: "
             "string?}",
    .notes =
        "`class` is `warm-up`, `steady` or `slow`. The median and the mean cover all but the "
        "warm-up. `slow_period` is the distance between slow iterations, if they come "
        "regularly. A run with no loop has an empty list, and `found_by` is null. A window "
        "chooses which are listed, and the other members remain the whole loop's. So it is in a "
        "cut, which lists only those that lie wholly in it; `why_none` says why it lists none.",
    .answer = answer,
    .print = cl_print_iterations,
};
