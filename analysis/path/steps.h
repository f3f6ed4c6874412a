/* steps.h: the table of a path's steps, and the blocks that summarise it.
 * Each scope's steps are consecutive rows, in order of time. A block of level 1 stands for 16
 * steps, one of level 2 for 16 of those, and so on. So a picture of the path costs what its pixels
 * cost, however many steps lie beneath them. Times are shown ones. */
#ifndef CRITLINE_ANALYSIS_PATH_STEPS_H
#define CRITLINE_ANALYSIS_PATH_STEPS_H

#include "analysis/passes/results.h"
#include "analysis/path/walk.h"

/* Not a cl_scope: this says whether the runtime's own work is folded or shown. */
typedef enum { CL_PATH_APPLICATION, CL_PATH_FULL, CL_PATH_SCOPES } cl_path_scope;

extern const char *const cl_path_scope_words[CL_PATH_SCOPES];
#define CL_PATH_SCOPE_AT(row, member) CL_WORD_AT(row, member, cl_path_scope_words, CL_PATH_SCOPES)

static inline const char *cl_path_scope_name(cl_path_scope scope)
{
    return cl_path_scope_words[scope];
}

/* A step, or several merged. All but `start`, `stop` and `count` then describe the longest. */
typedef struct {
    cl_path_scope scope;
    int64_t start;
    int64_t stop;
    int64_t duration;
    int64_t count;
    cl_kind kind;
    const char *name;    /* for a gap, its reason */
    int64_t interval_id; /* 0 for a gap and for the runtime */
    int64_t about_id;    /* the interval; what a gap held up; the runtime's longest piece */
    cl_gap_reason gap;
    bool in_runtime; /* the application scope folds it */
    bool inferred;   /* its doubt is CL_DOUBT_INFERRED; SQL has had this column since 0.1 */
    cl_doubt doubt;
    const char *source; /* the line of `about_id`, or NULL */
} cl_step;

static inline bool cl_step_is_explained(const cl_step *step)
{
    return !step->doubt && !cl_gap_is_unexplained(step->gap);
}

/* NULL for no doubt. */
extern const char *const cl_doubt_words[CL_DOUBT_COUNT];

typedef cl_visit cl_step_visitor(void *context, const cl_step *step);

extern const cl_result_table cl_step_table, cl_step_block_table;

/* Where one scope's steps are in the table. */
typedef struct {
    cl_path_scope scope;
    int64_t first; /* row */
    int64_t count;
} cl_step_rows;

/* Start with `{run, {scope, the next row}}`, and write the scopes in order. */
typedef struct {
    cl_pass_run *run;
    cl_step_rows rows;
    CL_VEC(cl_step) blocks;
} cl_step_writer;

/* The step's texts must stay where they are until the writer ends. */
void cl_step_writer_add(cl_step_writer *writer, const cl_step *step);

/* Writes the blocks, and frees the writer. A failure is left in the run's graph. */
void cl_step_writer_end(cl_step_writer *writer);

/* For rows that pass their checksums, but that no pass can have written. */
#define cl_fail_forged_path(error, profile) \
    cl_fail_as(error, CL_DAMAGED,           \
               "%s: its stored critical path is impossible: delete its results", (profile)->path)

/* Visits the steps that overlap a window, each whole. */
int cl_steps_visit(cl_results *results, const cl_step_rows *rows, int64_t start, int64_t stop,
                   cl_step_visitor *visit, void *context, cl_error *error);

/* Visits at most 2 * `pixels` steps, clipped to the window. A step that is at least a pixel long
 * stands alone, and shorter ones are merged. */
int cl_steps_visit_merged(cl_results *results, const cl_step_rows *rows, int64_t start,
                          int64_t stop, int64_t pixels, cl_step_visitor *visit, void *context,
                          cl_error *error);

/* The part of a step that lies in a window which it overlaps. */
cl_step cl_step_clip(const cl_step *step, int64_t start, int64_t stop);

/* Appends a step as a JSON object, without the closing brace. */
void cl_step_add_json(cl_buffer *out, const cl_step *step);

#endif
