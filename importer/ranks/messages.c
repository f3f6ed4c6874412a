/* Messages do not overtake each other, so a channel's sends and receives match in order. */
#include <assert.h>
#include <stdlib.h>

#include "importer/ranks/exchange.h"

static void note_lone_end(cl_exchange *exchange, ranks_place place)
{
    int32_t peer = ranks_side(exchange, place)->peer;

    /* In a job that was cut short, the peer may be in the profile and never have come. */
    const ranks_job *job = ranks_job_of(exchange, place.rank);
    if (job->is_cut_short && (job->is_whole || ranks_peer(exchange, place.rank, peer)))
        return;
    ranks_outcome_of(exchange, place)->absent = 1;
    if (peer == CL_UNSTATED || ranks_peer(exchange, place.rank, peer))
        exchange->unmatched++;
    else if (!cl_warn_again(exchange->warnings, "absent_rank"))
        cl_warn(exchange->warnings, "absent_rank", 1,
                "messages go to or come from ranks that are not in the profile, such as rank %d; a "
                "wait for those looks like a long transfer",
                (int)peer);
}

/* The sends or the receives of one channel, in order. */
typedef struct {
    ranks_entry *items;
    size_t count;
} ends;

static ends take_channel(const ranks_entries *entries, size_t *next, uint32_t channel)
{
    size_t first = *next;
    while (*next < entries->count && entries->items[*next].channel == channel)
        (*next)++;
    return (ends){*next > first ? entries->items + first : NULL, *next - first};
}

/* A window may have cut off the first send or the first receive. It has not, as far as can be told,
 * if there are as many of each and none was received before it was sent. */
static bool start_together(const cl_exchange *exchange, ends sends, ends receives)
{
    if (!sends.count || !receives.count ||
        !exchange->ranks.items[sends.items->place.rank].part->sides.is_window)
        return true;
    bool fit = sends.count == receives.count;
    for (size_t i = 0; i < sends.count && fit; i++) {
        const cl_completion *done = ranks_completion(exchange, receives.items[i].place);
        fit = !done || done->stop >= sends.items[i].posted;
    }
    return fit;
}

/* A receive's turn is the place of its send plus 1, or 0. */
static void match_channel(cl_exchange *exchange, ends sends, ends receives)
{
    for (uint32_t i = 0; i < sends.count; i++)
        sends.items[i].turn = i + 1;
    if (start_together(exchange, sends, receives)) {
        for (uint32_t i = 0; i < CL_MIN(sends.count, receives.count); i++)
            receives.items[i].turn = i + 1;
    } else {
        ranks_pair_windows(exchange, sends.items, sends.count, receives.items, receives.count);
    }
    for (size_t i = 0; i < receives.count; i++) {
        const ranks_entry *receive = &receives.items[i];
        if (!receive->turn) {
            note_lone_end(exchange, receive->place);
            continue;
        }
        assert(receive->turn <= sends.count);
        ranks_place send = sends.items[receive->turn - 1].place;
        ranks_await(exchange, receive->place, send);
        ranks_await(exchange, send, receive->place);
        ranks_order_clocks(exchange, send, receive->place);
    }
    for (size_t i = 0; i < sends.count; i++) {
        if (!ranks_outcome_of(exchange, sends.items[i].place)->awaits)
            exchange->failed |= cl_vec_push(&exchange->unreceived, sends.items[i]) != 0;
    }
}

static uint32_t channel_at(const ranks_entries *entries, size_t place)
{
    return place < entries->count ? entries->items[place].channel : UINT32_MAX;
}

void ranks_match_messages(cl_exchange *exchange)
{
    ranks_entries sends = {0};
    ranks_entries receives = {0};
    ranks_guess_peers(exchange);
    ranks_list(exchange, CL_SEND, &sends);
    ranks_list(exchange, CL_RECEIVE, &receives);
    size_t next_send = 0;
    size_t next_receive = 0;
    while ((next_send < sends.count || next_receive < receives.count) && !exchange->failed) {
        uint32_t channel =
            CL_MIN(channel_at(&sends, next_send), channel_at(&receives, next_receive));
        match_channel(exchange, take_channel(&sends, &next_send, channel),
                      take_channel(&receives, &next_receive, channel));
    }
    cl_vec_free(&sends);
    cl_vec_free(&receives);
}

