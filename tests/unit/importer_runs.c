/* The rule for what a run is, on small traces in a scratch tree. */
#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/folders.h"
#include "importer/inputs.h"
#include "importer/runs/file_names.h"
#include "importer/runs/runs.h"
#include "tests/unit/scratch.h"

#define SECOND INT64_C(1000000) /* a trace's times are in microseconds */
#define NOON (1750000000 * SECOND)
#define RANK(rank, size) "\"distributedInfo\":{\"rank\":" #rank ",\"world_size\":" #size "},"
#define HOST(name) "\"host_name\":\"" name "\","

static cl_runs runs;
static cl_buffer text;

static void enter_scratch(void)
{
    assert_ok(cl_folder_make(scratch_path("top")) || chdir(scratch_path("top")));
}

static void forget(void)
{
    cl_runs_free(&runs);
    cl_buffer_free(&text);
    (void)cl_folder_remove(scratch_path("top"), &test_error);
    scratch_remove();
}

TestSuite(runs, .init = enter_scratch, .fini = forget);

static FILE *create(const char *path)
{
    char folder[256];
    (void)snprintf(folder, sizeof folder, "./%.*s", (int)(cl_file_name(path) - path), path);
    assert_ok(cl_folder_make(folder));
    FILE *file = fopen(path, "w");
    cr_assert(file);
    return file;
}

static void write_text(const char *path, const char *content)
{
    FILE *file = create(path);
    cr_assert(fputs(content, file) >= 0 && fclose(file) == 0);
}

/* `count` spans of a second each, with keys before and after them. */
static void write_spans(const char *path, const char *before, int pid, int64_t start, int count,
                        const char *after)
{
    FILE *file = create(path);
    (void)fprintf(file, "{%s\"traceEvents\":[", before);
    for (int i = 0; i < count; i++)
        (void)fprintf(file,
                      "%s{\"ph\":\"X\",\"name\":\"a\",\"pid\":%d,\"ts\":%" PRId64 ",\"dur\":1e6}",
                      i ? "," : "", pid, start + i * SECOND);
    (void)fprintf(file, "],%s\"traceName\":\"x\"}", after);
    cr_assert_eq(fclose(file), 0);
}

static void write_trace(const char *path, const char *keys, int pid, int64_t start)
{
    write_spans(path, keys, pid, start, 1, "");
}

/* Each run under the folder, as "name(node=file node=file) ". */
static const char *found_with(cl_run_search search)
{
    cl_runs_free(&runs);
    assert_ok(cl_runs_find(&(const char *){"."}, 1, &search, &runs, &test_error));
    text.size = 0;
    for (size_t i = 0; i < runs.list.count; i++) {
        const cl_inputs *inputs = runs.list.items[i].logs;
        cl_buffer_printf(&text, "%s(", runs.list.items[i].name);
        for (size_t log = 0; inputs && log < inputs->logs.count; log++)
            cl_buffer_printf(&text, "%s%" PRId64 "=%s", log ? " " : "",
                             inputs->logs.items[log].header.node, inputs->logs.items[log].path + 2);
        cl_buffer_add_text(&text, ") ");
    }
    return cl_buffer_text(&text);
}

static const char *found(void)
{
    return found_with((cl_run_search){0});
}

static void assert_why(size_t run, const char *part)
{
    cr_assert(strstr(runs.list.items[run].why, part), "%s", runs.list.items[run].why);
}

static const char *first_warning(size_t run)
{
    const cl_warnings *warnings = &runs.list.items[run].logs->warnings;
    return warnings->list.count ? warnings->list.items->code : "";
}

Test(runs, traces_with_no_ranks_and_no_shared_clock_are_apart)
{
    write_trace("size1.json", "", 1, 5);
    write_trace("size2.json", "", 2, 5);
    cr_assert_str_eq(found(), "size1(0=size1.json) size2(0=size2.json) ");
    assert_why(1, "size1.json is of another run: neither has a rank");
    cr_assert_str_eq(found_with((cl_run_search){.grouping = CL_GROUP_AS_ONE}),
                     "top(0=size1.json 1=size2.json) ");
    cr_assert_str_eq(runs.list.items->logs->warnings.list.items->code, "unrelated_logs");
}

Test(runs, processes_that_ran_together_are_one_run_but_one_process_twice_is_not)
{
    write_trace("job_a.json", "", 10, NOON);
    write_trace("job_b.json", "", 11, NOON + 100);
    write_trace("later.json", "", 12, NOON + 2 * SECOND);
    write_trace("later_again.json", "", 12, NOON + 2 * SECOND);
    cr_assert_str_eq(found(), "job(0=job_a.json 1=job_b.json) later(0=later.json) "
                              "later_again(0=later_again.json) ");
    assert_why(0, "different processes wrote them at one time");
}

