/* calls.h: the tables of the pass `calls`: the run's names, and which holds or launches which. */
#ifndef CRITLINE_ANALYSIS_STATISTICS_CALLS_H
#define CRITLINE_ANALYSIS_STATISTICS_CALLS_H

#include "schema/result_table.h"

typedef struct {
    const char *name;
    int64_t kinds;    /* a bit for each that it occurs with */
    const char *file; /* this and the next may be NULL */
    const char *symbol;
} cl_called_name;

typedef struct {
    const char *caller;
    const char *callee;
} cl_name_call;

extern const cl_result_table cl_called_name_table, cl_name_call_table;

#endif
