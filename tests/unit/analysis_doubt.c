/* Which steps of a path are stalls, blind or unsure. */
#include <criterion/criterion.h>
#include <inttypes.h>

#include "tests/unit/schedule_profile.h"
#include "tests/unit/scratch.h"

/* A plan leaves out the zeros at the end of each row. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

TestSuite(doubt, .fini = scratch_remove, .timeout = 60);

enum { MS = 1000, TRACKS = 3, MOST_WORK = 80 };

/* Times are in microseconds. Work is numbered from 1, in order, and has a name of one letter. */
typedef struct {
    const char *name;
    int64_t start;
    int64_t stop;
    int after; /* the work that it waited for */
    int track;
    int node;
    cl_kind kind; /* 0 for a task */
} work;

static const work *planned;
static const char *visible_waits;

static void feed(cl_part *part)
{
    uint32_t tracks[TRACKS] = {0};
    for (const work *own = planned; own->name; own++) {
        if (own->node != part->node)
            continue;
        cl_style style = {.kind = own->kind ? own->kind : CL_KIND_TASK};
        if (!tracks[own->track])
            tracks[own->track] = sim_add_track(
                part, own->kind == CL_KIND_COPY ? CL_TRACK_CHANNEL : CL_TRACK_PROCESSOR);
        style.track = tracks[own->track];
        style.name = cl_part_plain_name(part, own->name);
        cl_launch launch = {CL_NO_TIME, CL_NO_TIME,
                            .precondition = cl_part_key(part, (uint64_t)own->after)};
        uint32_t item = cl_part_add(part, cl_part_style(part, style), own->start * 1000,
                                    own->stop * 1000, 0, &launch);
        cl_part_define(part, cl_part_key(part, (uint64_t)(own - planned) + 1), item);
    }
    if (visible_waits)
        cl_part_declare(part, &(cl_trait){CL_TRAIT_VISIBLE_WAITS, .value = visible_waits}, 1);
}

static cl_visit list_if_unexplained(void *text, const cl_step *step)
{
    if (!cl_step_is_explained(step))
        cl_buffer_printf(text, "%s %" PRId64 "-%" PRId64 "; ",
                         step->doubt ? cl_doubt_words[step->doubt] : step->name,
                         step->start / 1000 / MS, step->stop / 1000 / MS);
    return CL_CONTINUE;
}

/* `expected` lists the steps that are not explained, in milliseconds. */
static void expect_path(const work *plan, const char *waits, int64_t end_id, const char *expected)
{
    int nodes = 1;
    for (const work *own = plan; own->name; own++)
        nodes = CL_MAX(nodes, own->node + 1);
    planned = plan;
    visible_waits = waits;
    sim_profile opened = sim_import_parts(nodes, feed, CL_CLOCK_RAW);
    cl_path path;
    assert_ok(cl_path_open(&path, opened.reader, &CL_WHOLE_RUN, end_id, NULL, &test_error));
    for (cl_path_scope scope = 0; scope < CL_PATH_SCOPES; scope++) {
        cl_buffer text = {0};
        assert_ok(cl_path_steps(&path, scope, INT64_MIN, list_if_unexplained, &text, &test_error));
        cr_expect_str_eq(cl_buffer_text(&text), expected);
        cl_buffer_free(&text);
    }
    cl_path_close(&path);
    uint64_t random = 1;
    json_decref(sim_check_path(&opened, end_id, &random));
    sim_close(&opened);
}

#define PLAN(...) ((const work[]){__VA_ARGS__, {0}})
#define EXPECT(waits, expected, ...) expect_path(PLAN(__VA_ARGS__), waits, 0, expected)

