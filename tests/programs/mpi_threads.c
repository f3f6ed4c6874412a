/* Two ranks, whose OpenMP threads each exchange messages, all with one tag. With an argument, rank
 * 1 then aborts the job while rank 0 waits for it. */
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank;
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#pragma omp parallel num_threads(2)
    for (int i = 0; i < 20; i++) {
        int got;
        MPI_Request requests[2];
        MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(&i, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, (MPI_Status[2]){0});
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (argc > 1 && rank == 1) {
        usleep(50000);
        MPI_Abort(MPI_COMM_WORLD, 7);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
