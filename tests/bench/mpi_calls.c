/* The program that recorder.js measures MPI calls with, on one rank, so that no call waits. It
 * prints the nanoseconds that one call of each case takes, in the median batch. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define WORLD MPI_COMM_WORLD

/* A batch fills several of the log's largest chunks, so it pays for its share of new ones. */
enum { BATCHES = 7, ROUNDS = 50000 };

static int sent;
static int received;
static MPI_Request persistent[2];

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void read_clock_twice(void)
{
    (void)now();
    (void)now();
}

static void send_and_receive(void)
{
    MPI_Sendrecv(&sent, 1, MPI_INT, 0, 0, &received, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static void post_and_wait(void)
{
    MPI_Request requests[2];
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &requests[0]);
    MPI_Isend(&sent, 1, MPI_INT, 0, 0, WORLD, &requests[1]);
    MPI_Waitall(2, requests, (MPI_Status[2]){0});
}

static void start_and_wait(void)
{
    MPI_Startall(2, persistent);
    MPI_Waitall(2, persistent, (MPI_Status[2]){0});
}

static void reduce(void)
{
    MPI_Allreduce(&sent, &received, 1, MPI_INT, MPI_SUM, WORLD);
}

static void poll_in_vain(void)
{
    MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &received, MPI_STATUS_IGNORE);
}

static int compare_times(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double time_per_call(void (*round)(void), int calls)
{
    double times[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = now();
        for (int i = 0; i < ROUNDS; i++)
            round();
        times[batch] = (now() - start) / ROUNDS / calls;
    }
    qsort(times, BATCHES, sizeof *times, compare_times);
    return times[BATCHES / 2];
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Recv_init(&received, 1, MPI_INT, 0, 1, WORLD, &persistent[0]);
    MPI_Send_init(&sent, 1, MPI_INT, 0, 1, WORLD, &persistent[1]);
    printf("{\"clock\": %.1f", time_per_call(read_clock_twice, 1));
    printf(", \"Sendrecv\": %.1f", time_per_call(send_and_receive, 1));
    printf(", \"Irecv, Isend, Waitall\": %.1f", time_per_call(post_and_wait, 3));
    printf(", \"Startall, Waitall\": %.1f", time_per_call(start_and_wait, 2));
    printf(", \"Allreduce\": %.1f", time_per_call(reduce, 1));
    printf(", \"Iprobe that finds nothing\": %.1f}\n", time_per_call(poll_in_vain, 1));
    MPI_Request_free(&persistent[0]);
    MPI_Request_free(&persistent[1]);
    return MPI_Finalize();
}
