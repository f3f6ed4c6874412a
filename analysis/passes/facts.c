#include "analysis/passes/facts.h"

#include <string.h>

_Static_assert(CL_MAX_PASSES <= 8 * sizeof(cl_fact_set), "a set has a bit for each pass");

/* The fact whose name is the first `length` bytes of a text, or for NULL every fact. */
static cl_fact_set facts_named(const char *name, size_t length)
{
    cl_fact_set facts = 0;
    for (size_t i = 0; cl_passes[i]; i++) {
        const char *fact = cl_passes[i]->fact;
        if (fact && (!name || (strncmp(fact, name, length) == 0 && !fact[length])))
            facts |= 1U << i;
    }
    return facts;
}

int cl_facts_parse(const char *text, cl_fact_set *facts, cl_error *error)
{
    *facts = strcmp(text, "all") == 0 ? facts_named(NULL, 0) : 0;
    if (*facts || strcmp(text, "none") == 0)
        return 0;
    for (const char *at = text;; at++) {
        size_t length = strcspn(at, ",");
        cl_fact_set fact = facts_named(at, length);
        if (!fact)
            return cl_fail_as(error, CL_BAD_PARAMETER,
                              "'%.*s' is no fact: try critical_path_ns, slack_ns, all or none",
                              (int)CL_MIN(length, (size_t)CL_RESULT_NAME_SIZE), at);
        *facts |= fact;
        at += length;
        if (!*at)
            return 0;
    }
}

bool cl_facts_are_stored(const cl_profile *profile, cl_fact_set facts)
{
    for (size_t i = 0; cl_passes[i]; i++) {
        if (facts >> i & 1 && !cl_results_are_stored(profile, cl_passes[i], &CL_WHOLE_RUN, 0))
            return false;
    }
    return true;
}

int cl_facts_gather(const cl_profile *profile, cl_fact_set facts, int64_t interval_id,
                    json_t *metadata, cl_progress *progress, cl_error *error)
{
    int found = 0;
    for (size_t i = 0; cl_passes[i] && found >= 0; i++) {
        if (!(facts >> i & 1))
            continue;
        const char *name = cl_passes[i]->fact;
        cl_results results;
        int64_t value = 0;
        found = cl_results_open(profile, name, &CL_WHOLE_RUN, 0, progress, &results, error)
                    ? -1
                    : cl_results_fact(&results, interval_id, &value, error);
        if (found > 0 && json_object_set_new(metadata, name, json_integer(value)))
            found = cl_fail_memory(error);
        cl_results_close(&results);
    }
    return found < 0 ? -1 : 0;
}
