#include "analysis/models/fit.h"

#include <math.h>
#include <stdio.h>

#include "base/vec.h"

/* A constant or a term that is a smaller part of the values than this is noise. */
static const double NEGLIGIBLE = 0.0005;

static const cl_growth candidates[] = {
    {1, 4, 0}, {1, 3, 0}, {1, 2, 0}, {2, 3, 0},  {3, 4, 0}, {4, 5, 0}, {1, 1, 0},
    {5, 4, 0}, {4, 3, 0}, {3, 2, 0}, {5, 3, 0},  {7, 4, 0}, {2, 1, 0}, {9, 4, 0},
    {7, 3, 0}, {5, 2, 0}, {8, 3, 0}, {11, 4, 0}, {3, 1, 0}, {0, 1, 1}, {1, 4, 1},
    {1, 3, 1}, {1, 2, 1}, {2, 3, 1}, {3, 4, 1},  {1, 1, 1}, {5, 4, 1}, {4, 3, 1},
    {3, 2, 1}, {2, 1, 1}, {5, 2, 1}, {3, 1, 1},  {0, 1, 2}, {1, 4, 2}, {1, 3, 2},
    {1, 2, 2}, {2, 3, 2}, {3, 4, 2}, {1, 1, 2},  {3, 2, 2}, {2, 1, 2}, {5, 2, 2},
};

typedef struct {
    const double *sizes;
    const double *values;
    size_t count;
    double terms[CL_MAX_MODEL_SIZES]; /* the candidate's growth at each size */
} series;

static double growth_at(cl_growth growth, double size)
{
    return pow(size, (double)growth.numerator / growth.denominator) * pow(log2(size), growth.logs);
}

double cl_model_value(const cl_model *model, double size)
{
    return model->constant + model->coefficient * growth_at(model->growth, size);
}

static double percent_apart(double a, double b)
{
    return a == b ? 0 : 200 * fabs(a - b) / (fabs(a) + fabs(b));
}

/* Least squares over every point but `left_out`, which may be past the end. */
static cl_model fit_line(const series *data, size_t left_out)
{
    double count = (double)(data->count - (left_out < data->count));
    double mean_term = 0;
    double mean_value = 0;
    double least = INFINITY;
    for (size_t i = 0; i < data->count; i++) {
        if (i == left_out)
            continue;
        mean_term += data->terms[i] / count;
        mean_value += data->values[i] / count;
        least = fmin(least, data->values[i]);
    }
    double covariance = 0;
    double variance = 0;
    for (size_t i = 0; i < data->count; i++) {
        double offset = i == left_out ? 0 : data->terms[i] - mean_term;
        covariance += offset * (data->values[i] - mean_value);
        variance += offset * offset;
    }
    cl_model line = {.coefficient = variance > 0 ? covariance / variance : 0};
    line.constant = mean_value - line.coefficient * mean_term;
    if (fabs(line.constant) < NEGLIGIBLE * fabs(least))
        line.constant = 0;
    return line;
}

static void try_candidate(series *data, cl_growth growth, cl_model *best)
{
    if (growth.logs && data->sizes[0] < 1)
        return;
    for (size_t i = 0; i < data->count; i++)
        data->terms[i] = growth_at(growth, data->sizes[i]);
    cl_model model = fit_line(data, data->count);
    model.growth = growth;
    bool matters = false;
    for (size_t i = 0; i < data->count; i++) {
        cl_model others = fit_line(data, i);
        double guess = others.constant + others.coefficient * data->terms[i];
        model.error += percent_apart(guess, data->values[i]) / (double)data->count;
        matters |= fabs(model.coefficient * data->terms[i]) > NEGLIGIBLE * fabs(data->values[i]);
    }
    if (matters && model.error < best->error)
        *best = model;
}

cl_model cl_model_fit(const double *sizes, const double *values, size_t count)
{
    series data = {.sizes = sizes, .values = values, .count = count};
    cl_model best = {.growth = {0, 1, 0}};
    for (size_t i = 0; i < count; i++)
        best.constant += values[i];
    best.constant /= (double)count;
    for (size_t i = 0; i < count; i++)
        best.error += percent_apart(best.constant, values[i]) / (double)count;

    bool falls = values[count - 1] < values[0];
    for (size_t i = 0; i < CL_COUNT(candidates); i++) {
        cl_growth growth = candidates[i];
        try_candidate(&data, growth, &best);
        growth.numerator = -growth.numerator;
        if (falls && growth.numerator)
            try_candidate(&data, growth, &best);
    }
    return best;
}

cl_short_text cl_growth_text(cl_growth growth)
{
    static const char *const logs[] = {"", "log2(p)", "log2(p)^2"};
    char power[20] = "";
    if (growth.denominator != 1)
        (void)snprintf(power, sizeof power, "p^(%hd/%hd)", (short)growth.numerator,
                       (short)growth.denominator);
    else if (growth.numerator == 1)
        (void)snprintf(power, sizeof power, "p");
    else if (growth.numerator)
        (void)snprintf(power, sizeof power, "p^%d", growth.numerator);
    cl_short_text out = {"1"};
    if (*power || growth.logs)
        (void)snprintf(out.text, sizeof out.text, "%s%s%s", power, *power && growth.logs ? " " : "",
                       logs[growth.logs]);
    return out;
}
