/* iterations.h: the turns of a run's main loop. See docs/iterations.md.
 * An iteration ends when the last work that it launched ends, and starts where the one before it
 * ended. So iterations tile the time, and each has its share of the critical path. */
#ifndef CRITLINE_ANALYSIS_ITERATIONS_ITERATIONS_H
#define CRITLINE_ANALYSIS_ITERATIONS_ITERATIONS_H

#include "analysis/passes/passes.h"
#include "base/progress.h"

/* Cuts store these numbers. */
typedef enum { CL_WARM_UP, CL_STEADY, CL_SLOW, CL_ITERATION_CLASSES } cl_iteration_class;

extern const char *const cl_iteration_class_words[CL_ITERATION_CLASSES];

/* Times are shown ones. */
typedef struct {
    int64_t index; /* its number in the run, from 0 */
    int64_t start;
    int64_t stop;
    cl_iteration_class class;
} cl_iteration;

/* A cut lists the iterations of its run that lie wholly in it. The rest is of the whole loop. */
typedef struct {
    CL_VEC(cl_iteration) list; /* empty if the run has no loop; any warm-up comes first */
    int64_t first_index;       /* that of the first in the list */
    int64_t run_count;         /* how many the run has */
    bool are_unknown;          /* it is a cut that does not carry them */
    char *found_by;            /* a few words for a person; NULL if the list is empty */
    bool drifts;               /* after the warm-up they get longer, by more than chance would */
    int64_t median; /* this and the mean are of all but the warm-up, which is never all of them */
    int64_t mean;
    int64_t slow_period; /* the distance between slow ones if they come regularly, or else 0 */
} cl_iterations;

/* All the run's iterations, found by the scope's `iteration` if it has one. Nothing else of the
 * scope counts. Free them whether or not this succeeds. */
int cl_iterations_get(const cl_profile *profile, const cl_scope *scope, cl_progress *progress,
                      cl_iterations *iterations, cl_error *error);
void cl_iterations_free(cl_iterations *iterations);

/* NULL if the list has no iteration of that number. */
const cl_iteration *cl_iteration_numbered(const cl_iterations *iterations, int64_t index);

/* Why a cut lists none, as a clause. NULL if it lists some, or if the run has no loop. */
const char *cl_why_no_iterations(const cl_iterations *iterations);

/* The first of those that lie at least partly in the scope's window, and how many do. */
const cl_iteration *cl_iterations_within(const cl_iterations *iterations, const cl_scope *scope,
                                         size_t *count);

typedef struct {
    int64_t median;
    int64_t index; /* of an iteration of about that length */
} cl_typical;

/* Of `count` iterations from `first`. Where every second one is slow, the median would fall between
 * the two kinds, so the slow ones are left out. Returns 0, or -1 if there is no memory. */
int cl_find_typical(const cl_iterations *iterations, size_t first, size_t count,
                    cl_typical *typical);

enum { CL_LEAST_SLOWDOWN = 6 }; /* so many slow iterations in a row are a lasting slowdown */

/* The longest slowdown among `count` iterations from `first`, and its length. NULL if none. */
const cl_iteration *cl_longest_slowdown(const cl_iteration *first, size_t count, size_t *length);

/* For the pass. The first sets each one's class, and all that follows from their lengths. It
 * returns 0, or -1 if there is no memory. */
int cl_iterations_classify(cl_iterations *iterations);
void cl_iterations_write(const cl_iterations *iterations, const char *found_by, cl_pass_run *run);

extern const cl_result_table cl_iteration_table, cl_loop_table;

#endif
