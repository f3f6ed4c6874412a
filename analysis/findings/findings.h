/* findings.h: what the pass `findings` shares with its rules. See docs/findings.md.
 * A finding is a file in rules/ and a row in CL_FINDING_RULES. Its rule charges time to an account.
 * Each step of the critical path is offered to the causes in turn until one takes it, so their
 * costs never overlap. Rules see whole steps, and charging cuts them to the scope's window. So a
 * step goes to the same cause whatever the window. The rules judge the run, and then once more its
 * loop (loop/loop.h), if it has one. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_FINDINGS_H
#define CRITLINE_ANALYSIS_FINDINGS_H

#include "analysis/path/path.h"
#include "analysis/sources/subjects.h"
#include "base/terminal.h"
#include "base/text.h"

/* X(copies) stands for cl_copies_rule. A step goes to the first cause that takes it. */
#define CL_FINDING_RULES(X) \
    X(blind_stretch)        \
    X(descheduled)          \
    X(stall)                \
    X(late_rank)            \
    X(slow_mapper_call)     \
    X(blocking_wait)        \
    X(cpu_bound)            \
    X(communication)        \
    X(launch_delay)         \
    X(deferred_allocation)  \
    X(late_messages)        \
    X(copies)               \
    X(partitioning)         \
    X(set_up)               \
    X(late_start)           \
    X(unexplained_time)     \
    X(untraced_loop)        \
    X(runtime_overhead)     \
    X(long_task)            \
    X(load_imbalance)       \
    X(drift)                \
    X(slow_iterations)      \
    X(long_wait)            \
    X(device_wait)          \
    X(uneven_names)

/* A stretch of time, and the interval to show for it. */
typedef struct {
    int64_t start;
    int64_t stop;
    int64_t id;
} cl_stretch;

#define CL_NO_NODE INT64_C(-1)

typedef struct cl_finding_rule cl_finding_rule;
typedef struct cl_loop cl_loop;

/* The time charged to one name; in a loop, to one name and subject. */
typedef struct {
    uint32_t name;
    cl_subject subject; /* none outside a loop */
    int64_t time;
    int64_t in_doubt; /* the part that a cause took on steps that may not be on the true path */
    int64_t count;    /* charges in a row to one interval count once */
    cl_stretch last;  /* the example of the latest charge */
    int64_t largest;  /* the largest charge, which `example` is */
    cl_stretch example;
    int64_t node;      /* the one that had most of the time, if any did */
    int64_t node_lead; /* at least how much more it had than all others together */
    size_t in_ledger;  /* its latest place there, from 1 */
} cl_charged;

typedef struct {
    const cl_finding_rule *rule; /* NULL for a rule's own sums */
    CL_VEC(cl_charged) entries;  /* largest first, once the path has been read */
    cl_map places;               /* in `entries`, from 1 */
    int64_t time;
    int64_t count; /* of charges */
    void *state;   /* the rule's own; it starts as zeros */
} cl_account;

typedef struct {
    cl_graph *graph;
    cl_names names;
    cl_subjects subjects;
    const cl_scope *asked; /* for the results of other passes */
    cl_scope window;       /* the same, with its window cut to the path or to the loop */
    cl_path *path;         /* on all nodes */
    cl_loop *loop;         /* NULL while the run is judged */
    bool has_ranks;        /* its nodes may wait for each other in messages and collectives */

    /* The rest is private to the audit. */
    cl_map subject_numbers;
    size_t entries_of_path; /* of the ledger, before any was moved */
    bool is_in_doubt;       /* the step on offer */
    int64_t part_taken;     /* of that step */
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
    cl_buffer title;      /* starts as the sentence that the rule's subject makes, if it has one */
    const char *advice;   /* starts as the rule's */
    cl_buffer own_advice; /* takes the place of that, unless it is empty */
    int64_t cost;         /* starts as the account's time; in a loop, that of all its iterations */
    cl_subject subject;   /* these three start as those of the costliest line or name */
    int64_t node;
    cl_stretch link;
    bool has_backtrace; /* the link is to a wait */
    bool states_doubt;  /* the title says why the path is in doubt there */
    CL_VEC(cl_note) notes;
} cl_verdict;

/* What to try in a run that uses this programming model (schema/traits.h), or with NULL in any. */
typedef struct {
    const char *programming_model;
    const char *text;
} cl_advice;

enum { CL_MOST_ADVICE = 4 };

typedef enum { CL_RUN_AND_LOOP, CL_RUN_ONLY, CL_LOOP_ONLY } cl_rule_extent;

struct cl_finding_rule {
    const char *code;
    cl_rule_extent extent;
    const char *only_for; /* the programming model without which it would mislead, or NULL */
    int least_percent;    /* of the path's length in the window; a smaller cost is not listed */
    bool is_blind_spot;   /* it is a symptom that casts doubt on the causes, so it ranks first */
    bool is_plain_work;   /* it is no waste, and each of its costliest lines is a finding */
    bool keeps_costs;     /* its time is no fault of its subject's, so no rule moves it */
    bool moves_costs;     /* it is a cause, whose survey moves time out of the others' accounts */

