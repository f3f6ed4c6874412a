/* MPI's events: each is one side of a message or a collective, for match.c to join. */
#include "importer/otf2/archive.h"

#ifdef HAVE_OTF2
#include "importer/otf2/replay.h"

static otf2_end end_of_message(otf2_replay *replay, uint32_t communicator, uint32_t sender,
                               uint32_t receiver, uint32_t tag)
{
    uint32_t channel =
        otf2_key(replay->archive, KEY_CHANNEL, sender, otf2_pair(communicator, receiver), tag);
    return (otf2_end){replay->now, channel, receiver, .location = replay->number};
}

/* Returns its place in `sends`, plus 1. */
static uint32_t add_send(otf2_replay *replay, uint32_t rank, uint32_t communicator, uint32_t tag)
{
    otf2_archive *archive = replay->archive;
    uint32_t node = replay->location->node;
    uint32_t receiver = otf2_node_of_rank(archive, communicator, rank, node);
    otf2_end send = end_of_message(replay, communicator, node, receiver, tag);
    send.signal = otf2_give(replay, 0, replay->now);
    archive->failed |= cl_vec_push(&archive->sends, send) != 0;
    return archive->failed ? 0 : (uint32_t)archive->sends.count;
}

static OTF2_CallbackCode on_send(EVENT, uint32_t rank, OTF2_CommRef communicator, uint32_t tag,
                                 UNUSED uint64_t bytes)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (replay)
        replay->sending = add_send(replay, rank, communicator, tag);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_send_posted(EVENT, uint32_t rank, OTF2_CommRef communicator,
                                        uint32_t tag, UNUSED uint64_t bytes, uint64_t request)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (replay)
        otf2_put(replay->archive, &replay->send_requests, request,
                 add_send(replay, rank, communicator, tag));
    return OTF2_CALLBACK_SUCCESS;
}

static void complete_send(otf2_replay *replay, uint32_t place)
{
    if (place)
        replay->archive->sends.items[place - 1].need =
            otf2_await(replay, 0, otf2_waiting_since(replay), NEED_RECEIVER);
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
    if (place && !replay->archive->sends.items[place - 1].need)
        replay->archive->sends.items[place - 1].channel = 0;
    return OTF2_CALLBACK_SUCCESS;
}

static void add_receive(otf2_replay *replay, uint32_t rank, uint32_t communicator, uint32_t tag,
                        uint32_t posting, uint32_t probe)
{
    otf2_archive *archive = replay->archive;
    uint32_t node = replay->location->node;
    uint32_t sender = otf2_node_of_rank(archive, communicator, rank, node);
    otf2_end receive = end_of_message(replay, communicator, sender, node, tag);
    receive.signal = posting;
    receive.probe = probe;
    if (posting)
        receive.posted = archive->signals.items[posting].time;
    receive.need = otf2_await(replay, 0, otf2_waiting_since(replay), NEED_MESSAGE);
    archive->failed |= cl_vec_push(&archive->receives, receive) != 0;
}

static OTF2_CallbackCode on_receive(EVENT, uint32_t rank, OTF2_CommRef communicator, uint32_t tag,
                                    UNUSED uint64_t bytes)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (!replay)
        return OTF2_CALLBACK_SUCCESS;
    uint32_t posting = otf2_give(replay, 0, CL_MIN(otf2_waiting_since(replay), replay->now));
    add_receive(replay, rank, communicator, tag, posting, otf2_take_probe(replay));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_posted(EVENT, uint64_t request)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (replay)
        otf2_put(replay->archive, &replay->requests, request, otf2_give(replay, 0, replay->now));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_receive_posted(EVENT, uint64_t request)
{
    otf2_replay *replay = context;
    replay->open_receives++;
    on_posted(where, tick, position, context, attributes, request);
    otf2_put(replay->archive, &replay->probed, cl_map_get(&replay->requests, request),
             otf2_take_probe(replay));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_receive_done(EVENT, uint32_t rank, OTF2_CommRef communicator,
                                         uint32_t tag, UNUSED uint64_t bytes, uint64_t request)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (replay) {
        replay->archive->names_completions = true;
        uint32_t posting = cl_map_get(&replay->requests, request);
        add_receive(replay, rank, communicator, tag, posting, cl_map_get(&replay->probed, posting));
    }
    return OTF2_CALLBACK_SUCCESS;
}

