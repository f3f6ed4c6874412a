/* arrival.h: since when a run's logs have been where they are. */
#ifndef CRITLINE_CLI_SERVE_ARRIVAL_H
#define CRITLINE_CLI_SERVE_ARRIVAL_H

#include "cli/input/input.h"

/* In seconds since 1970, for an input that is loaded. Logs that were only touched are older than
 * their dates, which shows if the cache has an older critline's import of them. That may take as
 * long as reading those imports. */
int64_t cl_input_arrival(const cl_input *input);

#endif
