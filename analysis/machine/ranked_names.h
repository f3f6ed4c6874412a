/* ranked_names.h: a set of names, each ranked by the least index of the ids that it was added with.
 * For the names of groups, that is the order in which a node shows them. Start from a zeroed set.
 */
#ifndef CRITLINE_ANALYSIS_MACHINE_RANKED_NAMES_H
#define CRITLINE_ANALYSIS_MACHINE_RANKED_NAMES_H

#include "base/intern.h"
#include "schema/profile.h"

typedef struct {
    const char *name; /* set by cl_ranked_names_sort */
    uint32_t rank;
    int64_t first_id; /* that it was added with */
    int64_t count;    /* of the times that it was added */
} cl_ranked_name;

typedef struct {
    cl_intern texts;
    CL_VEC(cl_ranked_name) names; /* by number of text, less 1, until they are sorted */
} cl_ranked_names;

int cl_ranked_names_add(cl_ranked_names *set, const char *name, int64_t id, cl_error *error);

/* Orders `names` by rank, and then by name. Nothing may be added after this. */
void cl_ranked_names_sort(cl_ranked_names *set);

void cl_ranked_names_free(cl_ranked_names *set);

#endif
