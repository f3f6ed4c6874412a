/* A call's messages, or its share of a collective. */
#include <xxhash.h>

#include "importer/recording/mpi/model.h"

static uint32_t post(cl_mpi_calls *model, uint32_t number, mpi_posting posting)
{
    mpi_call *call = &model->calls.items[number];
    posting.side.call = number;
    posting.side.posted = call->start;
    posting.side.communicator = model->communicators.items[posting.communicator].number;
    uint32_t added = mpi_add(model, postings, posting);
    if (!call->shown_posting)
        call->shown_posting = added;
    return added;
}

/* The communicator that the call names. If that is not known, the call is blind. */
static uint32_t communicator_of(cl_mpi_calls *model, mpi_call *call)
{
    uint32_t communicator = mpi_communicator_of(model, call->communicator);
    call->is_blind |= !communicator;
    return communicator;
}

uint64_t mpi_channel_of(const mpi_posting *posting)
{
    int64_t words[] = {posting->communicator, posting->side.peer, posting->side.tag};
    return XXH3_64bits(words, sizeof words);
}

/* A probe finds the oldest message of a channel, and so does the next receive. */
static void take_probe(cl_mpi_calls *model, mpi_posting *receive)
{
    cl_side *side = &receive->side;
    if (side->probe || !model->probes.count)
        return;
    uint32_t number = cl_map_get(&model->probes, mpi_channel_of(receive));
    mpi_call *probe = &model->calls.items[number];
    if (!number || probe->has_receiver || probe->stop > side->posted)
        return;
    probe->has_receiver = true;
    side->probe = number;
}

static mpi_posting message_of(const cl_mpi_calls *model, uint32_t communicator, cl_side_sort sort,
                              const cl_rec_mpi_note *note)
{
    return (mpi_posting){{.size = note->size,
                          .peer = mpi_job_rank(model, communicator, note->peer),
                          .tag = CL_MAX(note->tag, CL_UNSTATED),
                          .sort = sort},
                         .communicator = communicator};
}

void mpi_post_messages(cl_mpi_calls *model, uint32_t number)
{
    mpi_call *call = &model->calls.items[number];
    cl_mpi_form form = mpi_form_of(call);
    uint32_t communicator = communicator_of(model, call);
    bool only_describes = mpi_find_note(model, call, CL_REC_MPI_PERSISTENT) != NULL;
    for (const mpi_note *note = mpi_first_note(model, call); note && communicator;
         note = mpi_next_note(model, note)) {
        bool sends = note->sort == CL_REC_MPI_SEND;
        if ((!sends && note->sort != CL_REC_MPI_RECEIVE) || note->is.peer == CL_REC_MPI_NOBODY)
            continue;
        mpi_posting posting =
            message_of(model, communicator, sends ? CL_SEND : CL_RECEIVE, &note->is);
        posting.side.is_synchronous = form == CL_MPI_SYNCHRONOUS;
        posting.side.is_first_come = !sends && posting.side.peer == CL_UNSTATED;
        posting.is_buffered = form == CL_MPI_BUFFERED;
        posting.awaits_status = !sends && form != CL_MPI_NEIGHBOURS;
        posting.is_void = only_describes;
        uint32_t added = post(model, number, posting);
        if (added && posting.awaits_status && !only_describes)
            take_probe(model, &model->postings.items[added]);
    }
}

void mpi_post_again(cl_mpi_calls *model, uint32_t call, mpi_postings described)
{
    for (uint32_t i = 0; i < described.count; i++) {
        mpi_posting posting = model->postings.items[described.first + i];
        posting.is_void = false;
        uint32_t added = post(model, call, posting);
        if (added && posting.awaits_status)
            take_probe(model, &model->postings.items[added]);
    }
}

