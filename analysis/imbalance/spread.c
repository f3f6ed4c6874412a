#include "analysis/imbalance/spread.h"

#include <assert.h>
#include <math.h>

static const double LEAST_PERCENTAGE = 0.1;

/* This is Welford's method, which stays accurate when the shares are large and alike. */
void cl_spread_add(cl_spread *spread, int64_t share)
{
    assert(share >= 0);
    double distance = (double)share - spread->mean;
    spread->count++;
    spread->mean += distance / (double)spread->count;
    spread->squares += distance * ((double)share - spread->mean);
    if (share > spread->most)
        spread->most = share;
}

int64_t cl_spread_gain(const cl_spread *spread)
{
    int64_t gain = spread->most - llround(spread->mean);
    return gain > 0 ? gain : 0;
}

double cl_spread_percentage(const cl_spread *spread)
{
    if (spread->count < 2 || !spread->most)
        return 0;
    double most = (double)spread->most;
    double count = (double)spread->count;
    return fmin((most - spread->mean) / most * count / (count - 1), 1);
}

double cl_spread_efficiency(const cl_spread *spread)
{
    return spread->mean > 0 ? (double)spread->most / spread->mean : 0;
}

double cl_spread_variation(const cl_spread *spread)
{
    return spread->mean > 0 ? sqrt(spread->squares / (double)spread->count) / spread->mean : 0;
}

bool cl_spread_is_uneven(const cl_spread *spread)
{
    return cl_spread_percentage(spread) >= LEAST_PERCENTAGE;
}

json_t *cl_spread_json(const cl_spread *spread)
{
    return json_pack("{sIsIsIsfsfsf}", "count", (json_int_t)spread->count, "max_ns",
                     (json_int_t)spread->most, "mean_ns", (json_int_t)llround(spread->mean),
                     "percentage", cl_spread_percentage(spread), "efficiency",
                     cl_spread_efficiency(spread), "variation", cl_spread_variation(spread));
}
