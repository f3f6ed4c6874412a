/* The programs that recorder.js measures. Each prints its time and its peak memory.
 *   clock N | ranges N | calls N   N times: two reads of the clock, a push and a pop, a call
 *   tasks N                        N tasks of 50 us
 *   naps N                         N ranges around a sleep of 1 ms */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "recorder/critline.h"
#include "tests/programs/pause.h"

#define UNSEEN __attribute__((no_instrument_function))

enum { TASK_NS = 50000 };

static UNSEEN int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static UNSEEN void read_clock(long count)
{
    for (long i = 0; i < 2 * count; i++)
        (void)now();
}

static UNSEEN void push_and_pop(long count)
{
    for (long i = 0; i < count; i++) {
        critline_push("step");
        critline_pop();
    }
}

static __attribute__((noinline)) void callee(void)
{
    __asm__ volatile("");
}

static UNSEEN void call(long count)
{
    for (long i = 0; i < count; i++)
        callee();
}

static UNSEEN void run_tasks(long count)
{
#pragma omp parallel num_threads(2)
#pragma omp single
    for (long i = 0; i < count; i++) {
#pragma omp task
        for (int64_t until = now() + TASK_NS; now() < until;)
            continue;
    }
}

/* Each of these makes the recorder ask the kernel why the thread was off its core. */
static UNSEEN void nap(long count)
{
    for (long i = 0; i < count; i++) {
        critline_push("nap");
        pause_ms(1);
        critline_pop();
    }
}

UNSEEN int main(int count, char **words)
{
    if (count < 3)
        return 2;
    long repeats = strtol(words[2], NULL, 10);
    int64_t start = now();
    if (!strcmp(words[1], "clock"))
        read_clock(repeats);
    else if (!strcmp(words[1], "ranges"))
        push_and_pop(repeats);
    else if (!strcmp(words[1], "calls"))
        call(repeats);
    else if (!strcmp(words[1], "tasks"))
        run_tasks(repeats);
    else if (!strcmp(words[1], "naps"))
        nap(repeats);
    int64_t taken = now() - start;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("{\"ns\": %lld, \"peakKiB\": %ld}\n", (long long)taken, usage.ru_maxrss);
    return 0;
}
