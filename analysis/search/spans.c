/* Where a search's matches lie, to the pixel: what the timeline lights. */
#include <stdlib.h>

#include "analysis/search/search.h"
#include "base/sort.h"
#include "schema/tile.h"

enum { MAX_SPANS = 200000 };

typedef struct {
    int64_t track_id;
    uint32_t row;
    uint32_t depth;
    int64_t start;
    int64_t stop;
} span;

typedef struct {
    cl_filter *filter;
    int64_t gap;
    atomic_size_t *total; /* of all scanners' spans */
    cl_matcher *matcher;
    CL_VEC(span) spans;
    size_t latest[CL_MAX_DEPTH]; /* at each depth, a place in `spans` plus 1; or 0 */
} share;

/* A strip is one depth of one lane. */
static int compare_strips(const span *a, const span *b)
{
    if (a->track_id != b->track_id)
        return CL_COMPARE(a->track_id, b->track_id);
    return a->row != b->row ? CL_COMPARE(a->row, b->row) : CL_COMPARE(a->depth, b->depth);
}

static int compare_spans(const void *first, const void *second)
{
    const span *a = first;
    const span *b = second;
    int strips = compare_strips(a, b);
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
    span next = {scanned->lane->track_id, scanned->lane->row, scanned->depth,
                 scanned->interval.start, scanned->interval.stop};
    size_t *latest = &found->latest[scanned->depth];
    span *last = *latest ? &found->spans.items[*latest - 1] : NULL;
    if (last && compare_strips(last, &next) == 0 && next.start - last->stop < found->gap) {
        last->stop = next.stop;
        return CL_CONTINUE;
    }
    if (cl_vec_push(&found->spans, next))
        return cl_fail_memory(scanner->error);
    *latest = found->spans.count;
    ++*found->total;
    return CL_CONTINUE;
}

static void write_spans(const span *spans, size_t count, cl_buffer *out)
{
    for (size_t i = 0; i < count; i++) {
        bool is_first = !i || compare_strips(&spans[i - 1], &spans[i]) != 0;
        if (is_first) {
            cl_json_add_integer(out, i ? "]},{\"track_id\":" : "{\"track_id\":", spans[i].track_id);
            cl_json_add_integer(out, ",\"row\":", spans[i].row);
            cl_json_add_integer(out, ",\"depth\":", spans[i].depth);
        }
        cl_json_add_integer(out, is_first ? ",\"spans\":[[" : ",[", spans[i].start);
        cl_json_add_integer(out, ",", spans[i].stop);
        cl_buffer_add_text(out, "]");
    }
    cl_buffer_add_text(out, count ? "]}" : "");
}

static int write_answer(share *shares, cl_buffer *out, cl_error *error)
{
    for (size_t i = 1; i < CL_SCANNERS; i++) {
        for (size_t j = 0; j < shares[i].spans.count; j++) {
            if (cl_vec_push(&shares->spans, shares[i].spans.items[j]))
                return cl_fail_memory(error);
        }
        cl_vec_free(&shares[i].spans);
    }
    if (shares->spans.count)
        qsort(shares->spans.items, shares->spans.count, sizeof(span), compare_spans);
    cl_buffer_printf(out, "{\"truncated\":%s,\"strips\":[",
                     *shares->total > MAX_SPANS ? "true" : "false");
    write_spans(shares->spans.items, shares->spans.count, out);
    cl_buffer_add_text(out, "]}");
    return out->failed ? cl_fail_memory(error) : 0;
}

int cl_search_spans(cl_reader *reader, const cl_search *search, int64_t gap, cl_buffer *out,
                    cl_progress *progress, cl_error *error)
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
    bool failed = cl_scan(reader, &search->region, &visitor, progress, error) ||
                  write_answer(shares, out, error);
    for (size_t i = 0; i < CL_SCANNERS; i++) {
        cl_matcher_close(shares[i].matcher);
        cl_vec_free(&shares[i].spans);
    }
    free(shares);
    return failed ? -1 : 0;
}
