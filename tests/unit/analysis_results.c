/* Typed results, through a pass that has a column of every type. */
#include <criterion/criterion.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/folders.h"
#include "tests/unit/random.h"
#include "tests/unit/schedule_profile.h"
#include "tests/unit/scratch.h"

TestSuite(results, .fini = scratch_remove, .timeout = 120);

enum { ROWS = 40000 };

typedef struct {
    int64_t integer;
    int64_t time;
    int64_t id;
    double real;
    bool flag;
    const char *text;
    const char *optional;
    cl_kind kind;
} sample;

static const cl_result_column columns[] = {
    {"integer", CL_INTEGER_AT(sample, integer)},
    {"time", CL_TIME_AT(sample, time)},
    {"id", CL_ID_AT(sample, id)},
    {"real", CL_REAL_AT(sample, real)},
    {"flag", CL_FLAG_AT(sample, flag)},
    {"text", CL_TEXT_AT(sample, text)},
    {"optional", CL_OPTIONAL_TEXT_AT(sample, optional)},
    {"kind", CL_OPTIONAL_KIND_AT(sample, kind)},
    {0},
};

static const cl_result_table samples = {"samples", "", columns, false};

static sample sample_at(int64_t number)
{
    static const int64_t edges[] = {INT64_MIN, INT64_MAX, -1, 0, 1};
    static const char *const texts[] = {"", "it's", "\xff\n"};
    return (sample){edges[number % 5],
                    -number * 1000003,
                    number % 4,
                    (double)(number % 9) / 7,
                    number % 2,
                    texts[number % 3],
                    number % 2 ? NULL : "x",
                    (cl_kind)(number % (CL_KIND_COUNT + 1))};
}

static int runs;
static bool edits_profile;

static int write_samples(cl_pass_run *run, cl_error *error)
{
    runs++;
    for (int64_t number = 1; number <= (run->scope.start == INT64_MIN ? ROWS : 1); number++) {
        sample row = sample_at(number);
        cl_pass_add_row(run, &samples, &row);
        cl_pass_add_fact(run, 3 * number, -number);
    }
    if (edits_profile)
        cr_assert(!truncate(run->graph.profile->path, 1 << 24));
    return cl_pass_add_document(run, "samples", json_integer(run->scope.start), error);
}

static const cl_pass pass = {
    .name = "samples",
    .fact = "sample_ns",
    .documents = "samples",
    .tables = {&samples},
    .follows = CL_FOLLOWS_WINDOW,
    .run = write_samples,
};

static sim_profile any_profile(void)
{
    sim_run *run = sim_simulate(3, 20, false);
    sim_profile opened = sim_import(run, NULL);
    free(run);
    return opened;
}

static int open_samples(const sim_profile *opened, cl_scope scope, cl_results *results)
{
    static const cl_pass *const passes[] = {&pass, NULL};
    return cl_results_open_from(passes, opened->profile, "samples", &scope, 0, NULL, results,
                                &test_error);
}

static void check_rows(cl_results *results, int64_t first, int64_t last)
{
    for (int64_t number = first; number <= last; number++) {
        sample row;
        sample truth = sample_at(number);
        check(cl_results_row(results, &samples, number, &row, &test_error) == 1, "%s",
              test_error.message);
        check(row.integer == truth.integer && row.time == truth.time && row.id == truth.id &&
                  row.real == truth.real && row.flag == truth.flag && row.kind == truth.kind &&
                  !strcmp(row.text, truth.text) && !row.optional == !truth.optional,
              "row %" PRId64, number);
    }
}

Test(results, rows_and_facts_come_back_as_they_were_written)
{
    sim_profile opened = any_profile();
    cl_results results;
    assert_ok(open_samples(&opened, CL_WHOLE_RUN, &results));
    check_rows(&results, 1, ROWS);
    cr_assert_eq(cl_results_row(&results, &samples, ROWS + 1, &(sample){0}, &test_error), 0);
    uint64_t random = 1;
    for (int64_t i = 0; i < 20000; i++) {
        int64_t id = i < 10000 ? i : random_between(&random, 0, 4 * (int64_t)ROWS);
        int64_t value = 0;
        bool has_fact = id && id % 3 == 0 && id / 3 <= ROWS;
        check(cl_results_fact(&results, id, &value, &test_error) == has_fact &&
                  value == (has_fact ? -id / 3 : 0),
              "the fact of %" PRId64, id);
    }
    cl_results_close(&results);
    sim_close(&opened);
}

