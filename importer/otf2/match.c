/* Joins the sides of messages and collectives into meetings, and aligns the clocks by them. */
#include <assert.h>
#include <stdlib.h>

#include "analysis/machine/clock.h"
#include "base/text.h"
#include "importer/otf2/archive.h"

typedef struct {
    otf2_archive *archive;
    cl_map link_numbers;
    CL_VEC(cl_clock_link) links; /* the least latency from node to node */
    bool any_early;
    otf2_ends unreceived;
    int64_t unmatched;
} matching;

uint32_t otf2_key(otf2_archive *archive, otf2_key_sort sort, uint32_t node, uint64_t first,
                  uint64_t second)
{
    uint64_t key[] = {otf2_pair(sort, node), first, second};
    uint32_t number = cl_intern_add(&archive->keys, key, sizeof key);
    archive->failed |= !number;
    return number;
}

static uint32_t new_meeting(otf2_archive *archive)
{
    return otf2_add(archive, &archive->meetings, (otf2_meeting){0});
}

static uint32_t meeting_of(otf2_archive *archive, uint32_t signal)
{
    if (!signal)
        return 0;
    if (!archive->signals.items[signal].meeting)
        archive->signals.items[signal].meeting = new_meeting(archive);
    return archive->signals.items[signal].meeting;
}

static otf2_need *need_of(const otf2_archive *archive, const otf2_end *end)
{
    return end->need ? &archive->locations.items[end->location].needs.items[end->need] : NULL;
}

static void set_meeting(const otf2_archive *archive, const otf2_end *end, uint32_t meeting)
{
    otf2_need *need = need_of(archive, end);
    if (need)
        need->meeting = meeting;
}

/* Notes that `to` cannot have ended before `from` was posted. */
static void order_clocks(matching *match, const otf2_end *from, const otf2_end *to)
{
    otf2_archive *archive = match->archive;
    const otf2_need *need = need_of(archive, to);
    uint32_t sender = archive->locations.items[from->location].node;
    uint32_t receiver = archive->locations.items[to->location].node;
    if (!need || need->sort == NEED_LOOSE || sender == receiver)
        return;
    int64_t latency = need->stop - from->posted;
    match->any_early |= latency < 0;
    uint32_t number = cl_map_get(&match->link_numbers, otf2_pair(sender, receiver));
    if (number) {
        cl_clock_link *link = &match->links.items[number - 1];
        link->latency = CL_MIN(link->latency, latency);
    } else if (cl_vec_push(&match->links, (cl_clock_link){sender, receiver, latency})) {
        archive->failed = true;
    } else {
        otf2_put(archive, &match->link_numbers, otf2_pair(sender, receiver),
                 (uint32_t)match->links.count);
    }
}

static int compare_postings(const otf2_end *a, const otf2_end *b)
{
    if (a->posted != b->posted)
        return CL_COMPARE(a->posted, b->posted);
    return a->signal != b->signal ? CL_COMPARE(a->signal, b->signal) : CL_COMPARE(a->need, b->need);
}

static int compare_by_channel(const void *left, const void *right)
{
    const otf2_end *a = left;
    const otf2_end *b = right;
    return a->channel != b->channel ? CL_COMPARE(a->channel, b->channel) : compare_postings(a, b);
}

static int compare_by_receiver(const void *left, const void *right)
{
    const otf2_end *a = left;
    const otf2_end *b = right;
    return a->receiver != b->receiver ? CL_COMPARE(a->receiver, b->receiver)
                                      : compare_postings(a, b);
}

#define sort_all(vec, compare) \
    ((vec)->count ? qsort((vec)->items, (vec)->count, sizeof *(vec)->items, compare) : (void)0)

static void match_messages(matching *match)
{
    otf2_archive *archive = match->archive;
    sort_all(&archive->sends, compare_by_channel);
    sort_all(&archive->receives, compare_by_channel);
    const otf2_end *receives = archive->receives.items;
    size_t next = 0;
    match->unmatched = (int64_t)archive->receives.count;
    for (size_t i = 0; i < archive->sends.count; i++) {
        const otf2_end *send = &archive->sends.items[i];
        while (next < archive->receives.count && receives[next].channel < send->channel)
            next++;
        if (next < archive->receives.count && receives[next].channel == send->channel) {
            const otf2_end *receive = &receives[next++];
            set_meeting(archive, receive, meeting_of(archive, send->signal));
            set_meeting(archive, send, meeting_of(archive, receive->signal));
            if (receive->probe)
                archive->locations.items[receive->location].needs.items[receive->probe].meeting =
                    meeting_of(archive, send->signal);
            order_clocks(match, send, receive);
            match->unmatched--;
        } else if (send->channel) {
            archive->failed |= cl_vec_push(&match->unreceived, *send) != 0;
        }
    }
}

