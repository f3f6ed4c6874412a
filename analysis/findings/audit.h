/* audit.h: the rules at work on one stretch of the path, which is the run's or its loop's.
 * Open an audit, offer it the steps in order, list its findings, and close it. */
#ifndef CRITLINE_ANALYSIS_FINDINGS_AUDIT_H
#define CRITLINE_ANALYSIS_FINDINGS_AUDIT_H

#include "analysis/findings/findings.h"

typedef struct {
    cl_account account;
    cl_verdict verdict;
    int64_t weight; /* for its rank: its cost, or for plain work that of its costliest line */
} cl_finding;

#define CL_RULE_CONSTANT(code) CL_RULE_##code,
enum { CL_FINDING_RULES(CL_RULE_CONSTANT) CL_RULE_COUNT, CL_MOST_WORK_FINDINGS = 3 };

typedef struct {
    cl_inquiry inquiry;

    /* One for each rule that fits, in their order. Plain work then adds one for each subject. */
    cl_finding findings[CL_RULE_COUNT + CL_MOST_WORK_FINDINGS];
    size_t count;
    int64_t offered;   /* the path's time in the window, on the scope's nodes */
    int64_t explained; /* of that */
} cl_audit;

/* The audit must stay where it is, and its inquiry be filled in but for its names and subjects. */
void cl_audit_open(cl_audit *audit);
void cl_audit_close(cl_audit *audit);

/* The whole step, though the window may cut it. */
void cl_audit_offer(cl_audit *audit, const cl_seen_step *step);

/* The findings that cost enough, in order of rank. No step may be offered afterwards. */
json_t *cl_audit_list(cl_audit *audit);

/* The rest is shared by the files that do those. */

/* The groups of findings, in the order in which they are listed. */
typedef enum { CL_BLIND_SPOTS, CL_CAUSES, CL_SYMPTOMS } cl_finding_group;

static inline cl_finding_group cl_group_of(const cl_finding_rule *rule)
{
    if (rule->is_blind_spot)
        return CL_BLIND_SPOTS;
    return rule->take || rule->moves_costs ? CL_CAUSES : CL_SYMPTOMS;
}

/* {"interval_id", "start_ns", "stop_ns"} */
json_t *cl_link_json(cl_stretch link);
json_t *cl_finding_json(cl_inquiry *inquiry, cl_finding *finding);

#endif
