/* Adds one rank's waits and edges to its part, from what matching has found. */
#include <assert.h>
#include <stdlib.h>

#include "importer/ranks/exchange.h"

#define POLLS_GROUP "Polls"

/* No format gives an item or an event an id with these bits. */
#define SIDE_IDS (UINT64_C(4) << 60)
#define MEETING_IDS (UINT64_C(5) << 60)
#define RETURN_IDS (UINT64_C(6) << 60)

enum { CLOCK_ERROR_NS = 50000 }; /* aligned clocks may put a send this long after its probe */

/* What a completion waited for. */
typedef struct {
    uint32_t call;
    uint32_t completion;
    uint32_t side;
    cl_edge_kind kind;
    int64_t start;
    int64_t met; /* on this rank's clock */

    /* With neither of these, it is what the side's outcome awaits. */
    const ranks_return *awaited_return;
    const ranks_hold *hold;
} need;

typedef struct {
    const cl_exchange *exchange;
    const ranks_rank *rank;
    cl_part *part;
    CL_VEC(need) needs;
    cl_map last_postings; /* by call, the last side that was posted in it, plus 1 */
    cl_map sending_calls; /* those that post more than receives */
    cl_map known_returns; /* by id */
    cl_map wait_styles;   /* by track */
    cl_map poll_tracks;   /* by the thread's track */
    cl_map poll_styles;   /* by the style on the thread's track */
} linker;

static const cl_completion *completion_at(const linker *link, uint32_t number)
{
    return &link->part->sides.completions.items[number];
}

static cl_key key_of_side(cl_part *part, ranks_place place)
{
    return cl_part_key(part, SIDE_IDS | (uint64_t)place.rank << 32 | place.index);
}

/* A reader may give each item a style of its own, so these are not looked up by content. */
static uint32_t add_style(linker *link, cl_map *known, uint32_t key, cl_style style)
{
    cl_part *part = link->part;
    part->failed |= cl_vec_push(&part->styles, style) ||
                    cl_map_put(known, key, (uint32_t)part->styles.count - 1);
    return cl_map_get(known, key);
}

/* A meeting of several is one event, so that its edges are linear in its members. */
static void add_posting(linker *link, ranks_place place)
{
    cl_part *part = link->part;
    const cl_side *side = &part->sides.list.items[place.index];
    const ranks_outcome *outcome = &link->rank->outcomes.items[place.index];
    uint32_t last = cl_map_get(&link->last_postings, side->call);
    if (!last || part->sides.list.items[last - 1].posted <= side->posted)
        part->failed |= cl_map_put(&link->last_postings, side->call, place.index + 1) != 0;
    if (side->sort != CL_RECEIVE)
        part->failed |= cl_map_put(&link->sending_calls, side->call, 1) != 0;
    if (!outcome->is_awaited)
        return;
    cl_key key = key_of_side(part, place);
    cl_part_define(part, key, side->call);
    if (!outcome->meeting)
        return;
    cl_key arrival = cl_part_private_key(part);
    cl_part_event(part, arrival, CL_EVENT_ARRIVAL, key, side->posted);
    uint32_t barrier = cl_part_event(part, cl_part_key(part, MEETING_IDS | outcome->meeting),
                                     CL_EVENT_BARRIER, 0, side->posted);
    if (barrier)
        cl_part_add_input(part, barrier, arrival);
}

static int64_t waiting_since(const linker *link, const cl_completion *completion)
{
    return completion->first_poll ? link->part->items.items[completion->first_poll].start
                                  : completion->start;
}

static void add_need(linker *link, uint32_t side, uint32_t number, cl_edge_kind kind, int64_t met)
{
    const cl_completion *own = completion_at(link, number);
    need added = {own->call, number, side, kind, own->start, .met = CL_MIN(met, own->stop)};
    link->part->failed |= cl_vec_push(&link->needs, added) != 0;
}

/* A send may have been buffered, and a collective may have had nothing to wait for. The times then
 * say whether it waited. */
static bool did_wait(const linker *link, const cl_side *side, int64_t met)
{
    const cl_completion *done = completion_at(link, side->done);
    if (side->sort == CL_RECEIVE || (side->sort == CL_COLLECTIVE && side->is_synchronous))
        return true;
    bool may_be_buffered = side->sort == CL_SEND && !side->is_synchronous &&
                           side->size < link->exchange->least_unbuffered;
    return met <= done->stop && (!may_be_buffered || met > waiting_since(link, done));
}

