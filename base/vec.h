/* vec.h: growable arrays. `CL_VEC(int) numbers = {0};` is an empty one.
 * The macros take a pointer to the vector and evaluate it more than once. Growing moves the items.
 */
#ifndef CRITLINE_BASE_VEC_H
#define CRITLINE_BASE_VEC_H

#include <stddef.h>

#include "base/memory.h"

#define CL_VEC(type)     \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

#define CL_COUNT(array) (sizeof(array) / sizeof *(array))
#define CL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define CL_MAX(a, b) ((a) > (b) ? (a) : (b))

/* `items` is the address of the vector's pointer. Returns 0 or -1. */
int cl_vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

/* Makes room for `wanted` items in all. Returns 0 or -1. */
#define cl_vec_reserve(vec, wanted) \
    ((wanted) <= (vec)->capacity    \
         ? 0                        \
         : cl_vec_grow(&(vec)->items, &(vec)->capacity, wanted, sizeof *(vec)->items))

/* Sets the count. Items that were never used before are zero. Returns 0 or -1. */
#define cl_vec_resize(vec, wanted) (cl_vec_reserve(vec, wanted) ? -1 : ((vec)->count = (wanted), 0))

/* Appends a value, which may be a compound literal. Returns 0 or -1. */
#define cl_vec_push(vec, ...) \
    (cl_vec_reserve(vec, (vec)->count + 1) ? -1 : ((vec)->items[(vec)->count++] = (__VA_ARGS__), 0))

#define cl_vec_last(vec) (&(vec)->items[(vec)->count - 1])

/* Leaves an empty vector. */
#define cl_vec_free(vec)                                                                       \
    (cl_block_free((vec)->items, (vec)->capacity * sizeof *(vec)->items), (vec)->items = NULL, \
     (vec)->count = 0, (vec)->capacity = 0)

#endif
