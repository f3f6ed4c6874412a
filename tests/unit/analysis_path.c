/* The path, slack and what-if of sound runs, against the simulator's own. */
#include <criterion/criterion.h>
#include <inttypes.h>

#include "tests/unit/random.h"
#include "tests/unit/schedule_profile.h"
#include "tests/unit/scratch.h"

TestSuite(path, .fini = scratch_remove, .timeout = 120);

enum { SEEDS = 30, MOMENTS = 700 };

static void check_true_path(const sim_run *run, const sim_profile *opened, int64_t id, int end)
{
    static sim_step found[SIM_MOST];
    static sim_step truth[SIM_MOST];
    cl_path path;
    assert_ok(cl_path_open(&path, opened->reader, &CL_WHOLE_RUN, id, NULL, &test_error));
    check(path.start == 0 && path.stop == sim_time(run, end), "the span is wrong");
    cl_path_summary summary;
    assert_ok(cl_path_summary_get(&path, CL_PATH_FULL, NULL, &summary, &test_error));
    check(!summary.warnings.count, "it warns: %s", summary.warnings.items[0].message);
    cl_path_summary_free(&summary);
    for (cl_path_scope scope = 0; scope < CL_PATH_SCOPES; scope++) {
        sim_check_window(&path, scope, found);
        size_t count = sim_path(run, end, scope == CL_PATH_APPLICATION, truth);
        for (size_t i = 0; i < count; i++) {
            check(found[i].stop == truth[i].stop && found[i].kind == truth[i].kind &&
                      !strcmp(found[i].name, truth[i].name),
                  "from %" PRId64 ": %s until %" PRId64 ", not %s until %" PRId64, truth[i].start,
                  found[i].name, found[i].stop, truth[i].name, truth[i].stop);
        }
    }
    cl_path_close(&path);
}

typedef CL_VEC(cl_step) step_list;

static cl_visit keep_step(void *list, const cl_step *step)
{
    check(!cl_vec_push((step_list *)list, *step), "no memory");
    return CL_CONTINUE;
}

/* Each merged step must stand for the next few exact ones, and describe the longest of them. */
static void check_merged(cl_path *path, cl_path_scope scope, int64_t pixels)
{
    step_list exact = {0};
    step_list merged = {0};
    assert_ok(cl_path_steps(path, scope, INT64_MIN, keep_step, &exact, &test_error));
    assert_ok(cl_path_merged_steps(path, scope, pixels, keep_step, &merged, &test_error));
    check((int64_t)merged.count <= 2 * pixels, "%zu steps in %" PRId64, merged.count, pixels);
    int64_t two_pixels = 2 * (path->within.stop - path->within.start) / pixels + 2;
    size_t next = 0;
    for (size_t i = 0; i < merged.count; i++) {
        const cl_step *step = &merged.items[i];
        check(next + (size_t)step->count <= exact.count, "it counts too many");
        const cl_step *longest = &exact.items[next];
        check(step->start == longest->start, "the start");
        for (int64_t left = step->count; left; left--, next++)
            longest = exact.items[next].duration > longest->duration ? &exact.items[next] : longest;
        check(step->stop == exact.items[next - 1].stop, "the stop");
        check(step->about_id == longest->about_id && !strcmp(step->name, longest->name),
              "the longest");
        check(step->count == 1 || step->stop - step->start <= two_pixels, "it merges too much");
    }
    check(next == exact.count, "it counts too few");
    cl_vec_free(&exact);
    cl_vec_free(&merged);
}

/* Tasks one after another, most of them far shorter than a few. */
static void feed_uneven_tasks(cl_part *part)
{
    cl_style style = {.kind = CL_KIND_TASK, .name = cl_part_plain_name(part, "task")};
    style.track = sim_add_track(part, CL_TRACK_PROCESSOR);
    uint64_t random = 1;
    int64_t start = 0;
    for (int i = 0; i < 5000; i++) {
        int64_t stop = start + random_between(&random, 1, i % 97 ? 20 : 5000);
        cl_part_add(part, cl_part_style(part, style), start, stop, 0, NULL);
        start = stop + i % 3;
    }
}

