/* Collects each thread's records into calls. */
#include <stdlib.h>

#include "importer/recording/mpi/model.h"

cl_mpi_calls *cl_mpi_begin(cl_part *part, cl_omp_model *threads)
{
    cl_mpi_calls *model = calloc(1, sizeof *model);
    if (!model) {
        part->failed = true;
        return NULL;
    }
    *model = (cl_mpi_calls){.part = part, .threads = threads};
    part->failed |= cl_vec_resize(&model->calls, 1) || cl_vec_resize(&model->notes, 1) ||
                    cl_vec_resize(&model->communicators, 1) || cl_vec_resize(&model->postings, 1) ||
                    cl_vec_resize(&model->requests, 1);
    if (!part->failed)
        return model;
    cl_mpi_finish(model, &(cl_mpi_end){0});
    return NULL;
}

/* The stored time for a logged one at which the thread enters or leaves MPI, or CL_NO_TIME. */
static int64_t pass_border(cl_mpi_calls *model, const cl_mpi_record *record, uint64_t logged,
                           bool enters)
{
    int64_t time;
    if (__builtin_add_overflow(logged, record->wall_ahead, &time))
        return CL_NO_TIME;
    return cl_omp_feed_border(model->threads, record->thread, time, enters);
}

static bool begin_call(cl_mpi_calls *model, const cl_mpi_record *record, mpi_call call,
                       uint64_t start)
{
    call.start = call.entered = call.stop = pass_border(model, record, start, true);
    if (call.start == CL_NO_TIME)
        return false;
    call.number = record->head.is.kind;
    uint32_t before = cl_map_get(&model->latest_calls, record->thread);
    call.lead_up = model->calls.items[before].is_lead_up ? before : 0;
    call.thread = record->thread;
    call.track = cl_omp_thread_track(model->threads, record->thread);
    mpi_put(model, &model->latest_calls, record->thread, mpi_add(model, calls, call));
    return true;
}

/* NULL if the thread has made no call. */
static mpi_call *latest_call(const cl_mpi_calls *model, const cl_mpi_record *record)
{
    uint32_t number = cl_map_get(&model->latest_calls, record->thread);
    return number ? &model->calls.items[number] : NULL;
}

static bool end_call(cl_mpi_calls *model, const cl_mpi_record *record, uint64_t logged_stop)
{
    mpi_call *call = latest_call(model, record);
    if (!call || call->has_ended)
        return false;
    int64_t stop = pass_border(model, record, logged_stop, false);
    if (stop == CL_NO_TIME)
        return false;
    call->stop = stop;
    call->entered = CL_MIN(call->entered, stop);
    call->has_ended = true;
    call->has_failed = record->head.is.flags != 0;
    return true;
}

static bool feed_begin(cl_mpi_calls *model, const cl_mpi_record *record)
{
    uint64_t fields[CL_REC_MPI_FIELDS] = {[CL_REC_MPI_SPIN_START] = (uint64_t)record->time};
    memcpy(fields, record->body, CL_MIN(record->size, sizeof fields));
    uint64_t start = CL_MIN(fields[CL_REC_MPI_SPIN_START], (uint64_t)record->time);
    mpi_call call = {.code = fields[CL_REC_MPI_CODE],
                     .communicator = fields[CL_REC_MPI_COMMUNICATOR],
                     .polls = fields[CL_REC_MPI_POLL_COUNT]};
    if (!begin_call(model, record, call, start) || model->part->failed)
        return false;
    latest_call(model, record)->entered += record->time - (int64_t)start;
    return true;
}

static bool feed_polls(cl_mpi_calls *model, const cl_mpi_record *record)
{
    uint64_t fields[CL_REC_POLLS_FIELDS];
    if (record->size < sizeof fields)
        return false;
    memcpy(fields, record->body, sizeof fields);
    mpi_call call = {.code = fields[CL_REC_POLLS_CODE], .polls = fields[CL_REC_POLLS]};
    call.is_spin = fields[CL_REC_POLLS_SHOWN] == CL_REC_SHOW_SPIN;
    call.is_lead_up = fields[CL_REC_POLLS_SHOWN] == CL_REC_SHOW_LEAD_UP;
    if (call.is_lead_up)
        return begin_call(model, record, call, (uint64_t)record->time) &&
               end_call(model, record, fields[CL_REC_SPIN_START]);
    return !call.is_spin || (begin_call(model, record, call, fields[CL_REC_SPIN_START]) &&
                             end_call(model, record, fields[CL_REC_SPIN_STOP]));
}

static bool feed_note(cl_mpi_calls *model, const cl_mpi_record *record)
{
    mpi_call *call = latest_call(model, record);
    mpi_note note = {.sort = record->head.is.kind};
    if (!call || note.sort >= CL_REC_MPI_SORTS || record->size < sizeof note.is.handle)
        return false;
    memcpy(&note.is, record->body, CL_MIN(record->size, sizeof note.is));
    if (note.sort == CL_REC_MPI_SIZE) {
        if (call->first_note)
            model->notes.items[call->first_note].is.size = (int64_t)note.is.handle;
        return call->first_note != 0;
    }
    uint32_t number = mpi_add(model, notes, note);
    if (call->first_note)
        model->notes.items[call->last_note].next = number;
    else
        call->first_note = number;
    call->last_note = number;
    return true;
}

bool cl_mpi_feed(cl_mpi_calls *model, const cl_mpi_record *record)
{
    if (record->head.is.type == CL_REC_MPI_NOTE)
        return feed_note(model, record);
    if (record->head.is.type == CL_REC_MPI_END)
        return end_call(model, record, (uint64_t)record->time);
    if (record->head.is.kind >= CL_MPI_CALL_COUNT)
        return false;
    return record->head.is.type == CL_REC_MPI_POLLS ? feed_polls(model, record)
                                                    : feed_begin(model, record);
}

void cl_mpi_finish(cl_mpi_calls *model, const cl_mpi_end *end)
{
    if (!model->part->failed)
        mpi_close_calls(model, end);
    if (!model->part->failed && model->calls.count > 1)
        mpi_replay(model);
    cl_vec_free(&model->notes);
    if (!model->part->failed)
        mpi_order_receives(model);
    if (!model->part->failed && model->calls.count > 1)
        mpi_emit(model);
    if (!model->part->failed)
        mpi_note_ending(model, end);
    cl_vec_free(&model->calls);
    cl_vec_free(&model->series);
    cl_vec_free(&model->communicators);
    cl_vec_free(&model->postings);
    cl_vec_free(&model->requests);
    cl_map_free(&model->latest_calls);
    cl_map_free(&model->communicator_numbers);
    cl_map_free(&model->request_numbers);
    cl_map_free(&model->matched_postings);
    cl_map_free(&model->probes);
    cl_map_free(&model->made_counts);
    free(model);
}