static int compare_by_member(const void *left, const void *right)
{
    const otf2_share *a = left;
    const otf2_share *b = right;
    if (a->end.channel != b->end.channel)
        return CL_COMPARE(a->end.channel, b->end.channel);
    return compare_by_receiver(&a->end, &b->end);
}

static int compare_by_turn(const void *left, const void *right)
{
    const otf2_share *a = left;
    const otf2_share *b = right;
    if (a->end.channel != b->end.channel)
        return CL_COMPARE(a->end.channel, b->end.channel);
    return a->turn != b->turn ? CL_COMPARE(a->turn, b->turn) : CL_COMPARE(a->rank, b->rank);
}

typedef void collective_visitor(matching *match, const otf2_share *shares, size_t count);

static void visit_collectives(matching *match, collective_visitor *visit)
{
    const otf2_share *shares = match->archive->shares.items;
    size_t count = match->archive->shares.count;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && shares[end].end.channel == shares[first].end.channel &&
               shares[end].turn == shares[first].turn)
            end++;
        visit(match, shares + first, end - first);
    }
}

static void number_turns(otf2_archive *archive)
{
    sort_all(&archive->shares, compare_by_member);
    otf2_share *shares = archive->shares.items;
    for (size_t i = 1; i < archive->shares.count; i++) {
        if (shares[i].end.channel == shares[i - 1].end.channel &&
            shares[i].end.receiver == shares[i - 1].end.receiver)
            shares[i].turn = shares[i - 1].turn + 1;
    }
    sort_all(&archive->shares, compare_by_turn);
}

static int64_t time_inside(const otf2_archive *archive, const otf2_share *share)
{
    const otf2_need *need = need_of(archive, &share->end);
    return need ? need->stop - share->end.posted : INT64_MAX;
}

/* The member to compare the others' clocks with: the root or, if there is none, the one that came
 * last. That one spent the least time inside, whatever the clocks say. */
static const otf2_share *hub_of(const otf2_archive *archive, const otf2_share *shares, size_t count)
{
    const otf2_share *hub = NULL;
    for (const otf2_share *share = shares; share < shares + count; share++) {
        if (shares->flow != FLOW_ALL && share->is_root)
            return share;
        if (!hub || time_inside(archive, share) < time_inside(archive, hub))
            hub = share;
    }
    return shares->flow == FLOW_ALL ? hub : NULL;
}

static void order_members(matching *match, const otf2_share *shares, size_t count)
{
    const otf2_share *hub = hub_of(match->archive, shares, count);
    for (size_t i = 0; hub && shares->flow != FLOW_UPWARDS && i < count; i++) {
        if (shares->flow != FLOW_TO_ROOT)
            order_clocks(match, &hub->end, &shares[i].end);
        if (shares->flow != FLOW_FROM_ROOT)
            order_clocks(match, &shares[i].end, &hub->end);
    }
}

/* Each member of a scan needs all lower ranks. The latest stands for them, to keep edges linear. */
static void join_scan(otf2_archive *archive, const otf2_share *shares, size_t count)
{
    uint32_t latest = shares->end.signal;
    for (size_t i = 1; i < count; i++) {
        set_meeting(archive, &shares[i].end, meeting_of(archive, latest));
        if (otf2_aligned_time(archive, shares[i].end.signal) > otf2_aligned_time(archive, latest))
            latest = shares[i].end.signal;
    }
}