Test(runs, a_long_trace_is_read_to_its_end_to_see_what_it_overlaps)
{
    write_spans("main.json", "", 1, NOON, 3000, "");
    write_trace("worker.json", "", 2, NOON + 2500 * SECOND);
    write_trace("next.json", "", 3, NOON + 3500 * SECOND);
    cr_assert_str_eq(found(), "main(0=main.json 1=worker.json) next(0=next.json) ");
}

Test(runs, each_folder_of_a_tree_of_captures_is_a_run)
{
    write_trace("iteration_10/rank0_trace.json", "", 1, NOON + 9 * SECOND);
    write_trace("iteration_10/rank1_trace.json", "", 2, NOON + 9 * SECOND);
    write_trace("iteration_5/rank0_trace.json", "", 1, NOON);
    write_trace("iteration_5/rank1_trace.json", "", 2, NOON);
    cr_assert_str_eq(found(),
                     "iteration_5(0=iteration_5/rank0_trace.json 1=iteration_5/rank1_trace.json) "
                     "iteration_10(0=iteration_10/rank0_trace.json "
                     "1=iteration_10/rank1_trace.json) ");
    cr_assert(runs.list.items->is_alone && runs.list.items->is_nested);
    cr_assert_str_eq(runs.list.items->folder, "./iteration_5");
}

Test(runs, captures_in_one_folder_pair_up_by_time_even_if_one_is_missing)
{
    write_trace("a.json", RANK(1, 2), 2, NOON);
    write_trace("b.json", RANK(0, 2), 1, NOON + 5 * SECOND);
    write_trace("c.json", RANK(1, 2), 2, NOON + 5 * SECOND);
    write_trace("d.json", RANK(1, 2), 2, NOON + 9 * SECOND);
    write_trace("e.json", RANK(0, 2), 1, NOON + 9 * SECOND);
    cr_assert_str_eq(found(), "a(1=a.json) b(0=b.json 1=c.json) d(0=e.json 1=d.json) ");
    assert_why(1, "both are of rank 1");
    cr_assert(runs.list.items[1].repeats_rank && !runs.list.items[1].is_alone);
}

Test(runs, where_times_tell_nothing_names_pair_the_ranks)
{
    write_trace("after_rank0.json", "", 1, 9);
    write_trace("after_rank1.json", "", 1, 1);
    write_trace("before_rank0.json", "", 1, 2);
    write_trace("before_rank1.json", "", 1, 3);
    cr_assert_str_eq(found(), "after(0=after_rank0.json 1=after_rank1.json) "
                              "before(0=before_rank0.json 1=before_rank1.json) ");
    found_with((cl_run_search){.grouping = CL_GROUP_APART});
    cr_assert_eq(runs.list.count, 4);
}

Test(runs, different_ranks_are_apart_if_their_jobs_or_their_times_differ)
{
    static const struct {
        const char *first, *second;
        int64_t later;
        size_t run_count;
        const char *warning;
    } cases[] = {
        {RANK(0, 2), RANK(1, 2), 0, 1, ""},
        {RANK(0, 2), RANK(1, 4), 0, 2, ""},
        {RANK(0, 2), "", 0, 2, ""},
        {RANK(0, 2), RANK(1, 2), 30 * SECOND, 1, "doubtful_run"},
        {RANK(0, 2), RANK(1, 2), 300 * SECOND, 1, "doubtful_run"},
        {RANK(0, 2), RANK(1, 2), -NOON + 5, 2, ""},
        {RANK(0, 2) HOST("a"), RANK(1, 2) HOST("a"), 30 * SECOND, 1, "doubtful_run"},
        {RANK(0, 2) HOST("a"), RANK(1, 2) HOST("a"), 3000 * SECOND, 2, ""},
        {RANK(0, 2) HOST("a"), RANK(1, 2) HOST("b"), 3600 * SECOND, 1, "doubtful_run"},
        {RANK(0, 2) HOST("a"), RANK(1, 2) HOST("b"), 200000 * SECOND, 2, ""},
    };
    for (size_t i = 0; i < CL_COUNT(cases); i++) {
        write_trace("a.json", cases[i].first, 1, NOON);
        write_trace("b.json", cases[i].second, 2, NOON + cases[i].later);
        const char *result = found();
        check(runs.list.count == cases[i].run_count, "case %zu: %s", i, result);
        check(runs.list.count > 1 || strcmp(first_warning(0), cases[i].warning) == 0, "case %zu",
              i);
    }
}

