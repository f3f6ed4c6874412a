/* Most MPIs move a large message, or a collective, on only while a rank is inside one of their
 * calls. So a rank that posts its side and then works keeps the others waiting until it returns to
 * MPI. A log does not say whether its MPI is of that sort, so each wait is judged by its times. */
#include "base/sort.h"
#include "importer/ranks/exchange.h"

enum {
    LEAST_ABSENCE_NS = 20000, /* a shorter one is the usual time between two calls */
    MOST_CALLS = 16,          /* that are looked at, back from the peer's completion */
};

/* Whether the side was left to complete in a later call. One that is polled for is never left. */
static bool was_left(const cl_exchange *exchange, ranks_place place)
{
    const cl_completion *done = ranks_completion(exchange, place);
    return done && done->call != ranks_side(exchange, place)->call && !done->first_poll;
}

/* The peer's completion that ended its longest absence from MPI between two of its own times, or 0.
 * A transfer that went on meanwhile would hardly end so soon after that. */
static uint32_t find_return(const cl_exchange *exchange, ranks_place peer, int64_t since,
                            int64_t until)
{
    const cl_completion *calls = exchange->ranks.items[peer.rank].part->sides.completions.items;
    uint32_t found = 0;
    int64_t longest = LEAST_ABSENCE_NS;
    uint32_t number = ranks_side(exchange, peer)->done;
    for (int i = 0; i < MOST_CALLS && number && calls[number].start > since; i++, number--) {
        const cl_completion *call = &calls[number];
        int64_t absence = call->start - (number > 1 ? CL_MAX(call[-1].stop, since) : since);
        if (call->start <= until && !call->first_poll && absence > longest) {
            found = number;
            longest = absence;
        }
    }
    return found && longest / 2 > until - calls[found].start ? found : 0;
}

static void await_return(cl_exchange *exchange, ranks_place waiter, ranks_place peer)
{
    const cl_completion *own = ranks_completion(exchange, waiter);
    const ranks_outcome *outcome = ranks_outcome_of(exchange, waiter);
    if (!own || !outcome->awaits || outcome->is_guessed || waiter.rank == peer.rank ||
        !was_left(exchange, peer))
        return;
    int64_t shift = ranks_offset(exchange, waiter) - ranks_offset(exchange, peer);
    uint32_t done = ranks_side(exchange, waiter)->done;
    int64_t since = exchange->ranks.items[waiter.rank].waits_end.items[done];
    uint32_t number = find_return(exchange, peer, since + shift, own->stop + shift);
    if (!number)
        return;
    ranks_rank *absent = &exchange->ranks.items[peer.rank];
    ranks_return found = {absent->part->sides.completions.items[number].start, waiter.index,
                          peer.rank, number,
                          .is_for_collective = ranks_side(exchange, waiter)->sort == CL_COLLECTIVE};
    exchange->failed |= cl_vec_push(&exchange->ranks.items[waiter.rank].awaited_returns, found) ||
                        cl_vec_push(&absent->own_returns, found);
}

/* Which members a rank exchanges with is the library's choice. It is taken to be the one that
 * returned last before the rank was done. */
static void await_members(cl_exchange *exchange, const ranks_entry *members, size_t count)
{
    cl_pairs returns = {0}; /* the aligned time, and the member */
    for (size_t i = 0; i < count && !exchange->failed; i++) {
        ranks_place place = members[i].place;
        if (!was_left(exchange, place))
            continue;
        int64_t time = ranks_completion(exchange, place)->start + ranks_offset(exchange, place);
        exchange->failed |= cl_vec_push(&returns, (cl_pair){time, (int64_t)i}) != 0;
    }
    exchange->failed |= returns.count && cl_sort_pairs(returns.items, returns.count);
    for (size_t i = 0; i < count && returns.count && !exchange->failed; i++) {
        const cl_completion *own = ranks_completion(exchange, members[i].place);
        if (!own)
            continue;
        int64_t done = own->stop + ranks_offset(exchange, members[i].place);
        size_t before = cl_pairs_lower_bound(returns.items, returns.count, done + 1);
        if (before)
            await_return(exchange, members[i].place,
                         members[returns.items[before - 1].value].place);
    }
    cl_vec_free(&returns);
}

static void await_peers(cl_exchange *exchange, uint32_t position)
{
    const ranks_rank *rank = &exchange->ranks.items[position];
    for (uint32_t i = 0; i < rank->outcomes.count && !exchange->failed; i++) {
        const ranks_outcome *outcome = &rank->outcomes.items[i];
        if (outcome->awaits && rank->part->sides.list.items[i].sort != CL_COLLECTIVE)
            await_return(exchange, (ranks_place){position, i}, outcome->awaited);
    }
}

/* Only the time after a call's last awaited posting is in need of a cause. */
static void find_ends_of_waits(cl_exchange *exchange, ranks_rank *rank)
{
    const cl_sides *sides = &rank->part->sides;
    exchange->failed |= cl_vec_resize(&rank->waits_end, sides->completions.count) != 0;
    for (size_t done = 1; done < sides->completions.count && !exchange->failed; done++)
        rank->waits_end.items[done] = sides->completions.items[done].start;
    for (size_t i = 0; i < rank->outcomes.count && !exchange->failed; i++) {
        const ranks_outcome *outcome = &rank->outcomes.items[i];
        uint32_t done = sides->list.items[i].done;
        if (!done || !outcome->awaits)
            continue;
        int64_t met = outcome->awaited_at + ranks_shift_from(exchange, outcome->awaited.rank, rank);
        if (met <= sides->completions.items[done].stop)
            rank->waits_end.items[done] = CL_MAX(rank->waits_end.items[done], met);
    }
    for (size_t i = 0; i < rank->holds.count && !exchange->failed; i++) {
        const ranks_hold *hold = &rank->holds.items[i];
        int64_t *end = &rank->waits_end.items[sides->list.items[hold->waiter].done];
        *end = CL_MAX(*end, hold->at + ranks_shift_from(exchange, hold->awaited.rank, rank));
    }
}

void ranks_await_returns(cl_exchange *exchange)
{
    for (uint32_t position = 0; position < exchange->ranks.count; position++) {
        find_ends_of_waits(exchange, &exchange->ranks.items[position]);
        await_peers(exchange, position);
    }
    ranks_visit_collectives(exchange, await_members);
    for (size_t i = 0; i < exchange->ranks.count; i++)
        cl_vec_free(&exchange->ranks.items[i].waits_end);
}
