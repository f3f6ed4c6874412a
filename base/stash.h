/* stash.h: one temporary file where threads park arrays until a later phase wants them.
 * A stash that was not opened keeps them in memory instead. */
#ifndef CRITLINE_BASE_STASH_H
#define CRITLINE_BASE_STASH_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
    bool on_disk;
    int fd;
    atomic_int_fast64_t size;
} cl_stash;

typedef struct {
    int64_t offset;
    size_t size;
    bool parked;
} cl_ticket;

int cl_stash_open(cl_stash *stash, cl_error *error);
void cl_stash_close(cl_stash *stash);

/* `items` is the address of a vector's pointer; use the macros below. */
int cl_stash_put_items(cl_stash *stash, void *items, size_t *count, size_t *capacity,
                       size_t item_size, cl_ticket *ticket, cl_error *error);
int cl_stash_get_items(cl_stash *stash, void *items, size_t *count, size_t *capacity,
                       size_t item_size, cl_ticket *ticket, cl_error *error);

/* Parks a CL_VEC, which is then empty unless the stash is in memory. The same vector may be parked
 * again only if its content is unchanged: that just frees it. */
#define cl_stash_put(stash, vec, ticket, error)                               \
    cl_stash_put_items(stash, &(vec)->items, &(vec)->count, &(vec)->capacity, \
                       sizeof *(vec)->items, ticket, error)

/* Restores the vector that was parked. */
#define cl_stash_get(stash, vec, ticket, error)                               \
    cl_stash_get_items(stash, &(vec)->items, &(vec)->count, &(vec)->capacity, \
                       sizeof *(vec)->items, ticket, error)

#endif
