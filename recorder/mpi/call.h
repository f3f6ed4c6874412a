/* call.h: an MPI call on its way through the recorder.
 * The recorder knows no MPI's types. It stands in for each entry point (entries.c), takes the
 * arguments as words, and hands them to the wrappers that were built for the program's MPI
 * (wrappers/). Those say what the arguments mean, through the functions here. */
#ifndef CRITLINE_RECORDER_MPI_CALL_H
#define CRITLINE_RECORDER_MPI_CALL_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "recorder/layout.h"
#include "recorder/mpi/calls.h"

#define REC_MPI_EXPORT __attribute__((visibility("default")))

/* Every argument of these calls is an integer or a pointer, and is passed as one word. */
typedef uintptr_t rec_word;
enum { REC_MOST_ARGUMENTS = 14 };

typedef struct {
    rec_word *arguments; /* REC_MOST_ARGUMENTS of them, which a wrapper may change */
    void *real;          /* the function that the program meant */
    uint64_t code;       /* the return address in the program */
    int64_t poll_start;
    cl_mpi_number number;
    bool has_large_counts;
} rec_mpi_call;

/* Whether the call returns at once if there is nothing to be had. */
static inline bool rec_mpi_is_poll(cl_mpi_number number)
{
    for (const char *letter = cl_mpi_row_of(number)->letters; *letter; letter++) {
        if (*letter == 'f')
            return true;
    }
    return number == CL_MPI_CALL_Testsome;
}

/* The one function of a library of wrappers. It makes the call, logs it, and returns its result. */
typedef int rec_mpi_wrapper(rec_mpi_call *call);
REC_MPI_EXPORT rec_mpi_wrapper critline_mpi_wrap;

/* Makes the real call. Nothing that happens inside it is logged. */
REC_MPI_EXPORT int critline_mpi_invoke(const rec_mpi_call *call);

REC_MPI_EXPORT void critline_mpi_begin(const rec_mpi_call *call, uint64_t communicator);
REC_MPI_EXPORT void critline_mpi_end(bool has_failed);

/* A note as words, so that it is passed in registers. `address` holds the peer and the tag. */
REC_MPI_EXPORT void critline_mpi_note_words(cl_rec_mpi_sort sort, uint64_t handle, uint64_t size,
                                            uint64_t address);

/* A note belongs to the thread's latest call, and may come before its end or after it. */
static inline void critline_mpi_note(cl_rec_mpi_sort sort, cl_rec_mpi_note note)
{
    uint64_t address;
    memcpy(&address, (int32_t[]){note.peer, note.tag}, sizeof address);
    critline_mpi_note_words(sort, note.handle, (uint64_t)note.size, address);
}

/* A poll is made with the first of these, in place of a begin, a call and an end. One of the other
 * two must follow. */
REC_MPI_EXPORT int critline_mpi_poll(rec_mpi_call *call);
REC_MPI_EXPORT void critline_mpi_poll_missed(const rec_mpi_call *call);
REC_MPI_EXPORT void critline_mpi_poll_found(const rec_mpi_call *call, uint64_t communicator);

/* A number that all ranks of this job have and other jobs lack, or 0 if the launcher gives none. */
REC_MPI_EXPORT uint64_t critline_mpi_job(void);

#endif
