/* What-if against reruns of a simulated OpenMP program, whose work goes to the first free thread.
 */
#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "importer/openmp/events.h"
#include "importer/openmp/ompt.h"
#include "tests/unit/random.h"
#include "tests/unit/schedule_profile.h"
#include "tests/unit/scratch.h"

TestSuite(what_if_moving, .fini = scratch_remove, .timeout = 120);

enum { SEEDS = 20, MOST_THREADS = 4, ITEMS = 60, REGIONS = 2, MILLISECOND = 1000000, TICK = 100 };
enum { SOLVE = 1, HEAVY, LIGHT, LOCK };

typedef enum {
    TASKS,
    LOCKING_TASKS,
    UNDEFERRED_TASKS,
    SINGLE_BLOCKS,
    STATIC_LOOP,
    DYNAMIC_LOOP,
    UNNAMED_LOOP
} shape;

/* The range "solve" holds parallel regions, each of which does the same heavy and light items. */
typedef struct {
    shape shape;
    uint32_t threads;
    int64_t lengths[ITEMS];
    bool is_heavy[ITEMS];
    double factors[LIGHT + 1]; /* by label */
    cl_omp_model *model;       /* NULL for a rerun, which leaves no log */
    int64_t clocks[MOST_THREADS];
    uint64_t last_id;
} program;

/* A format's reader takes no context. */
static program recorded;

static void emit(program *run, uint32_t thread, cl_omp_event event)
{
    event.time = run->clocks[thread] += TICK;
    event.thread = thread;
    if (run->model)
        cl_omp_feed(run->model, &event);
}

static void do_item(program *run, uint32_t thread, int item)
{
    uint64_t label = run->is_heavy[item] ? HEAVY : LIGHT;
    emit(run, thread, (cl_omp_event){.type = CL_OMP_RANGE_PUSH, .id = label});
    run->clocks[thread] +=
        (int64_t)((double)run->lengths[item] * run->factors[label] * run->factors[SOLVE]);
    emit(run, thread, (cl_omp_event){.type = CL_OMP_RANGE_POP});
    for (cl_omp_type type = CL_OMP_MUTEX_ACQUIRE;
         run->shape == LOCKING_TASKS && type <= CL_OMP_MUTEX_RELEASED; type++)
        emit(run, thread, (cl_omp_event){.type = type, .id = LOCK, .kind = OMPT_MUTEX_CRITICAL});
}

static uint32_t first_free(const program *run)
{
    uint32_t first = 0;
    for (uint32_t thread = 1; thread < run->threads; thread++)
        first = run->clocks[thread] < run->clocks[first] ? thread : first;
    return first;
}

static void emit_on_all(program *run, cl_omp_type type, uint8_t kind)
{
    for (uint32_t thread = 0; thread < run->threads; thread++)
        emit(run, thread, (cl_omp_event){.type = type, .kind = kind, .code = 1});
}

static void align_clocks(program *run)
{
    int64_t latest = 0;
    for (uint32_t thread = 0; thread < run->threads; thread++)
        latest = CL_MAX(latest, run->clocks[thread]);
    for (uint32_t thread = 0; thread < run->threads; thread++)
        run->clocks[thread] = latest;
}

static void do_task(program *run, uint32_t thread, uint64_t team, uint64_t task, int item)
{
    emit(
        run, thread,
        (cl_omp_event){
            .type = CL_OMP_TASK_SCHEDULE, .kind = OMPT_SWITCH, .id = team + thread, .other = task});
    do_item(run, thread, item);
    emit(run, thread,
         (cl_omp_event){.type = CL_OMP_TASK_SCHEDULE,
                        .kind = OMPT_COMPLETE,
                        .id = task,
                        .other = team + thread});
}

