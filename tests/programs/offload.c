/* OpenMP constructs, one case for each argument. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "recorder/critline.h"
#include "tests/programs/pause.h"

/* The linter's compiler has no omp.h. */
int omp_get_initial_device(void);
void *omp_target_alloc(size_t size, int device);
void omp_target_free(void *memory, int device);
int omp_target_memcpy(void *to, const void *from, size_t size, size_t to_offset, size_t from_offset,
                      int to_device, int from_device);

enum { COUNT = 1000 };

static void empty(void)
{
#pragma omp target
    {
    }
}

static void mapped(void)
{
    int numbers[COUNT] = {0};
#pragma omp target map(tofrom : numbers)
    numbers[7] = 42;
    printf("%d\n", numbers[7]);
}

static void nowait(void)
{
    int value = 1;
#pragma omp target nowait depend(out : value) map(tofrom : value)
    value += 2;
#pragma omp target nowait depend(inout : value) map(tofrom : value)
    value *= 5;
#pragma omp taskwait
    printf("%d\n", value);
}

static void depend(void)
{
    int value = 1;
    for (int i = 0; i < 2; i++) {
#pragma omp target depend(inout : value) map(tofrom : value)
        value *= 3;
    }
    printf("%d\n", value);
}

static void memory(void)
{
    char bytes[COUNT] = {0};
    void *there = omp_target_alloc(COUNT, 0);
    omp_target_memcpy(there, bytes, COUNT, 0, 0, 0, omp_get_initial_device());
    omp_target_free(there, 0);
}

static void ranges(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        critline_push("outer");
#pragma omp task
        {
            critline_push("child");
            pause_ms(20);
            critline_pop();
        }
        critline_push("inner");
#pragma omp taskwait
        pause_ms(5);
        critline_pop();
        critline_pop();
    }
}

static void leave(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        critline_push("last");
        pause_ms(5);
        exit(7);
    }
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"empty", empty},   {"mapped", mapped}, {"nowait", nowait}, {"depend", depend},
                 {"memory", memory}, {"ranges", ranges}, {"leave", leave}};
    for (size_t i = 0; count > 1 && i < sizeof cases / sizeof *cases; i++) {
        if (!strcmp(words[1], cases[i].name))
            cases[i].run();
    }
    return 0;
}
