/* Collectives of unnamed groups are joined by their ends, which fails where the clocks differ. A
 * rank whose clock is off finds few partners. It is then lined up with the rank whose collectives
 * fit its own best, if that leaves fewer collectives in all. What that does not mend is warned of.
 */
#include <stdlib.h>
#include <string.h>

#include "importer/ranks/exchange.h"

enum {
    MOST_TRIES = 32,    /* each joins all the sides anew */
    MOST_COMPARED = 16, /* ranks on either side of a stray one */
    FEWEST_SIDES = 3,   /* fewer are no evidence against the clocks */
};

typedef struct {
    size_t first; /* its sides, in `by_rank` */
    size_t count;
    size_t lone; /* how many of them found no partner */
    int64_t earlier_shift;
    bool was_tried;
} member;

typedef struct {
    cl_exchange *exchange;
    ranks_entry *entries; /* in order of end, once they are joined */
    size_t count;
    ranks_entry *by_rank;
    member *members;     /* by the rank's position */
    uint32_t *sizes;     /* of the collectives, by turn */
    size_t joined_count; /* of collectives */
} channel;

static void join(channel *all)
{
    ranks_number_by_ends(all->exchange, all->entries, all->count);
    if (all->exchange->failed)
        return;
    memset(all->sizes, 0, (all->count + 1) * sizeof *all->sizes);
    all->joined_count = 0;
    for (size_t i = 0; i < all->count; i++)
        all->joined_count += !all->sizes[all->entries[i].turn]++;
    for (size_t i = 0; i < all->exchange->ranks.count; i++)
        all->members[i].lone = 0;
    for (size_t i = 0; i < all->count; i++)
        all->members[all->entries[i].place.rank].lone += all->sizes[all->entries[i].turn] == 1;
}

/* The two ends of a window leave a few sides alone, whatever the clocks say. */
static bool is_stray(const member *own)
{
    return own->lone >= FEWEST_SIDES && 3 * own->lone > own->count;
}

static bool has_stray(const channel *all)
{
    bool has = false;
    for (size_t i = 0; i < all->exchange->ranks.count; i++)
        has |= is_stray(&all->members[i]);
    return has;
}

/* NULL if all have been tried. */
static member *next_stray(const channel *all)
{
    member *found = NULL;
    for (member *own = all->members; own < all->members + all->exchange->ranks.count; own++) {
        if (is_stray(own) && !own->was_tried && (!found || own->lone > found->lone))
            found = own;
    }
    return found;
}

/* The rank whose collectives best fit those of the one at `position`. */
static ranks_pairing find_partner(const channel *all, size_t position, size_t *partner)
{
    const member *own = &all->members[position];
    ranks_pairing best = {0};
    size_t end = CL_MIN(position + MOST_COMPARED + 1, all->exchange->ranks.count);
    for (size_t i = position - CL_MIN(position, (size_t)MOST_COMPARED); i < end; i++) {
        const member *other = &all->members[i];
        if (i == position || !other->count)
            continue;
        ranks_pairing found =
            ranks_pair_windows(all->exchange, all->by_rank + other->first, other->count,
                               all->by_rank + own->first, own->count);
        if (found.together > best.together) {
            best = found;
            *partner = i;
        }
    }
    return best;
}

/* How many collectives there are with one rank's clock moved. */
static size_t try_move(channel *all, ranks_rank *rank, int64_t move)
{
    rank->shift += move;
    join(all);
    rank->shift -= move;
    return all->joined_count;
}

/* Either of the two may be the one that disagrees with all the rest. */
static void line_up(channel *all, member *stray)
{
    ranks_rank *ranks = all->exchange->ranks.items;
    size_t position = (size_t)(stray - all->members);
    size_t partner = position;
    ranks_pairing fit = find_partner(all, position, &partner);
    int64_t move = ranks[partner].shift + fit.difference - ranks[position].shift;
    stray->was_tried = true;
    if (!move ||
        llabs(move) + llabs(ranks[position].shift) + llabs(ranks[partner].shift) > CL_MAX_TIME)
        return;
    size_t before = all->joined_count;
    size_t if_stray_moves = try_move(all, &ranks[position], move);
    size_t if_partner_moves = try_move(all, &ranks[partner], -move);
    if (CL_MIN(if_stray_moves, if_partner_moves) + stray->count / 4 < before) {
        if (if_stray_moves <= if_partner_moves)
            ranks[position].shift += move;
        else
            ranks[partner].shift -= move;
    }
    join(all);
}

