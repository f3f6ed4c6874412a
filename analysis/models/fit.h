/* fit.h: Extra-P's model of one parameter, c0 + c1 * p^i * log2(p)^j. See docs/models.md. */
#ifndef CRITLINE_ANALYSIS_MODELS_FIT_H
#define CRITLINE_ANALYSIS_MODELS_FIT_H

#include "base/text.h"

enum { CL_MIN_MODEL_SIZES = 5, CL_MAX_MODEL_SIZES = 100 };

typedef struct {
    int numerator; /* of i */
    int denominator;
    int logs; /* j */
} cl_growth;

typedef struct {
    double constant;
    double coefficient; /* 0 in the constant model */
    cl_growth growth;
    double error; /* SMAPE, in per cent */
} cl_model;

/* The sizes are positive, distinct and rising, and their count is within the limits above. */
cl_model cl_model_fit(const double *sizes, const double *values, size_t count);

double cl_model_value(const cl_model *model, double size);

/* "1", "p^2" or "p^(-1/2) log2(p)". */
cl_short_text cl_growth_text(cl_growth growth);

#endif
