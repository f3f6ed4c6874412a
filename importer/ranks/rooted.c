/* In a collective with a root, those that get data always need those that give it. But a giver of
 * too much to buffer also needs its takers, and the library may pass the data through other members
 * or serve them in turn. No log says which it did, so each member is judged by its times. */
#include "base/sort.h"
#include "importer/ranks/exchange.h"

typedef struct {
    cl_exchange *exchange;
    const ranks_entry *members;
    const ranks_entry *root; /* or NULL, if it is not in the profile */
    cl_pairs postings;       /* the aligned time and the member, in order */
} rooted;

/* How many members were posted by the time that one was done. */
static size_t count_in_time(const rooted *all, ranks_place place)
{
    int64_t done =
        ranks_completion(all->exchange, place)->stop + ranks_offset(all->exchange, place);
    return cl_pairs_lower_bound(all->postings.items, all->postings.count, done + 1);
}

static const ranks_entry *member_at(const rooted *all, size_t place_in_order)
{
    return &all->members[all->postings.items[place_in_order].value];
}

/* The last member to come before this one was done, if it was done in under half the time that it
 * had then been in the call for no other reason. Else NULL. */
static const ranks_entry *find_holder(const rooted *all, const ranks_entry *member)
{
    ranks_place place = member->place;
    const cl_completion *done = ranks_completion(all->exchange, place);
    const ranks_outcome *outcome = ranks_outcome_of(all->exchange, place);
    size_t in_time = count_in_time(all, place);
    if (!in_time || member_at(all, in_time - 1) == member)
        return NULL;
    int64_t since = done->start + ranks_offset(all->exchange, place);
    if (outcome->awaits)
        since = CL_MAX(since, ranks_aligned_posting(all->exchange, outcome->awaited));
    int64_t came = all->postings.items[in_time - 1].key;
    int64_t rest = done->stop + ranks_offset(all->exchange, place) - came;
    bool was_held = came - since >= RANKS_LEAST_HOLD_NS && (came - since) / 2 >= rest;
    return was_held ? member_at(all, in_time - 1) : NULL;
}

static void add_hold(const rooted *all, ranks_place waiter, ranks_place awaited)
{
    cl_exchange *exchange = all->exchange;
    ranks_hold hold = {ranks_side(exchange, awaited)->posted, waiter.index, awaited};
    ranks_outcome_of(exchange, awaited)->is_awaited = true;
    exchange->failed |= cl_vec_push(&exchange->ranks.items[waiter.rank].holds, hold) != 0;
}

/* One that was held, and is not tiny, shows that its size is too large to buffer. */
static bool is_unbuffered(const rooted *all, int64_t size, const ranks_entry *holder)
{
    return size >= all->exchange->least_unbuffered ||
           (holder && (size == CL_UNSTATED || size >= RANKS_ALWAYS_BUFFERED));
}

/* The root of a broadcast or a scatter needs all the takers that came before it was done. */
static void await_takers(const rooted *all, size_t in_time)
{
    cl_exchange *exchange = all->exchange;
    ranks_outcome *of_root = ranks_outcome_of(exchange, all->root->place);
    uint32_t meeting = in_time > 2 ? ++exchange->meeting_count : 0;
    for (size_t i = 0; i < in_time; i++) {
        if (member_at(all, i) == all->root)
            continue;
        ranks_await(exchange, all->root->place, member_at(all, i)->place);
        ranks_outcome_of(exchange, member_at(all, i)->place)->meeting = meeting;
        of_root->awaited_meeting = meeting;
    }
}

static void judge_member(const rooted *all, const ranks_entry *member)
{
    cl_exchange *exchange = all->exchange;
    const cl_side *side = ranks_side(exchange, member->place);
    const ranks_entry *holder = find_holder(all, member);
    if (side->flow == CL_FLOW_FROM_ROOT && member == all->root) {
        /* A root may log what it gave to all the others together. */
        const ranks_entry *taker = all->members + (member == all->members);
        if (is_unbuffered(all, ranks_side(exchange, taker->place)->size, holder)) {
            await_takers(all, count_in_time(all, member->place));
            return;
        }
    } else if (side->flow == CL_FLOW_TO_ROOT && all->root && member != all->root) {
        int64_t done =
            ranks_completion(exchange, member->place)->stop + ranks_offset(exchange, member->place);
        if (is_unbuffered(all, side->size, holder) &&
            ranks_aligned_posting(exchange, all->root->place) <= done) {
            ranks_await(exchange, member->place, all->root->place);
            holder = holder == all->root ? NULL : holder;
        }
    }
    if (holder)
        add_hold(all, member->place, holder->place);
}

static void hold_members(cl_exchange *exchange, const ranks_entry *members, size_t count)
{
    cl_flow flow = ranks_side(exchange, members->place)->flow;
    if (count < 2 || (flow != CL_FLOW_FROM_ROOT && flow != CL_FLOW_TO_ROOT))
        return;
    rooted all = {exchange, .members = members};
    for (size_t i = 0; i < count && !exchange->failed; i++) {
        cl_pair posting = {ranks_aligned_posting(exchange, members[i].place), (int64_t)i};
        exchange->failed |= cl_vec_push(&all.postings, posting) != 0;
        all.root = ranks_is_root(exchange, members[i].place) ? &members[i] : all.root;
    }
    exchange->failed |= cl_sort_pairs(all.postings.items, all.postings.count) != 0;
    for (size_t i = 0; i < count && !exchange->failed; i++) {
        if (ranks_completion(exchange, members[i].place))
            judge_member(&all, &members[i]);
    }
    cl_vec_free(&all.postings);
}

void ranks_hold_members(cl_exchange *exchange)
{
    ranks_visit_collectives(exchange, hold_members);
}
