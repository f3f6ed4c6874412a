/* schedule_profile.h: a simulated run taken through the real builder, and what holds for the path
 * of any profile. */
#ifndef CRITLINE_TESTS_UNIT_SCHEDULE_PROFILE_H
#define CRITLINE_TESTS_UNIT_SCHEDULE_PROFILE_H

#include "analysis/path/path.h"
#include "importer/builder/part.h"
#include "tests/unit/schedule_model.h"

typedef struct {
    cl_profile *profile;
    cl_reader *reader;
} sim_profile;

/* What is wrong with the logs. */
typedef struct {
    bool dropped[SIM_MOST]; /* by event */
    bool lacks_last_node;
    int64_t skews[SIM_NODES];
    cl_clock clock;
} sim_faults;

/* Imports into the scratch folder's "run.db" what `feed` adds to each node's part. */
sim_profile sim_import_parts(int node_count, void (*feed)(cl_part *part), cl_clock clock);

/* `faults` may be NULL. Each interval's operation is its number in the run. */
sim_profile sim_import(const sim_run *run, const sim_faults *faults);

/* Removes the scratch folder's profile and its results too. */
void sim_close(sim_profile *opened);

uint32_t sim_add_track(cl_part *part, cl_track_kind kind);
int64_t sim_id(const sim_profile *opened, int interval);

static inline int64_t sim_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

/* A what-if with up to two scales, such as "first=0.5". NULL on failure, with the reason in
 * `test_error`. It checks that the range holds the prediction, and is a point with no scale. */
json_t *sim_what_if(const sim_profile *opened, const char *first, const char *second);

bool sim_warns(const json_t *summary, const char *code);

/* Checks that the steps tile the window and that the totals sum to it, and returns their count.
 * There is room for SIM_MOST steps. */
size_t sim_check_window(cl_path *path, cl_path_scope scope, sim_step *steps);

/* Checks the whole of a path and random windows in both scopes, and returns its summary. */
json_t *sim_check_path(const sim_profile *opened, int64_t end_id, uint64_t *random);

#endif
