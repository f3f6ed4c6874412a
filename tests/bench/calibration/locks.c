/* Threads that take turns, in whatever order they arrive. */
#include <omp.h>

#include "tests/bench/calibration/work.h"

enum { TURNS = 50 };

/* The critical section is always taken, so it alone sets the pace. */
static void crowded(void)
{
#pragma omp parallel
    for (int turn = 0; turn < TURNS; turn++) {
        work("outside", 3);
#pragma omp critical
        work("inside", 5);
    }
}

/* The lock is mostly free. */
static void roomy(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel
    for (int turn = 0; turn < TURNS; turn++) {
        work("outside", 5);
        omp_set_lock(&lock);
        work("inside", 2);
        omp_unset_lock(&lock);
    }
    omp_destroy_lock(&lock);
}

/* Whichever thread asks first decides how long the run takes. */
static void race(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel
    {
        int is_second = omp_get_thread_num();
        work(is_second ? "prelude" : "setup", is_second ? 100 : 50);
        omp_set_lock(&lock);
        work("inside", is_second ? 10 : 300);
        omp_unset_lock(&lock);
        work("tail", is_second ? 300 : 0);
    }
    omp_destroy_lock(&lock);
}

int main(int count, char **words)
{
    static const shape shapes[] = {{"crowded", crowded}, {"roomy", roomy}, {"race", race}, {0}};
    return run_shape(shapes, count, words);
}
