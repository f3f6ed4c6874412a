/* answers.h: the parts of a site that answer all but the timeline. static/offline/routes.js reads
 * them. Answers about the whole run are recorded as the routes give them. Those about an interval
 * are stored as facts and decisions, which the browser joins. */
#ifndef CRITLINE_EXPORT_SITE_ANSWERS_ANSWERS_H
#define CRITLINE_EXPORT_SITE_ANSWERS_ANSWERS_H

#include "analysis/path/steps.h"
#include "export/site/site.h"
#include "questions/questions.h"

enum {
    CL_BLOCK_INTERVALS = 2048, /* static/offline/ learns these from the block "about" */
    CL_BLOCK_ATTRIBUTES = 256,
    CL_BLOCK_ITERATIONS = 256,
    CL_BLOCK_CONTENTS = 256,
};

/* A step of the path in which the logs were blind. */
typedef struct {
    int64_t top_id; /* of the top-level interval that it is about */
    int64_t start;
    int64_t stop;
} cl_blind_step;

/* The surveys fill this in, each its own members, and later jobs read it. */
typedef struct {
    cl_site *site;
    CL_VEC(int64_t) leaf_bounds[CL_PATH_SCOPES]; /* the times between the path's blocks of steps */
    CL_VEC(cl_blind_step) blind_steps;           /* by interval, and then by time */
    cl_map repeated_edges; /* by a cause's id, its edges to effects that it has another to */
    cl_map stalled_tops;   /* as cl_caveats takes them */
    size_t lane_count;
} cl_answers;

/* One job, with what all jobs are given. */
typedef struct {
    cl_answers *answers;
    cl_reader *reader;
    cl_site_batch *batch;
    cl_error *error;
} cl_answer_job;

typedef int cl_answer_writer(const cl_answer_job *job);

/* Asks a question, and stores its answer under "answers/" and `key`, or its refusal under
 * "refusals/". `parameters` are keys and values in turn, up to a NULL. */
int cl_record_answer(const cl_answer_job *job, const char *key, const cl_question *question,
                     const char *const *parameters);

/* Stores a tree likewise, and frees it. NULL is a lack of memory. */
int cl_record_tree(const cl_answer_job *job, const char *key, json_t *tree);

/* Each of these is one job. */
cl_answer_writer cl_survey_path;
cl_answer_writer cl_survey_edges;
cl_answer_writer cl_write_iterations;
cl_answer_writer cl_write_loop_efficiency;
cl_answer_writer cl_write_annotations;

/* These run jobs of their own. */
int cl_write_attributes(cl_answers *answers, cl_error *error);
int cl_write_steps(cl_answers *answers, cl_error *error);
int cl_write_intervals(cl_answers *answers, cl_error *error);

#endif
