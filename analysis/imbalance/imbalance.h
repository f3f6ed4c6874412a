/* imbalance.h: the table of the pass `imbalance`. docs/imbalance.md explains its columns. */
#ifndef CRITLINE_ANALYSIS_IMBALANCE_IMBALANCE_H
#define CRITLINE_ANALYSIS_IMBALANCE_IMBALANCE_H

#include "schema/result_table.h"

/* How one name's work is shared. */
typedef struct {
    const char *name;
    cl_kind kind;
    bool is_imbalanced;
    bool is_serial;
    int64_t gain;
    double gain_share;
    const char *across;
    int64_t idle_count;
    double percentage;
    double lide_percentage;
    double lide_efficiency;
    double lide_variation;
    bool is_inherited;
    int64_t launch_count;
    int64_t imbalanced_launch_count;
    const char *because_of; /* the name inside it that it owes its imbalance to, or NULL */
    int64_t straggler_id;
    int64_t straggler_start;
    int64_t straggler_stop;
} cl_name_load;

extern const cl_result_table cl_name_load_table;

#endif
