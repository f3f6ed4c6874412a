/* The calls that have no end in the log, and what they say of how the rank ended. */
#include "importer/recording/mpi/model.h"

/* If its thread went on, a call was left by an exception or a longjmp, and so had failed. */
void mpi_close_calls(cl_mpi_calls *model, const cl_mpi_end *end)
{
    for (size_t i = 1; i < model->calls.count; i++) {
        mpi_call *call = &model->calls.items[i];
        if (call->has_ended)
            continue;
        if (cl_omp_latest_time(model->threads, call->thread) > call->start)
            call->has_ended = call->has_failed = true;
        else if (end->time)
            call->stop = CL_MAX(cl_omp_feed_border(model->threads, call->thread, end->time, false),
                                call->stop);
    }
}

/* A loop of polls is logged as it goes, so one that a signal ended lasts as long as the process. */
static bool was_under_way(const cl_mpi_calls *model, const mpi_call *call, const cl_mpi_end *end)
{
    return !call->has_ended || (call->is_spin && !end->has_exited && end->time &&
                                call->stop >= end->time - model->part->origin);
}

void mpi_note_ending(cl_mpi_calls *model, const cl_mpi_end *end)
{
    if (!model->world)
        return;
    cl_life *life = &model->part->sides.life;
    life->job_size = (uint32_t)model->communicators.items[model->world].own.size;
    life->ending = end->has_exited ? CL_EXITED_EARLY : CL_ENDED_WORKING;
    life->since = CL_NO_TIME;
    bool has_finalized = false;
    const mpi_call *open = NULL;
    for (size_t i = 1; i < model->calls.count; i++) {
        const mpi_call *call = &model->calls.items[i];
        has_finalized |= call->has_ended && mpi_form_of(call) == CL_MPI_FINALIZE;
        life->since = CL_MAX(life->since, call->stop);
        if (call->item && was_under_way(model, call, end) &&
            (!open || mpi_form_of(call) == CL_MPI_LOCAL))
            open = call;
    }
    if (has_finalized || end->is_log_cut) {
        life->ending = CL_ENDED_WELL;
    } else if (open) {
        life->ending = mpi_form_of(open) == CL_MPI_LOCAL ? CL_ABORTED : CL_ENDED_WAITING;
        life->call = open->item;
        life->since = open->start;
    }
}