/* Two captures, on hosts whose clocks differ by just the time between them. */
static void write_skewed(const char *const paths[4], int64_t later)
{
    write_trace(paths[0], RANK(0, 2) HOST("a"), 1, NOON);
    write_trace(paths[1], RANK(1, 2) HOST("b"), 2, NOON + later);
    write_trace(paths[2], RANK(0, 2) HOST("a"), 1, NOON + later);
    write_trace(paths[3], RANK(1, 2) HOST("b"), 2, NOON + 2 * later);
}

Test(runs, names_outweigh_an_overlap_between_hosts)
{
    const char *const paths[] = {"x_rank0.json", "x_rank1.json", "y_rank0.json", "y_rank1.json"};
    for (int64_t later = 2 * SECOND; later < 9000 * SECOND; later *= 60) {
        write_skewed(paths, later);
        cr_assert_str_eq(found(), "x(0=x_rank0.json 1=x_rank1.json) "
                                  "y(0=y_rank0.json 1=y_rank1.json) ");
        cr_assert_str_eq(first_warning(1), later > 2 * SECOND ? "doubtful_run" : "");
    }
    assert_why(0, "one ends 120 minutes before another starts");
}

Test(runs, captures_at_the_same_intervals_pair_up_in_order)
{
    write_skewed((const char *[]){"a.json", "b.json", "c.json", "d.json"}, 3 * SECOND);
    cr_assert_str_eq(found(), "a(0=a.json 1=b.json) c(0=c.json 1=d.json) ");
    cr_assert_str_eq(first_warning(0), "doubtful_run");
}

Test(runs, a_folder_for_each_host_is_one_job_though_the_clocks_differ)
{
    write_skewed((const char *[]){"a/t/x_rank0.json", "b/t/x_rank1.json", "a/t/y_rank0.json",
                                  "b/t/y_rank1.json"},
                 5 * SECOND);
    cr_assert_str_eq(found(), "x(0=a/t/x_rank0.json 1=b/t/x_rank1.json) "
                              "y(0=a/t/y_rank0.json 1=b/t/y_rank1.json) ");
    cr_assert_str_eq(first_warning(0), "doubtful_run");
}

Test(runs, two_jobs_at_once_are_in_doubt_unless_names_pair_them)
{
    write_trace("a.json", RANK(0, 2), 1, NOON);
    write_trace("b.json", RANK(1, 2), 2, NOON);
    write_trace("c.json", RANK(0, 2), 3, NOON + 9);
    write_trace("d.json", RANK(1, 2), 4, NOON + 9);
    found();
    assert_why(1, "another log of rank 1 may be");
    cr_assert_str_eq(first_warning(0), "doubtful_run");
}

Test(runs, with_no_clock_ranks_in_names_are_in_doubt_if_they_skip_or_the_names_differ)
{
    write_trace("a/svd_rank8.json", "", 1, 5);
    write_trace("a/svd_rank16.json", "", 1, 5);
    write_trace("b/size_rank0.json", "", 1, 5);
    write_trace("b/clang_rank1.json", "", 1, 5);
    write_trace("c/job_rank0.json", "", 1, 5);
    write_trace("c/job_rank1.json", "", 1, 5);
    found();
    cr_assert_eq(runs.list.count, 3);
    for (size_t i = 0; i < 3; i++)
        cr_assert_str_eq(first_warning(i), i < 2 ? "doubtful_run" : "");
}

Test(runs, a_rank_does_not_depend_on_the_working_folder)
{
    write_trace("rank3/t.json", "", 1, 5);
    assert_ok(chdir("rank3"));
    cr_assert_eq(cl_rank_in_path("t.json"), 3);
    cr_assert_eq(cl_rank_in_path("./t.json"), 3);
}

Test(runs, ranks_in_folders_of_their_own_are_one_run_but_a_copy_of_a_run_is_another)
{
    write_trace("copy/rank0/trace.json", "", 1, 5);
    write_trace("copy/rank1/trace.json", "", 1, 5);
    write_trace("job/host_a/t.json", RANK(0, 2), 1, NOON);
    write_trace("job/host_b/t.json", RANK(1, 2), 1, NOON);
    write_trace("same/host_a/t.json", RANK(0, 2), 1, NOON);
    write_trace("same/host_b/t.json", RANK(1, 2), 1, NOON);
    cr_assert_str_eq(found(), "copy(0=copy/rank0/trace.json 1=copy/rank1/trace.json) "
                              "job(0=job/host_a/t.json 1=job/host_b/t.json) "
                              "same(0=same/host_a/t.json 1=same/host_b/t.json) ");
}