static void join_members(matching *match, const otf2_share *shares, size_t count)
{
    assert(count > 0);
    otf2_archive *archive = match->archive;
    otf2_flow flow = shares->flow;
    if (count < shares->size)
        cl_warn(&archive->warnings, "partial_collective", 1,
                "%s: a collective lacks the events of some members; a wait for them is not shown",
                archive->anchor);
    if (count < 2)
        return;
    if (flow == FLOW_UPWARDS) {
        join_scan(archive, shares, count);
        return;
    }
    uint32_t meeting = new_meeting(archive);
    for (const otf2_share *share = shares; share < shares + count; share++) {
        bool gives = flow == FLOW_ALL || share->is_root == (flow == FLOW_FROM_ROOT);
        if (gives)
            archive->signals.items[share->end.signal].meeting = meeting;
        if (flow == FLOW_ALL || !gives)
            set_meeting(archive, &share->end, meeting);
    }
}

static int align_clocks(matching *match, cl_error *error)
{
    otf2_archive *archive = match->archive;
    if (!match->any_early)
        return 0;
    int64_t *offsets = calloc(archive->nodes.count, sizeof *offsets);
    if (!offsets)
        return cl_fail_memory(error);
    int status = cl_clock_solve(match->links.items, match->links.count, offsets,
                                archive->nodes.count, error);
    int64_t least = offsets[0];
    int64_t most = offsets[0];
    for (size_t i = 0; i < archive->nodes.count && !status; i++) {
        archive->nodes.items[i].offset = offsets[i];
        least = CL_MIN(least, offsets[i]);
        most = CL_MAX(most, offsets[i]);
    }
    free(offsets);
    cl_warn(&archive->warnings, "clock_offsets", 1,
            "the ranks' clocks differ by up to %s, to judge by messages and collectives; waits are "
            "worked out with those offsets",
            cl_duration_text(most - least).text);
    return status;
}

/* A wait takes the oldest messages to its rank that nobody received and that were sent in time. */
static void guess_receives(matching *match)
{
    otf2_archive *archive = match->archive;
    otf2_ends *sends = &match->unreceived;
    for (size_t i = 0; i < sends->count; i++)
        sends->items[i].posted += otf2_offset(archive, sends->items[i].location);
    sort_all(sends, compare_by_receiver);
    sort_all(&archive->blind_waits, compare_by_receiver);
    size_t next = 0;
    int64_t guessed = 0;
    for (size_t i = 0; i < archive->blind_waits.count && !archive->names_completions; i++) {
        const otf2_blind_wait *wait = &archive->blind_waits.items[i];
        int64_t deadline = wait->end.posted + otf2_offset(archive, wait->end.location);
        while (next < sends->count && sends->items[next].receiver < wait->end.receiver)
            next++;
        for (uint32_t taken = 0; taken < wait->most && next < sends->count; taken++) {
            const otf2_end *send = &sends->items[next];
            if (send->receiver != wait->end.receiver || send->posted > deadline)
                break;
            set_meeting(archive, &wait->end, meeting_of(archive, send->signal));
            next++;
            guessed++;
        }
    }
    if (guessed)
        cl_warn(&archive->warnings, "guessed_receive", guessed,
                "%s: it does not say which message an MPI_Wait received; the oldest unreceived one "
                "is taken",
                archive->anchor);
    match->unmatched += (int64_t)sends->count - guessed;
}

static void count_signals(otf2_archive *archive)
{
    for (uint32_t number = 1; number < archive->signals.count; number++) {
        uint32_t joined = archive->signals.items[number].meeting;
        otf2_meeting *meeting = &archive->meetings.items[joined];
        if (joined && (!meeting->count++ || otf2_aligned_time(archive, number) >
                                                otf2_aligned_time(archive, meeting->last)))
            meeting->last = number;
    }
}

int otf2_match(otf2_archive *archive, cl_error *error)
{
    if (cl_vec_resize(&archive->meetings, (size_t)cl_intern_count(&archive->keys) + 1))
        return cl_fail_memory(error);
    matching match = {.archive = archive};
    match_messages(&match);
    number_turns(archive);
    visit_collectives(&match, order_members);
    int status = align_clocks(&match, error);
    visit_collectives(&match, join_members);
    guess_receives(&match);
    count_signals(archive);
    if (match.unmatched)
        cl_warn(&archive->warnings, "unmatched_message", match.unmatched,
                "%s: only one end of a message is recorded; a wait for it is not shown",
                archive->anchor);
    cl_map_free(&match.link_numbers);
    cl_vec_free(&match.links);
    cl_vec_free(&match.unreceived);
    return archive->failed ? cl_fail_memory(error) : status;
}
