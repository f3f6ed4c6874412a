/* The CPU clock says how long a thread was off its core. It takes more to say whether the thread
 * wanted to be, as it does when it sleeps or reads a file, and that costs ten times as much. So
 * only a thread that has been off its core is asked why. */
#include "recorder/scheduling.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SAMPLE_PERIOD_NS = 1000000, LEAST_OFF_CORE_NS = 50000 };

/* The file holds the time on a core, the time queued for one, and the number of turns. A kernel
 * that keeps no such figures lacks it, or gives zeros. */
static bool read_queued_time(uint64_t *queued)
{
    char text[80] = "";
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    int fd = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    bool is_read = fd >= 0 && read(fd, text, sizeof text - 1) > 0;
    if (fd >= 0)
        close(fd);
    pthread_setcancelstate(cancel_state, NULL);

    char *rest = strchr(text, ' ');
    if (!is_read || !rest)
        return false;
    *queued = strtoull(rest, &rest, 10);
    uint64_t turns = strtoull(rest, NULL, 10);
    return turns > 0;
}

static size_t read_reasons(uint64_t fields[CL_REC_SCHEDULING_FIELDS])
{
    struct rusage usage;
    if (getrusage(RUSAGE_THREAD, &usage))
        return CL_REC_CPU_TIME + 1;
    fields[CL_REC_SLEEPS] = (uint64_t)usage.ru_nvcsw;
    fields[CL_REC_PREEMPTIONS] = (uint64_t)usage.ru_nivcsw;
    bool knows_queued_time = read_queued_time(&fields[CL_REC_QUEUED_TIME]);
    return knows_queued_time ? CL_REC_QUEUED_TIME + 1 : CL_REC_PREEMPTIONS + 1;
}

size_t rec_sample_scheduling(rec_sampler *sampler, uint64_t fields[CL_REC_SCHEDULING_FIELDS],
                             int64_t *time)
{
    int saved = errno;
    int64_t cpu_time = rec_read_clock(CLOCK_THREAD_CPUTIME_ID);
    *time = rec_read_clock(CLOCK_MONOTONIC);
    fields[CL_REC_CPU_TIME] = (uint64_t)cpu_time;
    size_t count = CL_REC_CPU_TIME + 1;
    int64_t off_core = *time - cpu_time;
    if (!sampler->next_due || off_core - sampler->off_core >= LEAST_OFF_CORE_NS) {
        count = read_reasons(fields);
        sampler->off_core = off_core;
    }
    sampler->next_due = *time + SAMPLE_PERIOD_NS;
    errno = saved;
    return count;
}