void otf2_add_blind_wait(otf2_replay *replay, otf2_need need, bool takes_many)
{
    otf2_archive *archive = replay->archive;
    if (archive->names_completions || !replay->open_receives)
        return;
    otf2_blind_wait wait = {{need.stop, 0, replay->location->node, .location = replay->number},
                            takes_many ? replay->open_receives : 1};
    need.sort = NEED_GUESSED;
    wait.end.need = otf2_add(archive, &replay->location->needs, need);
    archive->failed |= cl_vec_push(&archive->blind_waits, wait) != 0;
}

void otf2_leave_mpi(otf2_replay *replay)
{
    complete_send(replay, replay->sending);
    otf2_role role = otf2_role_now(replay);
    otf2_need need = {CL_MIN(replay->active, replay->now), replay->now,
                      .span = otf2_span_now(replay)};
    if (role == ROLE_WAIT_ONE || role == ROLE_WAIT_MANY)
        otf2_add_blind_wait(replay, need, role == ROLE_WAIT_MANY);
}

static otf2_flow flow_of(OTF2_CollectiveOp operation)
{
    switch (operation) {
    case OTF2_COLLECTIVE_OP_BCAST:
    case OTF2_COLLECTIVE_OP_SCATTER:
    case OTF2_COLLECTIVE_OP_SCATTERV:
        return FLOW_FROM_ROOT;
    case OTF2_COLLECTIVE_OP_GATHER:
    case OTF2_COLLECTIVE_OP_GATHERV:
    case OTF2_COLLECTIVE_OP_REDUCE:
        return FLOW_TO_ROOT;
    case OTF2_COLLECTIVE_OP_SCAN:
    case OTF2_COLLECTIVE_OP_EXSCAN:
        return FLOW_UPWARDS;
    default:
        return FLOW_ALL;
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
                      bool moves_data, uint32_t posting)
{
    otf2_archive *archive = replay->archive;
    uint32_t number = cl_map_get(&archive->communicator_numbers, id);
    if (!number || !posting)
        return;
    const otf2_communicator *communicator = &archive->communicators.items[number];
    uint32_t group = cl_map_get(&archive->group_numbers, communicator->group);
    if (!group || archive->groups.items[group].is_self)
        return;
    uint32_t node = replay->location->node;
    bool is_firm = !communicator->is_inter && surely_waits(operation, moves_data);
    otf2_share share = {.rank = node, .flow = FLOW_ALL};
    share.end = (otf2_end){
        archive->signals.items[posting].time,
        otf2_key(archive, KEY_COMMUNICATOR, 0, id, 0),
        node,
        replay->number,
        posting,
        .need = otf2_await(replay, 0, otf2_waiting_since(replay), is_firm ? NEED_FIRM : NEED_LOOSE),
    };
    if (!communicator->is_inter) {
        share.rank = cl_map_get(&archive->ranks, otf2_pair(group, node)) - 1;
        share.size = archive->groups.items[group].count;
        share.flow = flow_of(operation);
        share.is_root = otf2_node_of_rank(archive, id, root, node) == node;
    }
    archive->failed |= cl_vec_push(&archive->shares, share) != 0;
}

static OTF2_CallbackCode on_collective_begin(EVENT)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (replay)
        replay->collective = otf2_give(replay, 0, replay->now);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_collective_end(EVENT, OTF2_CollectiveOp operation,
                                           OTF2_CommRef communicator, uint32_t root, uint64_t sent,
                                           uint64_t received)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (replay) {
        add_share(replay, operation, communicator, root, sent || received, replay->collective);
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
        add_share(replay, operation, communicator, root, sent || received,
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
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback(on, on_posted);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(on, on_collective_done);
}
#endif
