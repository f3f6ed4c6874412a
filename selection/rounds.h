/* rounds.h: what one round of refinement hands to the next. See docs/refine.md.
 * Nothing of this is stored: a refinement resumes by going through its rounds' profiles again. */
#ifndef CRITLINE_SELECTION_ROUNDS_H
#define CRITLINE_SELECTION_ROUNDS_H

#include "schema/profile.h"
#include "selection/pipeline.h"

/* For parsing the query: it defines %previous and %tried. */
extern const cl_pipeline_options cl_round_options;

/* Set `pipeline` and `call_graph`, and zero the rest. */
typedef struct {
    const cl_pipeline *pipeline;
    const char *call_graph; /* a MetaCG file, or NULL */
    cl_call_graph graph;    /* of the latest choice */
    cl_set chosen;
    cl_set tried; /* all that was chosen before that */
    bool has_chosen;
} cl_rounds;

/* Chooses again, and appends the functions' names, sorted and one on a line. `profile` is what
 * recording the latest choice gave, or NULL. One that comes before any choice must be a recording
 * of every function. */
int cl_rounds_choose(cl_rounds *rounds, const cl_profile *profile, cl_progress *progress,
                     cl_buffer *names, cl_error *error);

void cl_rounds_free(cl_rounds *rounds);

#endif
