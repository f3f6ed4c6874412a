/* loop.h: the iterations that the rules judge, and a ledger of what each cause took in each.
 * Waste that only shows over many steps, such as drift, is first charged to other causes. Its rule
 * then moves it, entry by entry, so the causes still add up to the path. */
#ifndef CRITLINE_ANALYSIS_FINDINGS_LOOP_LOOP_H
#define CRITLINE_ANALYSIS_FINDINGS_LOOP_LOOP_H

#include "analysis/findings/findings.h"
#include "analysis/findings/loop/runtime_load.h"
#include "analysis/iterations/iterations.h"

/* What one entry of one account was charged in one iteration. */
typedef struct {
    int64_t iteration; /* its place; -1 is before the first, and their count after the last */
    cl_account *account;
    uint32_t name;
    cl_subject subject;
    int64_t time;
    cl_stretch example; /* its longest piece */
} cl_ledger_entry;

/* Whether the time is the subject's own work, and nothing that serves it or holds it up. */
static inline bool cl_is_own_work(const cl_ledger_entry *entry)
{
    return entry->name == entry->subject.name && !entry->account->rule->keeps_costs;
}

struct cl_loop {
    const cl_iterations
        *iterations; /* the rules go by places in their list, and users by numbers */
    int64_t first;   /* those that are judged: in the window, and no warm-up */
    int64_t count;
    int64_t median;
    int64_t typical; /* the place of an iteration of that length */
    int64_t busiest; /* the most that one processor worked in them all */
    cl_scope span;   /* the window that was asked about; the ledger covers all of it */
    CL_VEC(cl_ledger_entry) ledger;
    cl_map work_places; /* of plain work in the ledger, from 1, by iteration and subject */
    size_t indexed;     /* how many of its entries that covers */
    cl_runtime_load runtime_load; /* read it with cl_runtime_load_of */
};

/* Chooses the iterations to judge. False if the window holds too few. */
bool cl_loop_init(cl_loop *loop, cl_graph *graph, const cl_iterations *iterations, cl_scope span);
void cl_loop_free(cl_loop *loop);

static inline bool cl_loop_judges(const cl_loop *loop, int64_t iteration)
{
    return iteration >= loop->first && iteration < loop->first + loop->count;
}

static inline int64_t cl_iteration_number(const cl_loop *loop, int64_t iteration)
{
    return loop->iterations->first_index + iteration;
}

static inline int64_t cl_iteration_length(const cl_loop *loop, int64_t iteration)
{
    return loop->iterations->list.items[iteration].stop -
           loop->iterations->list.items[iteration].start;
}

/* The iteration that holds an instant, as the ledger numbers them. */
int64_t cl_iteration_at(const cl_loop *loop, int64_t time);

/* For cl_charge_subject: enters a stretch under each iteration that it crosses. */
void cl_ledger_add(cl_inquiry *inquiry, cl_account *account, cl_charged *entry, cl_stretch stretch);

/* Moves up to `time` from a place in the ledger, whose iteration is judged, to another account.
 * It adds to the ledger, so pointers into that are invalid
 * afterwards. */
void cl_ledger_move(cl_inquiry *inquiry, size_t place, cl_account *to, int64_t time);

/* The same for a cause that takes part of a step: it moves time from plain work, for the subject of
 * a stretch's interval, in the iterations that the stretch crosses. Call it in a survey. */
void cl_take_from_work(cl_inquiry *inquiry, cl_account *to, cl_stretch stretch);

/* The members of the document "steady" but its findings, and the rows of `iteration_costs`. */
json_t *cl_loop_json(cl_inquiry *inquiry, double explained_share);
void cl_loop_write(cl_inquiry *inquiry, cl_pass_run *run);

/* The length at which `by_source` is cut. The table `iteration_costs` has every line. */
enum { CL_MOST_REPORTED_LINES = 200 };

/* The path's time in one iteration that went to one cause and subject. */
typedef struct {
    int64_t iteration;
    const char *cause;
    const char *name;
    const char *source; /* or NULL */
    int64_t time;
    int64_t interval_id; /* of its longest piece */
} cl_iteration_cost;

extern const cl_result_table cl_iteration_cost_table;

#endif