/* Here `channel` is the receiver's position, and `posted` is aligned. */
static int compare_by_receiver(const void *left, const void *right)
{
    const ranks_entry *a = left;
    const ranks_entry *b = right;
    if (a->channel != b->channel)
        return CL_COMPARE(a->channel, b->channel);
    if (a->posted != b->posted)
        return CL_COMPARE(a->posted, b->posted);
    return a->place.rank != b->place.rank ? CL_COMPARE(a->place.rank, b->place.rank)
                                          : CL_COMPARE(a->place.index, b->place.index);
}

static void sort_by_receiver(cl_exchange *exchange, ranks_entries *sends)
{
    for (size_t i = 0; i < sends->count; i++) {
        ranks_entry *send = &sends->items[i];
        const ranks_rank *receiver =
            ranks_peer(exchange, send->place.rank, ranks_side(exchange, send->place)->peer);
        send->channel = receiver ? (uint32_t)(receiver - exchange->ranks.items) : UINT32_MAX;
        send->posted = ranks_aligned_posting(exchange, send->place);
    }
    if (sends->count)
        qsort(sends->items, sends->count, sizeof(ranks_entry), compare_by_receiver);
}

/* The log lacks the receive, so this makes one from the send. */
static void add_guess(cl_exchange *exchange, uint32_t position, uint32_t done, ranks_place send)
{
    ranks_rank *rank = &exchange->ranks.items[position];
    cl_sides *sides = &rank->part->sides;
    cl_side receive = *ranks_side(exchange, send);
    receive.sort = CL_RECEIVE;
    receive.peer = exchange->ranks.items[send.rank].number;
    receive.call = sides->completions.items[done].call;
    receive.posted = sides->completions.items[done].start;
    receive.done = done;
    exchange->failed |= cl_vec_push(&sides->list, receive) ||
                        cl_vec_push(&rank->outcomes, (ranks_outcome){.is_guessed = true});
    if (exchange->failed)
        return;
    ranks_await(exchange, (ranks_place){position, (uint32_t)sides->list.count - 1}, send);
    if (!cl_warn_again(exchange->warnings, "guessed_receive"))
        cl_warn(exchange->warnings, "guessed_receive", 1,
                "%s: it does not say which message an MPI_Wait received; the oldest unreceived one "
                "is taken",
                rank->part->source);
}

/* Each wait takes the oldest sends that were posted in time. Returns how many were taken. */
static size_t guess_on_rank(cl_exchange *exchange, const ranks_entry *sends, size_t count)
{
    uint32_t position = sends->channel;
    const ranks_rank *rank = &exchange->ranks.items[position];
    const cl_sides *sides = &rank->part->sides;
    cl_pairs waits = {0};
    for (uint32_t done = 1; done < sides->completions.count; done++) {
        const cl_completion *own = &sides->completions.items[done];
        if (own->most_unnamed)
            exchange->failed |= cl_vec_push(&waits, (cl_pair){own->stop + rank->offset, done}) != 0;
    }
    exchange->failed |= cl_sort_pairs(waits.items, waits.count) != 0;
    size_t taken = 0;
    for (size_t i = 0; i < waits.count && !exchange->failed; i++) {
        uint32_t done = (uint32_t)waits.items[i].value;
        size_t end = CL_MIN(count, taken + sides->completions.items[done].most_unnamed);
        while (taken < end && sends[taken].posted <= waits.items[i].key)
            add_guess(exchange, position, done, sends[taken++].place);
    }
    cl_vec_free(&waits);
    return taken;
}

void ranks_guess_receives(cl_exchange *exchange)
{
    sort_by_receiver(exchange, &exchange->unreceived);
    const ranks_entry *sends = exchange->unreceived.items;
    size_t count = exchange->unreceived.count;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && sends[end].channel == sends[first].channel)
            end++;
        if (sends[first].channel != UINT32_MAX)
            first += guess_on_rank(exchange, sends + first, end - first);
        for (; first < end; first++)
            note_lone_end(exchange, sends[first].place);
    }
}
