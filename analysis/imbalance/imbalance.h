/* imbalance.h: the tables of the pass `imbalance`. docs/imbalance.md explains their columns. */
#ifndef CRITLINE_ANALYSIS_IMBALANCE_IMBALANCE_H
#define CRITLINE_ANALYSIS_IMBALANCE_IMBALANCE_H

#include "schema/result_table.h"

/* How one name's work is shared. */
typedef struct {
    const char *name;
    cl_kind kind;
    bool is_imbalanced;
    bool is_serial;
    bool is_replicated;
    bool is_by_arrival; /* a share is how late its worker came, not how long it ran */
    int64_t gain;
    int64_t path_gain; /* the part of that on the critical path */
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

/* Why one worker took longer than the others: in a launch, or before a barrier. */
typedef enum {
    CL_SHAPE_LONG_POINT,
    CL_SHAPE_PILED_POINTS,
    CL_SHAPE_LATE_THREAD,
    CL_SHAPE_LATE_RANK,
    CL_SHAPE_COUNT
} cl_excess_shape;

extern const char *const cl_excess_shape_words[CL_SHAPE_COUNT];

/* A stretch of the path beyond an even share of a round (excess.h). A round's rows are together,
 * and differ only in their interval and times. */
typedef struct {
    int64_t round;
    cl_excess_shape shape;
    int64_t interval_id;
    int64_t start;
    int64_t stop;
    int64_t track_id; /* the straggler, which is the busiest worker */
    int64_t load;     /* its running time in the round */
    int64_t even_share;
    int64_t part_count; /* the launch's points, or the team's members */
    int64_t straggler_part_count;
    int64_t worker_count; /* that had a part */
    int64_t peer_count;   /* that could have had one */
} cl_excess_row;

extern const cl_result_table cl_name_load_table, cl_excess_table;

#endif
