#include "analysis/machine/ranked_names.h"

#include <stdlib.h>
#include <string.h>

#include "base/sort.h"

int cl_ranked_names_add(cl_ranked_names *set, const char *name, int64_t id, cl_error *error)
{
    cl_ranked_name first = {.rank = cl_id_index(id), .first_id = id};
    uint32_t number = cl_intern_add_text(&set->texts, name);
    if (!number || (number > set->names.count && cl_vec_push(&set->names, first)))
        return cl_fail_memory(error);
    cl_ranked_name *known = &set->names.items[number - 1];
    known->rank = CL_MIN(known->rank, first.rank);
    known->count++;
    return 0;
}

static int by_rank_and_name(const void *left, const void *right)
{
    const cl_ranked_name *a = left;
    const cl_ranked_name *b = right;
    return a->rank != b->rank ? CL_COMPARE(a->rank, b->rank) : strcmp(a->name, b->name);
}

void cl_ranked_names_sort(cl_ranked_names *set)
{
    for (uint32_t i = 0; i < set->names.count; i++)
        set->names.items[i].name = cl_intern_get(&set->texts, i + 1);
    if (set->names.count)
        qsort(set->names.items, set->names.count, sizeof *set->names.items, by_rank_and_name);
}

void cl_ranked_names_free(cl_ranked_names *set)
{
    cl_intern_free(&set->texts);
    cl_vec_free(&set->names);
}
