/* Finding a loop among launches, and classing its iterations, under seeded noise. */
#include <criterion/criterion.h>

#include "analysis/iterations/iterations.h"
#include "analysis/iterations/series.h"
#include "tests/unit/random.h"

TestSuite(iterations, .timeout = 120);

enum { SEEDS = 100, USUAL = 1000000 };

typedef struct {
    cl_marks marks;
    uint64_t random;
    int64_t now;
} program;

/* Each letter is a launch of about a millisecond. A capital takes thirty. */
static void launch(program *run, const char *letters, int64_t times)
{
    for (int64_t turn = 0; turn < times; turn++) {
        for (const char *at = letters; *at; at++) {
            int64_t start = run->now;
            run->now += random_between(&run->random, 8, 12) * USUAL / 10 * (*at < 'a' ? 30 : 1);
            cl_mark mark = {start, run->now, (uint32_t)*at, .name = (uint32_t)*at};
            cr_assert_eq(cl_vec_push(&run->marks, mark), 0);
        }
    }
}

/* Checks the longest loop's turns, and where it ends if `stop` is not 0. Frees the program. */
static void expect_loop(program *run, int64_t turns, int64_t stop, const char *what)
{
    cl_series_list list = {0};
    cl_graph graph = {0};
    cr_assert_eq(cl_find_repeats(&run->marks, 0, 0, &list), 0);
    const cl_series *found = cl_series_choose(&graph, &list, true);
    int64_t count = found ? (int64_t)found->stops.count : 0;
    cr_assert_eq(count, turns, "%s: %d turns, not %d", what, (int)count, (int)turns);
    if (found && stop)
        cr_assert_eq(cl_series_stop(found), stop, "%s", what);
    cl_series_list_free(&list);
    cl_vec_free(&run->marks);
}

Test(iterations, a_body_of_any_shape_is_one_turn)
{
    static const char *const bodies[] = {"a",     "ab",        "aab",          "aabb",      "abac",
                                         "aaaab", "aaabbbccd", "aaaaaaaabcdb", "aaaaabbbbb"};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        program run = {.random = seed};
        const char *body = bodies[seed % CL_COUNT(bodies)];
        int64_t turns = random_between(&run.random, 5, 60);
        launch(&run, "Xyy", 1);
        launch(&run, body, turns);
        int64_t stop = run.now;
        launch(&run, "z", 1);
        expect_loop(&run, turns, stop, body);
    }
}

Test(iterations, launches_in_every_so_many_turns_make_no_outer_loop)
{
    static const char *const extras[] = {"e", "E", "ef", "efgh"};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        program run = {.random = seed};
        const char *extra = extras[seed % CL_COUNT(extras)];
        int64_t period = random_between(&run.random, 4, 12);
        int64_t phase = random_between(&run.random, 0, period - 1);
        int64_t turns = random_between(&run.random, 30, 90);
        launch(&run, seed % 3 ? "x" : extra, 1);
        for (int64_t turn = 0; turn < turns; turn++) {
            launch(&run, "ab", 1);
            launch(&run, extra, turn % period == phase);
        }
        expect_loop(&run, turns, 0, extra);
    }
}

Test(iterations, a_time_step_is_preferred_to_the_loop_inside_it)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        program layers = {.random = seed};
        program solver = {.random = seed};
        int64_t turns = random_between(&layers.random, 10, 30);
        for (int64_t turn = 0; turn < turns; turn++) {
            launch(&layers, "p", 1);
            launch(&layers, "abc", 12);
            launch(&layers, "q", 1);
            launch(&solver, "p", 1);
            launch(&solver, "abc", random_between(&solver.random, 8, 16));
        }
        expect_loop(&layers, turns, layers.now, "layers");
        expect_loop(&solver, turns, solver.now, "solver");
    }
}

Test(iterations, launches_that_never_repeat_have_no_loop)
{
    program run = {0};
    launch(&run, "abcdefgh", 1);
    expect_loop(&run, 0, 0, "a chain");
}

typedef struct {
    int count;
    int warm_up; /* so many are four times as long */
    int period;  /* the last of every so many is longer by `excess`; 0 for none */
    double excess;
    double growth; /* from the first to the last */
    double step;   /* a lasting change, from iteration `from` up to `to` */
    int from;
    int to;
} plan;

