/* passes.h: the analyses of a profile, and the order in which they run.
 * A new pass is a file and a row in CL_PASSES. It says which results it needs and which it gives:
 * - tables (schema/result_table.h), which other analyses read as structs, and users in SQL;
 * - a fact, which is a number about each of some intervals, and counts as their metadata;
 * - documents, which are JSON for users. No analysis reads one.
 * results.h finds or makes them. */
#ifndef CRITLINE_ANALYSIS_PASSES_PASSES_H
#define CRITLINE_ANALYSIS_PASSES_PASSES_H

#include "analysis/graph/graph.h"
#include "analysis/scope/scope.h"
#include "base/json.h"
#include "schema/result_file.h"

typedef struct cl_pass cl_pass;

/* A pass at work. */
typedef struct {
    const cl_pass *pass;
    cl_graph graph;
    cl_scope scope;  /* only the parts that the pass follows */
    int64_t subject; /* the interval that it was asked about, or 0 for the run */
    cl_result_writer *writer;
    int64_t document_count;
} cl_pass_run;

/* The parts of a scope. A pass has results of its own for each choice of those that it follows. */
enum { CL_FOLLOWS_WINDOW = 1, CL_FOLLOWS_NODES = 2, CL_FOLLOWS_ITERATION = 4 };

enum { CL_MAX_PASS_TABLES = CL_MAX_RESULT_TABLES - 2 }; /* the fact and documents take two */

/* Lists of names have spaces between them. */
struct cl_pass {
    const char *name;
    const char *summary;
    const char *stage;     /* for the progress bar */
    const char *needs;     /* a fact or a document of each pass whose results it opens */
    const char *fact;      /* its name, or NULL */
    const char *documents; /* at least one */
    const cl_result_table *tables[CL_MAX_PASS_TABLES];
    unsigned follows;
    int revision; /* raise it when results change, and stored ones are made again */
    int (*run)(cl_pass_run *run, cl_error *error); /* NULL if the import has done it */
};

/* A row of the table in which every pass keeps its documents, in the order that it lists them. */
typedef struct {
    const char *key;
    const char *json;
} cl_document;

extern const cl_result_table cl_document_table;

/* X(slack) stands for cl_slack_pass. */
#define CL_PASSES(X) \
    X(clock)         \
    X(statistics)    \
    X(calls)         \
    X(iterations)    \
    X(path)          \
    X(imbalance)     \
    X(efficiency)    \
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

/* NULL if no pass gives a fact of this name. */
const cl_pass *cl_pass_of_fact(const char *name);

/* Copies a list's next name, and moves `list` past it. False at the end. */
bool cl_next_name(const char **list, char name[CL_RESULT_NAME_SIZE]);

/* A name's place in a list, from 1; or 0 if it is not there. */
int64_t cl_name_number(const char *list, const char *wanted);

/* Appends a row to one of the pass's tables, and copies its texts. A failure ends the run later. */
static inline void cl_pass_add_row(cl_pass_run *run, const cl_result_table *table, const void *row)
{
    cl_result_writer_add(run->writer, table, row);
}

/* Facts must come in order of interval. */
static inline void cl_pass_add_fact(cl_pass_run *run, int64_t interval_id, int64_t value)
{
    cl_pass_add_row(run, &cl_fact_table, &(cl_fact){interval_id, value});
}

/* Documents must come in the order of the pass's list. Takes the tree, which may be NULL after a
 * failure of the graph or of memory. */
int cl_pass_add_document(cl_pass_run *run, const char *name, json_t *tree, cl_error *error);

#endif
