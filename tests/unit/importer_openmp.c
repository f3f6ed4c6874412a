/* Ranges and functions, which no text log has. */
#include <criterion/criterion.h>

#include "importer/openmp/events.h"
#include "importer/openmp/ompt.h"
#include "tests/unit/logs.h"

static void build(const cl_omp_event *events, size_t count)
{
    static const cl_omp_process process = {.rank = -1};
    cr_assert_eq(cl_part_init(&log_part, 0, "log"), 0);
    cl_omp_model *model = cl_omp_begin(&log_part, &process);
    for (size_t i = 0; i < count; i++)
        cl_omp_feed(model, &events[i]);
    cl_omp_finish(model);
    cr_assert_not(log_part.failed);
}

TestSuite(openmp, .fini = log_forget);

Test(openmp, a_range_that_outlives_its_function_goes_on)
{
    const cl_omp_event events[] = {
        {10, .type = CL_OMP_FUNCTION_ENTER, .code = 1},
        {20, .type = CL_OMP_RANGE_PUSH, .id = 1},
        {30, .type = CL_OMP_FUNCTION_EXIT, .code = 1},
        {40, .type = CL_OMP_RANGE_PUSH, .id = 2},
        {50, .type = CL_OMP_RANGE_POP},
        {60, .type = CL_OMP_RANGE_POP},
    };
    build(events, CL_COUNT(events));
    cr_assert_str_eq(log_spans(CL_KIND_RANGE), "40-50 20-30 10-30 30-60 ");
    cr_assert_str_eq(log_spans(CL_KIND_TASK), "10-60 ");
    cr_assert_eq(log_part.warnings.list.count, 0);
}

Test(openmp, a_range_follows_its_task_to_a_thread_that_is_read_first)
{
    const cl_omp_event events[] = {
        {5, .thread = 1, .type = CL_OMP_THREAD_BEGIN, .kind = OMPT_THREAD_WORKER},
        {60, .thread = 1, .type = CL_OMP_TASK_SCHEDULE, .kind = OMPT_SWITCH, .other = 2},
        {70, .thread = 1, .type = CL_OMP_RANGE_POP},
        {80, .thread = 1, .type = CL_OMP_TASK_SCHEDULE, .kind = OMPT_COMPLETE, .id = 2},
        {1, .type = CL_OMP_IMPLICIT_BEGIN, .id = 1, .flags = OMPT_TASK_INITIAL},
        {10, .type = CL_OMP_TASK_CREATE, .id = 2, .flags = OMPT_TASK_UNTIED},
        {20, .type = CL_OMP_TASK_SCHEDULE, .kind = OMPT_SWITCH, .id = 1, .other = 2},
        {30, .type = CL_OMP_RANGE_PUSH, .id = 1},
        {40, .type = CL_OMP_TASK_SCHEDULE, .kind = OMPT_SWITCH, .id = 2, .other = 1},
    };
    build(events, CL_COUNT(events));
    cr_assert_str_eq(log_spans(CL_KIND_RANGE), "30-40 60-70 ");
    cr_assert_str_eq(log_spans(CL_KIND_TASK), "20-40 60-80 1-80 ");
    cr_assert_eq(log_part.warnings.list.count, 0);
}

Test(openmp, a_range_spans_a_wait_and_is_closed_with_the_log)
{
    const cl_omp_event events[] = {
        {10, .type = CL_OMP_RANGE_PUSH, .id = 1},
        {20, .type = CL_OMP_WAIT_BEGIN, .kind = OMPT_SYNC_TASKWAIT},
        {30, .type = CL_OMP_WAIT_END, .kind = OMPT_SYNC_TASKWAIT},
        {90, .thread = 1, .type = CL_OMP_THREAD_BEGIN, .kind = OMPT_THREAD_WORKER},
    };
    build(events, CL_COUNT(events));
    cr_assert_str_eq(log_spans(CL_KIND_RANGE), "10-90 ");
    cr_assert_str_eq(log_spans(CL_KIND_BLOCKED), "20-30 ");
    cr_assert_str_eq(log_part.warnings.list.items[0].code, "left_open");
}

Test(openmp, a_task_follows_the_sibling_that_held_its_mutex_before_it)
{
    enum { MUTEX = OMPT_DEPEND_MUTEXINOUTSET };
    const cl_omp_event events[] = {
        {1, .type = CL_OMP_IMPLICIT_BEGIN, .id = 1, .flags = OMPT_TASK_INITIAL},
        {2, .type = CL_OMP_TASK_CREATE, .id = 2},
        {3, .type = CL_OMP_DEPENDENCE, .id = 2, .other = 100, .kind = MUTEX},
        {4, .type = CL_OMP_TASK_CREATE, .id = 3},
        {5, .type = CL_OMP_DEPENDENCE, .id = 3, .other = 100, .kind = MUTEX},
        {6, .type = CL_OMP_TASK_CREATE, .id = 4},
        {7, .type = CL_OMP_DEPENDENCE, .id = 4, .other = 200, .kind = MUTEX},
        {8, .thread = 1, .type = CL_OMP_THREAD_BEGIN, .kind = OMPT_THREAD_WORKER},
        {9, .thread = 2, .type = CL_OMP_THREAD_BEGIN, .kind = OMPT_THREAD_WORKER},
        {10, .thread = 1, .type = CL_OMP_TASK_SCHEDULE, .kind = OMPT_SWITCH, .other = 3},
        {20, .thread = 1, .type = CL_OMP_TASK_SCHEDULE, .kind = OMPT_COMPLETE, .id = 3},
        {30, .thread = 2, .type = CL_OMP_TASK_SCHEDULE, .kind = OMPT_SWITCH, .other = 2},
        {40, .thread = 2, .type = CL_OMP_TASK_SCHEDULE, .kind = OMPT_COMPLETE, .id = 2},
        {50, .thread = 1, .type = CL_OMP_TASK_SCHEDULE, .kind = OMPT_SWITCH, .other = 4},
        {60, .thread = 1, .type = CL_OMP_TASK_SCHEDULE, .kind = OMPT_COMPLETE, .id = 4},
    };
    build(events, CL_COUNT(events));
    const struct {
        int64_t start;
        int64_t ready;
        bool has_precondition;
    } expected[] = {{10, 4, false}, {30, 20, true}, {50, 6, false}};
    for (size_t i = 0; i < CL_COUNT(expected); i++) {
        const cl_item *task = &log_part.items.items[i + 1];
        const cl_launch *launch = &log_part.launches.items[task->launch];
        cr_assert_eq(task->start, expected[i].start);
        cr_assert_eq(launch->ready, expected[i].ready);
        cr_assert_eq(launch->precondition != 0, expected[i].has_precondition);
    }
}
