/* MPI programs whose slow rank is known. Usage: planted SHAPE MESSAGES [LABEL FACTOR]
 * It then takes FACTOR times as long over the work of that label. The label `network` scales the
 * size of the messages instead. Work sleeps, so eight ranks need no eight cores. */
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "recorder/critline.h"

enum { ITERATIONS = 12, HEAVY_MS = 100, MEDIUM_MS = 60, LIGHT_MS = 20, OVERLAP_MS = 10 };

typedef struct {
    const char *name;
    int size; /* in bytes */
    bool blocks;
} message_sort;

/* Both MPIs send 8 bytes at once, and wait for the receiver from 64 KiB on. */
static const message_sort message_sorts[] = {
    {"blocking", 8, true},
    {"non-blocking", 8, false},
    {"64-KiB", 64 << 10, true},
    {"1-MiB", 1 << 20, true},
    {"1-MiB-non-blocking", 1 << 20, false},
    {"256-MiB", 256 << 20, true},
};

static struct {
    int rank;
    int ranks;
    message_sort messages;
    char *out;
    char *in;
    const char *changed_label;
    double factor;
} job = {.changed_label = ""};

static double factor_of(const char *label)
{
    return strcmp(label, job.changed_label) == 0 ? job.factor : 1;
}

static void work(const char *label, int ms)
{
    critline_push(label);
    usleep((useconds_t)(1000 * ms * factor_of(label)));
    critline_pop();
}

/* Rank 1 is the slowest. The last rank comes next or, if that is rank 1, rank 0 does. */
static void own_work(void)
{
    if (job.rank == 1)
        work("heavy", HEAVY_MS);
    else if (job.rank == (job.ranks == 2 ? 0 : job.ranks - 1))
        work("medium", MEDIUM_MS);
    else
        work("light", LIGHT_MS);
}

static void send_to(int rank)
{
    MPI_Send(job.out, job.messages.size, MPI_BYTE, rank, 0, MPI_COMM_WORLD);
}