/* The team's implicit tasks have the ids from `team` on. */
static void do_tasks(program *run, uint64_t team)
{
    uint64_t first = run->last_id + 1;
    bool at_once = run->shape == UNDEFERRED_TASKS;
    for (int item = 0; item < ITEMS; item++) {
        uint32_t flags = OMPT_TASK_EXPLICIT | (at_once ? OMPT_TASK_UNDEFERRED : 0);
        emit(run, 0,
             (cl_omp_event){.type = CL_OMP_TASK_CREATE, .id = ++run->last_id, .flags = flags});
        if (at_once)
            do_task(run, 0, team, run->last_id, item);
    }
    emit_on_all(run, CL_OMP_WAIT_BEGIN, OMPT_SYNC_BARRIER);
    align_clocks(run);
    for (int item = 0; item < ITEMS && !at_once; item++)
        do_task(run, first_free(run), team, first + (uint64_t)item, item);
}

static void do_loop(program *run)
{
    static const uint8_t kinds[] = {[STATIC_LOOP] = OMPT_WORK_LOOP_STATIC,
                                    [DYNAMIC_LOOP] = OMPT_WORK_LOOP_DYNAMIC,
                                    [UNNAMED_LOOP] = OMPT_WORK_LOOP};
    emit_on_all(run, CL_OMP_WORK_BEGIN, kinds[run->shape]);
    for (int item = 0; item < ITEMS; item++) {
        uint32_t by_block = (uint32_t)item * run->threads / ITEMS;
        do_item(run, run->shape == STATIC_LOOP ? by_block : first_free(run), item);
    }
    emit_on_all(run, CL_OMP_WORK_END, kinds[run->shape]);
    emit_on_all(run, CL_OMP_WAIT_BEGIN, OMPT_SYNC_BARRIER);
}

static void do_single_blocks(program *run)
{
    for (int item = 0; item < ITEMS; item++) {
        uint32_t thread = first_free(run);
        emit(run, thread,
             (cl_omp_event){.type = CL_OMP_WORK_BEGIN, .kind = OMPT_WORK_SINGLE_EXECUTOR});
        do_item(run, thread, item);
        emit(run, thread,
             (cl_omp_event){.type = CL_OMP_WORK_END, .kind = OMPT_WORK_SINGLE_EXECUTOR});
    }
    emit_on_all(run, CL_OMP_WAIT_BEGIN, OMPT_SYNC_BARRIER);
}

static void do_region(program *run)
{
    uint64_t region = ++run->last_id;
    emit(run, 0, (cl_omp_event){.type = CL_OMP_PARALLEL_BEGIN, .id = region});
    align_clocks(run);
    for (uint32_t thread = 0; thread < run->threads; thread++)
        emit(run, thread,
             (cl_omp_event){.type = CL_OMP_IMPLICIT_BEGIN,
                            .id = ++run->last_id,
                            .other = region,
                            .flags = OMPT_TASK_IMPLICIT});
    if (run->shape == SINGLE_BLOCKS)
        do_single_blocks(run);
    else if (run->shape < STATIC_LOOP)
        do_tasks(run, region + 1);
    else
        do_loop(run);
    align_clocks(run);
    emit_on_all(run, CL_OMP_WAIT_END, OMPT_SYNC_BARRIER);
    emit_on_all(run, CL_OMP_IMPLICIT_END, 0);
    emit(run, 0, (cl_omp_event){.type = CL_OMP_PARALLEL_END, .id = region});
}

/* Returns how long it took. */
static int64_t execute(program run)
{
    emit(&run, 0,
         (cl_omp_event){
             .type = CL_OMP_IMPLICIT_BEGIN, .id = ++run.last_id, .flags = OMPT_TASK_INITIAL});
    run.clocks[0] += 20 * MILLISECOND;
    emit(&run, 0, (cl_omp_event){.type = CL_OMP_RANGE_PUSH, .id = SOLVE});
    for (int i = 0; i < REGIONS; i++)
        do_region(&run);
    emit(&run, 0, (cl_omp_event){.type = CL_OMP_RANGE_POP});
    return run.clocks[0] - TICK;
}

