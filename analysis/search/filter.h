/* filter.h: a query, as docs/search.md describes it, turned into a test of intervals.
 * Parse it, bind it to a profile, and then give each thread a matcher. A matcher remembers its
 * verdicts on names and attributes in tables of a fixed size, so most intervals cost no text. */
#ifndef CRITLINE_ANALYSIS_SEARCH_FILTER_H
#define CRITLINE_ANALYSIS_SEARCH_FILTER_H

#include "base/intern.h"
#include "base/json.h"
#include "base/progress.h"
#include "schema/profile.h"

typedef struct cl_filter cl_filter;
typedef struct cl_matcher cl_matcher;

/* The error gives the column of a mistake. A text with no terms matches everything. Free the
 * filter whether or not this succeeds. */
int cl_filter_parse(const char *text, cl_filter **filter, cl_error *error);

/* Keeps only intervals with one of these names, which must outlast the matching. */
void cl_filter_keep_names(cl_filter *filter, const cl_intern *names);

/* Runs the passes whose facts it asks about, if they have not been. Call it once. `progress` may
 * be NULL; its cancel also fails the filter's matchers. */
int cl_filter_bind(cl_filter *filter, const cl_profile *profile, cl_progress *progress,
                   cl_error *error);

/* After matching: a warning for each key that no interval had, which is likely a misspelling. */
json_t *cl_filter_warnings(const cl_filter *filter);

/* Its matchers must be closed. Accepts NULL. */
void cl_filter_free(cl_filter *filter);

/* The matcher looks things up with `reader`, and belongs to that reader's thread. Close it whether
 * or not this succeeds; it may outlive the reader, and be NULL. */
int cl_matcher_open(cl_filter *filter, cl_reader *reader, cl_matcher **matcher, cl_error *error);
void cl_matcher_close(cl_matcher *matcher);

/* The interval's times are shown ones, as a scan gives them. Returns 1, 0 or -1. */
int cl_matcher_test(cl_matcher *matcher, const cl_interval *interval, cl_error *error);

#endif
