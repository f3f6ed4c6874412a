/* carried.h: what a cut carries of the run that it was cut from.
 * The path, slack and iterations follow from the whole run, and no part of it can find them again.
 * So the cut stores those that lie in it, as rows of `results`, and their passes take them from
 * there. Times are shown ones, and ids are the cut's. What is read is not trusted. */
#ifndef CRITLINE_ANALYSIS_PART_CARRIED_H
#define CRITLINE_ANALYSIS_PART_CARRIED_H

#include "base/vec.h"
#include "schema/writer.h"

enum { CL_FOUND_BY_SIZE = 320 };

typedef struct {
    int64_t path_start; /* of the run's path, clipped to the window */
    int64_t path_stop;
    int64_t late_start;  /* how much of the run's lies in the window */
    int64_t path_length; /* this and the next three are of the whole path */
    int64_t shortest_stall;
    int64_t dead_ends;
    int64_t cycles;
    int64_t first_iteration; /* the number of the first that is carried */
    int64_t iteration_count; /* this and the next five are of the whole loop */
    int64_t median;
    int64_t mean;
    int64_t slow_period;
    bool drifts;
    char found_by[CL_FOUND_BY_SIZE]; /* "" unless an iteration is carried */
    bool goes_on;                    /* the path does, after the window */
    bool has_all_work;               /* only short calls were left out */
    bool has_offsets;                /* the times hold only with aligned clocks */
} cl_carried;

/* Each list is of tuples, laid end to end. */
typedef enum {
    CL_CARRIED_STEPS,      /* length, interval or 0 where it is left out, cl_step_code */
    CL_CARRIED_UNLINKED,   /* track, since */
    CL_CARRIED_SLACK,      /* interval, slack */
    CL_CARRIED_ITERATIONS, /* start, stop, class */
    CL_CARRIED_WAITS,      /* a wait that the path comes back through after the window */
    CL_CARRIED_LISTS
} cl_carried_list;

typedef CL_VEC(int64_t) cl_carried_numbers;

static inline bool cl_profile_is_cut(const cl_profile *profile)
{
    return cl_profile_warning(profile, "cut") != NULL;
}

/* Returns 1, 0 or -1. It is 0 for a whole run, and for a cut that carries nothing that still
 * holds: one that is older, was edited, or is read with other clocks. */
int cl_carried_get(cl_reader *reader, cl_carried *carried, cl_error *error);

/* Appends a whole number of tuples. */
int cl_carried_list_get(cl_reader *reader, cl_carried_list list, cl_carried_numbers *numbers,
                        cl_error *error);

/* For a writer that has been sealed. */
int cl_carried_write(cl_writer *writer, const cl_carried *carried,
                     const cl_carried_numbers lists[CL_CARRIED_LISTS], cl_error *error);

static inline bool cl_carried_is_time(int64_t time)
{
    return time >= -2 * CL_MAX_TIME && time <= 2 * CL_MAX_TIME;
}

#define cl_fail_carried(error, profile)                                \
    cl_fail_as(error, CL_DAMAGED,                                      \
               "%s: what it holds of the run that it was cut from is " \
               "damaged; export it again",                             \
               (profile)->path)

#endif
