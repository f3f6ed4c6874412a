/* For gcc, and so for libgomp. */
#include <stdio.h>

int main(void)
{
    int sum = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    for (int i = 1; i <= 3; i++) {
#pragma omp task depend(inout : sum)
        sum += i;
    }
#ifdef WITH_TARGET
#pragma omp target map(tofrom : sum)
    sum *= 2;
#endif
    printf("%d\n", sum);
    return 0;
}
