/* meanwhile.h: what the rest of the machine did during a stretch that the logs do not explain.
 * None of it is a cause, but it is the best answer that such a log allows. Each function appends
 * words to a sentence. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_FINDINGS_MEANWHILE_H
#define CRITLINE_ANALYSIS_FINDINGS_MEANWHILE_H

#include "analysis/findings/findings.h"
#include "analysis/graph/running.h"

enum { CL_MOST_CASES = 3 };

/* The steps that cost a rule the most, the costliest first. None costs under a tenth of that one.
 */
typedef struct {
    cl_seen_step steps[CL_MOST_CASES];
    int64_t costs[CL_MOST_CASES];
    size_t count;
} cl_worst_cases;

void cl_worst_cases_add(cl_worst_cases *worst, const cl_seen_step *step, int64_t cost);

/* "NAME (KIND ID)". */
void cl_say_interval(cl_inquiry *inquiry, cl_buffer *text, cl_vertex_slot slot);

/* Charges a lane's running in a stretch to the names of its top-level intervals. */
void cl_charge_running(cl_inquiry *inquiry, cl_account *account, const cl_lane *lane,
                       cl_stretch stretch, bool with_runtime);

/* "A (2 s), B (1 s) and 5 other names". It sorts the account, which must not be empty. */
void cl_say_largest(cl_inquiry *inquiry, cl_buffer *text, cl_account *account);

/* Sentences on what ended last in these lanes as a step ended, but for the step's own lane. Returns
 * that interval as a link, or the step if there is none. */
cl_stretch cl_say_last_to_end(cl_inquiry *inquiry, cl_buffer *text, const cl_lanes *lanes,
                              const cl_seen_step *step);

#endif
