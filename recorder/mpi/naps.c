/* Stands in for the calls with which a loop of polls gives up its core for a moment. */
#include <dlfcn.h>
#include <time.h>
#include <unistd.h>

#include "recorder/log.h"
#include "recorder/mpi/polls.h"

/* A longer sleep is too coarse a way to wait: it would decide when the loop ends. */
enum { LONGEST_NAP_US = 2000, NS_PER_US = 1000 };

static void *_Atomic real_usleep;
static void *_Atomic real_nanosleep;

/* This runs early because a signal handler may sleep, and must not call dlsym. */
static __attribute__((constructor)) void find_real_calls(void)
{
    real_usleep = dlsym(RTLD_NEXT, "usleep");

    /* Where time_t is wider than a long, the headers give nanosleep another symbol. */
    real_nanosleep =
        dlsym(RTLD_NEXT, sizeof(time_t) > sizeof(long) ? "__nanosleep64" : "nanosleep");
}

static int nap_in_microseconds(useconds_t length)
{
    if (!real_usleep)
        find_real_calls();
    int64_t start = length <= LONGEST_NAP_US ? rec_mpi_begin_nap() : 0;
    int result = ((int (*)(useconds_t))real_usleep)(length);
    rec_mpi_end_nap(start);
    return result;
}

/* The length is read only once the kernel has accepted it. */
static int nap_in_nanoseconds(const struct timespec *length, struct timespec *left)
{
    if (!real_nanosleep)
        find_real_calls();
    int64_t start = rec_mpi_begin_nap();
    int result =
        ((int (*)(const struct timespec *, struct timespec *))real_nanosleep)(length, left);
    if (start && !result && !length->tv_sec && length->tv_nsec / NS_PER_US <= LONGEST_NAP_US)
        rec_mpi_end_nap(start);
    return result;
}

REC_EXPORT extern __typeof__(nanosleep) nanosleep __attribute__((alias("nap_in_nanoseconds")));
REC_EXPORT extern __typeof__(usleep) usleep __attribute__((alias("nap_in_microseconds")));
