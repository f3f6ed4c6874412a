/* farm.h: a master that answers each request with a job, which its worker does before it asks
 * again. A faster worker then gets more of the jobs. The farm is played out with the recorded times
 * and with the predicted ones, and the difference is the change. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_SERVING_FARM_H
#define CRITLINE_ANALYSIS_WHAT_IF_SERVING_FARM_H

#include "analysis/what_if/serving/requests.h"

/* The requests have only answers between them. If they are a farm's, it gives how much later than
 * recorded the last is taken. `replay` is of the run in its recorded order. */
bool cl_farm_delay(const cl_replay *replay, const cl_request *requests, size_t count,
                   cl_estimate *delay);

#endif
