/* findings.h: what the pass `findings` shares with its rules. See docs/findings.md.
 * A finding is a row of cl_finding_rules, and a function that charges time to its account. Each
 * step of the critical path is offered to every symptom, and to the causes in turn until one takes
 * it. So the costs of causes never overlap. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_FINDINGS_H
#define CRITLINE_ANALYSIS_FINDINGS_H

#include "analysis/path/path.h"

/* A stretch of time, and the interval to show for it. */
typedef struct {
    int64_t start;
    int64_t stop;
    int64_t id;
} cl_stretch;

/* The time charged to one name. */
typedef struct {
    uint32_t name;
    int64_t time;
    int64_t count; /* charges in a row to one interval count once */
    cl_stretch last;
    int64_t largest; /* the largest charge, which `example` is */
    cl_stretch example;
} cl_charged;

typedef struct {
    CL_VEC(cl_charged) entries; /* largest first, once the path has been read */
    cl_map places;
    int64_t time;
    int64_t count;
} cl_account;

/* A step that is, or in an unknown gap may be, application code, with the time of all such steps
 * before it. */
typedef struct {
    int64_t start;
    int64_t stop;
    int64_t before;
} cl_useful_step;

typedef struct {
    cl_graph *graph;
    cl_names names;
    int64_t start; /* of the path */
    int64_t stop;
    CL_VEC(cl_useful_step) useful; /* up to the step at hand */
    cl_stretch longest;            /* the path's longest step that is not a gap */
    cl_map deferred;   /* slots of deferred instances, by when they were asked for and ready */
    bool has_deferred; /* that has been filled */
} cl_inquiry;

typedef struct {
    cl_stretch stretch;
    cl_vertex_slot slot; /* what ran; for a gap, what it held up */
    cl_vertex vertex;
    cl_gap_reason gap;
} cl_seen_step;

/* What a rule says about an account that has passed its threshold. */
typedef struct {
    cl_buffer title;
    const char *advice; /* starts as the rule's */
    int64_t cost;       /* starts as the account's time */
    bool has_backtrace; /* its first example is a wait */
} cl_verdict;

/* What to try in a run that uses this programming model (schema/traits.h), or with NULL in any. */
typedef struct {
    const char *programming_model;
    const char *text;
} cl_advice;

enum { CL_MOST_ADVICE = 4 };

typedef struct {
    const char *code;
    const char *only_for; /* the programming model without which it would mislead, or NULL */
    bool is_symptom;      /* its cost is that of the causes, seen another way */
    int least_percent;

    /* One of these two fills the account. `take` returns whether it charged the step. */
    bool (*take)(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account);
    void (*survey)(cl_inquiry *inquiry, cl_account *account);

    void (*judge)(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict);

    /* The first that fits is given. The last has no model, and so assumes none but `only_for`. */
    cl_advice advice[CL_MOST_ADVICE];
} cl_finding_rule;

/* Ends with a row of zeros. */
extern const cl_finding_rule cl_finding_rules[];

void cl_charge(cl_inquiry *inquiry, cl_account *account, uint32_t name, int64_t time,
               cl_stretch example);

/* NULL if nothing has been charged to the name. */
const cl_charged *cl_account_entry(const cl_account *account, uint32_t name);

void cl_account_sort(cl_account *account);
void cl_account_free(cl_account *account);

/* The rules that have files of their own. */
bool cl_take_allocation(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account);
bool cl_take_wait(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account);
void cl_survey_device_waits(cl_inquiry *inquiry, cl_account *account);
void cl_survey_imbalance(cl_inquiry *inquiry, cl_account *account);
void cl_survey_idleness(cl_inquiry *inquiry, cl_account *account);

#endif