static void check_windows_merged(sim_profile opened, int64_t least_steps)
{
    uint64_t random = 1;
    for (int trial = 0; trial < 100; trial++) {
        cl_scope within = CL_WHOLE_RUN;
        if (trial > 20) {
            within.start = random_between(&random, 0, opened.profile->stop);
            within.stop = random_between(&random, within.start, opened.profile->stop);
        }
        within.nodes = (const int64_t[]){1};
        within.node_count = opened.profile->node_count > 1 && trial % 3;
        cl_path path;
        assert_ok(cl_path_open(&path, opened.reader, &within, 0, NULL, &test_error));
        check(path.heads[CL_PATH_FULL].step_count >= least_steps, "the path is too short");
        check_merged(&path, (cl_path_scope)(trial % 2), 1 + trial % 23 * (trial % 5));
        cl_path_close(&path);
    }
    sim_close(&opened);
}

Test(path, merged_steps_stand_for_the_exact_ones)
{
    check_windows_merged(sim_import_parts(1, feed_uneven_tasks, CL_CLOCK_ALIGNED), 5000);
    sim_run *run = sim_simulate(1, 3000, false);
    check_windows_merged(sim_import(run, NULL), 1);
    free(run);
}

static int64_t time_on_node(const cl_path_summary *summary, int64_t node)
{
    for (size_t i = 0; i < summary->totals.count; i++) {
        if (summary->totals.items[i].node == node)
            return summary->totals.items[i].time;
    }
    return 0;
}

static void check_nodes(cl_reader *reader, cl_scope within, cl_path_scope scope)
{
    cl_path whole;
    cl_path_summary all;
    assert_ok(cl_path_open(&whole, reader, &within, 0, NULL, &test_error));
    assert_ok(cl_path_summary_get(&whole, scope, NULL, &all, &test_error));
    int64_t time_left = all.head.time;
    for (int64_t node = 0; node < SIM_NODES; node++) {
        within.nodes = &node;
        within.node_count = 1;
        cl_path part;
        cl_path_summary own;
        step_list steps = {0};
        assert_ok(cl_path_open(&part, reader, &within, 0, NULL, &test_error));
        assert_ok(cl_path_summary_get(&part, scope, NULL, &own, &test_error));
        assert_ok(cl_path_steps(&part, scope, INT64_MIN, keep_step, &steps, &test_error));
        int64_t time = 0;
        for (size_t i = 0; i < steps.count; i++) {
            check(cl_id_node(steps.items[i].about_id) == node, "a step of another node");
            time += steps.items[i].duration;
        }
        cr_assert(time == own.head.time && time == time_on_node(&all, node) &&
                  time < all.head.time);
        cr_assert_eq(own.head.step_count, (int64_t)steps.count);
        time_left -= time;
        cl_vec_free(&steps);
        cl_path_summary_free(&own);
        cl_path_close(&part);
    }
    cr_assert_eq(time_left, 0);
    cl_path_summary_free(&all);
    cl_path_close(&whole);
}

Test(path, the_nodes_share_out_the_whole_one)
{
    sim_run *run = sim_simulate(1, 3000, false);
    sim_profile opened = sim_import(run, NULL);
    cl_scope middle = {.start = opened.profile->stop / 5, .stop = opened.profile->stop / 5 * 4};
    for (cl_path_scope scope = 0; scope < CL_PATH_SCOPES; scope++) {
        check_nodes(opened.reader, CL_WHOLE_RUN, scope);
        check_nodes(opened.reader, middle, scope);
    }
    sim_close(&opened);
    free(run);
}

Test(path, is_the_true_one_for_the_run_and_for_any_end)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        sim_run *run = sim_simulate(seed, MOMENTS, false);
        sim_profile opened = sim_import(run, NULL);
        check_true_path(run, &opened, 0, run->intervals[sim_last(run)].stop);
        json_decref(sim_check_path(&opened, 0, &run->random));
        for (int ends = 0; ends < 2;) {
            int end = (int)random_between(&run->random, 1, run->interval_count);
            if (cl_kind_is_wait(run->intervals[end].kind))
                continue;
            check_true_path(run, &opened, sim_id(&opened, end), run->intervals[end].stop);
            ends++;
        }
        sim_close(&opened);
        free(run);
    }
}