static const char *const labels[] = {[SOLVE] = "solve", [HEAVY] = "heavy", [LIGHT] = "light"};

static void feed_program(cl_part *part)
{
    static const cl_omp_process process = {.rank = -1};
    program run = recorded;
    run.model = cl_omp_begin(part, &process);
    for (uint64_t label = SOLVE; label <= LIGHT; label++)
        cl_omp_name_label(run.model, label, labels[label]);
    execute(run);
    cl_omp_finish(run.model);
}

/* The first item is as long as a thread's share of all the others, or longer. */
static sim_profile record(shape form, uint64_t seed)
{
    recorded =
        (program){form, (uint32_t)random_between(&seed, 2, MOST_THREADS), .factors = {1, 1, 1, 1}};
    for (int item = 0; item < ITEMS; item++)
        recorded.lengths[item] = random_between(&seed, MILLISECOND, 3 * MILLISECOND);
    recorded.lengths[0] *= ITEMS;
    recorded.is_heavy[0] = true;
    return sim_import_parts(1, feed_program, CL_CLOCK_ALIGNED);
}

typedef struct {
    int64_t rerun;
    int64_t low;
    int64_t predicted;
    int64_t high;
} comparison;

/* The range must hold the rerun, give or take one light item in each region. */
static comparison compare(const sim_profile *opened, int label, double factor)
{
    char scale[32];
    (void)snprintf(scale, sizeof scale, "%s=%g", labels[label], factor);
    json_t *answer = sim_what_if(opened, scale, NULL);
    check(answer, "%s", test_error.message);
    program changed = recorded;
    changed.factors[label] = factor;
    comparison found = {execute(changed), sim_integer(answer, "low_ns"),
                        sim_integer(answer, "predicted_ns"), sim_integer(answer, "high_ns")};
    json_decref(answer);
    int64_t grain =
        (int64_t)(REGIONS * 3 * MILLISECOND * (label == HEAVY ? 1 : factor)) + MILLISECOND;
    check(found.low - grain <= found.rerun && found.rerun <= found.high + grain,
          "%s of shape %d: %" PRId64 " is not from %" PRId64 " to %" PRId64, scale, recorded.shape,
          found.rerun, found.low, found.high);
    return found;
}

static void check_close(shape form)
{
    static const double factors[] = {0, 0.25, 1, 3};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        sim_profile opened = record(form, seed);
        for (int label = SOLVE; label <= LIGHT; label++) {
            double factor = factors[(seed + (uint64_t)label) % CL_COUNT(factors)];
            comparison found = compare(&opened, label, factor);
            check(llabs(found.predicted - found.rerun) <= (factor == 1 ? 0 : found.rerun / 20),
                  "%s=%g: %" PRId64 " is far from %" PRId64, labels[label], factor, found.predicted,
                  found.rerun);
        }
        sim_close(&opened);
    }
}

Test(what_if_moving, tasks_go_to_free_threads)
{
    check_close(TASKS);
}

Test(what_if_moving, a_lock_does_not_hold_tasks_in_their_order)
{
    check_close(LOCKING_TASKS);
}

Test(what_if_moving, undeferred_tasks_stay_with_their_parent)
{
    check_close(UNDEFERRED_TASKS);
}

Test(what_if_moving, a_dynamic_loop_is_shared_anew)
{
    check_close(DYNAMIC_LOOP);
}

Test(what_if_moving, a_static_loop_is_not)
{
    check_close(STATIC_LOOP);
}

Test(what_if_moving, the_range_covers_both_where_the_schedule_is_not_logged)
{
    sim_profile opened = record(UNNAMED_LOOP, 1);
    comparison found = compare(&opened, HEAVY, 0);
    cr_assert_gt(found.predicted, found.rerun + found.rerun / 10);
    json_t *answer = sim_what_if(&opened, "heavy=0", NULL);
    json_t *reason = json_array_get(json_object_get(answer, "range_reasons"), 0);
    cr_assert_str_eq(json_string_value(json_object_get(reason, "code")), "unknown_schedule");
    json_decref(answer);
    sim_close(&opened);
}

