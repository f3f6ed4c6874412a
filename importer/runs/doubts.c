/* Finds the traces that were joined on weak evidence, so that no run is invented in silence. */
#include <inttypes.h>

#include "base/text.h"
#include "importer/runs/search.h"

/* Clocks that are kept in step agree to within this many nanoseconds. */
#define GOOD_CLOCK_ERROR INT64_C(10000000)

/* The ranks of a job count from 0 or 1. The values of a parameter that is called rank seldom do. */
static bool has_dense_ranks(const runs_file *first)
{
    int64_t highest = 0;
    for (const runs_file *log = first; log; log = log->next)
        highest = CL_MAX(highest, log->rank);
    return highest <= (int64_t)first->size;
}

static runs_doubt doubt_of(const runs_file *log, bool are_ranks_dense)
{
    const runs_file *first = log->first;
    if (runs_are_on_different_clocks(first, log))
        return RUNS_DOUBT_CLOCKS;
    bool lie_together = first->folder == log->folder;
    if (runs_times_compare(first, log)) {
        bool are_paired = lie_together && runs_names_pair(first, log);
        int64_t allowed = are_paired ? RUNS_START_SPREAD : GOOD_CLOCK_ERROR;
        return runs_time_gap(first, log) > allowed ? RUNS_DOUBT_GAP : RUNS_NO_DOUBT;
    }
    if (runs_shared_start(first) && runs_shared_start(log) && !runs_time_gap(first, log))
        return RUNS_NO_DOUBT;
    if (runs_names_conflict(first, log) || (!lie_together && !log->is_named))
        return RUNS_DOUBT_PATHS;
    bool has_only_names = first->is_named_rank && log->is_named_rank;
    return has_only_names && !are_ranks_dense ? RUNS_DOUBT_RANKS : RUNS_NO_DOUBT;
}

void runs_find_doubts(runs_file *first)
{
    assert(first->first == first && runs_header(first)->movable && first->rank >= 0);
    bool are_ranks_dense = has_dense_ranks(first);
    for (runs_file *log = first->next; log; log = log->next)
        log->doubt = log->is_copy ? RUNS_NO_DOUBT : doubt_of(log, are_ranks_dense);
}

/* If two jobs ran at once, or the clocks are known to be off, an overlap may be chance. */
void runs_find_rivals(runs_file *const *captures, size_t count)
{
    bool has_gap = false;
    for (size_t i = 0; i < count; i++)
        has_gap |= captures[i]->doubt == RUNS_DOUBT_GAP;
    for (size_t i = 0; i < count; i++) {
        runs_file *log = captures[i];
        if (log->doubt || log->first == log || runs_names_pair(log->first, log))
            continue;
        if (has_gap || (i > 0 && runs_are_rivals(captures[i - 1], log)) ||
            (i + 1 < count && runs_are_rivals(log, captures[i + 1])))
            log->doubt = RUNS_DOUBT_RIVAL;
    }
}

const runs_file *runs_doubted_log(const runs_file *first)
{
    const runs_file *log = first;
    while (log && !log->doubt)
        log = log->next;
    return log;
}

void runs_say_doubt(const runs_file *log, cl_error *reason)
{
    assert(log->doubt);
    if (log->doubt == RUNS_DOUBT_GAP)
        cl_error_set(reason, "by their clocks one ends %s before another starts",
                     cl_long_duration_text(runs_time_gap(log->first, log)).text);
    else if (log->doubt == RUNS_DOUBT_CLOCKS)
        cl_error_set(reason, "their times are on different clocks");
    else if (log->doubt == RUNS_DOUBT_PATHS)
        cl_error_set(reason, "they share no clock, and their paths differ in more than the rank");
    else if (log->doubt == RUNS_DOUBT_RANKS)
        cl_error_set(reason, "they share no clock, and the ranks in their names skip numbers, as a "
                             "parameter's values would");
    else
        cl_error_set(reason, "another log of rank %" PRId64 " may be the one that belongs",
                     log->rank);
}
