/* arguments.h: a call's arguments, by their letters in calls.h, in the types of one MPI.
 * This folder is built once for each MPI. It calls only PMPI_ functions that are not recorded and
 * need no other rank. */
#ifndef CRITLINE_RECORDER_MPI_WRAPPERS_ARGUMENTS_H
#define CRITLINE_RECORDER_MPI_WRAPPERS_ARGUMENTS_H

#include <assert.h>
#include <mpi.h>
#include <stddef.h>

#include "recorder/mpi/call.h"

/* A handle is an int in MPICH and a pointer in Open MPI. */
#define HANDLE(handle) ((uint64_t)(uintptr_t)(handle))

/* For each call and letter, the argument's place from 1, or 0 if the call has none. */
extern uint8_t rec_places[CL_MPI_CALL_COUNT]['z' + 1];

static inline bool has(const rec_mpi_call *call, int letter)
{
    return rec_places[call->number][letter] != 0;
}

static inline rec_word *argument(const rec_mpi_call *call, int letter)
{
    assert(has(call, letter));
    return &call->arguments[rec_places[call->number][letter] - 1];
}

static inline int integer(const rec_mpi_call *call, int letter)
{
    return (int)*argument(call, letter);
}

/* NULL if the call has no such argument. */
static inline void *pointer(const rec_mpi_call *call, int letter)
{
    return has(call, letter) ? (void *)*argument(call, letter) : NULL;
}

static inline MPI_Comm communicator_of(const rec_mpi_call *call)
{
    return has(call, 'c') ? (MPI_Comm)*argument(call, 'c') : MPI_COMM_NULL;
}

static inline int64_t count_of(const rec_mpi_call *call, int letter)
{
    return call->has_large_counts ? (int64_t)*argument(call, letter) : integer(call, letter);
}

static inline int32_t logged_rank(int rank)
{
    if (rank == MPI_PROC_NULL)
        return CL_REC_MPI_NOBODY;
    if (rank == MPI_ROOT)
        return CL_REC_MPI_OWN_ROOT;
    return rank < 0 ? CL_REC_MPI_UNSTATED : rank;
}

/* The status of a send is undefined, and MPI_Get_count may abort on such a one. So the fields are
 * read here, where the ABI fixes them. */
#ifdef OPEN_MPI
static inline int64_t size_in(const MPI_Status *status)
{
    return (int64_t)status->_ucount;
}

static inline bool is_cancelled(const MPI_Status *status)
{
    return status->_cancelled != 0;
}
#else
static inline int64_t size_in(const MPI_Status *status)
{
    uint64_t high = (uint32_t)status->count_hi_and_cancelled >> 1;
    return (int64_t)(high << 32 | (uint32_t)status->count_lo);
}

static inline bool is_cancelled(const MPI_Status *status)
{
    return status->count_hi_and_cancelled & 1;
}
#endif

static inline void note_status(cl_rec_mpi_sort sort, uint64_t handle, const MPI_Status *status)
{
    critline_mpi_note(sort, (cl_rec_mpi_note){handle, size_in(status),
                                              logged_rank(status->MPI_SOURCE), status->MPI_TAG});
}

static inline void note_handle(cl_rec_mpi_sort sort, uint64_t handle)
{
    critline_mpi_note(sort, (cl_rec_mpi_note){.handle = handle});
}

/* A receive that was too short for its message has taken it all the same. */
static inline bool took_effect(int result)
{
    int class = result;
    if (result != MPI_SUCCESS)
        PMPI_Error_class(result, &class);
    return class == MPI_SUCCESS || class == MPI_ERR_TRUNCATE;
}

/* completions.c */
rec_mpi_wrapper rec_wrap_completion;

/* sizes.c. Each gives CL_REC_MPI_UNSTATED if it cannot tell. The first two are for a send or a
 * collective, and the last two only for a call that has succeeded. */
int64_t rec_size_before_call(const rec_mpi_call *call);
int64_t rec_size_after_call(const rec_mpi_call *call);
int64_t rec_size_of_block(const rec_mpi_call *call, bool is_sent, int place);

/* communicators.c */
void rec_note_world(void);
void rec_note_communicator(const rec_mpi_call *call);
void rec_note_neighbours(const rec_mpi_call *call);

#endif
