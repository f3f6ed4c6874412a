/* All members call a communicator's collectives in one order, so the n-th of each is the same. */
#include <assert.h>
#include <stdlib.h>

#include "importer/ranks/exchange.h"

static void number_in_order(ranks_entry *entries, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool follows = i && entries[i].place.rank == entries[i - 1].place.rank;
        entries[i].turn = follows ? entries[i - 1].turn + 1 : 1;
    }
}

/* The rank that shows the most gives the turns, and the others are paired with it. Returns whether
 * nearly all of each one's collectives end together with their partners. */
static bool number_windows(cl_exchange *exchange, ranks_entry *entries, size_t count)
{
    size_t known = 0;
    size_t known_count = 0;
    for (size_t first = 0, end; first < count; first = end) {
        end = ranks_end_of_rank(entries, count, first);
        known = end - first > known_count ? first : known;
        known_count = CL_MAX(known_count, end - first);
    }
    number_in_order(entries + known, known_count);
    bool agree = true;
    for (size_t first = 0, end; first < count; first = end) {
        end = ranks_end_of_rank(entries, count, first);
        if (first == known)
            continue;
        size_t own_count = end - first;
        size_t together =
            ranks_pair_windows(exchange, entries + known, known_count, entries + first, own_count)
                .together;
        agree &= together >= own_count - own_count / 5;
    }
    return agree;
}

/* They are one group if they behave as one, whatever the clocks say. */
static void number_unnamed(cl_exchange *exchange, ranks_entry *entries, size_t count,
                           cl_group_naming naming)
{
    if (ranks_end_of_rank(entries, count, 0) == count ||
        (naming == CL_GROUP_UNNAMED && number_windows(exchange, entries, count)))
        return;
    ranks_number_despite_skew(exchange, entries, count);
    if (!cl_warn_again(exchange->warnings, "guessed_group"))
        cl_warn(exchange->warnings, "guessed_group", 1,
                "the logs do not name the members of some collectives; those that overlap and end "
                "together are taken to be one");
}

/* The entries are all those of one communicator. */
static void number_turns(cl_exchange *exchange, ranks_entry *entries, size_t count)
{
    bool are_numbered = true;
    bool any_window = false;
    cl_group_naming naming = CL_GROUP_NAMED;
    for (size_t i = 0; i < count; i++) {
        are_numbered &= ranks_side(exchange, entries[i].place)->turn != 0;
        naming = CL_MAX(naming, (cl_group_naming)ranks_side(exchange, entries[i].place)->group);
        any_window |= exchange->ranks.items[entries[i].place.rank].part->sides.is_window;
    }
    if (are_numbered) {
        for (size_t i = 0; i < count; i++)
            entries[i].turn = ranks_side(exchange, entries[i].place)->turn;
    } else if (naming != CL_GROUP_NAMED) {
        number_unnamed(exchange, entries, count, naming);
    } else if (any_window) {
        number_windows(exchange, entries, count);
    } else {
        number_in_order(entries, count);
    }
}

static int compare_by_turn(const void *left, const void *right, void *exchange)
{
    const ranks_entry *a = left;
    const ranks_entry *b = right;
    if (a->channel != b->channel)
        return CL_COMPARE(a->channel, b->channel);
    if (a->turn != b->turn)
        return CL_COMPARE(a->turn, b->turn);
    uint32_t a_place = ranks_side(exchange, a->place)->place;
    uint32_t b_place = ranks_side(exchange, b->place)->place;
    if (a_place != b_place)
        return CL_COMPARE(a_place, b_place);
    return a->place.rank != b->place.rank ? CL_COMPARE(a->place.rank, b->place.rank)
                                          : CL_COMPARE(a->place.index, b->place.index);
}

/* An entry with no turn is a collective of its own. */
void ranks_visit_collectives(cl_exchange *exchange, ranks_collective_visitor *visit)
{
    const ranks_entry *entries = exchange->collectives.items;
    size_t count = exchange->collectives.count;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && entries[end].channel == entries[first].channel && entries[end].turn &&
               entries[end].turn == entries[first].turn)
            end++;
        visit(exchange, entries + first, end - first);
    }
}

static cl_flow flow_of(const cl_exchange *exchange, const ranks_entry *members)
{
    return ranks_side(exchange, members->place)->flow;
}

static int64_t time_inside(const cl_exchange *exchange, ranks_place place)
{
    const cl_completion *end = ranks_completion(exchange, place);
    return end ? end->stop - ranks_side(exchange, place)->posted : INT64_MAX;
}

/* The member to compare the others' clocks with: the root or, if there is none, the one that came
 * last. That one spent the least time inside, whatever the clocks say. */
static const ranks_entry *hub_of(const cl_exchange *exchange, const ranks_entry *members,
                                 size_t count)
{
    bool has_root = flow_of(exchange, members) != CL_FLOW_ALL;
    const ranks_entry *hub = members;
    for (const ranks_entry *member = members; member < members + count; member++) {
        if (has_root && ranks_is_root(exchange, member->place))
            return member;
        if (time_inside(exchange, member->place) < time_inside(exchange, hub->place))
            hub = member;
    }
    return has_root ? NULL : hub;
}

