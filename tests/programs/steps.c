/* For gcc, which gives the calls that start these constructs the line of the loop around them. */
#include <stdio.h>

static _Atomic int done;

int main(void)
{
    for (int step = 0; step < 5; step++) {
#pragma omp parallel for num_threads(2)
        for (int i = 0; i < 4; i++)
            done++;
#pragma omp parallel for num_threads(2) schedule(dynamic)
        for (int i = 0; i < 4; i++)
            done++;
#pragma omp parallel num_threads(2)
#pragma omp single
        for (int i = 0; i < 2; i++) {
#pragma omp task
            done++;
#pragma omp task
            done += 2;
        }
    }
    printf("%d\n", done);
    return 0;
}
