/* Probes, and loops that poll. Neither has an event that says what it waits for. A probe is put
 * down to the message that its thread receives next, and a loop to what its last call found. */
#include "importer/otf2/archive.h"

#ifdef HAVE_OTF2
#include "importer/otf2/replay.h"

enum {
    LEAST_POLLS = 3,
    LONGEST_TURN_NS = 20000, /* a loop that takes longer between two polls may be doing work */
    SURE_POLLS = 64,         /* after this many, a long turn is put down to the scheduler */
};

/* Probes that come in a row are matched with receives in order, which is a guess. */
static void add_probe(otf2_replay *replay, cl_completion probe)
{
    otf2_archive *archive = replay->archive;
    if (replay->probes_taken)
        replay->probes.count = replay->probes_taken = 0;
    uint32_t number = otf2_add(archive, &replay->location->sides.completions, probe);
    archive->failed |= !number || cl_vec_push(&replay->probes, number);
}

void otf2_take_probe(otf2_replay *replay, otf2_posting *posting)
{
    otf2_end_loop(replay);
    if (replay->probes_taken == replay->probes.count)
        return;
    posting->probe = replay->probes.items[replay->probes_taken++];
    posting->is_probe_guessed = replay->probes.count > 1;
}

void otf2_end_loop(otf2_replay *replay)
{
    if (!replay->loop.count)
        return;
    otf2_loop loop = replay->loop;
    replay->loop = (otf2_loop){0};
    if (loop.count < LEAST_POLLS || loop.has_found)
        return;
    const otf2_span *last = &replay->location->spans.items[loop.last];
    cl_completion call = {last->start, last->stop, loop.last, .first_poll = loop.first};
    otf2_role role = replay->archive->regions.items[last->region].role;
    if (role == ROLE_POLL_PROBE)
        add_probe(replay, call);
    else
        otf2_add_blind_wait(replay, call, role == ROLE_TEST_MANY);
}

void otf2_enter_polls(otf2_replay *replay, otf2_role role)
{
    otf2_loop *loop = &replay->loop;
    bool goes_on = (otf2_is_poll(role) || role == ROLE_PAUSE) &&
                   replay->open.count == loop->depth &&
                   (replay->now - replay->active <= LONGEST_TURN_NS || loop->count >= SURE_POLLS);
    if (loop->count && !goes_on)
        otf2_end_loop(replay);
    if (!otf2_is_poll(role))
        return;
    loop->last = (uint32_t)replay->location->spans.count;
    loop->depth = replay->open.count;
    if (!loop->count++)
        loop->first = loop->last;
}

uint32_t otf2_loop_found(otf2_replay *replay)
{
    otf2_loop *loop = &replay->loop;
    if (!loop->count || loop->last != otf2_span_now(replay)) {
        otf2_end_loop(replay);
        return 0;
    }
    loop->has_found = true;
    return loop->count >= LEAST_POLLS ? loop->first : 0;
}

void otf2_leave_polls(otf2_replay *replay)
{
    if (replay->loop.count && (replay->loop.has_found || replay->open.count <= replay->loop.depth))
        otf2_end_loop(replay);
    if (otf2_role_now(replay) == ROLE_PROBE)
        add_probe(replay, (cl_completion){CL_MIN(replay->active, replay->now), replay->now,
                                          .call = otf2_span_now(replay)});
}
#endif