/* A matched probe takes its message out of the queue, so it is what posts the receive. */
void mpi_post_probe(cl_mpi_calls *model, uint32_t number)
{
    mpi_call *call = &model->calls.items[number];
    uint32_t communicator = communicator_of(model, call);
    const cl_rec_mpi_note *status = mpi_find_note(model, call, CL_REC_MPI_STATUS);
    if (!communicator || !status || status->peer < 0)
        return;
    mpi_posting receive = message_of(model, communicator, CL_RECEIVE, status);
    uint64_t channel = mpi_channel_of(&receive);
    uint32_t earlier = cl_map_get(&model->probes, channel);
    bool is_first = !earlier || model->calls.items[earlier].has_receiver;
    if (strchr(cl_mpi_row_of(call->number)->letters, 'm')) {
        receive.side.probe = is_first ? number : earlier;
        model->calls.items[receive.side.probe].has_receiver = true;
        mpi_put(model, &model->matched_postings, status->handle, post(model, number, receive));
        return;
    }
    receive.is_void = true;
    post(model, number, receive);
    if (is_first)
        mpi_put(model, &model->probes, channel, number);
}

static cl_flow flow_of(cl_mpi_form form)
{
    if (form == CL_MPI_FROM_ROOT)
        return CL_FLOW_FROM_ROOT;
    if (form == CL_MPI_TO_ROOT)
        return CL_FLOW_TO_ROOT;
    return form == CL_MPI_SCAN ? CL_FLOW_UPWARDS : CL_FLOW_ALL;
}

/* If the counts differ from rank to rank, some may be 0, and nobody need wait for those. */
static bool surely_waits(const mpi_call *call, int64_t size)
{
    return mpi_form_of(call) == CL_MPI_BARRIER ||
           (size > 0 && !strpbrk(cl_mpi_row_of(call->number)->letters, "uv"));
}

void mpi_post_collective(cl_mpi_calls *model, uint32_t number, uint32_t communicator)
{
    static const cl_rec_mpi_note no_data = {.peer = CL_UNSTATED};
    mpi_call *call = &model->calls.items[number];
    call->is_blind |= !communicator;
    if (!communicator)
        return;
    const cl_rec_mpi_note *note = mpi_find_note(model, call, CL_REC_MPI_COLLECTIVE);
    note = note ? note : &no_data;
    mpi_communicator *known = &model->communicators.items[communicator];
    cl_side share = {.size = note->size,
                     .peer = mpi_job_rank(model, communicator, note->peer),
                     .place = (uint32_t)known->place,
                     .members = (uint32_t)(known->own.size + known->remote.size),
                     .turn = ++known->turns,
                     .sort = CL_COLLECTIVE,
                     .flow = flow_of(mpi_form_of(call)),
                     .is_synchronous = !known->remote.size && surely_waits(call, note->size)};

    /* Between two groups, a root deals with the other group, and the rest of its own stand by. */
    if (note->peer == CL_REC_MPI_OWN_ROOT) {
        share.peer = model->part->sides.rank;
        share.members = (uint32_t)known->remote.size + 1;
    } else if (known->remote.size && note->peer >= 0) {
        share.members = (uint32_t)known->own.size + 1;
    }
    if (note->peer != CL_REC_MPI_NOBODY)
        post(model, number, (mpi_posting){share, .communicator = communicator});
}

static void read_status(cl_mpi_calls *model, mpi_posting *receive, const cl_rec_mpi_note *status)
{
    mpi_posting found = message_of(model, receive->communicator, CL_RECEIVE, status);
    cl_side *side = &receive->side;
    side->peer = side->peer == CL_UNSTATED ? found.side.peer : side->peer;
    side->tag = side->tag == CL_UNSTATED ? found.side.tag : side->tag;

    /* MPICH 4.0 leaves the status of MPI_Isendrecv unfilled. */
    if (side->peer == found.side.peer && side->tag == found.side.tag)
        side->size = found.side.size;
    receive->awaits_status = false;
    take_probe(model, receive);
}

void mpi_complete(cl_mpi_calls *model, mpi_postings postings, uint32_t call,
                  const cl_rec_mpi_note *status)
{
    bool takes_any = strchr(cl_mpi_row_of(model->calls.items[call].number)->letters, 'i') != NULL;
    for (uint32_t i = 0; i < postings.count; i++) {
        mpi_posting *posting = &model->postings.items[postings.first + i];
        posting->side.is_first_come |= takes_any;
        if (!posting->is_buffered)
            posting->side.done = call;
        if (status && posting->awaits_status)
            read_status(model, posting, status);
    }
}
