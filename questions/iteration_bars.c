/* What the viewer's strip draws: the path's time in each iteration by cause, and in one by line. */
#include <assert.h>
#include <inttypes.h>

#include "analysis/findings/loop/loop.h"
#include "questions/questions.h"

enum { USUAL_BARS = 500, MOST_BARS = 4000, MOST_DETAILED = 2 };

static const cl_option first_option = {
    .key = "first",
    .type = CL_OPTION_INTEGER,
    .most = INT32_MAX,
    .help = "the index of the first iteration to give",
};
static const cl_option count_option = {
    .key = "count",
    .type = CL_OPTION_INTEGER,
    .least = 1,
    .most = INT32_MAX,
    .help = "how many iterations to give; all the rest by default",
};
static const cl_option pixels_option = {
    .key = "pixels",
    .type = CL_OPTION_INTEGER,
    .least = 1,
    .most = MOST_BARS,
    .help = "merge neighbours until there are at most so many bars; 500 by default",
};
static const cl_option index_option = {
    .key = "index",
    .type = CL_OPTION_INTEGER,
    .most = INT32_MAX,
    .help = "an iteration's number in the run, from 0",
};

/* The parts of an answer that one reading of `iteration_costs` fills in. */
typedef struct {
    cl_iterations iterations;
    cl_results findings;
    json_t *bars; /* may be NULL; it covers the iterations from `first` and before `end` */
    int64_t first;
    int64_t end;
    int64_t bar_size;
    json_t *detailed[MOST_DETAILED]; /* iterations that list their costs, or NULL */
} chart;

static int open_chart(const cl_ask *ask, chart *made, cl_error *error)
{
    if (cl_iterations_get(ask->profile, &ask->scope, ask->progress, &made->iterations, error))
        return -1;
    if (!made->iterations.list.count)
        return 0;
    return cl_results_open(ask->profile, "findings", &ask->scope, 0, ask->progress, &made->findings,
                           error);
}

static void close_chart(chart *made)
{
    for (size_t i = 0; i < MOST_DETAILED; i++)
        json_decref(made->detailed[i]);
    json_decref(made->bars);
    cl_results_close(&made->findings);
    cl_iterations_free(&made->iterations);
}

static int64_t length_of(const cl_iteration *iteration)
{
    return iteration->stop - iteration->start;
}

/* Its costs are still to be added. */
static json_t *describe_iteration(const cl_iteration *iteration)
{
    static const char *const classes[CL_ITERATION_CLASSES] = {"warm-up", "steady", "slow"};
    return json_pack("{sIsIsIsss[]}", "index", (json_int_t)iteration->index, "start_ns",
                     (json_int_t)iteration->start, "stop_ns", (json_int_t)iteration->stop, "class",
                     classes[iteration->class], "costs");
}

/* Its causes are still to be added. */
static json_t *describe_bar(const cl_iteration *members, int64_t count)
{
    assert(count > 0);
    int64_t of_class[CL_ITERATION_CLASSES] = {0};
    const cl_iteration *longest = members;
    for (int64_t i = 0; i < count; i++) {
        of_class[members[i].class]++;
        if (length_of(&members[i]) > length_of(longest))
            longest = &members[i];
    }
    const cl_json_member bar[] = {
        {"first", json_integer(members[0].index)},
        {"count", json_integer(count)},
        {"start_ns", json_integer(members[0].start)},
        {"stop_ns", json_integer(members[count - 1].stop)},
        {"warm_up_count", json_integer(of_class[CL_WARM_UP])},
        {"slow_count", json_integer(of_class[CL_SLOW])},
        {"longest_index", json_integer(longest->index)},
        {"longest_ns", json_integer(length_of(longest))},
        {"by_cause", json_object()},
        {0},
    };
    return cl_json_extend(json_object(), bar);
}

static int add_to_bar(chart *made, const cl_iteration_cost *cost)
{
    if (!made->bars || cost->iteration < made->first || cost->iteration >= made->end)
        return 0;
    size_t place = (size_t)((cost->iteration - made->first) / made->bar_size);
    json_t *by_cause = json_object_get(json_array_get(made->bars, place), "by_cause");
    json_t *sum = json_object_get(by_cause, cost->cause);
    if (!sum)
        return json_object_set_new(by_cause, cost->cause, json_integer(cost->time));

    /* Stored results are untrusted, so the sum must not overflow. */
    uint64_t total = (uint64_t)json_integer_value(sum) + (uint64_t)cost->time;
    return json_integer_set(sum, (json_int_t)total);
}

static int add_to_iteration(json_t *iteration, const cl_iteration_cost *cost)
{
    if (!iteration || json_integer_value(json_object_get(iteration, "index")) != cost->iteration)
        return 0;
    const cl_json_member members[] = {
        {"cause", cl_json_text(cost->cause)},
        {"name", cl_json_text(cost->name)},
        {"source", cl_json_text(cost->source)},
        {"ns", json_integer(cost->time)},
        {"interval_id", json_integer(cost->interval_id)},
        {0},
    };
    return json_array_append_new(json_object_get(iteration, "costs"),
                                 cl_json_extend(json_object(), members));
}