static void list_needs(linker *link, uint32_t index)
{
    const cl_side *side = &link->part->sides.list.items[index];
    const ranks_outcome *outcome = &link->rank->outcomes.items[index];
    if (!outcome->awaits)
        return;
    int64_t shift = ranks_shift_from(link->exchange, outcome->awaited.rank, link->rank);
    int64_t met = outcome->awaited_at + shift;
    cl_edge_kind kind = side->sort == CL_RECEIVE ? CL_EDGE_MESSAGE : CL_EDGE_TRIGGER;
    if (side->done && did_wait(link, side, met))
        add_need(link, index, side->done, outcome->is_guessed ? CL_EDGE_INFERRED : kind, met);
    const cl_completion *probe = side->probe ? completion_at(link, side->probe) : NULL;
    if (probe && met > waiting_since(link, probe) &&
        met <= probe->stop + (shift ? CLOCK_ERROR_NS : 0))
        add_need(link, index, side->probe,
                 side->is_probe_guessed ? CL_EDGE_INFERRED : CL_EDGE_TRIGGER, met);
}

static void add_need_of_hold(linker *link, const ranks_hold *hold)
{
    const cl_side *side = &link->part->sides.list.items[hold->waiter];
    int64_t shift = ranks_shift_from(link->exchange, hold->awaited.rank, link->rank);
    add_need(link, hold->waiter, side->done, CL_EDGE_TRIGGER, hold->at + shift);
    if (!link->part->failed)
        cl_vec_last(&link->needs)->hold = hold;
}

static uint64_t id_of_return(const ranks_return *back)
{
    return RETURN_IDS | (uint64_t)back->rank << 33 | (uint64_t)back->is_for_collective << 32 |
           back->completion;
}

/* For a collective it is an event, as a member's posting is. */
static void add_own_return(linker *link, const ranks_return *back)
{
    cl_part *part = link->part;
    uint64_t id = id_of_return(back);
    if (cl_map_get(&link->known_returns, id))
        return;
    part->failed |= cl_map_put(&link->known_returns, id, 1) != 0;
    cl_key call = back->is_for_collective ? cl_part_private_key(part) : cl_part_key(part, id);
    cl_part_define(part, call, completion_at(link, back->completion)->call);
    if (back->is_for_collective)
        cl_part_event(part, cl_part_key(part, id), CL_EVENT_ARRIVAL, call, back->at);
}

static void add_need_of_return(linker *link, const ranks_return *back)
{
    const cl_side *side = &link->part->sides.list.items[back->waiter];
    int64_t shift = ranks_shift_from(link->exchange, back->rank, link->rank);
    add_need(link, back->waiter, side->done, CL_EDGE_TRIGGER, back->at + shift);
    if (!link->part->failed)
        cl_vec_last(&link->needs)->awaited_return = back;
}

static uint32_t poll_track_beside(linker *link, uint32_t thread)
{
    cl_part *part = link->part;
    uint32_t track = cl_map_get(&link->poll_tracks, thread);
    if (track || !(track = cl_part_track(part)))
        return track;
    cl_part_declare(part, &(cl_trait){CL_TRAIT_BACKGROUND_GROUP, .value = POLLS_GROUP}, 1);
    part->tracks.items[track] =
        (cl_track){CL_TRACK_CHANNEL, cl_part_text(part, POLLS_GROUP),
                   part->tracks.items[thread].name, .order = {UINT64_MAX, thread}};
    part->failed |= cl_map_put(&link->poll_tracks, thread, track) != 0;
    return track;
}

/* A wait can hold nothing, so the polls made during it go on a track beside the thread's. */
static void set_polls_aside(linker *link, const cl_completion *loop, int64_t met)
{
    cl_part *part = link->part;
    uint32_t last = CL_MAX(loop->first_poll, loop->call);
    for (uint32_t i = CL_MIN(loop->first_poll, loop->call); i <= last && !part->failed; i++) {
        cl_item *poll = &part->items.items[i];
        if (poll->start >= met || !poll->nested)
            continue;
        cl_style style = *cl_item_style(part, poll);
        uint32_t aside = cl_map_get(&link->poll_styles, poll->style);
        style.track = poll_track_beside(link, style.track);
        poll->style = aside ? aside : add_style(link, &link->poll_styles, poll->style, style);
        poll->nested = 0;
        poll->launch = 0;
    }
}