/* Each is off by up to 3%, and one in twenty is held up by a fifth more if `is_busy`. */
static cl_iterations classify(plan wanted, uint64_t seed, bool is_busy)
{
    cl_iterations all = {0};
    int64_t now = 0;
    for (int i = 0; i < wanted.count; i++) {
        double length = 1 + wanted.growth * i / wanted.count;
        length += (double)random_between(&seed, -30, 30) / 1000;
        length += is_busy && random_between(&seed, 0, 19) == 0 ? 0.2 : 0;
        length += i < wanted.warm_up ? 3 : 0;
        length += wanted.period && i % wanted.period == wanted.period - 1 ? wanted.excess : 0;
        length += i >= wanted.from && i < wanted.to ? wanted.step : 0;
        cl_iteration own = {i, now, now + (int64_t)(length * USUAL), CL_STEADY};
        cr_assert_eq(cl_vec_push(&all.list, own), 0);
        now = own.stop;
    }
    cr_assert_eq(cl_iterations_classify(&all), 0);
    return all;
}

static void expect_classes(plan wanted, bool is_busy)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        cl_iterations all = classify(wanted, seed, is_busy);
        for (int i = 0; i < wanted.count; i++) {
            bool is_slow = wanted.period && i % wanted.period == wanted.period - 1;
            is_slow |= wanted.step > 0 && i >= wanted.from && i < wanted.to;
            cl_iteration_class class = i < wanted.warm_up ? CL_WARM_UP
                                       : is_slow          ? CL_SLOW
                                                          : CL_STEADY;
            cr_assert_eq(all.list.items[i].class, class,
                         "%d iterations, seed %d, iteration %d, period %d", wanted.count, (int)seed,
                         i, (int)all.slow_period);
        }
        cr_assert_eq(all.drifts, wanted.growth > 0, "seed %d", (int)seed);
        cr_assert_eq(all.slow_period, wanted.period, "seed %d", (int)seed);
        cl_iterations_free(&all);
    }
}

Test(iterations, noise_alone_is_steady)
{
    expect_classes((plan){.count = 2}, true);
    expect_classes((plan){.count = 12}, true);
    expect_classes((plan){.count = 400}, true);
}

Test(iterations, a_warm_up_is_left_out_of_the_median_and_the_mean)
{
    expect_classes((plan){.count = 6, .warm_up = 2}, true);
    expect_classes((plan){.count = 40, .warm_up = 3}, true);
    cl_iterations all = classify((plan){.count = 40, .warm_up = 3}, 1, false);
    cr_assert_float_eq((double)all.median, USUAL, USUAL * 0.03);
    cr_assert_float_eq((double)all.mean, USUAL, USUAL * 0.03);
    cl_iterations_free(&all);
}

Test(iterations, slow_ones_show_their_period)
{
    expect_classes((plan){.count = 40, .period = 10, .excess = 4}, true);
    expect_classes((plan){.count = 60, .period = 3, .excess = 2}, true);
    expect_classes((plan){.count = 100, .period = 7, .excess = 0.35}, false);
}

Test(iterations, drift_makes_no_slow_ones_and_hides_none)
{
    expect_classes((plan){.count = 40, .growth = 2}, true);
    expect_classes((plan){.count = 200, .growth = 0.4}, true);
    expect_classes((plan){.count = 60, .period = 10, .excess = 4, .growth = 2}, true);
}

Test(iterations, a_lasting_slowdown_is_slow_and_no_drift)
{
    expect_classes((plan){.count = 200, .step = 1, .from = 100, .to = 200}, true);
    expect_classes((plan){.count = 100, .step = 3, .from = 30, .to = 60}, false);
    expect_classes((plan){.count = 100, .warm_up = 2, .step = 2, .from = 20, .to = 100}, false);
    expect_classes((plan){.count = 20, .step = 3, .from = 10, .to = 20}, true);
}

Test(iterations, a_quicker_ending_makes_none_slow)
{
    expect_classes((plan){.count = 100, .step = -0.6, .from = 80, .to = 100}, false);
}

Test(iterations, where_every_second_is_slow_the_median_is_of_the_others)
{
    plan wanted = {.count = 60, .period = 2, .excess = 3};
    expect_classes(wanted, true);
    cl_iterations all = classify(wanted, 1, false);
    cr_assert_float_eq((double)all.median, USUAL, USUAL * 0.03);
    cl_iterations_free(&all);
}
