/* duration.h: times as a person types and reads them. They never pass through a double. */
#ifndef CRITLINE_CLI_DURATION_H
#define CRITLINE_CLI_DURATION_H

#include "base/text.h"
#include "schema/duration.h"

/* A moment on the timeline, to the microsecond: "1.250000 s". It can be parsed again. */
cl_short_text cl_moment_text(int64_t ns);

#endif