static uint32_t add_blocked(linker *link, uint32_t call, int64_t start, int64_t stop)
{
    cl_part *part = link->part;
    cl_item around = part->items.items[call];
    cl_key owner = around.nested ? around.owner_key : cl_part_private_key(part);
    if (!around.nested)
        cl_part_define(part, owner, call);
    uint32_t track = cl_item_style(part, &around)->track;
    uint32_t style = cl_map_get(&link->wait_styles, track);
    if (!style) {
        uint32_t name = cl_part_plain_name(part, cl_kind_name(CL_KIND_BLOCKED));
        style = add_style(link, &link->wait_styles, track,
                          (cl_style){.kind = CL_KIND_BLOCKED, .track = track, .name = name});
    }
    return part->failed ? 0 : cl_part_add_nested(part, style, start, stop, 0, owner);
}

static void add_edge(const linker *link, const need *own, uint32_t item)
{
    cl_part *part = link->part;
    const ranks_outcome *outcome = &link->rank->outcomes.items[own->side];
    const ranks_return *back = own->awaited_return;
    if (back) {
        cl_key from = cl_part_key(part, id_of_return(back));
        cl_part_add_cause(part, back->is_for_collective
                                    ? (cl_cause){CL_NO_TIME, item, from, CL_EDGE_PRECONDITION}
                                    : (cl_cause){back->at, item, from, own->kind});
    } else if (own->hold) {
        cl_key from = key_of_side(part, own->hold->awaited);
        cl_part_add_cause(part, (cl_cause){own->hold->at, item, from, own->kind});
    } else if (outcome->awaited_meeting) {
        cl_key meeting = cl_part_key(part, MEETING_IDS | outcome->awaited_meeting);
        cl_part_add_cause(part, (cl_cause){CL_NO_TIME, item, meeting, CL_EDGE_PRECONDITION});
    } else {
        cl_key from = key_of_side(part, outcome->awaited);
        cl_part_add_cause(part, (cl_cause){outcome->awaited_at, item, from, own->kind});
    }
}

/* A wait starts after what its call posts, or the posting would seem to depend on the wait. */
static int64_t start_of_wait(const linker *link, const need *needs, size_t count)
{
    int64_t start = needs[count - 1].start;
    int64_t stop = completion_at(link, needs[count - 1].completion)->stop;
    uint32_t posting = cl_map_get(&link->last_postings, needs->call);
    int64_t posted = posting ? link->part->sides.list.items[posting - 1].posted : CL_NO_TIME;
    return posted >= start && posted < stop ? posted + 1 : start;
}

/* If all was there before the call began it has no wait, and the edges go to its start. But one
 * that others need, or that needs several, has a wait of no length. A what-if can then delay its
 * end without delaying what it posts. */
static void add_wait(linker *link, const need *needs, size_t count)
{
    int64_t met = CL_NO_TIME;
    bool needs_several = false;
    for (size_t i = 0; i < count; i++) {
        met = CL_MAX(met, needs[i].met);
        needs_several |= link->rank->outcomes.items[needs[i].side].awaited_meeting != 0;
    }
    const cl_completion *first = completion_at(link, needs->completion);
    bool ends_loop = first->first_poll && met > waiting_since(link, first);
    int64_t start = ends_loop ? waiting_since(link, first) : start_of_wait(link, needs, count);
    uint32_t item = needs->call;
    if (ends_loop || needs_several || met > link->part->items.items[item].start ||
        cl_map_get(&link->sending_calls, item))
        item = add_blocked(link, item, start, CL_MAX(start, met));
    if (ends_loop)
        set_polls_aside(link, first, met);
    for (size_t i = 0; i < count && !link->part->failed; i++)
        add_edge(link, &needs[i], item);
}

static int compare_needs(const void *left, const void *right)
{
    const need *a = left;
    const need *b = right;
    if (a->call != b->call)
        return CL_COMPARE(a->call, b->call);
    if (a->start != b->start)
        return CL_COMPARE(a->start, b->start);
    if (a->completion != b->completion)
        return CL_COMPARE(a->completion, b->completion);
    return a->side != b->side ? CL_COMPARE(a->side, b->side) : CL_COMPARE(a->met, b->met);
}

