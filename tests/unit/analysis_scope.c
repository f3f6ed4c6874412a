/* What a scope holds, and what the analyses make of one. */
#include <criterion/criterion.h>
#include <sched.h>

#include "analysis/scope/scan.h"
#include "base/workers.h"
#include "tests/unit/schedule_profile.h"
#include "tests/unit/scratch.h"

TestSuite(scope, .fini = scratch_remove, .timeout = 120);

/* Ten tasks of 60 ns, which start at 0, 100 … 900. */
static void feed_steps(cl_part *part)
{
    cl_style style = {.kind = CL_KIND_TASK, .name = cl_part_plain_name(part, "step")};
    style.track = sim_add_track(part, CL_TRACK_PROCESSOR);
    for (int64_t i = 0; i < 10; i++)
        cl_part_add(part, cl_part_style(part, style), 100 * i, 100 * i + 60, 0, NULL);
}

Test(scope, a_window_is_half_open_and_holds_instants)
{
    cl_scope scope = {.start = 10, .stop = 20};
    cr_assert(cl_scope_holds_time(&scope, 10, 10) && cl_scope_holds_time(&scope, 0, 11));
    cr_assert(!cl_scope_holds_time(&scope, 20, 20) && !cl_scope_holds_time(&scope, 0, 10));
    cr_assert_eq(cl_scope_overlap(&scope, 15, 40), 5);
    cr_assert_eq(cl_scope_overlap(&scope, 30, 40), 0);
    cr_assert_eq(cl_scope_overlap(&CL_WHOLE_RUN, -5, 40), 45);
    cl_scope inside = cl_scope_clamp(&scope, 12, 99);
    cl_scope outside = cl_scope_clamp(&scope, 30, 99);
    cr_assert(inside.start == 12 && inside.stop == 20 && outside.start == 30 && outside.stop == 30);
}

Test(scope, a_window_with_nothing_of_the_run_is_refused)
{
    sim_profile opened = sim_import_parts(2, feed_steps, CL_CLOCK_ALIGNED);
    const int64_t nodes[] = {0, 1};
    cr_assert(cl_scope_is_whole(&(cl_scope){0, 960, .nodes = nodes, 2}, opened.profile));
    cr_assert(!cl_scope_is_whole(&(cl_scope){0, 960, .nodes = nodes, 1}, opened.profile));
    assert_ok(cl_scope_check(&(cl_scope){.start = 959, 2000}, opened.profile, &test_error));
    assert_fails(cl_scope_check(&(cl_scope){.start = 5, 5}, opened.profile, &test_error), "empty");
    assert_fails(cl_scope_check(&(cl_scope){.start = 960, 2000}, opened.profile, &test_error),
                 "outside the run");
    cr_assert_eq(test_error.code, CL_BAD_PARAMETER);
    sim_close(&opened);
}

static cl_visit add_length(const cl_scanner *scanner, const cl_scanned *scanned)
{
    _Atomic int64_t *by_node = scanner->context;
    by_node[cl_id_node(scanned->interval.id)] += scanned->length;
    return CL_CONTINUE;
}

Test(scope, a_scan_keeps_to_the_nodes_and_the_window)
{
    sim_profile opened = sim_import_parts(3, feed_steps, CL_CLOCK_ALIGNED);
    _Atomic int64_t by_node[3] = {0};
    cl_scan_visitor visitor = {.leave = add_length};
    for (size_t i = 0; i < CL_SCANNERS; i++)
        visitor.contexts[i] = by_node;
    cl_scope scope = {130, 310, .nodes = (const int64_t[]){0, 2}, 2};
    assert_ok(cl_scan(opened.reader, &scope, &visitor, NULL, &test_error));
    cr_assert(by_node[0] == 30 + 60 + 10 && by_node[1] == 0 && by_node[2] == by_node[0]);
    sim_close(&opened);
}

static cl_visit fail_through_context(const cl_scanner *scanner, cl_scanned *scanned)
{
    (void)scanned;
    return cl_fail_as((cl_error *)scanner->context, CL_DAMAGED, "a name is lost");
}

Test(scope, a_scan_in_order_keeps_what_a_visitor_left_in_the_callers_error)
{
    sim_profile opened = sim_import_parts(1, feed_steps, CL_CLOCK_ALIGNED);
    cl_scan_visitor visitor = {.enter = fail_through_context, .contexts = {&test_error}};
    assert_fails(cl_scan_in_order(opened.reader, &CL_WHOLE_RUN, &visitor, NULL, &test_error),
                 "a name is lost");
    cr_assert_eq(test_error.code, CL_DAMAGED);
    sim_close(&opened);
}

/* Enough for a scan to be worth several threads. */
static void feed_many(cl_part *part)
{
    cl_style style = {.kind = CL_KIND_TASK, .name = cl_part_plain_name(part, "step")};
    style.track = sim_add_track(part, CL_TRACK_PROCESSOR);
    for (int64_t i = 0; i < 10000; i++)
        cl_part_add(part, cl_part_style(part, style), i, i + 1, 0, NULL);
}

typedef struct {
    int jobs;
    atomic_int threads;
} meeting;

/* Each thread waits for the others, so too few of them end in the suite's timeout. */
static cl_visit meet(const cl_scanner *scanner, const cl_scanned *scanned)
{
    (void)scanned;
    static _Thread_local int counted_for;
    meeting *all = scanner->context;
    all->threads += counted_for != all->jobs;
    counted_for = all->jobs;
    while (all->threads < all->jobs)
        sched_yield();
    return CL_CONTINUE;
}

Test(scope, a_scan_uses_as_many_threads_as_there_are_jobs)
{
    sim_profile opened = sim_import_parts(6, feed_many, CL_CLOCK_ALIGNED);
    for (int jobs = 1; jobs <= 3; jobs++) {
        cl_workers_init(cl_shared_workers(), jobs);
        meeting all = {.jobs = jobs};
        cl_scan_visitor visitor = {.leave = meet};
        for (size_t i = 0; i < CL_SCANNERS; i++)
            visitor.contexts[i] = &all;
        assert_ok(cl_scan(opened.reader, &CL_WHOLE_RUN, &visitor, NULL, &test_error));
        cr_assert_eq(all.threads, jobs);
    }
    sim_close(&opened);
}
