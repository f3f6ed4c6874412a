/* The scheduler, with a table of passes of its own. */
#include <criterion/criterion.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "tests/unit/schedule_profile.h"
#include "tests/unit/scratch.h"

TestSuite(passes, .fini = scratch_remove, .timeout = 120);

static atomic_int runs;

/* Gives how many passes ran before it. */
static int count_run(cl_pass_run *run, cl_error *error)
{
    return cl_pass_add_document(run, run->pass->name, json_integer(atomic_fetch_add(&runs, 1)),
                                error);
}

static int fail_run(cl_pass_run *run, cl_error *error)
{
    (void)run;
    runs++;
    return cl_fail(error, "it broke");
}

#define PASS(label, needed, function)                                  \
    &(const cl_pass)                                                   \
    {                                                                  \
        label, "", "", needed, .documents = (label), .run = (function) \
    }

static const cl_pass *const table[] = {
    PASS("top", "left right", count_run),
    PASS("left", "base", count_run),
    PASS("right", "base left", count_run),
    PASS("base", NULL, count_run),
    PASS("outside", "base hen", count_run),
    PASS("hen", "egg", count_run),
    PASS("egg", "hen", count_run),
    PASS("orphan", "lost", count_run),
    PASS("broken", NULL, fail_run),
    PASS("hopeful", "broken", count_run),
    NULL,
};

static sim_profile any_profile(void)
{
    sim_run *run = sim_simulate(3, 20, false);
    sim_profile opened = sim_import(run, NULL);
    free(run);
    return opened;
}

/* How many passes ran before the one that gives `name`, or -1. */
static int turn_of(const cl_pass *const *passes, const cl_profile *profile, const char *name,
                   cl_error *error)
{
    cl_results results;
    json_t *document = NULL;
    if (!cl_results_open_from(passes, profile, name, &CL_WHOLE_RUN, 0, NULL, &results, error))
        document = cl_results_document(&results, name, error);
    cl_results_close(&results);
    int turn = json_is_integer(document) ? (int)json_integer_value(document) : -1;
    json_decref(document);
    return turn;
}

Test(passes, each_runs_once_and_after_those_that_it_needs)
{
    sim_profile opened = any_profile();
    cr_assert_eq(turn_of(table, opened.profile, "top", &test_error), 3);
    cr_assert_eq(turn_of(table, opened.profile, "right", &test_error), 2);
    cr_assert_eq(turn_of(table, opened.profile, "left", &test_error), 1);
    cr_assert_eq(turn_of(table, opened.profile, "base", &test_error), 0);
    cr_assert_eq(runs, 4);
    sim_close(&opened);
}

static void *ask_for_top(void *profile)
{
    cl_error error;
    return turn_of(table, profile, "top", &error) == 3 ? profile : NULL;
}

static void ask_on_many_threads(void)
{
    sim_profile opened = any_profile();
    pthread_t threads[8];
    for (size_t i = 0; i < CL_COUNT(threads); i++)
        cr_assert(!pthread_create(&threads[i], NULL, ask_for_top, opened.profile));
    for (size_t i = 0; i < CL_COUNT(threads); i++) {
        void *answered;
        cr_assert(!pthread_join(threads[i], &answered) && answered);
    }
    cr_assert_eq(runs, 4);
    sim_close(&opened);
}

Test(passes, each_runs_once_when_many_threads_ask)
{
    ask_on_many_threads();
}

Test(passes, each_runs_once_where_files_cannot_be_locked)
{
    cr_assert(!mkdir(scratch_path("run.db.results"), 0700));
    cr_assert(!mkdir(scratch_path("run.db.results/.base.lock"), 0700));
    ask_on_many_threads();
}

Test(passes, a_new_revision_or_a_damaged_result_runs_again)
{
    sim_profile opened = any_profile();
    cl_pass revised = *cl_pass_giving(table, "base");
    revised.revision++;
    const cl_pass *const later[] = {&revised, NULL};
    cr_assert_eq(turn_of(table, opened.profile, "base", &test_error), 0);
    cr_assert_eq(turn_of(later, opened.profile, "base", &test_error), 1);
    scratch_write("run.db.results/base.db", "rubbish", 7);
    cr_assert_eq(turn_of(later, opened.profile, "base", &test_error), 2);
    sim_close(&opened);
}

Test(passes, a_new_revision_of_what_it_needs_at_any_remove_runs_it_again)
{
    sim_profile opened = any_profile();
    cl_pass revised = *cl_pass_giving(table, "base");
    revised.revision++;
    const cl_pass *const later[] = {table[0], table[1], table[2], &revised, NULL};
    cr_assert_eq(turn_of(table, opened.profile, "top", &test_error), 3);
    cr_assert_eq(turn_of(later, opened.profile, "top", &test_error), 7);
    sim_close(&opened);
}

/* A pass that opened more would not be made again when that changed. */
Test(passes, each_real_one_opens_only_what_it_says_it_needs)
{
    for (const cl_pass *const *pass = cl_passes; *pass; pass++) {
        sim_profile opened = any_profile();
        char name[CL_RESULT_NAME_SIZE];
        cl_next_name(&(const char *){(*pass)->documents}, name);
        json_t *document = cl_document_get(opened.profile, name, NULL, &test_error);
        cr_assert(document, "%s", test_error.message);
        json_decref(document);
        cl_plan plan = {0};
        assert_ok(cl_plan_add(&plan, cl_passes, "clock", &test_error));
        assert_ok(cl_plan_add(&plan, cl_passes, name, &test_error));
        size_t stored = 0;
        for (const cl_pass *const *other = cl_passes; *other; other++)
            stored += cl_results_are_stored(opened.profile, *other, &CL_WHOLE_RUN, 0);
        cr_assert_eq(stored, plan.count, "%s", name);
        sim_close(&opened);
    }
}

Test(passes, a_failure_stops_what_needs_it_and_is_not_stored)
{
    sim_profile opened = any_profile();
    assert_fails(turn_of(table, opened.profile, "hopeful", &test_error), "it broke");
    assert_fails(turn_of(table, opened.profile, "broken", &test_error), "it broke");
    cr_assert_eq(runs, 2);
    sim_close(&opened);
}

Test(passes, a_cycle_and_an_unknown_result_are_refused_by_name)
{
    assert_fails(cl_plan_add(&(cl_plan){0}, table, "outside", &test_error),
                 "cycle: hen needs egg needs hen");
    assert_fails(cl_plan_add(&(cl_plan){0}, table, "orphan", &test_error), "\"lost\"");
    assert_fails(cl_plan_add(&(cl_plan){0}, table, "to", &test_error), "\"to\"");
}

Test(passes, the_real_ones_can_all_be_planned)
{
    cl_plan plan = {0};
    size_t count = 0;
    for (; cl_passes[count]; count++) {
        assert_ok(cl_plan_add(&plan, cl_passes, cl_passes[count]->fact, &test_error));
        assert_ok(cl_plan_add(&plan, cl_passes, cl_passes[count]->documents, &test_error));
    }
    cr_assert_eq(plan.count, count);
}
