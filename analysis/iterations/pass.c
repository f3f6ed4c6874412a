/* The pass that finds the main loop, by the first sign of one that holds. See docs/iterations.md.
 */
#include "analysis/iterations/iterations.h"
#include "analysis/iterations/series.h"
#include "analysis/part/carried.h"

/* A loop is a real part of the run if it has this share of its time. */
static const double LEAST_TIME_SHARE = 0.2;

/* Ranges that leave most of the time between them are a timer's ticks, or only a part of a turn. */
static const double LEAST_BUSY_SHARE = 0.5;

typedef struct {
    cl_loop_search search;
    cl_series_list marked;
    cl_series_list repeating;
    cl_series_list launched;
    cl_buffer found_by;
} finding;

typedef bool series_test(const cl_profile *profile, const cl_series *series);

static bool takes_real_part(const cl_series *series, int64_t time)
{
    return (double)cl_series_time(series) >= LEAST_TIME_SHARE * (double)time;
}

/* Start-up and shutdown do not count against a loop that has most of the launches or calls. */
static bool is_real_part(const cl_profile *profile, const cl_series *series)
{
    int64_t run = profile->stop - profile->start;
    return takes_real_part(series, run) ||
           (series->mark_share >= 0.5 && (takes_real_part(series, profile->stop - series->start) ||
                                          cl_series_time(series) >= run / 100));
}

/* Whether this share of the turns are about as long as the one `lag` before, and those take a good
 * part of the time. */
static bool repeats_lengths(const cl_series *series, size_t lag, double share)
{
    size_t alike = 0;
    int64_t alike_time = 0;
    for (size_t i = lag; i < series->stops.count; i++) {
        int64_t before = cl_turn_length(series, i - lag);
        int64_t length = cl_turn_length(series, i);
        if (CL_MAX(before, length) / 3 <= CL_MIN(before, length) / 2) {
            alike++;
            alike_time += length;
        }
    }
    return (double)alike >= share * (double)(series->stops.count + 1 - lag) &&
           alike_time >= (cl_series_stop(series) - series->stops.items[0]) / 8;
}

/* The files of a build and the events of a message loop do not. Where every second, third or fourth
 * turn is slow, neighbours differ. Each further lag is another chance of luck, so it asks more. */
static bool keeps_time(const cl_series *series)
{
    enum { LONGEST_LAG = 4, FEWEST_ROUNDS = 4 };
    for (size_t lag = 2; lag <= LONGEST_LAG && lag * FEWEST_ROUNDS <= series->stops.count; lag++) {
        if (repeats_lengths(series, lag, 0.7))
            return true;
    }
    return repeats_lengths(series, 1, 0.5);
}

static bool has_two_turns(const cl_profile *profile, const cl_series *series)
{
    (void)profile;
    return series->stops.count >= 2;
}

/* The same launches in the same order are no accident, so even two turns may do. */
static bool is_loop_of_launches(const cl_profile *profile, const cl_series *series)
{
    size_t turns = series->stops.count;
    bool repeats = series->body > 1 ? turns * series->body >= 6 : turns >= 5 && keeps_time(series);
    return repeats && is_real_part(profile, series);
}

static bool is_range_around_launches(const cl_profile *profile, const cl_series *series)
{
    (void)profile;
    return series->stops.count >= 3 && series->busy_share >= LEAST_BUSY_SHARE;
}

/* A parallel program's log may hold only its collectives or its parallel regions. */
static bool is_loop_of_ranges(const cl_profile *profile, const cl_series *series)
{
    if (series->stops.count < 3 || !keeps_time(series) || !is_real_part(profile, series))
        return false;
    if (cl_run_uses(&profile->traits, CL_USES_WORKERS))
        return true;
    return series->busy_share >= LEAST_BUSY_SHARE &&
           takes_real_part(series, profile->stop - profile->start);
}

/* With no test, any series will do. */
static cl_series *choose(finding *with, cl_series_list *list, series_test *test)
{
    for (size_t i = 0; test && i < list->count; i++)
        list->items[i].is_rejected = !test(with->search.graph->profile, &list->items[i]);

    /* What looks like a loop that resumes may be the same loop in the next job. */
    cl_graph *graph = with->search.graph;
    return cl_series_choose(graph, list, !cl_profile_warning(graph->profile, "several_jobs"));
}

