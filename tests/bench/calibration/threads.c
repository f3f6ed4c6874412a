/* POSIX threads, which a recording does not link to each other. */
#include <pthread.h>
#include <semaphore.h>

#include "tests/bench/calibration/work.h"

enum { ITEMS = 40 };

static sem_t produced;

static pthread_t start(void *(*body)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, body, NULL))
        abort();
    return thread;
}

static void *work_long(void *unused)
{
    work("long", 400);
    return unused;
}

static void *work_short(void *unused)
{
    work("short", 150);
    return unused;
}

static void join(void)
{
    work("before", 40);
    pthread_t first = start(work_long);
    pthread_t second = start(work_short);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
    work("after", 40);
}

static void *produce(void *unused)
{
    for (int i = 0; i < ITEMS; i++) {
        work("produce", 12);
        sem_post(&produced);
    }
    return unused;
}

static void pipeline(void)
{
    sem_init(&produced, 0, 0);
    work("before", 10);
    pthread_t producer = start(produce);
    for (int i = 0; i < ITEMS; i++) {
        sem_wait(&produced);
        work("consume", 8);
    }
    pthread_join(producer, NULL);
}

int main(int count, char **words)
{
    static const shape shapes[] = {{"join", join}, {"pipeline", pipeline}, {0}};
    return run_shape(shapes, count, words);
}
