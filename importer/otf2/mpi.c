/* MPI's events: each is one side of a message or a collective, for importer/ranks/ to join. */
#include "importer/otf2/archive.h"

#ifdef HAVE_OTF2
#include "importer/otf2/replay.h"

/* Later waits start after a posting, or it would seem to depend on them. A device can post nothing
 * outside its regions, and then gets 0. */
static uint32_t post(otf2_replay *replay, int64_t time)
{
    otf2_posting posting = {time, .span = otf2_span_now(replay)};
    if (!posting.span && !replay->location->is_thread)
        return 0;
    otf2_end_loop(replay);
    replay->active = CL_MAX(replay->active, time + 1);
    return otf2_add(replay->archive, &replay->postings, posting);
}

static uint32_t post_receive(otf2_replay *replay, int64_t time)
{
    uint32_t posting = post(replay, time);
    if (posting)
        otf2_take_probe(replay, &replay->postings.items[posting]);
    return posting;
}

/* The open call completes something now. */
static uint32_t complete(otf2_replay *replay)
{
    cl_completion call = {CL_MIN(otf2_waiting_since(replay), replay->now), replay->now,
                          otf2_span_now(replay), .first_poll = otf2_loop_found(replay)};
    if (!call.call && !replay->location->is_thread)
        return 0;
    return otf2_add(replay->archive, &replay->location->sides.completions, call);
}

/* Returns its place among the location's sides, plus 1. */
static uint32_t add_side(otf2_replay *replay, cl_side side, uint32_t posting)
{
    cl_sides *sides = &replay->location->sides;
    if (!posting)
        return 0;
    const otf2_posting *start = &replay->postings.items[posting];
    side.posted = start->time;
    side.call = start->span;
    side.probe = start->probe;
    side.is_probe_guessed = start->is_probe_guessed;
    replay->archive->has_rank_waits |= side.sort != CL_SEND;
    replay->archive->failed |= cl_vec_push(&sides->list, side) != 0;
    return replay->archive->failed ? 0 : (uint32_t)sides->list.count;
}

static int32_t peer_of(const otf2_replay *replay, uint32_t communicator, uint32_t rank)
{
    uint32_t node = otf2_node_of_rank(replay->archive, communicator, rank, replay->location->node);
    return node == OTF2_NO_RANK ? CL_UNSTATED : (int32_t)node;
}

static int64_t size_of(uint64_t bytes)
{
    return bytes <= CL_LARGEST_MESSAGE ? (int64_t)bytes : CL_UNSTATED;
}

static cl_side message(const otf2_replay *replay, cl_side_sort sort, uint32_t rank,
                       uint32_t communicator, uint32_t tag, uint64_t bytes)
{
    return (cl_side){.sort = (uint8_t)sort,
                     .communicator = communicator,
                     .size = size_of(bytes),
                     .peer = peer_of(replay, communicator, rank),
                     .tag = tag <= INT32_MAX ? (int32_t)tag : CL_UNSTATED};
}

static OTF2_CallbackCode on_send(EVENT, uint32_t rank, OTF2_CommRef communicator, uint32_t tag,
                                 uint64_t bytes)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (replay)
        replay->sending = add_side(replay, message(replay, CL_SEND, rank, communicator, tag, bytes),
                                   post(replay, replay->now));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_send_posted(EVENT, uint32_t rank, OTF2_CommRef communicator,
                                        uint32_t tag, uint64_t bytes, uint64_t request)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (!replay)
        return OTF2_CALLBACK_SUCCESS;
    cl_side send = message(replay, CL_SEND, rank, communicator, tag, bytes);
    otf2_put(replay->archive, &replay->send_requests, request,
             add_side(replay, send, post(replay, replay->now)));
    return OTF2_CALLBACK_SUCCESS;
}

static void complete_send(otf2_replay *replay, uint32_t place)
{
    if (!place)
        return;
    uint32_t done = complete(replay);
    replay->location->sides.list.items[place - 1].done = done;
}

static OTF2_CallbackCode on_send_done(EVENT, uint64_t request)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (replay)
        complete_send(replay, cl_map_get(&replay->send_requests, request));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_cancelled(EVENT, uint64_t request)
{
    otf2_replay *replay = otf2_advance(context, tick);
    uint32_t place = replay ? cl_map_get(&replay->send_requests, request) : 0;
    if (place && !replay->location->sides.list.items[place - 1].done)
        replay->location->sides.list.items[place - 1].call = OTF2_CANCELLED;
    return OTF2_CALLBACK_SUCCESS;
}

static int64_t start_of_call(const otf2_replay *replay)
{
    return CL_MIN(otf2_waiting_since(replay), replay->now);
}

static OTF2_CallbackCode on_receive(EVENT, uint32_t rank, OTF2_CommRef communicator, uint32_t tag,
                                    uint64_t bytes)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (!replay)
        return OTF2_CALLBACK_SUCCESS;
    cl_side receive = message(replay, CL_RECEIVE, rank, communicator, tag, bytes);
    uint32_t posting = post_receive(replay, start_of_call(replay));
    receive.done = complete(replay);
    add_side(replay, receive, posting);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_collective_posted(EVENT, uint64_t request)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (replay)
        otf2_put(replay->archive, &replay->requests, request, post(replay, replay->now));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_receive_posted(EVENT, uint64_t request)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (replay) {
        replay->open_receives++;
        otf2_put(replay->archive, &replay->requests, request, post_receive(replay, replay->now));
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_receive_done(EVENT, uint32_t rank, OTF2_CommRef communicator,
                                         uint32_t tag, uint64_t bytes, uint64_t request)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (!replay)
        return OTF2_CALLBACK_SUCCESS;
    replay->archive->names_completions = true;
    cl_side receive = message(replay, CL_RECEIVE, rank, communicator, tag, bytes);
    receive.done = complete(replay);
    uint32_t region = replay->location->spans.items[otf2_span_now(replay)].region;
    receive.is_first_come = region && replay->archive->regions.items[region].takes_any_request;
    uint32_t posting = cl_map_get(&replay->requests, request);
    add_side(replay, receive, posting ? posting : post(replay, start_of_call(replay)));
    return OTF2_CALLBACK_SUCCESS;
}

