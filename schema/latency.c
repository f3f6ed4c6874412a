#include "schema/latency.h"

#include "base/vec.h"

static cl_visit find_sending(void *context, const cl_edge *edge)
{
    if (edge->kind != CL_EDGE_MESSAGE || edge->at == CL_NO_TIME)
        return CL_CONTINUE;
    *(cl_edge *)context = *edge;
    return CL_STOP;
}

static int64_t shown_time(cl_reader *reader, int64_t id, int64_t stored)
{
    return CL_MAX(-CL_MAX_TIME, CL_MIN(stored, CL_MAX_TIME)) +
           cl_profile_offset(cl_reader_profile(reader), id);
}

int cl_latency_get(cl_reader *reader, const cl_interval *interval, int64_t *latency,
                   cl_error *error)
{
    if (interval->kind != CL_KIND_MESSAGE || interval->created == CL_NO_TIME)
        return 0;
    cl_edge sending = {0};
    if (cl_causes_visit(reader, interval->id, find_sending, &sending, error))
        return -1;
    if (!sending.from)
        return 0;
    *latency = CL_MAX(interval->created - shown_time(reader, sending.from, sending.at), 0);
    return 1;
}
