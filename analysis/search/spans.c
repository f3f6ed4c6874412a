/* Where a search's matches lie, to the pixel: what the timeline lights. */
#include <stdlib.h>

#include "analysis/search/search.h"
#include "base/sort.h"
#include "schema/tile.h"

enum { MAX_SPANS = 200000 };

typedef struct {
    cl_filter *filter;
    int64_t gap;
    atomic_size_t *total; /* of all scanners' spans */
    cl_matcher *matcher;
    cl_match_spans spans;
    size_t latest[CL_MAX_DEPTH]; /* at each depth, a place in `spans` plus 1; or 0 */
} share;

int cl_compare_strips(const cl_match_span *a, const cl_match_span *b)
{
    if (a->track_id != b->track_id)
        return CL_COMPARE(a->track_id, b->track_id);
    return a->row != b->row ? CL_COMPARE(a->row, b->row) : CL_COMPARE(a->depth, b->depth);
}

static int compare_spans(const void *first, const void *second)
{
    const cl_match_span *a = first;
    const cl_match_span *b = second;
    int strips = cl_compare_strips(a, b);
    return strips ? strips : CL_COMPARE(a->start, b->start);
}

static cl_visit visit(const cl_scanner *scanner, cl_scanned *scanned)
{
    share *found = scanner->context;
    if (*found->total > MAX_SPANS)
        return CL_STOP;
    if (!found->matcher &&
        cl_matcher_open(found->filter, scanner->reader, &found->matcher, scanner->error))
        return CL_FAILED;
    int matches = cl_matcher_test(found->matcher, &scanned->interval, scanner->error);
    if (matches <= 0)
        return matches ? CL_FAILED : CL_CONTINUE;
    cl_match_span next = {scanned->lane->track_id, scanned->lane->row, scanned->depth,
                          scanned->interval.start, scanned->interval.stop};
    size_t *latest = &found->latest[scanned->depth];
    cl_match_span *last = *latest ? &found->spans.items[*latest - 1] : NULL;
    if (last && cl_compare_strips(last, &next) == 0 && next.start - last->stop < found->gap) {
        last->stop = next.stop;
        return CL_CONTINUE;
    }
    if (cl_vec_push(&found->spans, next))
        return cl_fail_memory(scanner->error);
    *latest = found->spans.count;
    ++*found->total;
    return CL_CONTINUE;
}

static int gather(share *shares, cl_match_spans *all, cl_error *error)
{
    for (size_t i = 1; i < CL_SCANNERS; i++) {
        for (size_t j = 0; j < shares[i].spans.count; j++) {
            if (cl_vec_push(&shares->spans, shares[i].spans.items[j]))
                return cl_fail_memory(error);
        }
        cl_vec_free(&shares[i].spans);
    }
    if (shares->spans.count)
        qsort(shares->spans.items, shares->spans.count, sizeof(cl_match_span), compare_spans);
    *all = shares->spans;
    shares->spans = (cl_match_spans){0};
    return 0;
}

int cl_search_spans(cl_reader *reader, const cl_search *search, int64_t gap, cl_match_spans *spans,
                    bool *is_truncated, cl_progress *progress, cl_error *error)
{
    if (cl_filter_bind(search->filter, cl_reader_profile(reader), progress, error))
        return -1;
    share *shares = calloc(CL_SCANNERS, sizeof *shares);
    if (!shares)
        return cl_fail_memory(error);
    atomic_size_t total = 0;
    cl_scan_visitor visitor = {.enter = visit};
    for (size_t i = 0; i < CL_SCANNERS; i++) {
        shares[i].filter = search->filter;
        shares[i].gap = gap;
        shares[i].total = &total;
        visitor.contexts[i] = &shares[i];
    }
    cl_progress_stage(progress, "searching");
    bool failed =
        cl_scan(reader, &search->scope, &visitor, progress, error) || gather(shares, spans, error);
    *is_truncated = total > MAX_SPANS;
    for (size_t i = 0; i < CL_SCANNERS; i++) {
        cl_matcher_close(shares[i].matcher);
        cl_vec_free(&shares[i].spans);
    }
    free(shares);
    return failed ? -1 : 0;
}
