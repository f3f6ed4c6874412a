/* Matches sides whose logs do not name their group or their peer. The sides of one collective or
 * message all run at some one instant, and end nearly together. So those whose ends are nearest are
 * joined first. That takes the clocks as they were logged, but for each rank's `shift`. */
#include <stdlib.h>

#include "importer/ranks/exchange.h"

enum {
    /* A thread may get its core this long after the others have left a collective. */
    LATEST_LEAVING_NS = 5000000,
    MOST_NEIGHBOURS = 32, /* sides, in order of end, among which a partner is sought */
};

/* Some sides that are taken to belong together. They are a list, which the first one describes. */
typedef struct {
    int64_t last_posting;
    int64_t first_end;
    int64_t last_end;
    uint32_t first; /* these three are places among the entries */
    uint32_t last;
    uint32_t next; /* or 0 */
    uint32_t count;
} party;

typedef struct {
    cl_exchange *exchange;
    ranks_entry *entries;
    party *parties; /* by entry */
    cl_map members; /* by party and rank, each rank that has joined the party's first */
} gathering;

static const cl_side *side_at(const gathering *at, size_t entry)
{
    return ranks_side(at->exchange, at->entries[entry].place);
}

static int64_t end_of(const cl_exchange *exchange, ranks_place place)
{
    const cl_completion *done = ranks_completion(exchange, place);
    return (done ? done->stop : ranks_side(exchange, place)->posted) +
           exchange->ranks.items[place.rank].shift;
}

static int compare_by_end(const void *left, const void *right, void *exchange)
{
    ranks_place a = ((const ranks_entry *)left)->place;
    ranks_place b = ((const ranks_entry *)right)->place;
    if (end_of(exchange, a) != end_of(exchange, b))
        return CL_COMPARE(end_of(exchange, a), end_of(exchange, b));
    return a.rank != b.rank ? CL_COMPARE(a.rank, b.rank) : CL_COMPARE(a.index, b.index);
}

static uint64_t key_of_member(const gathering *at, const party *of, uint32_t entry)
{
    return ((uint64_t)of->first + 1) << 32 | at->entries[entry].place.rank;
}

static bool share_rank(const gathering *at, const party *larger, const party *smaller)
{
    uint32_t entry = smaller->first;
    for (uint32_t i = 0; i < smaller->count; i++, entry = at->parties[entry].next) {
        if (at->entries[entry].place.rank == at->entries[larger->first].place.rank ||
            cl_map_get(&at->members, key_of_member(at, larger, entry)))
            return true;
    }
    return false;
}

static bool can_join(const gathering *at, const party *a, const party *b)
{
    int64_t first_end = CL_MIN(a->first_end, b->first_end);
    int64_t transfer = first_end - CL_MAX(a->last_posting, b->last_posting);
    int64_t spread = CL_MAX(a->last_end, b->last_end) - first_end;
    bool is_message = side_at(at, a->first)->sort != CL_COLLECTIVE;
    return transfer >= 0 && spread - LATEST_LEAVING_NS <= transfer &&
           (!is_message || a->count + b->count == 2) && !share_rank(at, a, b);
}

/* Only the smaller party is walked, so a side is walked a logarithmic number of times. */
static void try_join(gathering *at, size_t one, size_t other)
{
    party *a = &at->parties[at->parties[one].first];
    party *b = &at->parties[at->parties[other].first];
    party *kept = a->count >= b->count ? a : b;
    party *added = kept == a ? b : a;
    if (kept == added || !can_join(at, kept, added))
        return;
    kept->last_posting = CL_MAX(kept->last_posting, added->last_posting);
    kept->first_end = CL_MIN(kept->first_end, added->first_end);
    kept->last_end = CL_MAX(kept->last_end, added->last_end);
    kept->count += added->count;
    at->parties[kept->last].next = added->first;
    kept->last = added->last;
    for (uint32_t i = 0, entry = added->first; i < added->count; i++) {
        at->parties[entry].first = kept->first;
        at->exchange->failed |= cl_map_put(&at->members, key_of_member(at, kept, entry), 1) != 0;
        entry = at->parties[entry].next;
    }
}