/* Logs of different runs of one loop fit in part under some difference. So the clocks stay as they
 * were unless moving them leaves no rank astray. */
static void line_up_strays(channel *all)
{
    cl_exchange *exchange = all->exchange;
    for (size_t i = 0; i < exchange->ranks.count; i++)
        all->members[i].earlier_shift = exchange->ranks.items[i].shift;
    for (int i = 0; i < MOST_TRIES && !exchange->failed && next_stray(all); i++)
        line_up(all, next_stray(all));
    if (!has_stray(all))
        return;
    for (size_t i = 0; i < exchange->ranks.count; i++)
        exchange->ranks.items[i].shift = all->members[i].earlier_shift;
    join(all);
}

static bool are_on_two_hosts(const channel *all, const ranks_entry *a, const ranks_entry *b)
{
    const cl_part *one = all->exchange->ranks.items[a->place.rank].part;
    const cl_part *other = all->exchange->ranks.items[b->place.rank].part;
    return one->host && other->host &&
           strcmp(cl_intern_get(&one->texts, one->host),
                  cl_intern_get(&other->texts, other->host)) != 0;
}

/* If whole hosts' clocks differ, each host's ranks still find each other. But then the job seems to
 * have next to no communication between its hosts. */
static bool are_hosts_apart(const channel *all)
{
    if (all->count < all->exchange->collectives.count || all->exchange->links.count)
        return false;
    size_t elsewhere = 0;
    size_t linking = 0;
    for (const ranks_entry *own = all->entries; own < all->entries + all->count; own++) {
        elsewhere += are_on_two_hosts(all, own, all->by_rank);
        linking += are_on_two_hosts(all, own, &all->entries[own->turn - 1]);
    }
    return elsewhere >= FEWEST_SIDES && 8 * linking < CL_MIN(elsewhere, all->count - elsewhere);
}

/* A rank that found few partners found those by chance, so it is parted from them. Any collective
 * may then lack a member. */
static void doubt_if_unaligned(const channel *all)
{
    cl_exchange *exchange = all->exchange;
    bool any_stray = has_stray(all);
    if (!any_stray && !are_hosts_apart(all))
        return;
    for (ranks_entry *entry = all->entries; entry < all->entries + all->count; entry++) {
        const member *own = &all->members[entry->place.rank];
        entry->turn = 2 * own->lone > own->count ? 0 : entry->turn;
        ranks_outcome_of(exchange, entry->place)->absent = 1;
    }
    if (!cl_warn_again(exchange->warnings, "unaligned_ranks"))
        cl_warn(exchange->warnings, "unaligned_ranks", 1,
                "many collectives found no partner %s: the clocks may differ by more than can be "
                "worked out, or the logs be of different runs; a wait in them looks like a long "
                "transfer",
                any_stray ? "on any other rank" : "on another host");
}

static void number_channel(channel *all)
{
    memcpy(all->by_rank, all->entries, all->count * sizeof *all->entries);
    for (size_t first = 0, end; first < all->count; first = end) {
        end = ranks_end_of_rank(all->by_rank, all->count, first);
        all->members[all->by_rank[first].place.rank] = (member){first, .count = end - first};
    }
    join(all);
    if (has_stray(all))
        line_up_strays(all);
    if (!all->exchange->failed)
        doubt_if_unaligned(all);
}

void ranks_number_despite_skew(cl_exchange *exchange, ranks_entry *entries, size_t count)
{
    /* If some of the job's ranks are missing, a side without a partner says nothing of clocks. */
    if (ranks_side(exchange, entries->place)->members > exchange->ranks.count) {
        ranks_number_by_ends(exchange, entries, count);
        return;
    }
    channel all = {exchange,
                   entries,
                   count,
                   .by_rank = calloc(count, sizeof(ranks_entry)),
                   .members = calloc(exchange->ranks.count, sizeof(member)),
                   .sizes = calloc(count + 1, sizeof(uint32_t))};
    exchange->failed |= !all.by_rank || !all.members || !all.sizes;
    if (!exchange->failed)
        number_channel(&all);
    free(all.sizes);
    free(all.members);
    free(all.by_rank);
}
