/* Goes through the calls of all threads in order, and follows each request to its completion. */
#include "importer/recording/mpi/model.h"

/* An unknown handle gives the blank, whose fields mean nothing. */
static mpi_request *request_of(const cl_mpi_calls *model, uint64_t handle)
{
    return &model->requests.items[cl_map_get(&model->request_numbers, handle)];
}

static bool is_known(const cl_mpi_calls *model, const mpi_request *request)
{
    return request != model->requests.items && (request->is_held || request->is_persistent);
}

/* A receive has a status to keep, and so a handle of its own. */
static bool may_share_handle(const cl_mpi_calls *model, const mpi_request *request)
{
    for (uint32_t i = 0; i < request->active.count; i++) {
        if (model->postings.items[request->active.first + i].awaits_status)
            return false;
    }
    return request->is_held;
}

static void open_request(cl_mpi_calls *model, uint64_t handle, mpi_request opened)
{
    mpi_request *oldest = request_of(model, handle);
    if (oldest == model->requests.items) {
        mpi_put(model, &model->request_numbers, handle, mpi_add(model, requests, opened));
    } else if (may_share_handle(model, oldest) && may_share_handle(model, &opened)) {
        uint32_t added = mpi_add(model, requests, opened);
        oldest = request_of(model, handle);
        (oldest->next ? &model->requests.items[oldest->last] : oldest)->next = added;
        oldest->last = added;
    } else {
        *oldest = opened;
    }
}

static void release_request(const cl_mpi_calls *model, mpi_request *request)
{
    request->is_held = false;
    if (!request->next)
        return;
    uint32_t last = request->last;
    *request = model->requests.items[request->next];
    request->last = last;
}

static void end_postings(cl_mpi_calls *model, mpi_request *request, bool is_cancelled)
{
    for (uint32_t i = 0; is_cancelled && i < request->active.count; i++)
        model->postings.items[request->active.first + i].is_void = true;
    request->active.count = 0;
    request->is_cancelling = false;
}

static void start_request(cl_mpi_calls *model, uint32_t call, mpi_request *request)
{
    request->active = (mpi_postings){(uint32_t)model->postings.count, 0};
    mpi_post_again(model, call, request->described);
    request->active.count = (uint32_t)model->postings.count - request->active.first;
}

/* The status of a send or a collective is undefined, so only a call of MPI_Cancel makes it count.
 * MPI_Request_get_status leaves the request in the program's hands. */
static void complete_request(cl_mpi_calls *model, uint32_t call, const mpi_note *note)
{
    mpi_request *request = request_of(model, note->is.handle);
    model->calls.items[call].is_blind |= !is_known(model, request) || request->is_blind;
    if (!is_known(model, request))
        return;
    bool is_cancelled = request->is_cancelling && note->sort == CL_REC_MPI_CANCELLED;
    if (!is_cancelled)
        mpi_complete(model, request->active, call, &note->is);
    end_postings(model, request, is_cancelled);
    if (model->calls.items[call].number != CL_MPI_CALL_Request_get_status)
        release_request(model, request);
}

static void act_on_request(cl_mpi_calls *model, uint32_t call, uint64_t handle)
{
    mpi_request *request = request_of(model, handle);
    cl_mpi_form form = mpi_form_of(&model->calls.items[call]);
    if (!is_known(model, request))
        return;
    if (form == CL_MPI_START) {
        start_request(model, call, request);
    } else if (form == CL_MPI_CANCEL) {
        request->is_cancelling = true;
    } else if (form == CL_MPI_FREE_REQUEST) {
        end_postings(model, request, request->is_cancelling);
        request->is_persistent = false;
        request->described.count = 0;
        release_request(model, request);
    }
}

static void act_on_handles(cl_mpi_calls *model, uint32_t call)
{
    for (const mpi_note *note = mpi_first_note(model, &model->calls.items[call]); note;
         note = mpi_next_note(model, note)) {
        if (note->sort == CL_REC_MPI_DONE || note->sort == CL_REC_MPI_CANCELLED)
            complete_request(model, call, note);
        else if (note->sort == CL_REC_MPI_GIVEN)
            act_on_request(model, call, note->is.handle);
        else if (note->sort == CL_REC_MPI_FREED)
            mpi_free_communicator(model, note->is.handle);
    }
}