static cl_series *credit(finding *with, cl_series *series, const char *sign, uint32_t name)
{
    cl_buffer_printf(&with->found_by, "%s \"%.200s\"", sign,
                     cl_names_text(&with->search.names, name));
    return series;
}

static cl_series *credit_ranges(finding *with, cl_series *series)
{
    const char *sign = series->body > 1 ? "the repeating ranges that begin with" : "the range";
    return credit(with, series, sign, series->name);
}

/* Makes one turn of every so many, for a range that holds several. */
static void group_turns(cl_series *series, size_t turns)
{
    size_t each = series->stops.count / turns;
    for (size_t i = 0; i < turns; i++)
        series->stops.items[i] = series->stops.items[(i + 1) * each - 1];
    series->stops.count = turns;
}

/* A range around launches times only the launching, and the log does not say which launches it
 * holds. So it gives the number of turns, and the launches give their ends. */
static cl_series *find_by_launches(finding *with, cl_series *ranges)
{
    bool is_wanted = with->search.wanted != NULL;
    size_t turns = ranges ? ranges->stops.count : 0;
    cl_find_launch_loops(&with->search, ranges ? NULL : with->search.wanted, turns,
                         &with->launched);
    cl_series *series =
        choose(with, &with->launched, is_wanted && !ranges ? NULL : is_loop_of_launches);
    if (series && ranges && series->stops.count % turns == 0 &&
        (is_wanted || series->stops.count == turns)) {
        group_turns(series, turns);
        credit_ranges(with, ranges);
        return series;
    }
    if (series && !is_wanted)
        return credit(with, series, "the repeating launches that begin with", series->name);
    if (series && !ranges)
        return credit(with, series, "the launches of",
                      cl_names_of_text(&with->search.names, with->search.wanted));
    if (ranges && (is_wanted || is_loop_of_ranges(with->search.graph->profile, ranges)))
        return credit_ranges(with, ranges);
    return NULL;
}

/* A profiler that is stopped during a turn leaves a stump of it. That is a last turn which is so
 * many times shorter than the two before. */
static void drop_stump(cl_series *series, int64_t times)
{
    size_t turns = series->stops.count;
    if (turns > 2 &&
        cl_turn_length(series, turns - 1) <
            CL_MIN(cl_turn_length(series, turns - 2), cl_turn_length(series, turns - 3)) / times)
        series->stops.count--;
}

/* Threads that each do the same at their own pace serve a queue, and run no loop of the program. */
static cl_series *find_repeating_ranges(finding *with, bool has_launches)
{
    cl_series *series =
        choose(with, &with->repeating, has_launches ? is_range_around_launches : is_loop_of_ranges);
    const cl_traits *traits = &with->search.graph->profile->traits;
    if (series && series->ends_early && cl_run_uses(traits, CL_USES_GPU_STREAMS))
        drop_stump(series, 2);
    bool has_team = cl_run_uses(traits, CL_USES_WORKERS);
    return series && series->is_pooled && !has_team ? NULL : series;
}

static cl_series *find_loop(finding *with)
{
    bool is_wanted = with->search.wanted != NULL;
    bool has_launches = cl_run_uses(&with->search.graph->profile->traits, CL_USES_MAPPED_TASKS);
    cl_find_range_loops(&with->search, &with->marked, &with->repeating);
    cl_series *ranges = choose(with, &with->marked, is_wanted ? NULL : has_two_turns);
    if (ranges && !is_wanted)
        drop_stump(ranges, 10);
    if (!ranges)
        ranges = find_repeating_ranges(with, has_launches);
    if (has_launches)
        return find_by_launches(with, ranges);
    return ranges ? credit_ranges(with, ranges) : NULL;
}

static void write_loop(cl_pass_run *run, const cl_series *series, const char *found_by)
{
    cl_iterations all = {.run_count = (int64_t)series->stops.count};
    if (!cl_graph_allocated(&run->graph,
                            !found_by || cl_vec_resize(&all.list, series->stops.count)))
        return;
    for (size_t i = 0; i < all.list.count; i++) {
        int64_t stop = series->stops.items[i];
        all.list.items[i] =
            (cl_iteration){(int64_t)i, stop - cl_turn_length(series, i), stop, CL_STEADY};
    }
    cl_graph_allocated(&run->graph, cl_iterations_classify(&all));
    cl_iterations_write(&all, found_by, run);
    cl_iterations_free(&all);
}

