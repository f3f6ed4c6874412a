/* On two ranks: collectives of known sizes, eager sends, a bad datatype and a jump out of an error
 * handler. Then rank 1 hangs while rank 0 waits for it, and is killed. */
#include <mpi.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "recorder/critline.h"

#define WORLD MPI_COMM_WORLD

static int rank;
static int out[64];
static int in[64];
static jmp_buf escape;

static void collectives(void)
{
    int counts[] = {3, 5};
    int own[] = {counts[rank], counts[rank]};
    int places[] = {0, 32};
    MPI_Datatype types[] = {MPI_SHORT, MPI_SHORT};
    MPI_Alltoall(out, 2, MPI_INT, in, 2, MPI_INT, WORLD);
    MPI_Alltoallv(out, counts, places, MPI_INT, in, own, places, MPI_INT, WORLD);
    MPI_Alltoallw(out, counts, places, types, in, own, places, types, WORLD);
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
    MPI_Scatter(out, 2, MPI_INT, in, 2, MPI_INT, 0, WORLD);
    MPI_Scatterv(out, counts, places, MPI_INT, in, counts[rank], MPI_INT, 0, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, counts, places, MPI_INT, WORLD);
    MPI_Barrier(WORLD);
}

static void eager_sends(void)
{
    MPI_Request requests[3];
    for (int i = 0; i < 3; i++)
        MPI_Isend(out, 1, MPI_SHORT, 1 - rank, i, WORLD, &requests[i]);
    for (int i = 0; i < 3; i++) {
        MPI_Recv(in, 1, MPI_SHORT, 1 - rank, i, WORLD, MPI_STATUS_IGNORE);
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    }
}

static void jump_out(MPI_Comm *communicator, int *code, ...)
{
    (void)communicator;
    longjmp(escape, *code);
}

static void errors(void)
{
    MPI_Comm own;
    MPI_Comm_dup(MPI_COMM_SELF, &own);
#ifdef MPICH /* Open MPI's handles are pointers, so it would crash by itself. */
    MPI_Comm_set_errhandler(own, MPI_ERRORS_RETURN);
    MPI_Send(out, 1, (MPI_Datatype)WORLD, 0, 0, own);
#endif
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(jump_out, &handler);
    MPI_Comm_set_errhandler(own, handler);
    if (!setjmp(escape))
        MPI_Ssend(out, 1, MPI_INT, 99, 0, own);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    collectives();
    eager_sends();
    errors();
    MPI_Bcast(out, 1, MPI_INT, 0, WORLD);
    if (rank == 1) {
        critline_push("stuck");
        usleep(300000);
        raise(SIGKILL);
    }
    MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD);
    return MPI_Finalize();
}
