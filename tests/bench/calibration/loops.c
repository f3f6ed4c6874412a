/* OpenMP loops and sections, and the serial code around them. */
#include "tests/bench/calibration/work.h"

enum { ITERATIONS = 100, TIME_STEPS = 20 };

/* Later iterations are longer. No range marks the work, so the loop itself is what is scaled. */
static void triangle(void)
{
#pragma omp parallel for schedule(static)
    for (int i = 0; i < ITERATIONS; i++)
        compute(0.12 * i * factor_of("loop"));
}

static void iterate_unevenly(int i)
{
    if (i < ITERATIONS / 10)
        work("heavy", 40);
    else
        work("light", 4);
}

static void uneven_static(void)
{
#pragma omp parallel for schedule(static)
    for (int i = 0; i < ITERATIONS; i++)
        iterate_unevenly(i);
}

static void uneven_guided(void)
{
#pragma omp parallel for schedule(guided)
    for (int i = 0; i < ITERATIONS; i++)
        iterate_unevenly(i);
}

/* The first iteration is as long as all the others together. */
static void uneven_dynamic(void)
{
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < ITERATIONS; i++)
        work(i ? "light" : "heavy", i ? 4 : 400);
}

/* There is one chunk for each thread, so nothing can be shared. The log does not show that. */
static void large_chunks(void)
{
#pragma omp parallel for schedule(dynamic, ITERATIONS / 2)
    for (int i = 0; i < ITERATIONS; i++)
        work(i < ITERATIONS / 2 ? "heavy" : "light", 4);
}

static void few_iterations(void)
{
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < 4; i++)
        work(i ? "light" : "heavy", i ? 100 : 400);
}

/* Each block goes to the first thread that reaches it. */
static void singles(void)
{
#pragma omp parallel
    for (int i = 0; i < 6; i++) {
#pragma omp single nowait
        work(i ? "light" : "heavy", i ? 90 : 500);
    }
}

static void sections(void)
{
#pragma omp parallel sections
    {
#pragma omp section
        work("long", 450);
#pragma omp section
        work("short", 300);
    }
}

/* It is recorded as a function, and does all its work in parallel regions. */
static __attribute__((noinline)) void solve(void)
{
    for (int sweep = 0; sweep < 2; sweep++) {
#pragma omp parallel for schedule(static)
        for (int i = 0; i < ITERATIONS; i++)
            compute(0.2 * factor_of("solve"));
    }
}

static void time_steps(void)
{
    for (int step = 0; step < TIME_STEPS; step++) {
        work("serial", 6);
        solve();
    }
}

/* Each thread streams through its own array, so the two compete for the memory's bandwidth. */
static void stream(void)
{
    enum { LENGTH = 8 << 20, SWEEPS = 80 };
#pragma omp parallel for schedule(static)
    for (int half = 0; half < 2; half++) {
        const char *label = half ? "second" : "first";
        double *values = malloc(LENGTH * sizeof *values);
        if (!values)
            abort();
        for (int i = 0; i < LENGTH; i++)
            values[i] = i;
        critline_push(label);
        for (int sweep = 0; sweep < SWEEPS * factor_of(label) / (1 + half); sweep++) {
            for (int i = 0; i < LENGTH; i++)
                values[i] += sweep;
            __asm__ volatile("" : : "r"(values) : "memory");
        }
        critline_pop();
        free(values);
    }
}

int main(int count, char **words)
{
    static const shape shapes[] = {{"triangle", triangle},
                                   {"static", uneven_static},
                                   {"guided", uneven_guided},
                                   {"dynamic", uneven_dynamic},
                                   {"sections", sections},
                                   {"steps", time_steps},
                                   {"stream", stream},
                                   {"chunks", large_chunks},
                                   {"few", few_iterations},
                                   {"singles", singles},
                                   {0}};
    return run_shape(shapes, count, words);
}
