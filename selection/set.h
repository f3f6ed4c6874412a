/* set.h: a set of the functions of one call graph, as a bit for each. */
#ifndef CRITLINE_SELECTION_SET_H
#define CRITLINE_SELECTION_SET_H

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

/* These are cl_vec_reserve and cl_vec_resize for a size above 0. The added check never fails, but
 * it shows the linter that `items` is not NULL. */
#define cl_array_reserve(vec, wanted) (cl_vec_reserve(vec, wanted) || !(vec)->items ? -1 : 0)
#define cl_array_resize(vec, wanted) (cl_vec_resize(vec, wanted) || !(vec)->items ? -1 : 0)

/* A node of a call graph, numbered from 0: a function, a kind of task or a range. */
typedef uint32_t cl_function;
#define CL_NO_FUNCTION UINT32_MAX

typedef CL_VEC(cl_function) cl_functions;

/* `cl_set set = {0};` may be freed. Sets that are combined must be of one graph. */
typedef CL_VEC(uint64_t) cl_set;

/* Makes a set that was {0} an empty one. Returns 0, or -1 if there is no memory. */
static inline int cl_set_init(cl_set *set, size_t function_count)
{
    assert(!set->count);
    return cl_array_resize(set, function_count / 64 + 1);
}

static inline void cl_set_free(cl_set *set)
{
    cl_vec_free(set);
}

static inline bool cl_set_has(const cl_set *set, cl_function function)
{
    return set->items[function / 64] >> function % 64 & 1;
}

static inline void cl_set_add(cl_set *set, cl_function function)
{
    assert(function / 64 < set->count);
    set->items[function / 64] |= UINT64_C(1) << function % 64;
}

static inline void cl_set_add_all(cl_set *set, const cl_set *more)
{
    for (size_t i = 0; i < CL_MIN(set->count, more->count); i++)
        set->items[i] |= more->items[i];
}

static inline size_t cl_set_count(const cl_set *set)
{
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++)
        count += (size_t)__builtin_popcountll(set->items[i]);
    return count;
}

/* The first member that is `from` or later, or CL_NO_FUNCTION. */
static inline cl_function cl_set_next(const cl_set *set, size_t from)
{
    for (; from / 64 < set->count; from = (from / 64 + 1) * 64) {
        uint64_t rest = set->items[from / 64] >> from % 64;
        if (rest)
            return (cl_function)(from + (size_t)__builtin_ctzll(rest));
    }
    return CL_NO_FUNCTION;
}

#define CL_EACH_MEMBER(member, set)                                            \
    for (cl_function member = cl_set_next(set, 0); (member) != CL_NO_FUNCTION; \
         (member) = cl_set_next(set, (size_t)(member) + 1))

#endif