/* What the call posted is completed in the call itself, or by the request that it gave out. */
static void settle(cl_mpi_calls *model, uint32_t number, mpi_postings posted)
{
    const mpi_call *call = &model->calls.items[number];
    const cl_rec_mpi_note *request = mpi_find_note(model, call, CL_REC_MPI_REQUEST);
    const cl_rec_mpi_note *persistent = mpi_find_note(model, call, CL_REC_MPI_PERSISTENT);
    if (request)
        open_request(model, request->handle,
                     (mpi_request){.active = posted, .is_held = true, .is_blind = call->is_blind});
    else if (persistent)
        open_request(
            model, persistent->handle,
            (mpi_request){.described = posted, .is_persistent = true, .is_blind = call->is_blind});
    else if (call->has_ended)
        mpi_complete(model, posted, number, mpi_find_note(model, call, CL_REC_MPI_STATUS));
}

static void receive_matched(cl_mpi_calls *model, uint32_t number)
{
    mpi_call *call = &model->calls.items[number];
    const cl_rec_mpi_note *message = mpi_find_note(model, call, CL_REC_MPI_GIVEN);
    call->shown_posting = message ? cl_map_get(&model->matched_postings, message->handle) : 0;
    settle(model, number, (mpi_postings){call->shown_posting, call->shown_posting != 0});
}

static void post_share(cl_mpi_calls *model, uint32_t number)
{
    const mpi_call *call = &model->calls.items[number];
    cl_mpi_form form = mpi_form_of(call);
    uint32_t communicator = mpi_communicator_of(model, call->communicator);
    uint32_t made = mpi_make_communicator(model, call, communicator);
    if (form == CL_MPI_INIT)
        mpi_start_world(model, call);
    if (form == CL_MPI_INIT || form == CL_MPI_FINALIZE)
        communicator = model->world;
    mpi_post_collective(model, number, form == CL_MPI_CONVENE ? made : communicator);
}

static void replay_call(cl_mpi_calls *model, uint32_t number)
{
    mpi_call *call = &model->calls.items[number];
    uint32_t first = (uint32_t)model->postings.count;
    switch (mpi_form_of(call)) {
    case CL_MPI_MESSAGE:
    case CL_MPI_SYNCHRONOUS:
    case CL_MPI_BUFFERED:
    case CL_MPI_NEIGHBOURS:
        mpi_post_messages(model, number);
        break;
    case CL_MPI_PROBE:
        mpi_post_probe(model, number);
        return;
    case CL_MPI_MATCHED_RECEIVE:
        receive_matched(model, number);
        return;
    case CL_MPI_LOCAL:
    case CL_MPI_START:
    case CL_MPI_CANCEL:
    case CL_MPI_FREE_REQUEST:
    case CL_MPI_COMPLETE:
    case CL_MPI_FREE_COMMUNICATOR:
    case CL_MPI_UNFOLLOWED:
        act_on_handles(model, number);
        return;
    default:
        post_share(model, number);
    }
    settle(model, number, (mpi_postings){first, (uint32_t)model->postings.count - first});
}

/* MPI may give a handle to one thread while another is still in the call that freed it. So a call
 * that frees handles counts from its start, and one that gives them out from its end. */
static int64_t time_of_effect(const mpi_call *call)
{
    bool gives_handle =
        mpi_form_of(call) == CL_MPI_PROBE || strpbrk(cl_mpi_row_of(call->number)->letters, "rpC");
    return gives_handle ? call->stop : call->entered;
}

void mpi_replay(cl_mpi_calls *model)
{
    cl_pairs order = {0};
    for (uint32_t number = 1; number < model->calls.count; number++) {
        const mpi_call *call = &model->calls.items[number];
        if (!call->has_failed && !call->is_spin && !call->is_lead_up)
            model->part->failed |=
                cl_vec_push(&order, (cl_pair){time_of_effect(call), number}) != 0;
    }
    model->part->failed |= cl_sort_pairs(order.items, order.count) != 0;
    for (size_t i = 0; i < order.count && !model->part->failed; i++)
        replay_call(model, (uint32_t)order.items[i].value);
    cl_vec_free(&order);
}
