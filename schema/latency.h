/* latency.h: how long a message took, from its sending to its arrival on another node.
 * It is worked out when it is read, since it depends on which clock the profile was opened with. */
#ifndef CRITLINE_SCHEMA_LATENCY_H
#define CRITLINE_SCHEMA_LATENCY_H

#include "schema/rows.h"

#define CL_LATENCY_KEY "latency_ns"

/* The same as rows of `typed_metadata`, by the aligned clock. */
#define CL_LATENCY_ROWS_SQL                                                    \
    "SELECT i.id, '" CL_LATENCY_KEY "',"                                       \
    " max(0, i.created_ns + r.offset_ns - d.from_ns - s.offset_ns), 'integer'" \
    " FROM main.intervals i CROSS JOIN main.dependencies d ON d.to_id = i.id"  \
    " CROSS JOIN main.nodes r ON r.node = i.node"                              \
    " CROSS JOIN main.nodes s ON s.node = d.from_id >> 32"                     \
    " WHERE i.kind = 'message' AND i.created_ns NOTNULL"                       \
    " AND d.kind = 'message' AND d.from_ns NOTNULL"

/* The interval has shown times, as a scan gives them.
 * Returns 1, or 0 if the interval is no message or its sending is not in the profile, or -1. Skew
 * that is left between the clocks never makes a latency negative. */
int cl_latency_get(cl_reader *reader, const cl_interval *interval, int64_t *latency,
                   cl_error *error);

#endif