Test(path, explains_all_of_a_run_in_which_many_moments_tie)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        sim_run *run = sim_simulate(seed, MOMENTS, true);
        sim_profile opened = sim_import(run, NULL);
        json_t *summary = sim_check_path(&opened, 0, &run->random);
        cr_assert_eq(sim_integer(summary, "explained_ns"),
                     sim_time(run, run->intervals[sim_last(run)].stop), "seed %" PRIu64, seed);
        cr_assert_eq(json_array_size(json_object_get(summary, "warnings")), 0);
        json_decref(summary);
        sim_close(&opened);
        free(run);
    }
}

/* The other tests would pass on runs too plain to prove anything. */
Test(path, simulated_paths_have_every_kind_of_step_and_event)
{
    static const char *const names[] = {
        "task",      "meta_task", "message", "mapper_call", "runtime_call", "range",    "copy",
        "partition", "fill",      "launch",  "trigger",     "network",      "dispatch",
    };
    static sim_step steps[SIM_MOST];
    int named[CL_COUNT(names)] = {0};
    int sorts[SIM_BARRIER + 1] = {0};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        sim_run *run = sim_simulate(seed, MOMENTS, false);
        int end = run->intervals[sim_last(run)].stop;
        for (size_t left = sim_path(run, end, false, steps); left--;) {
            for (size_t i = 0; i < CL_COUNT(names); i++)
                named[i] += !strncmp(steps[left].name, names[i], strlen(names[i]));
        }
        for (int at = end; at; at = sim_cause(run, at))
            sorts[run->events[run->moments[at].event].sort] += run->moments[at].event != 0;
        free(run);
    }
    for (size_t i = 0; i < CL_COUNT(names); i++)
        cr_expect_geq(named[i], 5, "%s: %d", names[i], named[i]);
    for (size_t i = 0; i < CL_COUNT(sorts); i++)
        cr_expect_geq(sorts[i], 5, "events of sort %zu: %d", i, sorts[i]);
}

/* Makes each piece of work very long in turn, and sees how much of that the run's end misses. */
static void find_true_slacks(const sim_run *run, int64_t *slacks)
{
    static int64_t lengths[SIM_MOST];
    const int64_t longer = INT64_C(1) << 50;
    for (int at = 0; at < SIM_MOST; at++) {
        lengths[at] = run->moments[at].length;
        slacks[at] = longer;
    }
    int64_t end = sim_replay(run, lengths, false);
    for (int at = 1; at <= run->moment_count; at++) {
        if (!run->moments[at].interval)
            continue;
        lengths[at] += longer;
        int64_t slack = longer - (sim_replay(run, lengths, false) - end);
        lengths[at] -= longer;
        for (int i = run->moments[at].interval; i; i = run->intervals[i].parent)
            slacks[i] = CL_MIN(slacks[i], slack);
    }
}

static void check_slacks(const sim_run *run, const sim_profile *opened)
{
    static int64_t truth[SIM_MOST];
    find_true_slacks(run, truth);
    cl_results slacks;
    cl_results path;
    assert_ok(
        cl_results_open(opened->profile, "slack_ns", &CL_WHOLE_RUN, 0, NULL, &slacks, &test_error));
    assert_ok(cl_results_open(opened->profile, "critical_path_ns", &CL_WHOLE_RUN, 0, NULL, &path,
                              &test_error));
    for (int i = 1; i <= run->interval_count; i++) {
        int64_t id = sim_id(opened, i);
        int64_t slack = -1;
        int64_t on_path = 0;
        check(cl_results_fact(&slacks, id, &slack, &test_error) >= 0 &&
                  cl_results_fact(&path, id, &on_path, &test_error) >= 0,
              "%s", test_error.message);
        bool has_slack = !sim_in_runtime(run, i) && !cl_kind_is_wait(run->intervals[i].kind);
        char name[SIM_NAME_SIZE];
        check(slack == (has_slack ? truth[i] : -1), "%s has slack %" PRId64 ", not %" PRId64,
              sim_name(run, i, name), slack, truth[i]);
        check(!on_path || slack <= 0, "%s is on the path, with slack", sim_name(run, i, name));
    }
    cl_results_close(&slacks);
    cl_results_close(&path);
}

Test(path, slack_is_what_lengthening_and_replaying_gives)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        sim_run *run = sim_simulate(seed, MOMENTS, seed % 2);
        sim_profile opened = sim_import(run, NULL);
        check_slacks(run, &opened);
        sim_close(&opened);
        free(run);
    }
}
