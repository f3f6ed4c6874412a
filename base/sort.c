#include "base/sort.h"

#include <string.h>

enum { SHORTEST_RUN = 32, MAX_PENDING = 66 };

int cl_compare_integers(const void *left, const void *right)
{
    return CL_COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

size_t cl_pairs_lower_bound(const cl_pair *pairs, size_t count, int64_t key)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (pairs[middle].key < key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Returns the length of the ordered run at `pairs`, lengthening a short one by insertion. */
static size_t next_run(cl_pair *pairs, size_t count)
{
    size_t length = 1;
    for (; length < count; length++) {
        cl_pair moving = pairs[length];
        if (moving.key >= pairs[length - 1].key)
            continue;
        if (length >= SHORTEST_RUN)
            break;
        size_t at = length;
        for (; at > 0 && pairs[at - 1].key > moving.key; at--)
            pairs[at] = pairs[at - 1];
        pairs[at] = moving;
    }
    return length;
}

static void merge_forwards(cl_pair *first, cl_pair *middle, const cl_pair *end, cl_pair *spare)
{
    const cl_pair *left = memcpy(spare, first, (size_t)(middle - first) * sizeof *first);
    const cl_pair *left_end = left + (middle - first);
    const cl_pair *right = middle;
    while (left < left_end && right < end)
        *first++ = right->key < left->key ? *right++ : *left++;
    memcpy(first, left, (size_t)(left_end - left) * sizeof *first);
}

static void merge_backwards(cl_pair *first, cl_pair *middle, cl_pair *end, cl_pair *spare)
{
    memcpy(spare, middle, (size_t)(end - middle) * sizeof *first);
    const cl_pair *right = spare + (end - middle);
    const cl_pair *left = middle;
    while (left > first && right > spare)
        *--end = left[-1].key > right[-1].key ? *--left : *--right;
    memcpy(first, spare, (size_t)(right - spare) * sizeof *first);
}

static int merge(cl_pair *first, cl_pair *middle, cl_pair *end, cl_pairs *spare)
{
    if (middle[-1].key <= middle->key)
        return 0;
    first += cl_pairs_lower_bound(first, (size_t)(middle - first), middle->key + 1);
    end = middle + cl_pairs_lower_bound(middle, (size_t)(end - middle), middle[-1].key);
    size_t shorter = (size_t)CL_MIN(middle - first, end - middle);
    if (cl_vec_reserve(spare, shorter + 1) || !spare->items)
        return -1;
    if (shorter == (size_t)(middle - first))
        merge_forwards(first, middle, end, spare->items);
    else
        merge_backwards(first, middle, end, spare->items);
    return 0;
}

int cl_sort_pairs(cl_pair *pairs, size_t count)
{
    size_t starts[MAX_PENDING]; /* each pending run is over twice as long as the next */
    size_t pending = 0;
    cl_pairs spare = {0};
    int status = 0;
    for (size_t end = 0; end < count && !status;) {
        starts[pending++] = end;
        end += next_run(pairs + end, count - end);
        while (pending > 1 && !status) {
            size_t first = starts[pending - 2];
            size_t middle = starts[pending - 1];
            if (end < count && middle - first > 2 * (end - middle))
                break;
            status = merge(pairs + first, pairs + middle, pairs + end, &spare);
            pending--;
        }
    }
    cl_vec_free(&spare);
    return status;
}
