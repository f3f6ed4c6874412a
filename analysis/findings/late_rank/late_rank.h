/* late_rank.h: what the parts of the finding `late_rank` share.
 * rules/late_rank.c charges the pieces, pattern.c finds what they have in common, and verdict.c and
 * waiters.c put that into words. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_FINDINGS_LATE_RANK_LATE_RANK_H
#define CRITLINE_ANALYSIS_FINDINGS_LATE_RANK_LATE_RANK_H

#include <assert.h>

#include "analysis/findings/findings.h"
#include "analysis/passes/results.h"
#include "analysis/ranks/lateness.h"

typedef struct {
    cl_late_stretch row;
    cl_subject subject;
    cl_subject place; /* the same or, for time between calls, the code before the next one */
    int64_t charged;  /* in the window */
    bool is_on_path;  /* a step on offer had it */
} cl_late_piece;

/* The state of the rule's account. */
typedef struct {
    cl_results results;           /* of the pass `imbalance` */
    CL_VEC(cl_late_piece) pieces; /* in order of start */
    size_t next;                  /* the first that the offered steps have not passed */
} cl_lateness;

/* Returns false after the last row. */
bool cl_late_row_read(cl_graph *graph, cl_lateness *late, const cl_result_table *table,
                      int64_t number, void *row);

/* Some ranks, each with a time. An entry's name is its rank plus 1. */
typedef cl_account cl_rank_times;

/* Adds to the time of the rank that has the interval with this id. */
void cl_rank_times_add(cl_inquiry *inquiry, cl_rank_times *ranks, int64_t id, int64_t time);

static inline int64_t cl_rank_at(const cl_rank_times *ranks, size_t place)
{
    assert(place < ranks->entries.count);
    return (int64_t)ranks->entries.items[place].name - 1;
}

/* Appends "1" or "0, 2 and 3", for the first `count` of the ranks. */
void cl_say_ranks(cl_buffer *text, const cl_rank_times *ranks, size_t count);

/* What the charged pieces of one subject have in common. */
typedef struct {
    bool is_spread;               /* it is of all subjects, since none has half of the cost */
    cl_rank_times ranks;          /* the costliest first; empty if nothing was charged */
    size_t late_count;            /* the first so many have nearly all of the cost; 0 if it moves */
    cl_map hold_ups;              /* the late rank plus 1, by number */
    int64_t of_first;             /* how many of those the first rank caused */
    const cl_late_piece *typical; /* of the costliest place: the median, weighted by cost */
} cl_late_pattern;

/* Set `is_spread` and zero the rest before this. */
void cl_late_pattern_find(cl_inquiry *inquiry, const cl_lateness *late, cl_subject subject,
                          cl_late_pattern *found);
void cl_late_pattern_free(cl_late_pattern *found);

bool cl_late_pattern_has(const cl_late_pattern *found, const cl_late_piece *piece);

/* Adds a note on how often that happens, and on who waits for it and where. */
void cl_note_waiters(cl_inquiry *inquiry, cl_lateness *late, const cl_late_pattern *found,
                     cl_verdict *verdict);

void cl_judge_late_ranks(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict);

#endif
