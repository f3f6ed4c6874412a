/* facts.h: the facts of the passes, as members of an interval's metadata.
 * The caller says which it wants, so an answer never depends on which passes have run. */
#ifndef CRITLINE_ANALYSIS_PASSES_FACTS_H
#define CRITLINE_ANALYSIS_PASSES_FACTS_H

#include "analysis/passes/results.h"

/* A bit for each pass in cl_passes. */
typedef uint32_t cl_fact_set;

/* Reads "NAME,NAME", "none" or "all". */
int cl_facts_parse(const char *text, cl_fact_set *facts, cl_error *error);

/* Whether gathering them would run no pass. */
bool cl_facts_are_stored(const cl_profile *profile, cl_fact_set facts);

/* Sets a member for each of the facts that an interval has, running the passes that give them. */
int cl_facts_gather(const cl_profile *profile, cl_fact_set facts, int64_t interval_id,
                    json_t *metadata, cl_progress *progress, cl_error *error);

#endif