static int add_costs(const cl_ask *ask, chart *made, cl_error *error)
{
    for (int64_t row = 1;; row++) {
        cl_iteration_cost cost;
        int found = cl_results_row(&made->findings, &cl_iteration_cost_table, row, &cost, error);
        if (found <= 0)
            return found;
        if (cl_progress_check(ask->progress, error))
            return -1;
        if (add_to_bar(made, &cost) || add_to_iteration(made->detailed[0], &cost) ||
            add_to_iteration(made->detailed[1], &cost))
            return cl_fail_memory(error);
    }
}

/* Every bar but the last holds as many iterations, so that their heights compare. */
static void lay_out_bars(const cl_ask *ask, chart *made)
{
    int64_t least = made->iterations.first_index;
    int64_t all = least + (int64_t)made->iterations.list.count;
    int64_t pixels = cl_option_number(ask->arguments, &pixels_option, USUAL_BARS);
    made->first = CL_MIN(CL_MAX(cl_option_number(ask->arguments, &first_option, 0), least), all);
    made->end = CL_MIN(made->first + cl_option_number(ask->arguments, &count_option, all), all);
    made->bar_size = (made->end - made->first + pixels - 1) / pixels;
    made->bars = json_array();
    for (int64_t first = made->first; first < made->end; first += made->bar_size) {
        json_t *bar = describe_bar(cl_iteration_numbered(&made->iterations, first),
                                   CL_MIN(made->bar_size, made->end - first));
        made->bars = cl_json_append(made->bars, bar);
    }
}

static const cl_iteration *longest_after_warm_up(const cl_iterations *iterations)
{
    const cl_iteration *longest = iterations->list.items;
    for (size_t i = 1; i < iterations->list.count; i++) {
        const cl_iteration *own = &iterations->list.items[i];
        if (longest->class == CL_WARM_UP || length_of(own) > length_of(longest))
            longest = own;
    }
    return longest;
}

/* The iteration that the report calls typical. It is left NULL if the report has no loop. */
static int find_typical(chart *made, const cl_iteration **typical, cl_error *error)
{
    if (!made->iterations.list.count)
        return 0;
    json_t *report = cl_results_document(&made->findings, "findings", error);
    if (!report)
        return -1;
    const json_t *steady = json_object_get(report, "steady");
    const json_t *index = json_object_get(json_object_get(steady, "typical"), "index");
    if (index)
        *typical = cl_iteration_numbered(&made->iterations, json_integer_value(index));
    json_decref(report);
    return 0;
}

static json_t *describe_chart(const cl_ask *ask, chart *made, cl_error *error)
{
    const cl_iteration *typical = NULL;
    if (find_typical(made, &typical, error))
        return NULL;
    if (!typical)
        return json_pack("{sisnsns[]}", "iteration_count", 0, "typical", "longest", "bars");
    lay_out_bars(ask, made);
    made->detailed[0] = describe_iteration(typical);
    made->detailed[1] = describe_iteration(longest_after_warm_up(&made->iterations));
    if (!made->bars || !made->detailed[0] || !made->detailed[1] || add_costs(ask, made, error))
        return NULL;
    return json_pack("{sIsOsOsO}", "iteration_count", (json_int_t)made->iterations.list.count,
                     "typical", made->detailed[0], "longest", made->detailed[1], "bars",
                     made->bars);
}

static json_t *answer_bars(const cl_ask *ask, cl_error *error)
{
    chart made = {0};
    json_t *answer = open_chart(ask, &made, error) ? NULL : describe_chart(ask, &made, error);
    close_chart(&made);
    return answer;
}

static json_t *answer_costs(const cl_ask *ask, cl_error *error)
{
    int64_t index = cl_option_number(ask->arguments, &index_option, 0);
    chart made = {0};
    json_t *answer = NULL;
    int status = open_chart(ask, &made, error);
    const cl_iteration *iteration = cl_iteration_numbered(&made.iterations, index);
    if (!status && !iteration)
        status = cl_fail_as(error, CL_NOT_FOUND, "the run has no iteration %" PRId64, index);
    if (!status) {
        made.detailed[0] = describe_iteration(iteration);
        if (!add_costs(ask, &made, error))
            answer = json_incref(made.detailed[0]);
    }
    close_chart(&made);
    return answer;
}

const cl_question cl_iteration_bars_question = {
    .summary = "give the iterations as bars, split by cause",
    .options = CL_OPTIONS(&first_option, &count_option, &pixels_option, &cl_iteration_option),
    .path = "/iteration-bars",
    .operation = "getIterationBars",
    .cost = CL_COST_SLOW,
    .pass = &cl_findings_pass,
    .gives = "{iteration_count: integer, typical longest: object?, bars: [{first count start_ns "
             "stop_ns warm_up_count slow_count longest_index longest_ns: integer, "
             "by_cause: object}]}",
    .notes = "A bar stands for `count` iterations, and `by_cause` has their time on the critical "
             "path by the code of a finding. `typical` and `longest` are of the whole loop after "
             "its warm-up, as `/iteration-costs/{index}` gives them. A run with no loop has no "
             "bars.",
    .answer = answer_bars,
};

const cl_question cl_iteration_costs_question = {
    .summary = "give one iteration's part of the critical path, by cause, name and source line",
    .options = CL_OPTIONS(&index_option, &cl_iteration_option),
    .path = "/iteration-costs/{index}",
    .operation = "getIterationCosts",
    .cost = CL_COST_SLOW,
    .pass = &cl_findings_pass,
    .gives = "{index start_ns stop_ns: integer, class: string, costs: [{cause: string, "
             "name source: string?, ns interval_id: integer}]}",
    .answer = answer_costs,
};
