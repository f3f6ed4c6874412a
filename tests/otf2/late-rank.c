/* Four ranks. In each phase one of them sleeps, and others wait for it in a different way. */
#include <mpi.h>
#include <unistd.h>

static void delay(int rank, int late, unsigned milliseconds)
{
    if (rank == late)
        usleep(milliseconds * 1000);
}

int main(int argc, char **argv)
{
    int rank;
    int value = 1;
    int sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);

    delay(rank, 2, 500);
    if (rank == 2)
        MPI_Send(&value, 1, MPI_INT, 1, 7, MPI_COMM_WORLD);
    if (rank == 1)
        MPI_Recv(&value, 1, MPI_INT, 2, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

    delay(rank, 1, 200);
    MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);

    delay(rank, 3, 300);
    MPI_Bcast(&value, 1, MPI_INT, 3, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);

    MPI_Request request;
    delay(rank, 0, 400);
    if (rank == 0) {
        MPI_Isend(&value, 1, MPI_INT, 3, 8, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else if (rank == 3) {
        MPI_Irecv(&value, 1, MPI_INT, 0, 8, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    delay(rank, 3, 100);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
