/* scan.h: one look at every interval in a scope, on several threads.
 * It costs what the scope holds, and keeps only the intervals that are open at one moment. */
#ifndef CRITLINE_ANALYSIS_SCOPE_SCAN_H
#define CRITLINE_ANALYSIS_SCOPE_SCAN_H

#include "analysis/scope/scope.h"
#include "base/progress.h"
#include "schema/rows.h"

/* Times are shown ones. The sums count only what lies in the window. */
typedef struct cl_scanned {
    cl_interval interval;
    const struct cl_scanned *parent; /* or NULL; its sums are not complete yet */
    const cl_lane *lane;
    uint32_t depth;
    int64_t length;
    int64_t self;    /* the length less its children's, waits among them */
    int64_t blocked; /* of the waits inside it at any depth, or its own length if it is one */
    int64_t ready;
    int64_t mark; /* 0, for the visitor's own use */
} cl_scanned;

/* One thread's share of a scan. */
typedef struct {
    void *context;
    cl_reader *reader; /* for the visitor's look-ups; the scan reads with another */
    cl_error *error;
} cl_scanner;

enum { CL_SCANNERS = 8 };

/* A lane goes to one scanner, and its intervals come in order. Which scanner gets which lane is a
 * matter of chance, so results must be merged in a way that does not depend on it. */
typedef struct {
    /* `enter` sees an interval before its children, and `leave` after them, when its sums are
     * known. Either may be NULL, and either may skip the rest of the lane with CL_STOP. */
    cl_visit (*enter)(const cl_scanner *scanner, cl_scanned *scanned);
    cl_visit (*leave)(const cl_scanner *scanner, const cl_scanned *scanned);
    void *contexts[CL_SCANNERS]; /* one for each scanner, though not all may be used */
} cl_scan_visitor;

/* For adding up what a scan finds. Neither amount is negative, and the sum stops at the largest. */
static inline int64_t cl_capped_sum(int64_t a, int64_t b)
{
    return a > INT64_MAX - b ? INT64_MAX : a + b;
}

/* `progress` may be NULL. It counts intervals, and a cancel makes the scan fail. */
int cl_scan(cl_reader *reader, const cl_scope *scope, const cl_scan_visitor *visitor,
            cl_progress *progress, cl_error *error);

/* A scan on the caller's thread, which enters intervals in order of id. All of it uses the
 * visitor's first context. The scanner's error is `error` itself, so a visitor may set either. */
int cl_scan_in_order(cl_reader *reader, const cl_scope *scope, const cl_scan_visitor *visitor,
                     cl_progress *progress, cl_error *error);

#endif
