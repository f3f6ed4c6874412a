/* experiment.h: what each name measured at several sizes, and the models that follow from it.
 * Start from zeros, perhaps set `metric`, add runs or one text, and then ask for the answer. */
#ifndef CRITLINE_ANALYSIS_MODELS_EXPERIMENT_H
#define CRITLINE_ANALYSIS_MODELS_EXPERIMENT_H

#include "analysis/models/fit.h"
#include "analysis/statistics/statistics.h"
#include "base/intern.h"

typedef struct {
    uint32_t name; /* in `names` */
    double size;
    size_t repeat; /* the values of one name in one repeat add up */
    double value;
} cl_measurement;

typedef struct {
    const char *metric; /* of runs: self (or NULL), total or count. Of a text: one of its METRICs */
    bool is_time;       /* the values are nanoseconds */
    CL_VEC(double) sizes; /* distinct */
    cl_intern names;
    size_t repeat_count;
    bool has_runs;
    CL_VEC(cl_measurement) measurements;
} cl_experiment;

void cl_experiment_free(cl_experiment *experiment);

/* Reads a size, from 1e-9 to 1e18, that `end` follows. Returns what comes after that, or NULL. */
const char *cl_model_size_parse(const char *text, char end, double *size);
bool cl_model_size_is_valid(double size);

/* Fails unless runs have this metric. Accepts NULL. */
int cl_run_metric_check(const char *metric, cl_error *error);

/* Adds a repeat of one value. */
int cl_experiment_add(cl_experiment *experiment, const char *name, double size, double value,
                      cl_error *error);

/* Adds each name's mean over the nodes. A size of 0 stands for the number of nodes. */
int cl_experiment_add_run(cl_experiment *experiment, const cl_profile *profile, double size,
                          cl_progress *progress, cl_error *error);

/* The models, ranked by their value at the size `at`; 0 is four times the largest. */
json_t *cl_experiment_answer(cl_experiment *experiment, double at, cl_error *error);

#endif
