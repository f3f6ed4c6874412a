/* heap.h: a cl_pairs kept so that the least key is first. */
#ifndef CRITLINE_BASE_HEAP_H
#define CRITLINE_BASE_HEAP_H

#include <assert.h>

#include "base/sort.h"

/* Returns 0, or -1 if there is no memory. */
static inline int cl_heap_push(cl_pairs *heap, cl_pair pair)
{
    if (cl_vec_push(heap, pair))
        return -1;
    size_t at = heap->count - 1;
    for (; at && heap->items[(at - 1) / 2].key > pair.key; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = pair;
    return 0;
}

/* Puts `pair` in place of the first. */
static inline void cl_heap_replace(cl_pairs *heap, cl_pair pair)
{
    size_t at = 0;
    for (size_t child = 1; child < heap->count; child = 2 * at + 1) {
        child += child + 1 < heap->count && heap->items[child + 1].key < heap->items[child].key;
        if (heap->items[child].key >= pair.key)
            break;
        heap->items[at] = heap->items[child];
        at = child;
    }
    heap->items[at] = pair;
}

static inline cl_pair cl_heap_pop(cl_pairs *heap)
{
    assert(heap->count);
    cl_pair first = heap->items[0];
    heap->count--;
    cl_heap_replace(heap, heap->items[heap->count]);
    return first;
}

#endif