/* Each thread works, holds the lock, and works again. The second asks later, unless it gets faster.
 */
static void feed_race(cl_part *part)
{
    static const cl_omp_process process = {.rank = -1};
    static const int64_t lengths[2][3] = {{50, 300, 0}, {100, 10, 300}};
    program run = {.threads = 2, .model = cl_omp_begin(part, &process)};
    cl_omp_name_label(run.model, LIGHT, labels[LIGHT]);
    emit(&run, 0, (cl_omp_event){.type = CL_OMP_PARALLEL_BEGIN, .id = 1});
    align_clocks(&run);
    int64_t released = 0;
    for (uint32_t thread = 0; thread < run.threads; thread++) {
        emit(&run, thread,
             (cl_omp_event){.type = CL_OMP_IMPLICIT_BEGIN,
                            .id = 2 + thread,
                            .other = 1,
                            .flags = OMPT_TASK_IMPLICIT});
        emit(&run, thread, (cl_omp_event){.type = CL_OMP_RANGE_PUSH, .id = thread ? LIGHT : HEAVY});
        run.clocks[thread] += lengths[thread][0] * MILLISECOND;
        emit(&run, thread, (cl_omp_event){.type = CL_OMP_RANGE_POP});
        emit(&run, thread, (cl_omp_event){.type = CL_OMP_MUTEX_ACQUIRE, .id = LOCK});
        run.clocks[thread] = CL_MAX(run.clocks[thread], released);
        emit(&run, thread,
             (cl_omp_event){.type = CL_OMP_MUTEX_ACQUIRED, .id = LOCK, .code = 1 + thread});
        run.clocks[thread] += lengths[thread][1] * MILLISECOND;
        emit(&run, thread, (cl_omp_event){.type = CL_OMP_MUTEX_RELEASED, .id = LOCK});
        released = run.clocks[thread];
        run.clocks[thread] += lengths[thread][2] * MILLISECOND;
    }
    emit_on_all(&run, CL_OMP_WAIT_BEGIN, OMPT_SYNC_BARRIER);
    align_clocks(&run);
    emit_on_all(&run, CL_OMP_WAIT_END, OMPT_SYNC_BARRIER);
    emit(&run, 0, (cl_omp_event){.type = CL_OMP_PARALLEL_END, .id = 1});
    cl_omp_finish(run.model);
}

Test(what_if_moving, a_lock_goes_to_the_first_thread_that_asks)
{
    static const struct {
        const char *scale;
        int64_t milliseconds;
    } cases[] = {{"light=0.1", 350}, {"light=0.45", 355}, {"light=0.9", 660}};
    sim_profile opened = sim_import_parts(1, feed_race, CL_CLOCK_ALIGNED);
    for (size_t i = 0; i < CL_COUNT(cases); i++) {
        json_t *answer = sim_what_if(&opened, cases[i].scale, NULL);
        int64_t predicted = sim_integer(answer, "predicted_ns");
        check((predicted + MILLISECOND / 2) / MILLISECOND == cases[i].milliseconds,
              "%s gives %" PRId64, cases[i].scale, predicted);
        json_decref(answer);
    }
    sim_close(&opened);
}

Test(what_if_moving, the_range_allows_that_chunks_are_too_large_to_share)
{
    sim_profile opened = record(DYNAMIC_LOOP, 1);
    comparison found = compare(&opened, HEAVY, 0);
    cr_assert_gt(found.high, found.rerun + found.rerun / 10);
    sim_close(&opened);
}

Test(what_if_moving, the_range_allows_that_another_thread_reaches_a_block_first)
{
    sim_profile opened = record(SINGLE_BLOCKS, 1);
    comparison found = compare(&opened, HEAVY, 0);
    cr_assert_lt(found.low, found.predicted - found.predicted / 10);
    sim_close(&opened);
}
