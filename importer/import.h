/* import.h: logs in, one profile out. */
#ifndef CRITLINE_IMPORTER_IMPORT_H
#define CRITLINE_IMPORTER_IMPORT_H

#include "base/error.h"
#include "base/progress.h"
#include "base/vec.h"
#include "schema/profile.h"

/* Raised whenever the same logs would give a different profile, so that caches are not reused. */
enum { CL_IMPORT_REVISION = 58 };

/* The logs of one run, from cl_run_take_logs in importer/runs/runs.h. */
typedef struct cl_inputs cl_inputs;

void cl_inputs_free(cl_inputs *inputs);

/* The files that were named or found as logs, readable or not, in a fixed order. */
size_t cl_inputs_count(const cl_inputs *inputs);
const char *cl_inputs_path(const cl_inputs *inputs, size_t index);

/* The files that an archive's anchor among those stands for, and NULL after the last. */
const char *cl_inputs_member(const cl_inputs *inputs, size_t index);

/* For one of those files, a hash that differs once it has changed, or its container has. */
uint64_t cl_inputs_stamp(const cl_inputs *inputs, const char *path);

/* A hash of what was decided from paths and from other files: the nodes, and the warnings. */
uint64_t cl_inputs_decisions(const cl_inputs *inputs);

/* Whether each node has a log of its own, so that some nodes can be imported without the rest. */
bool cl_inputs_are_by_node(const cl_inputs *inputs);

/* Leaves out the logs of other nodes. The logs must be by node, and include one of these. */
int cl_inputs_keep_nodes(cl_inputs *inputs, const int64_t *nodes, size_t count, cl_error *error);

/* The node whose log a file is, or -1 if it is not read as one. */
int64_t cl_inputs_node(const cl_inputs *inputs, size_t index);

typedef struct {
    int jobs;              /* threads; 0 is one for each core that the process may use */
    cl_clock clock;        /* CL_CLOCK_RAW stores no clock offsets */
    cl_progress *progress; /* may be NULL; cancelling it fails the import */
} cl_import_options;

/* The output appears, whole and synced, only on success; until then it has no name where the file
 * system allows that. It may replace an earlier profile, but never a file of another kind.
 * Warnings are in its `warnings` table. For the memory cap, see base/memory.h. */
int cl_import(const cl_inputs *inputs, const char *output, const cl_import_options *options,
              cl_error *error);

#endif
