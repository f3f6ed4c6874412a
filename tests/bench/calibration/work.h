/* What the calibration's programs share. Each is run as `PROGRAM SHAPE [LABEL FACTOR]`, and then
 * does FACTOR times as much of the work that has that label. */
#ifndef CRITLINE_TESTS_BENCH_CALIBRATION_WORK_H
#define CRITLINE_TESTS_BENCH_CALIBRATION_WORK_H

#include <stdlib.h>
#include <string.h>

#include "recorder/critline.h"

/* A unit of work takes about a millisecond. It is a fixed amount of arithmetic, and not a fixed
 * time, so that it feels what else the machine does. */
enum { STEPS_IN_UNIT = 450000 };

typedef struct {
    const char *name;
    void (*run)(void);
} shape;

static const char *changed_label = "";
static double changed_factor = 1;

static inline double factor_of(const char *label)
{
    return strcmp(label, changed_label) == 0 ? changed_factor : 1;
}

static inline void compute(double units)
{
    volatile double kept = 1;
    double value = kept;
    for (long step = (long)(units * STEPS_IN_UNIT); step > 0; step--)
        value = value * 0.999999 + 0.5;
    kept = value;
}

/* Computes inside a range of this label. */
static inline void work(const char *label, double units)
{
    critline_push(label);
    compute(units * factor_of(label));
    critline_pop();
}

/* `shapes` ends with one that has no name. Returns the exit status. */
static inline int run_shape(const shape *shapes, int count, char **words)
{
    if (count == 4) {
        changed_label = words[2];
        changed_factor = strtod(words[3], NULL);
    }
    for (; count > 1 && shapes->name; shapes++) {
        if (strcmp(shapes->name, words[1]) == 0) {
            shapes->run();
            return 0;
        }
    }
    return 2;
}

#endif