/* Twenty pieces of 100 ms, each after the one before; the last follows a gap of its own length. */
static void expect_chain(cl_kind kind, int64_t usual_gap, int64_t last_gap, const char *expected)
{
    work plan[MOST_WORK] = {{"a", 0, 100 * MS}};
    for (int i = 1; i < 20; i++) {
        int64_t start = plan[i - 1].stop + (i == 19 ? last_gap : usual_gap);
        plan[i] = (work){"a", start, start + 100 * MS, i, .kind = i == 18 ? kind : 0};
    }
    expect_path(plan, NULL, 0, expected);
}

Test(doubt, a_stall_is_far_longer_than_the_usual_gap)
{
    expect_chain(CL_KIND_TASK, 10, 9 * MS, "");
    expect_chain(CL_KIND_TASK, 10, 60 * MS, "stall 1900-1960; ");
    expect_chain(CL_KIND_META_TASK, 10, 60 * MS, "stall 1900-1960; ");
    expect_chain(CL_KIND_TASK, 60 * MS, 100 * MS, "");
    expect_chain(CL_KIND_TASK, 10 * MS, 500 * MS, "stall 2080-2580; ");
}

/* Every fifth of the gaps is slow. */
static void expect_uneven(int64_t slow_gap, int64_t last_gap, int stalls)
{
    work plan[MOST_WORK] = {{"a", 0, 100 * MS}};
    cl_buffer expected = {0};
    for (int i = 1; i <= 69; i++) {
        int64_t gap = i % 5 ? 10 : slow_gap;
        int64_t start = plan[i - 1].stop + (i == 69 ? last_gap : gap);
        plan[i] = (work){"a", start, start + 100 * MS, i};
        if (i == 69 ? stalls > 0 : stalls > 1 && i % 5 == 0)
            cl_buffer_printf(&expected, "stall %" PRId64 "-%" PRId64 "; ", plan[i - 1].stop / MS,
                             start / MS);
    }
    expect_path(plan, NULL, 0, cl_buffer_text(&expected));
    cl_buffer_free(&expected);
}

Test(doubt, noise_hides_short_stalls_but_many_stalls_are_not_noise)
{
    expect_uneven(10, 60 * MS, 1);
    expect_uneven(5 * MS, 60 * MS, 0);
    expect_uneven(5 * MS, 150 * MS, 1);
    expect_uneven(60 * MS, 60 * MS, 14);
}

Test(doubt, a_lone_gap_is_not_its_own_measure)
{
    EXPECT(NULL, "stall 100-400; ", {"a", 0, 100 * MS}, {"b", 400 * MS, 500 * MS, 1});
    EXPECT(NULL, "", {"a", 0, 100}, {"b", 400, 500, 1});
}

Test(doubt, a_wait_for_a_busy_channel_is_no_stall)
{
    const work copy = {"c", 400 * MS, 500 * MS, 1, 1, .kind = CL_KIND_COPY};
    EXPECT(NULL, "stall 100-400; ", {"a", 0, 100 * MS}, copy);
    EXPECT(NULL, "", {"a", 0, 100 * MS}, copy, {"d", 0, 400 * MS, 0, 1, .kind = CL_KIND_COPY});
}

Test(doubt, the_path_is_blind_while_unlinked_work_runs)
{
    const work path = {"a", 0, 100 * MS};
    EXPECT(NULL, "blind 20-60; ", path, {"b", 20 * MS, 60 * MS, 0, 1});
    EXPECT(NULL, "blind 20-70; blind 80-90; ", path, {"b", 20 * MS, 60 * MS, 0, 1},
           {"c", 30 * MS, 70 * MS, 0, 2}, {"d", 80 * MS, 90 * MS, 0, 1});
    EXPECT(NULL, "blind 20-60; ", path, {"b", 20 * MS, 60 * MS, .node = 1});
    EXPECT(NULL, "", path, {"b", 20 * MS, 60 * MS, 0, 1, .kind = CL_KIND_META_TASK});
}

