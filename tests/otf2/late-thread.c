/* Three threads. Thread 2 is late for a barrier, and then thread 1 for the end of the region. */
#include <omp.h>
#include <unistd.h>

int main(void)
{
#pragma omp parallel num_threads(3)
    {
        if (omp_get_thread_num() == 2)
            usleep(300000);
#pragma omp barrier
#pragma omp critical
        usleep(20000);
        if (omp_get_thread_num() == 1)
            usleep(200000);
    }
    return usleep(50000);
}