static void receive_from(int rank)
{
    MPI_Recv(job.in, job.messages.size, MPI_BYTE, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void start_send(int rank, MPI_Request *request)
{
    MPI_Isend(job.out, job.messages.size, MPI_BYTE, rank, 0, MPI_COMM_WORLD, request);
}

static void start_receive(int rank, MPI_Request *request)
{
    MPI_Irecv(job.in, job.messages.size, MPI_BYTE, rank, 0, MPI_COMM_WORLD, request);
}

static int neighbour(int step)
{
    return (job.rank + job.ranks + step) % job.ranks;
}

/* All ranks work, and then pass a message on. */
static void ring(void)
{
    own_work();
    if (!job.messages.blocks) {
        MPI_Request requests[2];
        MPI_Status statuses[2];
        start_receive(neighbour(-1), &requests[0]);
        start_send(neighbour(1), &requests[1]);
        work("overlap", OVERLAP_MS);
        MPI_Waitall(2, requests, statuses);
    } else if (job.rank % 2) {
        receive_from(neighbour(-1));
        send_to(neighbour(1));
    } else {
        send_to(neighbour(1));
        receive_from(neighbour(-1));
    }
}

/* The same ring, with the work done while the messages are on their way. */
static void overlapped(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    start_receive(neighbour(-1), &requests[0]);
    start_send(neighbour(1), &requests[1]);
    own_work();
    MPI_Waitall(2, requests, statuses);
}

/* Only the rank that holds the token works. */
static void token(void)
{
    if (job.rank)
        receive_from(neighbour(-1));
    own_work();
    send_to(neighbour(1));
    if (!job.rank)
        receive_from(neighbour(-1));
}

/* Each rank is a stage. Without blocking, it waits for a send only before the next one. */
static void pipeline(void)
{
    static MPI_Request sending = MPI_REQUEST_NULL;
    static int items;
    if (job.rank)
        receive_from(job.rank - 1);
    own_work();
    if (job.rank == job.ranks - 1)
        return;
    if (job.messages.blocks) {
        send_to(job.rank + 1);
        return;
    }
    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): the call before started the send. */
    MPI_Wait(&sending, MPI_STATUS_IGNORE);
    start_send(job.rank + 1, &sending);
    if (++items == ITERATIONS)
        MPI_Wait(&sending, MPI_STATUS_IGNORE);
}

static MPI_Comm own_half(void)
{
    static MPI_Comm half = MPI_COMM_NULL;
    if (half == MPI_COMM_NULL)
        MPI_Comm_split(MPI_COMM_WORLD, 2 * job.rank / job.ranks, job.rank, &half);
    return half;
}

/* The two halves of the ranks meet only at the end. Without blocking, the work overlaps the sum. */
static void split(void)
{
    int size = job.messages.size;
    if (job.messages.blocks) {
        MPI_Comm half = own_half();
        own_work();
        MPI_Allreduce(job.out, job.in, size, MPI_UNSIGNED_CHAR, MPI_SUM, half);
        return;
    }
    MPI_Request request;
    MPI_Iallreduce(job.out, job.in, size, MPI_UNSIGNED_CHAR, MPI_SUM, own_half(), &request);
    own_work();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* In each half, a root hands out work and sums the results. */
static void rooted(void)
{
    MPI_Bcast(job.out, job.messages.size, MPI_BYTE, 0, own_half());
    own_work();
    MPI_Reduce(job.out, job.in, job.messages.size, MPI_UNSIGNED_CHAR, MPI_SUM, 0, own_half());
}

/* Rank 1 is late to take a broadcast, which holds a root that cannot buffer it. */
static void broadcast(void)
{
    own_work();
    MPI_Bcast(job.out, job.messages.size, MPI_BYTE, 0, MPI_COMM_WORLD);
}

/* Rank 1 is the root, and is late to take the others' parts. */
static void gather(void)
{
    int part = job.messages.size / job.ranks;
    own_work();
    MPI_Gather(job.out, part, MPI_BYTE, job.in, part, MPI_BYTE, 1, MPI_COMM_WORLD);
}

/* Rank 0 gives a job to whichever rank asks, and tells each to stop once there are no more. */
static void farm(void)
{
    enum { JOBS = 10, ASK = 1, WORK, STOP };
    MPI_Status status;
    for (int i = 0; !job.rank && i < JOBS + job.ranks - 1; i++) {
        MPI_Recv(job.in, 0, MPI_BYTE, MPI_ANY_SOURCE, ASK, MPI_COMM_WORLD, &status);
        MPI_Send(job.out, job.messages.size, MPI_BYTE, status.MPI_SOURCE, i < JOBS ? WORK : STOP,
                 MPI_COMM_WORLD);
    }
    while (job.rank) {
        MPI_Send(job.out, 0, MPI_BYTE, 0, ASK, MPI_COMM_WORLD);
        MPI_Recv(job.in, job.messages.size, MPI_BYTE, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        if (status.MPI_TAG == STOP)
            break;
        own_work();
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

/* Rank 0 merges the others' results in the order in which they come. */
static void merge(void)
{
    enum { MOST_SENDERS = 8 };
    int senders = job.ranks - 1;
    if (job.rank) {
        own_work();
        MPI_Send(job.out, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    } else if (senders <= MOST_SENDERS) {
        MPI_Request requests[MOST_SENDERS];
        for (int i = 0; i < senders; i++)
            MPI_Irecv(job.in, 0, MPI_BYTE, i + 1, 0, MPI_COMM_WORLD, &requests[i]);
        for (int i = 0, which; i < senders; i++) {
            MPI_Waitany(senders, requests, &which, MPI_STATUS_IGNORE);
            work("merge", LIGHT_MS);
        }
    } else {
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static const struct {
    const char *name;
    void (*iterate)(void);
} shapes[] = {{"ring", ring},           {"overlapped", overlapped}, {"token", token},
              {"pipeline", pipeline},   {"split", split},           {"rooted", rooted},
              {"broadcast", broadcast}, {"gather", gather},         {"farm", farm},
              {"merge", merge}};

int main(int count, char **words)
{
    void (*iterate)(void) = NULL;
    for (size_t i = 0; count > 2 && i < sizeof shapes / sizeof *shapes; i++)
        iterate = strcmp(shapes[i].name, words[1]) == 0 ? shapes[i].iterate : iterate;
    for (size_t i = 0; count > 2 && i < sizeof message_sorts / sizeof *message_sorts; i++)
        job.messages =
            strcmp(message_sorts[i].name, words[2]) == 0 ? message_sorts[i] : job.messages;
    if (count == 5) {
        job.changed_label = words[3];
        job.factor = strtod(words[4], NULL);
    }
    if (!iterate || !job.messages.name || factor_of("network") > 1)
        return 2;
    /* The buffers are whole in a rerun too, so that its start-up takes as long. */
    size_t size = (size_t)job.messages.size;
    job.out = malloc(2 * size);
    if (!job.out)
        return 1;
    job.in = (char *)memset(job.out, 1, 2 * size) + size;
    job.messages.size = (int)(job.messages.size * factor_of("network"));

    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &job.ranks);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < ITERATIONS; i++) {
        critline_push("step");
        iterate();
        critline_pop();
    }
    /* Rank 0's output shows whether it was held back, even where it is not the last to finish. */
    if (!job.rank)
        work("output", 3 * HEAVY_MS);
    MPI_Finalize();
    free(job.out);
    return 0;
}
