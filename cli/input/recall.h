/* recall.h: which runs some containers hold, noted in the cache so that they need not be unpacked
 * again. Each run's entry has a note for every request that led to it, and so a note goes when its
 * profile does. A request is recalled only if all its runs still have theirs. */
#ifndef CRITLINE_CLI_INPUT_RECALL_H
#define CRITLINE_CLI_INPUT_RECALL_H

#include "cli/input/cache.h"
#include "cli/input/runs.h"

/* What a command needs of a run's files, once it has their profile. */
typedef struct {
    uint64_t identity;  /* gives its place an id: from the names and sizes of its logs */
    uint64_t cache_key; /* differs whenever an import could give another profile */
    bool is_by_node;    /* it was imported with only the nodes that --nodes asks for */
} cl_run_digest;

typedef CL_VEC(cl_run_digest) cl_run_digests;

/* Hashes the paths, their containers' states and the options that choose runs into `seed`. Returns
 * 0 unless every path is a container, or leads into one. */
uint64_t cl_request_key(const cl_arguments *arguments, const char *const *paths, size_t count,
                        cl_appetite appetite, uint64_t seed);

/* Notes that the entry is that of the run at `index`. If it cannot, the run is just not recalled.
 */
void cl_note_run(const cl_cache_hold *hold, uint64_t request, const cl_runs *runs, size_t index,
                 const cl_run_digest *digest);

/* Gives the runs, without files or logs, and a digest for each. Free both lists either way. */
bool cl_recall_runs(const cl_cache *cache, uint64_t request, cl_runs *runs,
                    cl_run_digests *digests);

#endif
