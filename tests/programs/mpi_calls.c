/* Every way to wait for another rank, each in a range of its name. It takes three ranks. Rank 2 is
 * always the late one, and rank 0 waits for it. Rank 0 prints all that it received. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "recorder/critline.h"

#define WORLD MPI_COMM_WORLD
enum { WAITER = 0, BYSTANDER = 1, LATE = 2, DELAY_US = 20000, MANY = 70 };

static int rank;
static int got[MANY];
static MPI_Status status;

/* gcc takes MPICH's constant for an array of no length, and warns. */
static MPI_Status *volatile no_statuses = MPI_STATUSES_IGNORE;

/* The late rank starts its delay only once the waiter is on its way. */
static void be_late(void)
{
    if (rank == WAITER)
        MPI_Send(NULL, 0, MPI_INT, LATE, 999, WORLD);
    if (rank != LATE)
        return;
    MPI_Recv(NULL, 0, MPI_INT, WAITER, 999, WORLD, MPI_STATUS_IGNORE);
    critline_push("delay");
    usleep(DELAY_US);
    critline_pop();
}

/* Returns whether this rank is to receive it. */
static int send_late(int tag)
{
    be_late();
    if (rank == LATE)
        MPI_Send((int[]){tag, -tag}, 2, MPI_INT, WAITER, tag, WORLD);
    return rank == WAITER;
}

static MPI_Request post_receive(int tag)
{
    MPI_Request request;
    MPI_Irecv(got, MANY, MPI_INT, MPI_ANY_SOURCE, tag, WORLD, &request);
    return request;
}

static void wildcard(void)
{
    if (send_late(1))
        MPI_Recv(got, MANY, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
}

static void late_receiver(void)
{
    be_late();
    if (rank == WAITER)
        MPI_Ssend(&rank, 1, MPI_INT, LATE, 2, WORLD);
    if (rank == LATE)
        MPI_Recv(got, 1, MPI_INT, WAITER, 2, WORLD, &status);
}

static void exchange(void)
{
    be_late();
    MPI_Sendrecv(&rank, 1, MPI_INT, rank == LATE ? WAITER : MPI_PROC_NULL, 3, got, 1, MPI_INT,
                 rank == WAITER ? LATE : MPI_PROC_NULL, 3, WORLD, &status);
}

static void wait_all(void)
{
    MPI_Request requests[MANY];
    be_late();
    for (int i = 0; i < MANY; i++) {
        if (rank == WAITER)
            MPI_Irecv(&got[i], 1, MPI_INT, MPI_ANY_SOURCE, 4, WORLD, &requests[i]);
        else
            MPI_Isend(&rank, 1, MPI_INT, rank == LATE ? WAITER : MPI_PROC_NULL, 4, WORLD,
                      &requests[i]);
    }
    MPI_Waitall(MANY, requests, no_statuses);
}

static void wait_any(void)
{
    if (send_late(5))
        MPI_Waitany(2, (MPI_Request[]){MPI_REQUEST_NULL, post_receive(5)}, &got[2], &status);
}

static void wait_some(void)
{
    if (send_late(6))
        MPI_Waitsome(2, (MPI_Request[]){MPI_REQUEST_NULL, post_receive(6)}, &got[2], &got[3],
                     (MPI_Status[2]){0});
}

static void spin(void)
{
    if (!send_late(7))
        return;
    MPI_Request request = post_receive(7);
    for (int is_done = 0; !is_done;)
        MPI_Test(&request, &is_done, &status);
}

static void spin_on_some(void)
{
    if (!send_late(8))
        return;
    MPI_Request requests[] = {MPI_REQUEST_NULL, post_receive(8)};
    while (!got[2])
        MPI_Testsome(2, requests, &got[2], &got[3], no_statuses);
}

static void spin_on_status(void)
{
    if (!send_late(18))
        return;
    MPI_Request request = post_receive(18);
    for (int is_done = 0; !is_done;)
        MPI_Request_get_status(request, &is_done, MPI_STATUS_IGNORE);
    MPI_Wait(&request, &status);
}

static void alone(void)
{
    MPI_Allreduce(&rank, got, 1, MPI_INT, MPI_SUM, MPI_COMM_SELF);
}

static void probe(void)
{
    if (!send_late(9))
        return;
    MPI_Probe(MPI_ANY_SOURCE, 9, WORLD, &status);
    MPI_Recv(got, 2, MPI_INT, status.MPI_SOURCE, 9, WORLD, MPI_STATUS_IGNORE);
}

static void spin_on_probe(void)
{
    if (!send_late(17))
        return;
    for (int is_found = 0; !is_found;)
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &is_found, &status);
    MPI_Get_count(&status, MPI_INT, &got[2]);
    MPI_Recv(got, 2, MPI_INT, status.MPI_SOURCE, status.MPI_TAG, WORLD, MPI_STATUS_IGNORE);
}

