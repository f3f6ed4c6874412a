/* From any interval, following what decided gives the critical path that ends there. */
#include <criterion/criterion.h>
#include <inttypes.h>

#include "analysis/path/why.h"
#include "tests/unit/random.h"
#include "tests/unit/schedule_profile.h"
#include "tests/unit/scratch.h"

TestSuite(why, .fini = scratch_remove, .timeout = 120);

enum { SEEDS = 12, MOMENTS = 500, ENDS = 4 };

/* A path, and the graph that tells which work each of its steps is in. */
typedef struct {
    cl_graph graph;
    cl_path path;
    CL_VEC(cl_step) steps;
} known_path;

static cl_visit keep_step(void *context, const cl_step *step)
{
    known_path *known = context;
    check(!cl_vec_push(&known->steps, *step), "no memory");
    return CL_CONTINUE;
}

static const cl_vertex *top_of(known_path *known, int64_t id)
{
    cl_graph *graph = &known->graph;
    return cl_vertex_at(graph, cl_vertex_at(graph, cl_graph_slot(graph, id))->top);
}

/* Asks about a moment, which is an object with "interval_id" and "at_ns". */
static json_t *ask_about(known_path *known, const json_t *moment, bool skips_runtime)
{
    cl_why_request request = {sim_integer(moment, "interval_id"), true,
                              sim_integer(moment, "at_ns"), skips_runtime, 1};
    json_t *why = cl_why_late(known->graph.reader, &request, NULL, &test_error);
    check(why, "%s", test_error.message);
    return why;
}

/* From `start` to `stop`, the path must be in the work that holds an interval. */
static void check_running(known_path *known, int64_t id, int64_t start, int64_t stop)
{
    for (size_t i = 0; i < known->steps.count && start < stop; i++) {
        const cl_step *step = &known->steps.items[i];
        if (step->stop <= start || step->start >= stop)
            continue;
        check(top_of(known, step->about_id)->id == top_of(known, id)->id,
              "at %" PRId64 " the path is in %s, and the trail in %" PRId64, step->start,
              step->name, id);
        check(step->gap != CL_GAP_UNKNOWN && step->gap != CL_GAP_STALL,
              "the trail passes over an unexplained gap at %" PRId64, step->start);
    }
}

static void check_gap(const known_path *known, const json_t *gap)
{
    const char *reason = json_string_value(json_object_get(gap, "reason"));
    for (size_t i = 0; i < known->steps.count; i++) {
        const cl_step *step = &known->steps.items[i];
        check(step->stop <= sim_integer(gap, "start_ns") ||
                  step->start >= sim_integer(gap, "stop_ns") ||
                  (step->gap && !strcmp(step->name, reason)),
              "at %" PRId64 " the path has %s, and the trail %s", step->start, step->name, reason);
    }
}

/* Checks the link that ends at a time, and returns the time at which it starts. */
static int64_t check_link(known_path *known, const json_t *why, int64_t time)
{
    check(sim_integer(json_object_get(why, "moment"), "at_ns") == time, "it moves the moment");
    int64_t running = CL_MIN(time, sim_integer(why, "running_ns"));
    check_running(known, sim_integer(why, "interval_id"), running, time);
    const json_t *gaps = json_object_get(why, "gaps");
    for (size_t left = json_array_size(gaps); left--;) {
        const json_t *gap = json_array_get(gaps, left);
        check(sim_integer(gap, "stop_ns") == running, "a hole before %" PRId64, running);
        check_gap(known, gap);
        running = sim_integer(gap, "start_ns");
    }
    return running;
}

/* Follows every link from a moment, and returns the moments that are in the application's work. */
static json_t *check_trail(known_path *known, json_t *moment)
{
    json_t *in_application = json_array();
    int64_t time = sim_integer(moment, "at_ns");
    json_incref(moment);
    for (int links = 0; json_is_object(moment); links++) {
        check(links < SIM_MOST, "the trail does not end");
        json_t *why = ask_about(known, moment, false);
        json_decref(moment);
        time = check_link(known, why, time) - sim_integer(json_object_get(why, "skipped"), "ns");
        moment = json_incref(json_object_get(why, "decided"));
        if (json_is_false(json_object_get(moment, "in_runtime")))
            json_array_append(in_application, moment);
        json_decref(why);
    }
    check(time == known->path.start, "the trail ends early, at %" PRId64, time);
    return in_application;
}

/* Skipping must leave out the runtime's links, and only those. */
static void check_skipping(known_path *known, const json_t *moment, const json_t *expected)
{
    for (size_t i = 0; i <= json_array_size(expected); i++) {
        json_t *why = ask_about(known, moment, true);
        const json_t *decided = json_object_get(why, "decided");
        moment = json_array_get(expected, i);
        check(moment ? json_equal(decided, moment) : json_is_null(decided), "link %zu differs", i);
        json_decref(why);
    }
}

static void check_end(const sim_profile *opened, int64_t id, bool checks_skipping)
{
    known_path known = {0};
    assert_ok(cl_graph_open(&known.graph, opened->reader, NULL, &test_error));
    assert_ok(cl_path_open(&known.path, opened->reader, &CL_WHOLE_RUN, id, NULL, &test_error));
    assert_ok(cl_path_steps(&known.path, CL_PATH_FULL, INT64_MIN, keep_step, &known, &test_error));
    json_t *end =
        json_pack("{sIsI}", "interval_id", (json_int_t)id, "at_ns", (json_int_t)known.path.stop);
    json_t *in_application = check_trail(&known, end);
    if (checks_skipping)
        check_skipping(&known, end, in_application);
    json_decref(in_application);
    json_decref(end);
    cl_vec_free(&known.steps);
    cl_path_close(&known.path);
    cl_graph_close(&known.graph);
}

/* Frees the run. */
static void check_ends(sim_run *run, const sim_faults *faults)
{
    sim_profile opened = sim_import(run, faults);
    check_end(&opened, sim_id(&opened, sim_last(run)), !run->coarse);
    for (int i = 0; i < ENDS; i++) {
        int end = (int)random_between(&run->random, 1, run->interval_count);
        check_end(&opened, sim_id(&opened, end), !run->coarse);
    }
    sim_close(&opened);
    free(run);
}

Test(why, following_what_decided_gives_the_path)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        check_ends(sim_simulate(seed, MOMENTS, false), NULL);
}

Test(why, following_gives_the_path_where_many_moments_tie)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        check_ends(sim_simulate(seed, MOMENTS, true), NULL);
}

Test(why, following_gives_the_path_where_events_are_lost_and_clocks_differ)
{
    static sim_faults faults;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        sim_run *run = sim_simulate(seed, MOMENTS, false);
        faults = (sim_faults){.skews = {0, 3000, 1000}, .clock = CL_CLOCK_RAW};
        for (int event = 1; event <= run->event_count; event++)
            faults.dropped[event] = random_next(&run->random) % 8 == 0;
        check_ends(run, &faults);
    }
}
