/* One offset for each rank's clock. Members leave a collective at about one instant, which gives a
 * first estimate. That is then moved as little as it takes for nothing to end before what it needed
 * was posted. Centring it would hide half of the lead of a rank that is always early. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "importer/ranks/exchange.h"

enum {
    MOST_EXITS = 512,
    FEWEST_EXITS = 3, /* to overrule clocks that contradict nothing */
    LONGEST_TRANSIT_NS = 50000,
};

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

void ranks_compare_exits(cl_exchange *exchange, ranks_place first, ranks_place other,
                         int64_t inside)
{
    ranks_rank *rank = &exchange->ranks.items[other.rank];
    const cl_completion *first_end = ranks_completion(exchange, first);
    const cl_completion *own_end = ranks_completion(exchange, other);
    if (first.rank == other.rank || !first_end || !own_end)
        return;
    if (!rank->exits.count || first.rank < rank->compared_with) {
        rank->exits.count = 0;
        rank->compared_with = first.rank;
    }
    if (first.rank == rank->compared_with && rank->exits.count < MOST_EXITS)
        exchange->failed |=
            cl_vec_push(&rank->exits, (ranks_exit){first_end->stop - own_end->stop, inside}) != 0;
}

static bool share_host(const cl_part *a, const cl_part *b)
{
    if (a->sides.clock && a->sides.clock == b->sides.clock)
        return true;
    return a->host && b->host &&
           strcmp(cl_intern_get(&a->texts, a->host), cl_intern_get(&b->texts, b->host)) == 0;
}

/* How far the clock of the rank that it is compared with is ahead of this one's. Clocks that
 * contradict nothing are believed, unless the exits differ by more than a collective can explain.
 */
static int64_t estimate_lead(const cl_exchange *exchange, const ranks_rank *rank)
{
    size_t count = rank->exits.count;
    int64_t times[MOST_EXITS];
    for (size_t i = 0; i < count; i++)
        times[i] = rank->exits.items[i].lead;
    int64_t lead = ranks_median(times, count);
    for (size_t i = 0; i < count; i++)
        times[i] = llabs(times[i] - lead);
    int64_t spread = ranks_median(times, count);
    for (size_t i = 0; i < count; i++)
        times[i] = rank->exits.items[i].inside;
    bool is_clear = llabs(lead) / 4 > spread + ranks_median(times, count) / 2;
    if (exchange->any_early)
        return is_clear ? lead : 0;
    bool has_own_clock = !share_host(rank->part, exchange->ranks.items[rank->compared_with].part);
    return is_clear && has_own_clock && count >= FEWEST_EXITS ? lead : 0;
}

static int64_t within_times(int64_t offset)
{
    return CL_MAX(CL_MIN(offset, CL_MAX_TIME / 2), -CL_MAX_TIME / 2);
}

static void estimate_offsets(cl_exchange *exchange)
{
    ranks_rank *ranks = exchange->ranks.items;
    for (ranks_rank *rank = ranks; rank < ranks + exchange->ranks.count; rank++) {
        if (rank->exits.count)
            rank->offset =
                within_times(ranks[rank->compared_with].offset + estimate_lead(exchange, rank));
    }
    for (size_t i = 0; i < exchange->links.count; i++) {
        cl_clock_link *link = &exchange->links.items[i];
        link->latency += ranks[link->receiver].offset - ranks[link->sender].offset;
    }
}

int ranks_align_clocks(cl_exchange *exchange, cl_error *error)
{
    size_t count = exchange->ranks.count;
    int64_t *moves = calloc(count, sizeof *moves);
    if (!moves)
        return cl_fail_memory(error);
    estimate_offsets(exchange);
    int status = cl_clock_solve(exchange->links.items, exchange->links.count, LONGEST_TRANSIT_NS,
                                moves, count, error);
    int64_t least = 0;
    int64_t most = 0;
    for (size_t i = 0; i < count && !status; i++) {
        ranks_rank *rank = &exchange->ranks.items[i];
        rank->offset = rank->part->offset = within_times(rank->offset + moves[i]);
        least = CL_MIN(least, rank->offset);
        most = CL_MAX(most, rank->offset);
    }
    free(moves);
    if (most > least)
        cl_warn(exchange->warnings, "clock_offsets", 1,
                "the ranks' clocks differ by up to %s, to judge by messages and collectives; waits "
                "are worked out with those offsets",
                cl_duration_text(most - least).text);
    return status;
}