    /* A rule that must look ahead has this. It is called before the first step. */
    void (*prepare)(cl_inquiry *inquiry, cl_account *account);

    /* A cause has this. It is offered the steps on the scope's nodes, and returns whether it takes
     * one. */
    bool (*take)(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account);

    /* Any rule may have these. The first sees every step in the window, on whichever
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
};

#define CL_DECLARE_RULE(code) extern const cl_finding_rule cl_##code##_rule;
CL_FINDING_RULES(CL_DECLARE_RULE)

static inline int64_t cl_window_length(const cl_inquiry *inquiry)
{
    return inquiry->window.stop - inquiry->window.start;
}

/* The part of a stretch that lies in the window. If none does, it stops no later than it starts. */
cl_stretch cl_stretch_clip(const cl_inquiry *inquiry, cl_stretch stretch);

cl_seen_step cl_see_step(cl_graph *graph, const cl_step *step);

/* The `blocked` interval from which a step resumes, or 0. */
cl_vertex_slot cl_wait_before_step(cl_graph *graph, const cl_seen_step *step);

/* The step at any time, in the window or not. False if the path has none there. */
bool cl_inquiry_step_at(cl_inquiry *inquiry, int64_t time, cl_seen_step *step);

/* In a cut that lacks its run's path, what it cannot explain is no fault of the logs. This then
 * says so. */
void cl_advise_on_cut(const cl_inquiry *inquiry, cl_verdict *verdict);

/* The subject of work that ends at `stop`. On a rank, work in no range goes by its place. */
cl_subject cl_subject_of_work(cl_inquiry *inquiry, cl_vertex_slot slot, int64_t stop);

/* Makes the verdict's own advice: its advice, and the command that scales its subject. */
void cl_advise_what_if(cl_inquiry *inquiry, cl_verdict *verdict, double factor);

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

/* In a loop those two also note the subject of the stretch's interval. This takes any subject. */
void cl_charge_subject(cl_inquiry *inquiry, cl_account *account, uint32_t name, cl_subject subject,
                       cl_stretch stretch);

/* For a cause that has charged only some of the step on offer, and so returns false. The next
 * causes are offered a step that is shorter by this time. */
static inline void cl_take_part(cl_inquiry *inquiry, int64_t time)
{
    inquiry->part_taken += time;
}

/* A time as a finding gives it: in a loop, the mean for one iteration. */
int64_t cl_cost_of(const cl_inquiry *inquiry, int64_t time);

/* These append "2 s of the critical path" or "5 ms of each iteration"; a name, cut short if it is
 * long; and "flux at solver.py:41". */
void cl_say_cost(const cl_inquiry *inquiry, cl_buffer *text, int64_t time);
void cl_say_name(cl_buffer *text, const char *name);
void cl_say_subject(const cl_inquiry *inquiry, cl_buffer *text, cl_subject subject);

/* A source line without its folders, or "". It moves if the inquiry learns another name. */
const char *cl_short_source(const cl_inquiry *inquiry, uint32_t source);

/* NULL if nothing has been charged to the name, with no subject. */
const cl_charged *cl_account_entry(const cl_account *account, uint32_t name);

/* For a judge: the name that was charged the most. */
const char *cl_largest_name(const cl_inquiry *inquiry, const cl_account *account);

/* Nothing may be charged afterwards. */
void cl_account_sort(cl_account *account);

/* A number from 1 that stands for the subject in this inquiry, or 0 for no subject. */
uint32_t cl_subject_number(cl_inquiry *inquiry, cl_subject subject);

/* The entry for a name and subject, which may be new. NULL on failure. */
cl_charged *cl_account_open(cl_inquiry *inquiry, cl_account *account, uint32_t name,
                            cl_subject subject);
void cl_account_add(cl_account *account, cl_charged *entry, int64_t time, cl_stretch example);

int64_t cl_account_doubt(const cl_account *account);

/* A number for what subjects are grouped by: their source line, or else their name. The code before
 * a call is a group of its own. */
uint32_t cl_line_of(cl_inquiry *inquiry, cl_subject subject);

/* The costliest source line of an account or, where entries have none, the costliest name. */
typedef struct {
    cl_subject subject;
    int64_t time;
    int64_t node; /* CL_NO_NODE unless one of several had nearly all of that time */
    cl_stretch example;
    bool is_served; /* the time went to something that serves the subject */
} cl_main_subject;

cl_main_subject cl_main_subject_of(cl_inquiry *inquiry, const cl_account *account);

/* Moves the entries of that subject to an empty account. Neither may be charged afterwards. */
void cl_account_split(cl_inquiry *inquiry, cl_account *account, cl_account *part);

/* It leaves the state alone. */
void cl_account_free(cl_account *account);

#endif
