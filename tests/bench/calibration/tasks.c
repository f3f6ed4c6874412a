/* OpenMP tasks, which run on whichever thread is free. */
#include "tests/bench/calibration/work.h"

static void pool(void)
{
#pragma omp parallel
#pragma omp single
    {
#pragma omp task
        work("big", 400);
        for (int i = 0; i < 20; i++) {
#pragma omp task
            work("small", 20);
        }
    }
}

static void diamond(void)
{
    __attribute__((unused)) char top, left, right;
#pragma omp parallel
#pragma omp single
    {
#pragma omp task depend(out : top)
        work("top", 60);
#pragma omp task depend(in : top) depend(out : left)
        work("long", 300);
#pragma omp task depend(in : top) depend(out : right)
        work("short", 200);
#pragma omp task depend(in : left, right)
        work("bottom", 60);
    }
}

/* The task graph of a tiled Cholesky factorisation. */
static void cholesky(void)
{
    enum { TILES = 6 };
    __attribute__((unused)) char tile[TILES][TILES];
#pragma omp parallel
#pragma omp single
    for (int k = 0; k < TILES; k++) {
#pragma omp task depend(inout : tile[k][k])
        work("factor", 30);
        for (int i = k + 1; i < TILES; i++) {
#pragma omp task depend(in : tile[k][k]) depend(inout : tile[i][k])
            work("divide", 10);
        }
        for (int i = k + 1; i < TILES; i++) {
            for (int j = k + 1; j <= i; j++) {
#pragma omp task depend(in : tile[i][k], tile[j][k]) depend(inout : tile[i][j])
                work("update", 15);
            }
        }
    }
}

static void sort_leaves(int count)
{
    if (count == 1) {
        work("leaf", 16);
        return;
    }
#pragma omp task
    sort_leaves(count / 2);
#pragma omp task
    sort_leaves(count - count / 2);
#pragma omp taskwait
    work("merge", 2 * count);
}

/* The task tree of a merge sort. */
static void tree(void)
{
#pragma omp parallel
#pragma omp single
    sort_leaves(32);
}

/* One thread makes tasks more slowly than the other runs them. */
static void feeder(void)
{
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < 40; i++) {
        work("prepare", 12);
#pragma omp task
        work("consume", 9);
    }
}

int main(int count, char **words)
{
    static const shape shapes[] = {{"pool", pool}, {"diamond", diamond}, {"cholesky", cholesky},
                                   {"tree", tree}, {"feeder", feeder},   {0}};
    return run_shape(shapes, count, words);
}
