/* The ranks of an exchange, and the order of its steps. */
#include "importer/ranks/exchange.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/sort.h"

static uint64_t key_of_rank(uint32_t job, int32_t number)
{
    return (uint64_t)job << 32 | (uint32_t)number;
}

const ranks_rank *ranks_peer(const cl_exchange *exchange, uint32_t position, int32_t number)
{
    uint32_t job = exchange->ranks.items[position].job;
    uint32_t found = cl_map_get(&exchange->positions, key_of_rank(job, number));
    return found ? &exchange->ranks.items[found - 1] : NULL;
}

/* A second log of one rank is put in a job of its own, since nothing says which is the right one.
 */
static void add_rank(cl_exchange *exchange, cl_part *part, cl_intern *jobs)
{
    const cl_sides *sides = &part->sides;
    uint64_t job[] = {sides->job, 0};
    ranks_rank rank = {part, .job = cl_intern_add(jobs, job, sizeof job),
                       .number = sides->has_rank ? sides->rank : (int32_t)part->node};
    if (cl_map_get(&exchange->positions, key_of_rank(rank.job, rank.number))) {
        cl_warn(exchange->warnings, "repeated_rank", 1,
                "%s: another log is rank %" PRId32 " too, so this one is linked to no other rank",
                part->source, rank.number);
        job[1] = exchange->ranks.count;
        rank.job = cl_intern_add(jobs, job, sizeof job);
    }
    exchange->failed = !rank.job || cl_vec_push(&exchange->ranks, rank) ||
                       cl_vec_resize(&cl_vec_last(&exchange->ranks)->outcomes, sides->list.count) ||
                       cl_map_put(&exchange->positions, key_of_rank(rank.job, rank.number),
                                  (uint32_t)exchange->ranks.count);
}

static uint32_t channel_of(cl_exchange *exchange, const ranks_rank *rank, const cl_side *side)
{
    int64_t key[] = {rank->job, side->communicator, CL_UNSTATED, CL_UNSTATED, side->tag};
    if (side->sort != CL_COLLECTIVE) {
        key[2] = side->sort == CL_SEND ? rank->number : side->peer;
        key[3] = side->sort == CL_SEND ? side->peer : rank->number;
    }
    uint32_t channel = cl_intern_add(&exchange->channels, key, sizeof key);
    exchange->failed |= !channel;
    return channel;
}

static int compare_entries(const void *left, const void *right)
{
    const ranks_entry *a = left;
    const ranks_entry *b = right;
    if (a->channel != b->channel)
        return CL_COMPARE(a->channel, b->channel);
    if (a->place.rank != b->place.rank)
        return CL_COMPARE(a->place.rank, b->place.rank);
    if (a->turn != b->turn)
        return CL_COMPARE(a->turn, b->turn);
    return a->posted != b->posted ? CL_COMPARE(a->posted, b->posted)
                                  : CL_COMPARE(a->place.index, b->place.index);
}

void ranks_list(cl_exchange *exchange, cl_side_sort sort, ranks_entries *entries)
{
    for (uint32_t position = 0; position < exchange->ranks.count; position++) {
        const ranks_rank *rank = &exchange->ranks.items[position];
        for (uint32_t i = 0; i < rank->outcomes.count && !exchange->failed; i++) {
            const cl_side *side = &rank->part->sides.list.items[i];
            if (side->sort != sort)
                continue;
            uint32_t turn = sort == CL_RECEIVE ? side->turn : 0;
            ranks_entry entry = {
                channel_of(exchange, rank, side), turn, side->posted, {position, i}};
            exchange->failed |= cl_vec_push(entries, entry) != 0;
        }
    }
    if (entries->count)
        qsort(entries->items, entries->count, sizeof(ranks_entry), compare_entries);
    for (size_t i = 0; i < entries->count; i++)
        entries->items[i].turn = 0;
}

void ranks_await(cl_exchange *exchange, ranks_place waiter, ranks_place awaited)
{
    ranks_outcome *outcome = ranks_outcome_of(exchange, waiter);
    outcome->awaits = true;
    outcome->awaited = awaited;
    outcome->awaited_at = ranks_side(exchange, awaited)->posted;
    ranks_outcome_of(exchange, awaited)->is_awaited = true;
}

size_t ranks_end_of_rank(const ranks_entry *entries, size_t count, size_t first)
{
    size_t end = first + 1;
    while (end < count && entries[end].place.rank == entries[first].place.rank)
        end++;
    return end;
}

int64_t ranks_median(int64_t *times, size_t count)
{
    assert(count > 0);
    qsort(times, count, sizeof *times, cl_compare_integers);
    return times[count / 2];
}

static void free_scratch(cl_exchange *exchange)
{
    cl_intern_free(&exchange->channels);
    cl_vec_free(&exchange->unreceived);
    cl_vec_free(&exchange->collectives);
    cl_map_free(&exchange->link_numbers);
    cl_vec_free(&exchange->links);
}

static int match_sides(cl_exchange *exchange, cl_error *error)
{
    ranks_match_messages(exchange);
    ranks_group_collectives(exchange);
    if (exchange->failed)
        return cl_fail_memory(error);
    if (ranks_align_clocks(exchange, error))
        return -1;
    ranks_join_collectives(exchange);
    ranks_guess_receives(exchange);
    ranks_find_least_unbuffered(exchange);
    ranks_hold_members(exchange);
    ranks_await_returns(exchange);
    if (exchange->unmatched)
        cl_warn(exchange->warnings, "unmatched_message", exchange->unmatched,
                "only one end of a message is recorded; a wait for it is not shown");
    free_scratch(exchange);
    return exchange->failed ? cl_fail_memory(error) : 0;
}

int cl_exchange_match(cl_part *const *parts, size_t count, cl_warnings *warnings,
                      cl_exchange **exchange, cl_error *error)
{
    cl_exchange *own = *exchange = calloc(1, sizeof *own);
    if (!own)
        return cl_fail_memory(error);
    own->warnings = warnings;
    cl_intern jobs = {0};
    for (size_t i = 0; i < count && !own->failed; i++)
        add_rank(own, parts[i], &jobs);
    cl_intern_free(&jobs);
    if (!own->failed)
        ranks_survey_jobs(own);
    return own->failed ? cl_fail_memory(error) : match_sides(own, error);
}

void cl_exchange_free(cl_exchange *exchange)
{
    if (!exchange)
        return;
    for (size_t i = 0; i < exchange->ranks.count; i++) {
        cl_vec_free(&exchange->ranks.items[i].outcomes);
        cl_vec_free(&exchange->ranks.items[i].holds);
        cl_vec_free(&exchange->ranks.items[i].awaited_returns);
        cl_vec_free(&exchange->ranks.items[i].own_returns);
        cl_vec_free(&exchange->ranks.items[i].exits);
    }
    cl_vec_free(&exchange->ranks);
    cl_vec_free(&exchange->jobs);
    cl_map_free(&exchange->positions);
    free_scratch(exchange);
    free(exchange);
}