Test(doubt, work_is_linked_until_the_last_edge_that_leaves_its_track)
{
    const work first = {"a", 0, 50 * MS};
    const work last = {"z", 50 * MS, 100 * MS, 3};
    EXPECT(NULL, "", first, {"b", 0, 10 * MS, 0, 1}, {"c", 20 * MS, 40 * MS, 2, 2}, last);
    EXPECT(NULL, "blind 60-90; ", first, {"b", 0, 10 * MS, 0, 1}, {"c", 20 * MS, 40 * MS, 0, 1},
           last, {"d", 60 * MS, 90 * MS, 0, 1});
}

Test(doubt, an_edge_into_the_middle_of_running_is_no_link)
{
    EXPECT(NULL, "blind 20-60; ", {"a", 0, 100 * MS, 2}, {"b", 20 * MS, 60 * MS, 0, 1});
}

Test(doubt, a_log_that_shows_the_waits_is_not_blind)
{
    const work path = {"a", 0, 100 * MS};
    const work thread = {"b", 10 * MS, 20 * MS, 0, 1};
    const work kernel = {"k", 30 * MS, 40 * MS, 0, 2, .kind = CL_KIND_KERNEL};
    const work rank = {"r", 50 * MS, 60 * MS, .node = 1};
    EXPECT(CL_WAITS_FOR_ANYTHING, "", path, thread, kernel, rank);
    EXPECT(CL_WAITS_FOR_DEVICES, "blind 10-20; blind 50-60; ", path, thread, kernel, rank);
    EXPECT(CL_WAITS_FOR_RANKS, "blind 10-20; blind 30-40; ", path, thread, kernel, rank);
}

Test(doubt, a_kernel_waits_for_no_thread_of_its_own_rank)
{
    const work kernel = {"k", 0, 100 * MS, .kind = CL_KIND_KERNEL};
    EXPECT(NULL, "", kernel, {"b", 20 * MS, 60 * MS, 0, 1});
    EXPECT(NULL, "blind 20-60; ", kernel, {"b", 20 * MS, 60 * MS, .node = 1});
}

Test(doubt, a_chosen_end_is_blind_only_to_work_that_the_run_never_joins_it_to)
{
    const work first = {"a", 0, 50 * MS};
    const work other = {"b", 10 * MS, 40 * MS, 0, 1};
    const int64_t other_id = 3;
    expect_path(PLAN(first, other, {"z", 50 * MS, 100 * MS, 2}), NULL, other_id, "unknown 0-10; ");
    expect_path(PLAN(first, other, {"z", 50 * MS, 100 * MS, 1}), NULL, other_id,
                "unknown 0-10; blind 10-40; ");
}

Test(doubt, steps_before_a_long_unknown_gap_are_unsure_back_to_where_they_ran_alone)
{
    const work first = {"a", 0, 1000 * MS};
    const work last = {"z", 1100 * MS, 1200 * MS};
    EXPECT(CL_WAITS_FOR_ANYTHING, "unknown 1000-1100; ", first, last);
    EXPECT(CL_WAITS_FOR_ANYTHING, "unsure 600-1000; unknown 1000-1100; ", first, last,
           {"b", 100 * MS, 200 * MS, 0, 1}, {"c", 600 * MS, 1090 * MS, 0, 1});
    EXPECT(CL_WAITS_FOR_ANYTHING, "unknown 1000-1100; ", first, last,
           {"b", 100 * MS, 200 * MS, 0, 1});
}

Test(doubt, a_short_unknown_gap_casts_a_short_doubt)
{
    const work first = {"a", 0, 5000 * MS};
    const work beside = {"b", 0, 5000 * MS, 0, 1};
    EXPECT(CL_WAITS_FOR_ANYTHING, "unsure 3000-5000; unknown 5000-5100; ", first, beside,
           {"z", 5100 * MS, 5200 * MS});
    EXPECT(CL_WAITS_FOR_ANYTHING, "unknown 5000-5001; ", first, beside,
           {"z", 5001 * MS, 5200 * MS});
}
