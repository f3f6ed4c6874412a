#include "analysis/what_if/spans.h"

#include <assert.h>

int cl_spans_add(cl_spans *spans, int64_t start, int64_t stop)
{
    assert(!spans->covered.count);
    if (start >= stop)
        return 0;
    cl_pair *last = spans->list.count ? cl_vec_last(&spans->list) : NULL;
    if (!last || start != last->value)
        return cl_vec_push(&spans->list, (cl_pair){start, stop});
    last->value = stop;
    return 0;
}

int cl_spans_seal(cl_spans *spans)
{
    cl_pair *list = spans->list.items;
    if (!spans->list.count)
        return 0;
    if (cl_sort_pairs(list, spans->list.count))
        return -1;
    size_t kept = 1;
    for (size_t i = 1; i < spans->list.count; i++) {
        int64_t covered_until = list[kept - 1].value;
        if (list[i].value > covered_until)
            list[kept++] = (cl_pair){CL_MAX(list[i].key, covered_until), list[i].value};
    }
    spans->list.count = kept;
    int64_t total = 0;
    for (size_t i = 0; i < kept; i++) {
        total += list[i].value - list[i].key;
        if (cl_vec_push(&spans->covered, total))
            return -1;
    }
    return 0;
}

int cl_spans_intersect(cl_spans *shared, const cl_spans *first, const cl_spans *second)
{
    assert(!shared->list.count);
    for (size_t i = 0, j = 0; i < first->list.count && j < second->list.count;) {
        cl_pair one = first->list.items[i];
        cl_pair other = second->list.items[j];
        if (cl_spans_add(shared, CL_MAX(one.key, other.key), CL_MIN(one.value, other.value)))
            return -1;
        if (one.value < other.value)
            i++;
        else
            j++;
    }
    return cl_spans_seal(shared);
}

static int64_t covered_before(const cl_spans *spans, int64_t time)
{
    size_t begun = cl_pairs_lower_bound(spans->list.items, spans->covered.count, time);
    if (!begun)
        return 0;
    int64_t still_to_come = CL_MAX(spans->list.items[begun - 1].value - time, 0);
    return spans->covered.items[begun - 1] - still_to_come;
}

int64_t cl_spans_overlap(const cl_spans *spans, int64_t start, int64_t stop)
{
    if (!spans->covered.count || start >= stop)
        return 0;
    return covered_before(spans, stop) - covered_before(spans, start);
}

int64_t cl_spans_last_stop(const cl_spans *spans, int64_t time)
{
    size_t ended = cl_pairs_lower_bound(spans->list.items, spans->covered.count, time);
    if (ended && spans->list.items[ended - 1].value > time)
        ended--;
    return ended ? spans->list.items[ended - 1].value : INT64_MIN;
}

void cl_spans_free(cl_spans *spans)
{
    cl_vec_free(&spans->list);
    cl_vec_free(&spans->covered);
}
