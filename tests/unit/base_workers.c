#include <criterion/criterion.h>
#include <pthread.h>
#include <sched.h>

#include "base/workers.h"
#include "tests/unit/scratch.h"

TestSuite(workers, .timeout = 120);

enum { OUTER = 20, INNER = 50 };

static cl_workers workers;
static atomic_int runs[OUTER][INNER];
static atomic_int running;

static int count_run(void *row, size_t index, cl_error *error)
{
    int at_once = ++running;
    ((atomic_int *)row)[index]++;
    sched_yield();
    running--;
    return at_once > 3 ? cl_fail(error, "%d jobs at once", at_once) : 0;
}

static int run_row(void *unused, size_t index, cl_error *error)
{
    (void)unused;
    return cl_parallel_for(&workers, INNER, count_run, runs[index], error);
}

Test(workers, nested_loops_run_each_job_once_within_the_allowance)
{
    for (int jobs = 1; jobs <= 3; jobs++) {
        cl_workers_init(&workers, jobs);
        assert_ok(cl_parallel_for(&workers, OUTER, run_row, NULL, &test_error));
        for (int i = 0; i < OUTER * INNER; i++)
            check(runs[i / INNER][i % INNER] == jobs, "job %d", i);
        cr_assert_eq(workers.idle, jobs - 1);
    }
}

static int meet(void *barrier, size_t index, cl_error *error)
{
    pthread_barrier_wait(barrier);
    return index ? cl_fail(error, "job %zu", index) : 0;
}

Test(workers, jobs_run_side_by_side_and_the_lowest_failure_is_reported)
{
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 4);
    cl_workers_init(&workers, 4);
    assert_fails(cl_parallel_for(&workers, 4, meet, &barrier, &test_error), "job 1");
    cr_assert_eq(workers.idle, 3);
}

static int fail_third(void *started, size_t index, cl_error *error)
{
    ++*(int *)started;
    return index == 2 ? cl_fail(error, "the third") : 0;
}

Test(workers, nothing_starts_after_a_failure)
{
    int started = 0;
    assert_ok(cl_parallel_for(NULL, 0, fail_third, &started, &test_error));
    assert_fails(cl_parallel_for(NULL, 100, fail_third, &started, &test_error), "the third");
    cr_assert_eq(started, 3);
}
