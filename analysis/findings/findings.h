/* findings.h: what the pass `findings` shares with its rules. See docs/findings.md.
 * A finding is a file in rules/ and a row in CL_FINDING_RULES. Its rule charges time to an account.
 * Each step of the critical path is offered to the causes in turn until one takes it, so their
 * costs never overlap. Rules see whole steps, and charging cuts them to the scope's window. So a
 * step goes to the same cause whatever the window. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_FINDINGS_H
#define CRITLINE_ANALYSIS_FINDINGS_H

#include "analysis/path/path.h"
#include "base/terminal.h"
#include "base/text.h"

/* X(copies) stands for cl_copies_rule. A step goes to the first cause that takes it. */
#define CL_FINDING_RULES(X) \
    X(blind_stretch)        \
    X(descheduled)          \
    X(stall)                \
    X(cpu_bound)            \
    X(communication)        \
    X(launch_delay)         \
    X(slow_mapper_call)     \
    X(deferred_allocation)  \
    X(late_messages)        \
    X(copies)               \
    X(partitioning)         \
    X(late_start)           \
    X(unexplained_time)     \
    X(runtime_overhead)     \
    X(long_wait)            \
    X(device_wait)          \
    X(load_imbalance)       \
    X(idle_processors)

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
    int64_t count;   /* charges in a row to one interval count once */
    cl_stretch last; /* the example of the latest charge */
    int64_t largest; /* the largest charge, which `example` is */
    cl_stretch example;
} cl_charged;

typedef struct {
    CL_VEC(cl_charged) entries; /* largest first, once the path has been read */
    cl_map places;              /* in `entries`, from 1, by name */
    int64_t time;
    int64_t count;    /* of charges */
    int64_t in_doubt; /* a cause's time on steps that may not be on the true path */
    void *state;      /* the rule's own; it starts as zeros */
} cl_account;

typedef struct {
    cl_graph *graph;
    cl_names names;
    const cl_scope *asked; /* for the results of other passes */
    cl_scope window;       /* the same, with its window cut to the path */
    cl_path *path;         /* on all nodes */
} cl_inquiry;

/* A step of the path's full scope. */
typedef struct {
    cl_stretch stretch;
    cl_vertex_slot slot; /* what ran; for a gap, what it held up */
    cl_vertex vertex;
    cl_gap_reason gap;
    cl_doubt doubt;
} cl_seen_step;

/* Sentences on one case, and what to show for them. */
typedef struct {
    cl_buffer text;
    cl_stretch link;
} cl_note;

/* What a rule says about its account. */
typedef struct {
    cl_buffer title;    /* starts as the sentence that the rule's subject makes, if it has one */
    const char *advice; /* starts as the rule's */
    int64_t cost;       /* starts as the account's time */
    bool has_backtrace; /* its first example is a wait */
    CL_VEC(cl_note) notes;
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
    int least_percent;    /* of the path's length in the window; a smaller cost is not listed */
    bool is_blind_spot;   /* it is a symptom that casts doubt on the causes, so it ranks first */

    /* A cause has this. It is offered the steps on the scope's nodes, and returns whether it takes
     * one. */
    bool (*take)(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account);

    /* A symptom has one or both of these. The first sees every step in the window, on whichever
     * node. The second is called after the last step. */
    void (*watch)(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account);
    void (*survey)(cl_inquiry *inquiry, cl_account *account);

    size_t state_size;
    void (*free_state)(void *state); /* frees what the state holds; may be NULL */

    /* The subject "Copies take" makes the title "Copies take 2 s of the critical path", to which
     * `names_largest` may add ", mostly in NAME". `judge` can then change any of the verdict. It
     * is called only if something was charged. A rule needs a subject or a judge. */
    const char *subject;
    bool names_largest;
    void (*judge)(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict);

    /* The first that fits is given. The last has no model, and so assumes none but `only_for`. */
    cl_advice advice[CL_MOST_ADVICE];
} cl_finding_rule;

#define CL_DECLARE_RULE(code) extern const cl_finding_rule cl_##code##_rule;
CL_FINDING_RULES(CL_DECLARE_RULE)

static inline int64_t cl_window_length(const cl_inquiry *inquiry)
{
    return inquiry->window.stop - inquiry->window.start;
}

/* The part of a stretch that lies in the window. If none does, it stops no later than it starts. */
cl_stretch cl_stretch_clip(const cl_inquiry *inquiry, cl_stretch stretch);

/* The step at any time, in the window or not. False if the path has none there. */
bool cl_inquiry_step_at(cl_inquiry *inquiry, int64_t time, cl_seen_step *step);

/* If the profile is a cut, what it cannot explain is no fault of the logs. This then says so. */
void cl_advise_on_cut(const cl_inquiry *inquiry, cl_verdict *verdict);

/* Takes the text, and leaves it empty. */
void cl_add_note(cl_inquiry *inquiry, cl_verdict *verdict, cl_buffer *text, cl_stretch link);

/* Charges a time that the caller has kept to the scope. */
void cl_charge(cl_inquiry *inquiry, cl_account *account, uint32_t name, int64_t time,
               cl_stretch example);

/* These charge what lies in the window. The second charges it to the name of the interval in
 * `slot`, and returns true, for a cause to return in turn. */
void cl_charge_stretch(cl_inquiry *inquiry, cl_account *account, uint32_t name, cl_stretch stretch);
bool cl_charge_step(cl_inquiry *inquiry, cl_account *account, const cl_seen_step *step,
                    cl_vertex_slot slot);

/* NULL if nothing has been charged to the name. */
const cl_charged *cl_account_entry(const cl_account *account, uint32_t name);

/* For a judge: the name that was charged the most. */
const char *cl_largest_name(const cl_inquiry *inquiry, const cl_account *account);

/* Nothing may be charged afterwards. */
void cl_account_sort(cl_account *account);

/* It leaves the state alone. */
void cl_account_free(cl_account *account);

#endif