static void compare_exits(cl_exchange *exchange, const ranks_entry *members, size_t count,
                          const ranks_entry *hub)
{
    ranks_place first = members->place;
    for (size_t i = 1; i < count; i++)
        first = members[i].place.rank < first.rank ? members[i].place : first;
    for (size_t i = 0; i < count; i++)
        ranks_compare_exits(exchange, first, members[i].place, time_inside(exchange, hub->place));
}

static void order_members(cl_exchange *exchange, const ranks_entry *members, size_t count)
{
    cl_flow flow = flow_of(exchange, members);
    const ranks_entry *hub = flow == CL_FLOW_UPWARDS ? NULL : hub_of(exchange, members, count);
    for (size_t i = 0; hub && i < count; i++) {
        if (flow != CL_FLOW_TO_ROOT && ranks_side(exchange, members[i].place)->is_synchronous)
            ranks_order_clocks(exchange, hub->place, members[i].place);
        if (flow != CL_FLOW_FROM_ROOT && ranks_side(exchange, hub->place)->is_synchronous)
            ranks_order_clocks(exchange, members[i].place, hub->place);
    }
    if (flow == CL_FLOW_ALL && ranks_side(exchange, hub->place)->is_synchronous)
        compare_exits(exchange, members, count, hub);
}

void ranks_group_collectives(cl_exchange *exchange)
{
    ranks_list(exchange, CL_COLLECTIVE, &exchange->collectives);
    ranks_entry *entries = exchange->collectives.items;
    size_t count = exchange->collectives.count;
    if (!count || exchange->failed)
        return;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && entries[end].channel == entries[first].channel)
            end++;
        number_turns(exchange, entries + first, end - first);
    }
    qsort_r(entries, count, sizeof *entries, compare_by_turn, exchange);
    ranks_visit_collectives(exchange, order_members);
}

static bool is_later(const cl_exchange *exchange, const ranks_entry *a, const ranks_entry *b)
{
    return ranks_aligned_posting(exchange, a->place) > ranks_aligned_posting(exchange, b->place);
}

/* Each member of a scan needs all lower ranks. The latest stands for them, to keep edges linear. */
static void join_scan(cl_exchange *exchange, const ranks_entry *members, size_t count)
{
    const ranks_entry *latest = members;
    for (const ranks_entry *member = members + 1; member < members + count; member++) {
        ranks_await(exchange, member->place, latest->place);
        latest = is_later(exchange, member, latest) ? member : latest;
    }
}

static bool is_needed(const cl_exchange *exchange, cl_flow flow, ranks_place place)
{
    return flow == CL_FLOW_ALL || ranks_is_root(exchange, place) == (flow == CL_FLOW_FROM_ROOT);
}

static void note_absent(cl_exchange *exchange, const ranks_entry *members, size_t count)
{
    uint32_t all = ranks_side(exchange, members->place)->members;

    /* Of an unnamed group, it is only known that the job's missing ranks may be members. */
    bool is_named = ranks_side(exchange, members->place)->group == CL_GROUP_NAMED;
    size_t shown = is_named ? count : exchange->ranks.count;

    /* In a job that was cut short, a member may be in the profile and never have come. */
    const ranks_job *job = ranks_job_of(exchange, members->place.rank);
    if (shown >= all || (job->is_cut_short && job->is_whole))
        return;
    for (size_t i = 0; i < count; i++)
        ranks_outcome_of(exchange, members[i].place)->absent = all - (uint32_t)shown;
    if (!cl_warn_again(exchange->warnings, "partial_collective"))
        cl_warn(exchange->warnings, "partial_collective", 1,
                "the profile shows only some members of collectives, such as %zu of %u; a wait for "
                "the others looks like a long transfer",
                shown, (unsigned)all);
}

static void join_members(cl_exchange *exchange, const ranks_entry *members, size_t count)
{
    assert(count > 0);
    cl_flow flow = flow_of(exchange, members);
    note_absent(exchange, members, count);
    if (flow == CL_FLOW_UPWARDS) {
        join_scan(exchange, members, count);
        return;
    }
    const ranks_entry *last = NULL;
    size_t needed = 0;
    for (const ranks_entry *member = members; member < members + count; member++) {
        if (is_needed(exchange, flow, member->place) &&
            (!needed++ || is_later(exchange, member, last)))
            last = member;
    }
    if (count < 2 || !last)
        return;
    uint32_t meeting = needed > 1 ? ++exchange->meeting_count : 0;
    for (const ranks_entry *member = members; member < members + count; member++) {
        ranks_outcome *outcome = ranks_outcome_of(exchange, member->place);
        outcome->is_awaited = is_needed(exchange, flow, member->place);
        outcome->meeting = outcome->is_awaited ? meeting : 0;
        if (flow != CL_FLOW_ALL && outcome->is_awaited)
            continue;
        ranks_await(exchange, member->place, last->place);
        outcome->awaited_meeting = meeting;
    }
}

void ranks_join_collectives(cl_exchange *exchange)
{
    ranks_visit_collectives(exchange, join_members);
}