Test(runs, a_trace_beside_its_packed_copy_is_read_once)
{
    write_trace("t.json", "", 1, 5);
    write_trace("t.json.gz", "", 1, 5);
    cr_assert_str_eq(found(), "t(0=t.json) ");
    cr_assert_str_eq(runs.list.items->logs->warnings.list.items->code, "repeated_log");
}

Test(runs, a_rank_after_the_events_counts_and_outweighs_the_name)
{
    write_spans("3100.json", "", 3100, NOON, 1100, RANK(2, 3));
    write_spans("52000.json", "", 52000, NOON, 9000, RANK(0, 3));
    write_spans("rank7.json", "", 52001, NOON, 3, RANK(1, 3));
    cr_assert_str_eq(found(), "top(0=52000.json 1=rank7.json 2=3100.json) ");
}

Test(runs, a_name_gives_a_rank_only_with_the_word_in_that_sense)
{
    static const struct {
        const char *path;
        int64_t rank;
    } cases[] = {
        {"tp1_rank10.json", 10},          {"a/rank-3.json.gz", 3}, {"globalRank_2.json", 2},
        {"report_rank3.sqlite", 3},       {"rank4/trace.json", 4}, {"local_rank0_rank9.json", 9},
        {"pagerank_10.json", -1},         {"lora_rank8.json", -1}, {"frank2.json", -1},
        {"rank8_sweep/t.json", -1},       {"ranks.json", -1},      {"trace_3.json", -1},
        {"rank99999999999999999999", -1},
    };
    for (size_t i = 0; i < CL_COUNT(cases); i++)
        check(cl_rank_in_path(cases[i].path) == cases[i].rank, "%s", cases[i].path);
    write_trace("tp1_rank10.json", "", 1, 5);
    cr_assert_str_eq(found(), "tp1_rank10(10=tp1_rank10.json) ");
    cr_assert_eq(runs.list.items->logs->warnings.list.count, 0);
}

Test(runs, a_file_is_titled_after_itself_unless_its_name_says_nothing)
{
    write_trace("a/resnet.pt.trace.json", "", 1, 5);
    write_trace("b/trace_0.json", "", 1, 5);
    write_trace("c/model.json", "", 1, 5);
    write_trace("d/model.json", "", 1, 5);
    write_trace("e/trace1.json", "", 1, 5);
    write_trace("e/trace2.json", "", 1, 5);
    cr_assert_str_eq(found(), "resnet(0=a/resnet.pt.trace.json) b(0=b/trace_0.json) "
                              "c/model(0=c/model.json) d/model(0=d/model.json) "
                              "e/trace1(0=e/trace1.json) e/trace2(0=e/trace2.json) ");
}

Test(runs, links_make_no_loop_and_can_be_passed_by)
{
    write_trace("a/one.json", "", 1, 5);
    assert_ok(symlink("..", "a/up") || symlink("a/one.json", "two.json"));
    cr_assert_str_eq(found(), "two(0=two.json) one(0=a/one.json) ");
    cr_assert_str_eq(found_with((cl_run_search){.skips_links = true}), "one(0=a/one.json) ");
    cr_assert_str_eq(found_with((cl_run_search){.wants_one = true}), "two(0=two.json) ");
}

Test(runs, an_unreadable_file_is_listed_and_goes_with_the_only_run_beside_it)
{
    write_trace("a/one.json", "", 1, 5);
    write_text("a/lost.gz", "no log");
    write_text("a/notes.txt", "no log");
    write_text("b/lost.gz", "");
    cr_assert_str_eq(found(), "one(0=a/one.json) ");
    cr_assert_eq(runs.unread.count, 2);
    cr_assert(runs.unread.items[0].is_told && !runs.unread.items[1].is_told);
    cr_assert_str_eq(runs.unread.items[1].message, "./b/lost.gz: byte 0: the file is empty");
    cr_assert_eq(runs.list.items->files.count, 2);
}

Test(runs, a_later_search_sees_what_came_went_and_changed)
{
    cl_run_search search = {.examined = cl_examined_new()};
    write_trace("a.json", RANK(0, 2), 1, NOON);
    write_text("b.json", "{");
    cr_assert_str_eq(found_with(search), "a(0=a.json) ");
    write_trace("b.json", RANK(1, 2), 2, NOON);
    cr_assert_str_eq(found_with(search), "top(0=a.json 1=b.json) ");
    cr_assert_str_eq(found_with(search), "top(0=a.json 1=b.json) ");
    assert_ok(unlink("a.json"));
    cr_assert_str_eq(found_with(search), "b(1=b.json) ");
    cl_examined_free(search.examined);
}