static bool shares_wait(const linker *link, const need *before, const need *next)
{
    return next->call == before->call &&
           (next->start == before->start || completion_at(link, next->completion)->first_poll ||
            next->start < completion_at(link, before->completion)->stop);
}

static bool is_tiny_send(const linker *link, const need *own)
{
    const cl_side *side = &link->part->sides.list.items[own->side];
    return side->sort == CL_SEND && !side->is_synchronous && side->size != CL_UNSTATED &&
           side->size < RANKS_ALWAYS_BUFFERED;
}

/* A tiny send seems to wait if its receive is posted while the call waits for something else. It is
 * believed only if that leaves the call's length unexplained. Returns how many needs are kept. */
static size_t drop_tiny_sends(const linker *link, need *needs, size_t count)
{
    int64_t others_met = CL_NO_TIME;
    for (size_t i = 0; i < count; i++)
        others_met = is_tiny_send(link, &needs[i]) ? others_met : CL_MAX(others_met, needs[i].met);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_tiny_send(link, &needs[i]) || needs[i].met - RANKS_LEAST_HOLD_NS > others_met)
            needs[kept++] = needs[i];
    }
    assert(kept > 0);
    return kept;
}

static void add_waits(linker *link)
{
    need *needs = link->needs.items;
    size_t count = link->needs.count;
    if (count)
        qsort(needs, count, sizeof *needs, compare_needs);
    for (size_t first = 0, end = 1; first < count && !link->part->failed; first = end++) {
        while (end < count && shares_wait(link, &needs[end - 1], &needs[end]))
            end++;
        add_wait(link, needs + first, drop_tiny_sends(link, needs + first, end - first));
    }
}

/* No log says whether a probe named its source. */
static cl_first_come first_come_of(const cl_side *side)
{
    if (side->sort != CL_RECEIVE)
        return CL_NOT_FIRST_COME;
    if (side->is_first_come)
        return CL_FIRST_COME;
    return side->probe ? CL_MAYBE_FIRST_COME : CL_NOT_FIRST_COME;
}

static void add_row(const linker *link, ranks_place place)
{
    const cl_side *side = &link->part->sides.list.items[place.index];
    const ranks_rank *peer = ranks_peer(link->exchange, place.rank, side->peer);
    cl_message_row row = {
        .interval_id = side->call,
        .done_id = side->done ? completion_at(link, side->done)->call : 0,
        .communicator = side->communicator,
        .size = side->size,
        .peer = peer ? (int32_t)peer->part->node : side->peer,
        .tag = side->tag,
        .absent = link->rank->outcomes.items[place.index].absent,
        .sort = side->sort,
        .first_come = first_come_of(side),
    };
    link->part->failed |= cl_vec_push(&link->part->messages, row) != 0;
}

int cl_exchange_link(cl_exchange *exchange, size_t position, cl_error *error)
{
    assert(position < exchange->ranks.count);
    ranks_rank *rank = &exchange->ranks.items[position];
    cl_part *part = rank->part;
    linker link = {exchange, rank, .part = part};
    for (uint32_t i = 0; i < part->sides.list.count && !part->failed; i++) {
        add_posting(&link, (ranks_place){(uint32_t)position, i});
        list_needs(&link, i);
        add_row(&link, (ranks_place){(uint32_t)position, i});
    }
    for (size_t i = 0; i < rank->own_returns.count && !part->failed; i++)
        add_own_return(&link, &rank->own_returns.items[i]);
    for (size_t i = 0; i < rank->awaited_returns.count && !part->failed; i++)
        add_need_of_return(&link, &rank->awaited_returns.items[i]);
    for (size_t i = 0; i < rank->holds.count && !part->failed; i++)
        add_need_of_hold(&link, &rank->holds.items[i]);
    add_waits(&link);
    ranks_judge_lead_ups(exchange, rank);
    ranks_link_life(exchange, (uint32_t)position);
    cl_vec_free(&link.needs);
    cl_map_free(&link.last_postings);
    cl_map_free(&link.sending_calls);
    cl_map_free(&link.known_returns);
    cl_map_free(&link.wait_styles);
    cl_map_free(&link.poll_tracks);
    cl_map_free(&link.poll_styles);
    cl_vec_free(&rank->outcomes);
    cl_vec_free(&part->sides.list);
    cl_vec_free(&part->sides.completions);
    return part->failed ? cl_fail_memory(error) : 0;
}