Test(results, a_file_that_is_cut_between_two_rows_is_made_again_once)
{
    sim_profile opened = any_profile();
    cl_results first;
    cl_results second;
    sample early;
    assert_ok(open_samples(&opened, CL_WHOLE_RUN, &first));
    assert_ok(open_samples(&opened, CL_WHOLE_RUN, &second));
    cr_assert_eq(cl_results_row(&first, &samples, 1, &early, &test_error), 1);
    cr_assert(!truncate(scratch_path("run.db.results/samples.db"), 100000));
    check_rows(&first, 2, ROWS);
    check_rows(&second, 1, ROWS);
    cr_assert_eq(runs, 2);
    cr_assert_str_eq(early.text, sample_at(1).text);
    cl_results_close(&first);
    cl_results_close(&second);
    sim_close(&opened);
}

static size_t count_files(const char *pattern)
{
    glob_t found;
    size_t count = glob(scratch_path(pattern), 0, NULL, &found) ? 0 : found.gl_pathc;
    globfree(&found);
    return count;
}

static int64_t start_seen(const sim_profile *opened, cl_scope scope)
{
    cl_results results;
    assert_ok(open_samples(opened, scope, &results));
    json_t *document = cl_results_document(&results, "samples", &test_error);
    int64_t start = json_integer_value(document);
    json_decref(document);
    cl_results_close(&results);
    return start;
}

Test(results, each_scope_that_a_pass_follows_has_its_own_and_few_are_kept)
{
    sim_profile opened = any_profile();
    cl_scope scope = CL_WHOLE_RUN;
    cr_assert_eq(start_seen(&opened, scope), INT64_MIN);
    for (scope.start = 1; scope.start <= 12; scope.start++) {
        scope.node_count = 0;
        cr_assert_eq(start_seen(&opened, scope), scope.start);
        scope.nodes = (const int64_t[]){1};
        scope.node_count = 1;
        cr_assert_eq(start_seen(&opened, scope), scope.start);
    }
    cl_scope all = {.start = opened.profile->start, .stop = opened.profile->stop};
    cr_assert_eq(start_seen(&opened, all), INT64_MIN);
    cr_assert_eq(runs, 13);
    cr_assert_eq(count_files("run.db.results/samples@*"), 8);
    sim_close(&opened);
}

Test(results, nothing_is_stored_from_a_profile_that_changed_under_the_pass)
{
    sim_profile opened = any_profile();
    cl_results results;
    edits_profile = true;
    cr_assert(open_samples(&opened, CL_WHOLE_RUN, &results) &&
              test_error.code == CL_PROFILE_CHANGED);
    cr_assert_eq(count_files("run.db.results/*"), 0);
    cl_results_close(&results);
    sim_close(&opened);
}

static void age_folder(const char *name, int days)
{
    struct timespec then = {.tv_sec = time(NULL) - (time_t)days * 24 * 3600};
    cr_assert(!utimensat(AT_FDCWD, scratch_path(name), (struct timespec[]){then, then}, 0));
}

static void leave_private_results(const char *own, const char *name, int days)
{
    cl_file_path folder = cl_file_path_join(own, name);
    cr_assert(!cl_folder_make(scratch_path(folder.text)));
    scratch_write(cl_file_path_join(folder.text, "samples.db").text, "", 0);
    age_folder(folder.text, days);
}

Test(results, private_ones_go_when_they_have_not_been_used_for_a_week)
{
    sim_profile opened = any_profile();
    cl_memory_configure(0, scratch_folder());
    char own[64];
    (void)snprintf(own, sizeof own, "critline-results-%ju", (uintmax_t)geteuid());
    leave_private_results(own, "old.results", 8);
    leave_private_results(own, "recent.results", 6);
    cr_assert(!unlink(scratch_path("run.db")));
    start_seen(&opened, CL_WHOLE_RUN);
    cr_assert_eq(count_files("critline-results-*/old.results"), 0);
    cr_assert_eq(count_files("critline-results-*/*/samples.db"), 2);

    /* Reading counts as use. */
    char used[256];
    (void)snprintf(used, sizeof used, "%s/%s.results", own, opened.profile->content_key);
    age_folder(used, 8);
    start_seen(&opened, CL_WHOLE_RUN);
    struct stat status;
    cr_assert(runs == 1 && !stat(scratch_path(used), &status));
    cr_assert_gt(status.st_mtime, time(NULL) - 3600);
    sim_close(&opened);
}

Test(results, go_beside_a_profile_even_if_a_copy_has_left_private_ones)
{
    sim_profile opened = any_profile();
    cl_memory_configure(0, scratch_folder());
    cl_file_path away = cl_file_path_join(scratch_folder(), "away.db");
    cr_assert(!rename(scratch_path("run.db"), away.text));
    start_seen(&opened, CL_WHOLE_RUN);
    cr_assert_eq(count_files("critline-results-*/*/samples.db"), 1);
    cr_assert(!rename(away.text, scratch_path("run.db")));
    start_seen(&opened, CL_WHOLE_RUN);
    cr_assert_eq(count_files("run.db.results/samples.db"), 1);
    sim_close(&opened);
}