static int refuse_name(cl_reader *reader, const char *name, cl_error *error)
{
    if (cl_name_require(reader, name, error))
        return -1;
    return cl_fail_as(error, CL_BAD_PARAMETER,
                      "\"%s\" cannot mark iterations: name a range or a task that takes time",
                      name);
}

static int add_document(cl_pass_run *run, const char *found_by, int64_t count, cl_error *error)
{
    json_t *tree = json_pack("{sosI}", "found_by", found_by ? cl_json_text(found_by) : json_null(),
                             "count", (json_int_t)count);
    return cl_pass_add_document(run, "iterations", tree, error);
}

static int search_graph(cl_pass_run *run, cl_error *error)
{
    cl_graph *graph = &run->graph;
    finding with = {.search = {graph, {.graph = graph}, run->scope.iteration}};
    cl_series *series = find_loop(&with);

    /* Some rank of a job that was cut short may never have ended the last turn. */
    if (series && series->stops.count > 1 && cl_profile_warning(graph->profile, "unfinished_job"))
        series->stops.count--;
    const char *found_by = series ? cl_buffer_text(&with.found_by) : NULL;
    if (series)
        write_loop(run, series, found_by);
    int status = cl_graph_check(graph, error);
    if (!status && !series && with.search.wanted)
        status = refuse_name(graph->reader, with.search.wanted, error);
    if (!status)
        status = add_document(run, found_by, series ? (int64_t)series->stops.count : 0, error);
    cl_series_list_free(&with.marked);
    cl_series_list_free(&with.repeating);
    cl_series_list_free(&with.launched);
    cl_buffer_free(&with.found_by);
    cl_names_free(&with.search.names);
    return status;
}

static int list_carried(cl_graph *graph, cl_iterations *all, cl_error *error)
{
    cl_carried_numbers numbers = {0};
    int status = cl_carried_list_get(graph->reader, CL_CARRIED_ITERATIONS, &numbers, error);
    for (size_t i = 0; i < numbers.count && !status; i += 3) {
        const int64_t *own = &numbers.items[i];
        int64_t index = all->first_index + (int64_t)all->list.count;
        if (!cl_carried_is_time(own[0]) || !cl_carried_is_time(own[1]) ||
            (uint64_t)own[2] >= CL_ITERATION_CLASSES)
            status = cl_fail_carried(error, graph->profile);
        else if (cl_vec_push(&all->list,
                             (cl_iteration){index, own[0], own[1], (cl_iteration_class)own[2]}))
            status = cl_fail_memory(error);
    }
    cl_vec_free(&numbers);
    return status;
}

/* With nothing carried, the cut says that it does not know. */
static int take_carried(cl_pass_run *run, const cl_carried *carried, cl_error *error)
{
    cl_iterations all = {.are_unknown = true};
    int status = 0;
    if (carried) {
        all = (cl_iterations){.first_index = carried->first_iteration,
                              .run_count = carried->iteration_count,
                              .drifts = carried->drifts,
                              .median = carried->median,
                              .mean = carried->mean,
                              .slow_period = carried->slow_period};
        status = list_carried(&run->graph, &all, error);
    }
    if (!status) {
        const char *found_by = carried && all.list.count ? carried->found_by : NULL;
        cl_iterations_write(&all, found_by, run);
        status = add_document(run, found_by, all.run_count, error);
    }
    cl_iterations_free(&all);
    return status;
}

/* An iteration ends with the last work that it launched, on any node. A cut lacks some of that work
 * and some of those launches, so a search in it would invent iterations. */
static int find_iterations(cl_pass_run *run, cl_error *error)
{
    if (!cl_profile_is_cut(run->graph.profile))
        return search_graph(run, error);
    cl_carried carried;
    int found = cl_carried_get(run->graph.reader, &carried, error);
    if (found < 0)
        return -1;
    if (carried.has_all_work && (run->scope.iteration || !found))
        return search_graph(run, error);
    if (run->scope.iteration)
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "a cut cannot find iterations by a name, since it lacks some of their "
                          "work; ask the whole run, with --start, --stop or --nodes");
    return take_carried(run, found ? &carried : NULL, error);
}

const cl_pass cl_iterations_pass = {
    .name = "iterations",
    .summary = "the turns of the main loop: warm-up, steady and slow",
    .stage = "Finding the loop",
    .documents = "iterations",
    .tables = {&cl_iteration_table, &cl_loop_table},
    .follows = CL_FOLLOWS_ITERATION,
    .revision = 10,
    .run = find_iterations,
};
