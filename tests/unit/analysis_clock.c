#include <criterion/criterion.h>
#include <inttypes.h>

#include "analysis/machine/clock.h"
#include "base/vec.h"
#include "tests/unit/random.h"
#include "tests/unit/scratch.h"

enum { MOST_NODES = 4, MOST_LATENCY = 4, MOST_OFFSET = (MOST_NODES - 1) * MOST_LATENCY };

static int64_t violation(const cl_clock_link *links, size_t count, const int64_t *offsets)
{
    int64_t worst = 0;
    for (const cl_clock_link *link = links; link < links + count; link++)
        worst = CL_MAX(worst, offsets[link->sender] - offsets[link->receiver] - link->latency);
    return worst;
}

static int64_t least_violation(const cl_clock_link *links, size_t count)
{
    int64_t least = INT64_MAX;
    int64_t offsets[MOST_NODES] = {0};
    for (offsets[1] = -MOST_OFFSET; offsets[1] <= MOST_OFFSET; offsets[1]++) {
        for (offsets[2] = -MOST_OFFSET; offsets[2] <= MOST_OFFSET; offsets[2]++) {
            for (offsets[3] = -MOST_OFFSET; offsets[3] <= MOST_OFFSET; offsets[3]++)
                least = CL_MIN(least, violation(links, count, offsets));
        }
    }
    return least;
}

Test(clock, the_worst_violation_is_the_least_that_any_offsets_give)
{
    uint64_t random = 1;
    for (int trial = 0; trial < 400; trial++) {
        cl_clock_link links[MOST_NODES * MOST_NODES];
        size_t count = 0;
        for (size_t pair = 0; pair < CL_COUNT(links); pair++) {
            cl_clock_link link = {pair / MOST_NODES, pair % MOST_NODES,
                                  random_between(&random, -MOST_LATENCY, MOST_LATENCY)};
            if (link.sender != link.receiver && random_between(&random, 0, 3) <= trial % 4)
                links[count++] = link;
        }
        int64_t offsets[MOST_NODES];
        check(!cl_clock_solve(links, count, INT64_MAX, offsets, MOST_NODES, &test_error),
              "it failed");
        check(!offsets[0] && violation(links, count, offsets) == least_violation(links, count),
              "trial %d leaves %" PRId64, trial, violation(links, count, offsets));
    }
}

Test(clock, clocks_that_agree_with_every_message_are_left_alone)
{
    const cl_clock_link links[] = {{0, 1, 0}, {1, 0, 900}};
    int64_t offsets[] = {7, 7};
    assert_ok(cl_clock_solve(links, CL_COUNT(links), INT64_MAX, offsets, 2, &test_error));
    cr_assert(offsets[0] == 0 && offsets[1] == 0);
}

Test(clock, a_large_ring_of_skewed_clocks_is_left_with_no_violation)
{
    enum { NODES = 200, LATENCY = 1000 };
    uint64_t random = 1;
    int64_t skews[NODES];
    int64_t offsets[NODES];
    cl_clock_link links[2 * NODES];
    for (size_t i = 0; i < NODES; i++)
        skews[i] = random_between(&random, -5000000, 5000000);
    for (size_t i = 0; i < NODES; i++) {
        size_t next = (i + 1) % NODES;
        links[2 * i] = (cl_clock_link){i, next, LATENCY + skews[next] - skews[i]};
        links[2 * i + 1] = (cl_clock_link){next, i, LATENCY + skews[i] - skews[next]};
    }
    assert_ok(cl_clock_solve(links, CL_COUNT(links), INT64_MAX, offsets, NODES, &test_error));
    cr_assert_eq(violation(links, CL_COUNT(links), offsets), 0);
}