static bool are_alike(const gathering *at, size_t one, size_t other)
{
    const cl_side *a = side_at(at, one);
    const cl_side *b = side_at(at, other);
    return at->entries[one].channel == at->entries[other].channel && a->signature == b->signature &&
           (a->sort == CL_COLLECTIVE || a->sort != b->sort) &&
           at->entries[one].place.rank != at->entries[other].place.rank;
}

/* Lists (the time between their ends, the two) for each side and the next few that may fit it. */
static void list_neighbours(const gathering *at, size_t count, cl_pairs *neighbours)
{
    enum { MOST_LISTED = 3 };
    for (size_t i = 0; i < count; i++) {
        size_t end = CL_MIN(count, i + MOST_NEIGHBOURS);
        for (size_t j = i + 1, listed = 0; j < end && listed < MOST_LISTED; j++) {
            if (!are_alike(at, i, j) || at->parties[j].last_posting > at->parties[i].first_end)
                continue;
            cl_pair pair = {at->parties[j].first_end - at->parties[i].first_end,
                            (int64_t)(i << 32 | j)};
            at->exchange->failed |= cl_vec_push(neighbours, pair) != 0;
            listed++;
        }
    }
    at->exchange->failed |= cl_sort_pairs(neighbours->items, neighbours->count) != 0;
}

void ranks_number_by_ends(cl_exchange *exchange, ranks_entry *entries, size_t count)
{
    gathering at = {exchange, entries, .parties = calloc(count, sizeof(party))};
    cl_pairs neighbours = {0};
    exchange->failed |= !at.parties;
    if (!exchange->failed) {
        qsort_r(entries, count, sizeof *entries, compare_by_end, exchange);
        for (uint32_t i = 0; i < count; i++) {
            int64_t end = end_of(exchange, entries[i].place);
            int64_t posted = entries[i].posted + exchange->ranks.items[entries[i].place.rank].shift;
            at.parties[i] = (party){posted, end, end, i, i, .count = 1};
        }
        list_neighbours(&at, count, &neighbours);
        for (size_t i = 0; i < neighbours.count; i++) {
            uint64_t both = (uint64_t)neighbours.items[i].value;
            try_join(&at, both >> 32, (uint32_t)both);
        }
        for (size_t i = 0; i < count; i++)
            entries[i].turn = at.parties[i].first + 1;
    }
    cl_vec_free(&neighbours);
    cl_map_free(&at.members);
    free(at.parties);
}

/* Their channel is only their communicator, within its job. */
static void list_peerless(cl_exchange *exchange, uint32_t position, ranks_entries *entries)
{
    const ranks_rank *rank = &exchange->ranks.items[position];
    const cl_sides *sides = &rank->part->sides;
    for (uint32_t i = 0; i < sides->list.count && sides->is_window && !exchange->failed; i++) {
        const cl_side *side = &sides->list.items[i];
        if (side->sort == CL_COLLECTIVE || side->peer != CL_UNSTATED)
            continue;
        int64_t key[] = {rank->job, side->communicator};
        uint32_t channel = cl_intern_add(&exchange->channels, key, sizeof key);
        ranks_entry entry = {channel, 0, side->posted, {position, i}};
        exchange->failed |= !channel || cl_vec_push(entries, entry);
    }
}

static void guess_peer(cl_exchange *exchange, ranks_place own, ranks_place peer)
{
    ranks_side(exchange, own)->peer = exchange->ranks.items[peer.rank].number;
    ranks_outcome_of(exchange, own)->is_guessed = true;
}

void ranks_guess_peers(cl_exchange *exchange)
{
    ranks_entries entries = {0};
    for (uint32_t position = 0; position < exchange->ranks.count; position++)
        list_peerless(exchange, position, &entries);
    if (entries.count && !exchange->failed)
        ranks_number_by_ends(exchange, entries.items, entries.count);
    for (size_t i = 0; i < entries.count && !exchange->failed; i++) {
        size_t first = entries.items[i].turn - 1;
        if (first == i)
            continue;
        guess_peer(exchange, entries.items[i].place, entries.items[first].place);
        guess_peer(exchange, entries.items[first].place, entries.items[i].place);
        if (!cl_warn_again(exchange->warnings, "guessed_peer"))
            cl_warn(exchange->warnings, "guessed_peer", 1,
                    "the logs do not name the peers of some messages; a send and a receive that "
                    "overlap and end together are taken to be one");
    }
    cl_vec_free(&entries);
}