static void matched_probe(void)
{
    if (!send_late(10))
        return;
    MPI_Message message;
    for (int is_found = 0; !is_found;)
        MPI_Improbe(MPI_ANY_SOURCE, 10, WORLD, &is_found, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(got, 2, MPI_INT, &message, &status);
}

static void persistent(void)
{
    MPI_Request request;
    if (rank == WAITER)
        MPI_Recv_init(got, 1, MPI_INT, MPI_ANY_SOURCE, 11, WORLD, &request);
    else
        MPI_Send_init(&rank, 1, MPI_INT, rank == LATE ? WAITER : MPI_PROC_NULL, 11, WORLD,
                      &request);
    for (int round = 0; round < 2; round++) {
        if (round)
            be_late();
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    for (int i = 0; i < 1000; i++)
        MPI_Test(&request, &got[1], MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
}

static void cancel(void)
{
    if (rank == WAITER) {
        MPI_Request request;
        MPI_Irecv(got, 2, MPI_INT, LATE, 12, WORLD, &request);
        MPI_Cancel(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    if (send_late(12))
        MPI_Recv(got, 2, MPI_INT, LATE, 12, WORLD, &status);
}

static void later_collective(void)
{
    MPI_Request request;
    be_late();
    MPI_Iallreduce(&rank, got, 1, MPI_INT, MPI_SUM, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void gather_in_place(void)
{
    be_late();
    if (rank == WAITER)
        MPI_Gather(MPI_IN_PLACE, 5, MPI_DATATYPE_NULL, got, 1, MPI_INT, WAITER, WORLD);
    else
        MPI_Gather(&rank, 1, MPI_INT, NULL, 5, MPI_DATATYPE_NULL, WAITER, WORLD);
}

/* The late rank is the first of its half. Only that half makes a copy. */
static void split(void)
{
    MPI_Comm half;
    MPI_Comm copy;
    MPI_Comm_split(WORLD, rank % 2, -rank, &half);
    if (rank != BYSTANDER) {
        MPI_Comm_dup(half, &copy);
        be_late();
        got[0] = rank;
        MPI_Bcast(got, 1, MPI_INT, 0, copy);
        MPI_Comm_free(&copy);
    }
    MPI_Comm_free(&half);
}

/* In this order of the ranks, the waiter is the last. */
static void scan(void)
{
    MPI_Comm reversed;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    be_late();
    MPI_Scan(&rank, got, 1, MPI_INT, MPI_SUM, reversed);
    MPI_Comm_free(&reversed);
}

static void group(void)
{
    MPI_Group all;
    MPI_Group two;
    MPI_Comm pair;
    if (rank == BYSTANDER)
        return;
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 2, (int[]){LATE, WAITER}, &two);
    be_late();
    MPI_Comm_create_group(WORLD, two, 0, &pair);
    MPI_Comm_free(&pair);
}

static void two_groups(void)
{
    MPI_Comm half;
    MPI_Comm both;
    MPI_Comm_split(WORLD, rank == WAITER, rank, &half);
    MPI_Intercomm_create(half, 0, WORLD, rank == WAITER ? BYSTANDER : WAITER, 13, &both);
    be_late();
    got[0] = rank;
    MPI_Bcast(got, 1, MPI_INT, rank == WAITER ? 1 : rank == LATE ? MPI_ROOT : MPI_PROC_NULL, both);
    MPI_Barrier(both);
}

static void neighbours(void)
{
    MPI_Comm ring;
    MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){1}, 0, &ring);
    be_late();
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, got, 1, MPI_INT, ring);
}

static void graph(void)
{
    MPI_Comm chain;
    MPI_Request request;
    int ones[] = {1};
    int zeros[] = {0};
    MPI_Dist_graph_create_adjacent(WORLD, rank == WAITER, (int[]){LATE}, ones, rank == LATE,
                                   (int[]){WAITER}, ones, MPI_INFO_NULL, 0, &chain);
    be_late();
    MPI_Ineighbor_alltoallv(&rank, ones, zeros, MPI_INT, got, ones, zeros, MPI_INT, chain,
                            &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void poll_between(int tag, void (*meanwhile)(void))
{
    if (!send_late(tag))
        return;
    MPI_Request request = post_receive(tag);
    for (int is_done = 0; !is_done; MPI_Test(&request, &is_done, &status))
        meanwhile();
}

static void work(void)
{
    for (double start = MPI_Wtime(); MPI_Wtime() < start + 100e-6;)
        continue;
}

static void nap(void)
{
    usleep(100);
}

static void working_polls(void)
{
    poll_between(14, work);
}

static void sleeping_polls(void)
{
    poll_between(15, nap);
}

static void one_sided(void)
{
    MPI_Win window;
    int *shared;
    MPI_Win_allocate(sizeof *shared, sizeof *shared, MPI_INFO_NULL, WORLD, &shared, &window);
    MPI_Win_fence(0, window);
    be_late();
    if (rank == LATE)
        MPI_Put(&rank, 1, MPI_INT, WAITER, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    got[0] = *shared;
    MPI_Win_free(&window);
}

static void file(void)
{
    MPI_File shared;
    MPI_File_open(WORLD, "ranks.bin", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &shared);
    MPI_File_write_at_all(shared, rank * sizeof rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    MPI_File_read_at(shared, 0, got, 3, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&shared);
}

/* A send to no such rank does nothing. A receive that is too short takes its message. */
static void errors(void)
{
    int class;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Error_class(MPI_Send(&rank, 1, MPI_INT, 77, 16, WORLD), &class);
    got[2] = class == MPI_ERR_RANK;
    if (send_late(16)) {
        MPI_Error_class(MPI_Recv(&class, 1, MPI_INT, LATE, 16, WORLD, &status), &class);
        got[3] = class == MPI_ERR_TRUNCATE;
    }
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

static void run(const char *name, void (*scene)(void))
{
    memset(got, 0, sizeof got);
    status.MPI_SOURCE = status.MPI_TAG = 0;
    critline_push(name);
    scene();
    critline_pop();
    if (rank == WAITER)
        printf("%s: %d %d %d %d from %d with tag %d\n", name, got[0], got[1], got[2], got[3],
               status.MPI_SOURCE, status.MPI_TAG);
}

#define RUN(scene) run(#scene, scene)

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    RUN(wildcard);
    RUN(late_receiver);
    RUN(exchange);
    RUN(wait_all);
    RUN(wait_any);
    RUN(wait_some);
    RUN(spin);
    RUN(spin_on_some);
    RUN(spin_on_status);
    RUN(alone);
    RUN(probe);
    RUN(spin_on_probe);
    RUN(matched_probe);
    RUN(persistent);
    RUN(cancel);
    RUN(working_polls);
    RUN(sleeping_polls);
    RUN(later_collective);
    RUN(gather_in_place);
    RUN(split);
    RUN(scan);
    RUN(group);
    RUN(two_groups);
    RUN(neighbours);
    RUN(graph);
    RUN(one_sided);
    RUN(file);
    RUN(errors);
    return MPI_Finalize();
}
