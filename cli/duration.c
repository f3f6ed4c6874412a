#include "cli/duration.h"

#include <inttypes.h>
#include <stdio.h>

cl_short_text cl_moment_text(int64_t ns)
{
    int64_t microseconds = imaxabs(ns / 1000);
    cl_short_text result;
    (void)snprintf(result.text, sizeof result.text, "%s%" PRId64 ".%06" PRId64 " s",
                   ns < 0 ? "-" : "", microseconds / 1000000, microseconds % 1000000);
    return result;
}
