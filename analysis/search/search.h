/* search.h: the intervals of a scope that a filter matches. Each call is one scan, whose memory
 * follows the size of the answer and not the number of matches. docs/search.md has the JSON. */
#ifndef CRITLINE_ANALYSIS_SEARCH_SEARCH_H
#define CRITLINE_ANALYSIS_SEARCH_SEARCH_H

#include "analysis/scope/scan.h"
#include "analysis/search/filter.h"

enum { CL_MAX_SEARCH_LIMIT = 10000, CL_MAX_SEARCH_BINS = 10000 };

/* The orders by number, as an option's choices. Ties go by start, and then by id. */
#define CL_SEARCH_ORDERS "start|-start|duration|-duration|name|-name"

typedef struct {
    cl_filter *filter; /* not yet bound */
    cl_scope scope;
    int order;      /* a place in CL_SEARCH_ORDERS */
    int64_t cursor; /* the list begins after this interval, which need not match; or 0 */
    size_t limit;
    size_t bins;
} cl_search;

/* -1 if it is none of CL_SEARCH_ORDERS. */
int cl_search_order_named(const char *name);

/* Counts, and one page of the list. */
json_t *cl_search_run(cl_reader *reader, const cl_search *search, cl_progress *progress,
                      cl_error *error);

/* Where matches lie on a strip, which is one depth of one lane. */
typedef struct {
    int64_t track_id;
    uint32_t row;
    uint32_t depth;
    int64_t start;
    int64_t stop;
} cl_match_span;

typedef CL_VEC(cl_match_span) cl_match_spans;

int cl_compare_strips(const cl_match_span *a, const cl_match_span *b);

/* The spans, by strip and then by time. Matches less than `gap` apart are joined. Only the search's
 * filter and scope count. The caller frees the spans, which start empty. */
int cl_search_spans(cl_reader *reader, const cl_search *search, int64_t gap, cl_match_spans *spans,
                    bool *is_truncated, cl_progress *progress, cl_error *error);

#endif
