/* passes.h: the analyses of a profile, and the order in which they run.
 * A new pass is a file and a row in CL_PASSES. It says which results it needs and which it gives,
 * and stores them all in one of two ways: facts, which are numbers about intervals, and documents,
 * which are JSON about the run. results.h finds or makes them. */
#ifndef CRITLINE_ANALYSIS_PASSES_PASSES_H
#define CRITLINE_ANALYSIS_PASSES_PASSES_H

#include "analysis/graph/graph.h"
#include "analysis/scope/scope.h"
#include "base/json.h"
#include "schema/writer.h"

/* A pass at work. */
typedef struct {
    cl_graph graph;
    cl_scope scope;  /* only the parts that the pass follows */
    int64_t subject; /* the interval that it was asked about, or 0 for the run */
    cl_writer *writer;
    cl_batch *facts;
    json_t *documents;
    bool sealed;
} cl_pass_run;

/* The parts of a scope. A pass has results of its own for each choice of those that it follows. */
enum { CL_FOLLOWS_WINDOW = 1, CL_FOLLOWS_NODES = 2 };

/* Lists of names have spaces between them. */
typedef struct {
    const char *name;
    const char *summary;
    const char *stage; /* for the progress bar */
    const char *needs;
    const char *facts; /* it gives these, with keys numbered from 1 */
    const char *documents;
    unsigned follows;
    int revision; /* raise it when results change, and stored ones are made again */
    int (*run)(cl_pass_run *run, cl_error *error); /* NULL if the import has done it */
} cl_pass;

/* X(slack) stands for cl_slack_pass, in pass_slack.c. */
#define CL_PASSES(X) \
    X(clock)         \
    X(statistics)    \
    X(calls)         \
    X(path)          \
    X(imbalance)     \
    X(findings)      \
    X(slack)

#define CL_DECLARE_PASS(name) extern const cl_pass cl_##name##_pass;
CL_PASSES(CL_DECLARE_PASS)

/* Ends with NULL. */
extern const cl_pass *const cl_passes[];

enum { CL_MAX_PASSES = 32, CL_RESULT_NAME_SIZE = 64 };

typedef struct {
    const cl_pass *passes[CL_MAX_PASSES];
    size_t count;
} cl_plan;

/* Adds to a plan, which starts as {0}, the passes that give the `wanted` results: each once, and
 * after those that it needs. Refuses a result that no pass gives, and a cycle, by name. */
int cl_plan_add(cl_plan *plan, const cl_pass *const *table, const char *wanted, cl_error *error);

/* NULL if no pass gives the result. */
const cl_pass *cl_pass_giving(const cl_pass *const *table, const char *result);

/* Copies a list's next name, and moves `list` past it. False at the end. */
bool cl_next_name(const char **list, char name[CL_RESULT_NAME_SIZE]);

/* Facts must come in order of interval, and then of key. */
void cl_pass_add_fact(cl_pass_run *run, int64_t interval_id, int64_t key, int64_t value);

/* Takes the tree, which may be NULL after a failure of the graph or of memory. */
int cl_pass_add_document(cl_pass_run *run, const char *name, json_t *tree, cl_error *error);

/* Ends the adding of facts and rows, for a pass that goes on to add to the small tables. */
int cl_pass_seal(cl_pass_run *run, cl_error *error);

#endif
