/* What-if against the simulator's own replay, and on small runs whose answers are plain. */
#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/unit/random.h"
#include "tests/unit/schedule_profile.h"
#include "tests/unit/scratch.h"

TestSuite(what_if, .fini = scratch_remove, .timeout = 120);

enum { SEEDS = 30, MOMENTS = 700, NO_SCALE = -1 };

/* One scale on a name, and one on a kind or else on the gaps before work gets its processor. */
typedef struct {
    char name[SIM_NAME_SIZE];
    int name_factor;
    cl_kind kind;
    int kind_factor;
} trial;

static int own_factor(const sim_run *run, int interval, const trial *scales)
{
    char name[SIM_NAME_SIZE];
    cl_kind kind = run->intervals[interval].kind;
    if (cl_kind_is_wait(kind))
        return NO_SCALE;
    if (!strcmp(sim_name(run, interval, name), scales->name))
        return scales->name_factor;
    bool fits =
        scales->kind == kind || (scales->kind == CL_KIND_RUNTIME && cl_kind_is_runtime(kind));
    return fits ? scales->kind_factor : NO_SCALE;
}

static bool waits_for(const sim_run *run, int range, const sim_interval *work)
{
    int64_t stop = sim_time(run, work->stop);
    int64_t nearly_done = stop - (stop - sim_time(run, work->start)) / 10;
    for (int wait = 1; wait <= run->interval_count; wait++) {
        if (run->intervals[wait].kind != CL_KIND_BLOCKED ||
            sim_time(run, run->intervals[wait].stop) < nearly_done)
            continue;
        for (int outer = wait; outer; outer = run->intervals[outer].parent) {
            if (outer == range)
                return true;
        }
    }
    return false;
}

/* The interval around this one or, for a top-level one, that which launched it. */
static int behind(const sim_run *run, int interval)
{
    const sim_interval *it = &run->intervals[interval];
    return it->parent ? it->parent : run->moments[it->creator].interval;
}

/* The innermost scale holds, or else that of a range which starts the work and waits for it. */
static int true_factor(const sim_run *run, int interval, const trial *scales)
{
    int top = run->intervals[interval].top;
    bool is_outside = false;
    for (; interval; interval = behind(run, interval)) {
        int factor = own_factor(run, interval, scales);
        bool covers = !is_outside || (run->intervals[interval].kind == CL_KIND_RANGE &&
                                      cl_kind_is_work(run->intervals[top].kind) &&
                                      waits_for(run, interval, &run->intervals[top]));
        if (factor != NO_SCALE && covers)
            return factor;
        is_outside |= interval == top;
    }
    return 1;
}

static void check_prediction(sim_run *run, json_t *answer, const int64_t *lengths)
{
    check(answer, "%s", test_error.message);
    check(sim_integer(answer, "recorded_ns") == sim_time(run, run->intervals[sim_last(run)].stop),
          "the recorded time is wrong");
    /* The two are equal unless the runtime's tasks queue, and so may change places. */
    int64_t least = sim_replay(run, lengths, true);
    int64_t most = sim_replay(run, lengths, false);
    int64_t predicted = sim_integer(answer, "predicted_ns");
    check(least <= predicted && predicted <= most,
          "%" PRId64 " is not from %" PRId64 " to %" PRId64, predicted, least, most);
    int64_t recorded = sim_integer(answer, "recorded_ns");
    int64_t margin = CL_MIN(llabs(predicted - recorded), recorded) / 40;
    check(sim_integer(answer, "low_ns") == CL_MAX(predicted - margin, 0) &&
              sim_integer(answer, "high_ns") == predicted + margin,
          "a run that is wholly explained has more than the least range");
    json_decref(answer);
}

static void check_random_scales(sim_run *run, const sim_profile *opened)
{
    static const cl_kind kinds[] = {CL_KIND_TASK,      CL_KIND_COPY,    CL_KIND_RANGE,
                                    CL_KIND_PARTITION, CL_KIND_MESSAGE, CL_KIND_RUNTIME,
                                    CL_KIND_GAP};
    static const int factors[] = {0, 1, 2, 30};
    static int64_t lengths[SIM_MOST];
    trial scales = {.name_factor = factors[random_next(&run->random) % CL_COUNT(factors)],
                    .kind = kinds[random_next(&run->random) % CL_COUNT(kinds)],
                    .kind_factor = factors[random_next(&run->random) % CL_COUNT(factors)]};
    sim_name(run, (int)random_between(&run->random, 1, run->interval_count), scales.name);
    for (int at = 1; at <= run->moment_count; at++) {
        const sim_moment *moment = &run->moments[at];
        bool is_scaled_gap = moment->is_dispatch && scales.kind == CL_KIND_GAP;
        lengths[at] =
            moment->length *
            (is_scaled_gap ? scales.kind_factor : true_factor(run, moment->interval, &scales));
    }
    char by_name[64];
    char by_kind[64];
    (void)snprintf(by_name, sizeof by_name, "%s=%d", scales.name, scales.name_factor);
    (void)snprintf(by_kind, sizeof by_kind, "%s=%d",
                   scales.kind == CL_KIND_GAP ? "gap:dispatch" : cl_kind_name(scales.kind),
                   scales.kind_factor);
    check_prediction(run, sim_what_if(opened, by_name, by_kind), lengths);
}

Test(what_if, it_is_what_replaying_gives)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        sim_run *run = sim_simulate(seed, MOMENTS, seed % 2);
        sim_profile opened = sim_import(run, NULL);
        json_t *same = sim_what_if(&opened, NULL, NULL);
        check(same && sim_integer(same, "predicted_ns") == sim_integer(same, "recorded_ns"),
              "no change changes the run");
        json_decref(same);
        for (size_t i = 0; i < 12; i++)
            check_random_scales(run, &opened);
        sim_close(&opened);
        free(run);
    }
}
