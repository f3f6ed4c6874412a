/* drafts.h: which files each run is to have. Groups of logs become drafts, and the supplements and
 * the unreadable files near them are added. */
#ifndef CRITLINE_IMPORTER_RUNS_DRAFTS_H
#define CRITLINE_IMPORTER_RUNS_DRAFTS_H

#include "importer/runs/search.h"

typedef struct {
    const runs_file *first;    /* a profile, or the first log of a group */
    const runs_file *stranger; /* the first log of another group that was put in too, or NULL */
    CL_VEC(const runs_file *) files; /* the logs come first */
} runs_draft;

typedef CL_VEC(size_t) runs_draft_numbers;

typedef struct {
    runs_search *search;
    CL_VEC(runs_draft) drafts;
    CL_VEC(runs_draft_numbers) by_folder; /* the drafts that have logs there */
    runs_draft_numbers unnested; /* those with logs that were named, or lie in a named folder */
    cl_map listed;               /* which drafts those two have */
} runs_drafts;

/* Set `search`, and leave the rest as zeros. Returns 0, or -1 if there is no memory. Free them
 * either way. */
int runs_make_drafts(runs_drafts *all);
void runs_free_drafts(runs_drafts *all);

#endif
