/* The statistics that other passes read, and distributions at their extremes. */
#include <criterion/criterion.h>

#include "analysis/statistics/statistics.h"
#include "tests/unit/schedule_profile.h"
#include "tests/unit/scratch.h"

TestSuite(statistics, .fini = scratch_remove, .timeout = 120);

/* Tasks of 10, 20 … 1000 ns. */
static void feed_steps(cl_part *part)
{
    cl_style style = {.kind = CL_KIND_TASK, .name = cl_part_plain_name(part, "step")};
    style.track = sim_add_track(part, CL_TRACK_PROCESSOR);
    for (int64_t i = 1; i <= 100; i++)
        cl_part_add(part, cl_part_style(part, style), 2000 * i, 2010 * i, 0, NULL);
}

Test(statistics, a_name_has_one_row_for_all_nodes)
{
    sim_profile opened = sim_import_parts(2, feed_steps, CL_CLOCK_ALIGNED);
    cl_statistics found;
    assert_ok(cl_statistics_get(opened.profile, &CL_WHOLE_RUN, NULL, &found, &test_error));
    cr_assert_eq(found.rows.count, 1);
    const cl_statistic *row = &found.rows.items[0];
    cr_assert(row->kind == CL_KIND_TASK && strcmp(row->name, "step") == 0);
    const int64_t figures[][2] = {
        {row->sums.count, 200}, {row->sums.total, 101000}, {row->sums.self, 101000},
        {row->sums.waiting, 0}, {row->mean, 505},          {row->deviation, 289},
        {row->min, 10},         {row->p50, 500},           {row->p90, 900},
        {row->p99, 990},        {row->max, 1000},
    };
    for (size_t i = 0; i < CL_COUNT(figures); i++)
        cr_assert_eq(figures[i][0], figures[i][1], "figure %zu", i);
    cl_statistics_free(&found);
    sim_close(&opened);
}

Test(statistics, a_cancelled_region_fails)
{
    sim_profile opened = sim_import_parts(1, feed_steps, CL_CLOCK_ALIGNED);
    cl_progress progress = {.cancelled = true};
    cl_census census;
    assert_fails(cl_census_take(opened.reader, &CL_WHOLE_RUN, (cl_census_lines){0}, &progress,
                                &census, &test_error),
                 "cancelled");
    cl_census_free(&census);
    sim_close(&opened);
}

Test(statistics, a_small_deviation_of_huge_values_is_exact)
{
    cl_distribution set = {0};
    for (int i = 0; i < 10000; i++)
        check(!cl_distribution_add(&set, CL_MAX_TIME + (i % 2 ? 7 : -7)), "no memory");
    cr_assert_eq(cl_distribution_mean(&set), CL_MAX_TIME);
    cr_assert_eq(cl_distribution_deviation(&set), 7);
    cr_assert_eq(cl_distribution_percentile(&set, 99), CL_MAX_TIME + 7);
    cl_distribution_free(&set);
}

Test(statistics, a_merge_gives_the_same_wherever_the_values_were_split)
{
    enum { COUNT = 2 * CL_EXACT_VALUES };
    static const int splits[] = {0, 1, CL_EXACT_VALUES, CL_EXACT_VALUES + 1, COUNT - 1, COUNT};
    cl_histogram histograms[CL_COUNT(splits)];
    int64_t medians[CL_COUNT(splits)];
    for (size_t i = 0; i < CL_COUNT(splits); i++) {
        cl_distribution parts[2] = {0};
        for (int64_t value = 0; value < COUNT; value++)
            check(!cl_distribution_add(&parts[value >= splits[i]], value * value), "no memory");
        cr_assert_eq(cl_distribution_merge(&parts[0], &parts[1]), 0);
        cl_distribution_histogram(&parts[0], &histograms[i]);
        medians[i] = cl_distribution_percentile(&parts[0], 50);
        cr_assert(medians[i] == medians[0] &&
                  memcmp(&histograms[i], &histograms[0], sizeof *histograms) == 0);
        cl_distribution_free(&parts[0]);
        cl_distribution_free(&parts[1]);
    }
}