void otf2_add_blind_wait(otf2_replay *replay, cl_completion call, bool takes_many)
{
    otf2_archive *archive = replay->archive;
    if (archive->names_completions || !replay->open_receives)
        return;
    call.most_unnamed = takes_many ? replay->open_receives : 1;
    archive->has_rank_waits = true;
    otf2_add(archive, &replay->location->sides.completions, call);
}

void otf2_leave_mpi(otf2_replay *replay)
{
    complete_send(replay, replay->sending);
    otf2_role role = otf2_role_now(replay);
    cl_completion call = {CL_MIN(replay->active, replay->now), replay->now,
                          .call = otf2_span_now(replay)};
    if (role == ROLE_WAIT_ONE || role == ROLE_WAIT_MANY)
        otf2_add_blind_wait(replay, call, role == ROLE_WAIT_MANY);
}

static cl_flow flow_of(OTF2_CollectiveOp operation)
{
    switch (operation) {
    case OTF2_COLLECTIVE_OP_BCAST:
    case OTF2_COLLECTIVE_OP_SCATTER:
    case OTF2_COLLECTIVE_OP_SCATTERV:
        return CL_FLOW_FROM_ROOT;
    case OTF2_COLLECTIVE_OP_GATHER:
    case OTF2_COLLECTIVE_OP_GATHERV:
    case OTF2_COLLECTIVE_OP_REDUCE:
        return CL_FLOW_TO_ROOT;
    case OTF2_COLLECTIVE_OP_SCAN:
    case OTF2_COLLECTIVE_OP_EXSCAN:
        return CL_FLOW_UPWARDS;
    default:
        return CL_FLOW_ALL;
    }
}

/* Where a member's share may be empty, nobody need wait for it. */
static bool surely_waits(OTF2_CollectiveOp operation, bool moves_data)
{
    switch (operation) {
    case OTF2_COLLECTIVE_OP_BARRIER:
        return true;
    case OTF2_COLLECTIVE_OP_BCAST:
    case OTF2_COLLECTIVE_OP_SCATTER:
    case OTF2_COLLECTIVE_OP_GATHER:
    case OTF2_COLLECTIVE_OP_REDUCE:
    case OTF2_COLLECTIVE_OP_SCAN:
    case OTF2_COLLECTIVE_OP_ALLREDUCE:
    case OTF2_COLLECTIVE_OP_ALLGATHER:
    case OTF2_COLLECTIVE_OP_ALLTOALL:
        return moves_data;
    default:
        return false;
    }
}

static void add_share(otf2_replay *replay, OTF2_CollectiveOp operation, uint32_t id, uint32_t root,
                      uint64_t bytes, uint32_t posting)
{
    otf2_archive *archive = replay->archive;
    uint32_t number = cl_map_get(&archive->communicator_numbers, id);
    if (!number || !posting)
        return;
    const otf2_communicator *communicator = &archive->communicators.items[number];
    uint32_t group = cl_map_get(&archive->group_numbers, communicator->group);
    if (!group || archive->groups.items[group].is_self)
        return;
    cl_side share = {.sort = CL_COLLECTIVE,
                     .communicator = id,
                     .size = size_of(bytes),
                     .peer = CL_UNSTATED,
                     .done = complete(replay),
                     .place = replay->location->node};
    if (!communicator->is_inter) {
        share.place = cl_map_get(&archive->ranks, otf2_pair(group, replay->location->node)) - 1;
        share.members = archive->groups.items[group].count;
        share.flow = (uint8_t)flow_of(operation);
        share.is_synchronous = surely_waits(operation, bytes != 0);
        if (share.flow == CL_FLOW_FROM_ROOT || share.flow == CL_FLOW_TO_ROOT)
            share.peer = peer_of(replay, id, root);
    }
    add_side(replay, share, posting);
}

static OTF2_CallbackCode on_collective_begin(EVENT)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (replay)
        replay->collective = post(replay, replay->now);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_collective_end(EVENT, OTF2_CollectiveOp operation,
                                           OTF2_CommRef communicator, uint32_t root, uint64_t sent,
                                           uint64_t received)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (replay) {
        add_share(replay, operation, communicator, root, sent ? sent : received,
                  replay->collective);
        replay->collective = 0;
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_collective_done(EVENT, OTF2_CollectiveOp operation,
                                            OTF2_CommRef communicator, uint32_t root, uint64_t sent,
                                            uint64_t received, uint64_t request)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (replay)
        add_share(replay, operation, communicator, root, sent ? sent : received,
                  cl_map_get(&replay->requests, request));
    return OTF2_CALLBACK_SUCCESS;
}

void otf2_listen_to_mpi(OTF2_EvtReaderCallbacks *on)
{
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(on, on_send);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(on, on_send_posted);
    OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(on, on_send_done);
    OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(on, on_cancelled);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(on, on_receive);
    OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(on, on_receive_posted);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(on, on_receive_done);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveBeginCallback(on, on_collective_begin);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(on, on_collective_end);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback(on, on_collective_posted);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(on, on_collective_done);
}
#endif
