/* One offset for each rank's clock, so that nothing ends before what it needed was posted. */
#include <stdlib.h>

#include "base/text.h"
#include "importer/ranks/exchange.h"

void ranks_order_clocks(cl_exchange *exchange, ranks_place earlier, ranks_place later)
{
    const cl_completion *end = ranks_completion(exchange, later);
    if (!end || earlier.rank == later.rank)
        return;
    int64_t latency = end->stop - ranks_side(exchange, earlier)->posted;
    exchange->any_early |= latency < 0;
    uint64_t pair = (uint64_t)earlier.rank << 32 | later.rank;
    uint32_t number = cl_map_get(&exchange->link_numbers, pair);
    if (number) {
        cl_clock_link *link = &exchange->links.items[number - 1];
        link->latency = CL_MIN(link->latency, latency);
        return;
    }
    exchange->failed |=
        cl_vec_push(&exchange->links, (cl_clock_link){earlier.rank, later.rank, latency}) ||
        cl_map_put(&exchange->link_numbers, pair, (uint32_t)exchange->links.count);
}

int ranks_align_clocks(cl_exchange *exchange, cl_error *error)
{
    if (!exchange->any_early)
        return 0;
    size_t count = exchange->ranks.count;
    int64_t *offsets = calloc(count, sizeof *offsets);
    if (!offsets)
        return cl_fail_memory(error);
    int status =
        cl_clock_solve(exchange->links.items, exchange->links.count, offsets, count, error);
    int64_t least = offsets[0];
    int64_t most = offsets[0];
    for (size_t i = 0; i < count && !status; i++) {
        ranks_rank *rank = &exchange->ranks.items[i];
        rank->offset = rank->part->offset = offsets[i];
        least = CL_MIN(least, offsets[i]);
        most = CL_MAX(most, offsets[i]);
    }
    free(offsets);
    if (most > least)
        cl_warn(exchange->warnings, "clock_offsets", 1,
                "the ranks' clocks differ by up to %s, to judge by messages and collectives; waits "
                "are worked out with those offsets",
                cl_duration_text(most - least).text);
    return status;
}
