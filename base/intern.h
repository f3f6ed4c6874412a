/* intern.h: distinct byte strings, numbered from 1 in order of first sight.
 * `cl_intern set = {0};` is empty. A stored string is 8-byte aligned, is followed by a NUL, and
 * moves when another is added. */
#ifndef CRITLINE_BASE_INTERN_H
#define CRITLINE_BASE_INTERN_H

#include <assert.h>
#include <string.h>

#include "base/buffer.h"
#include "base/vec.h"

typedef struct {
    uint64_t offset;
    uint32_t size;
    uint32_t hash;
} cl_intern_entry;

typedef struct {
    cl_buffer bytes;
    CL_VEC(cl_intern_entry) entries;
    CL_VEC(uint32_t) slots; /* a hash table of the strings' numbers; 0 is a free slot */
} cl_intern;

/* The string's number, or 0 if there is no memory. */
uint32_t cl_intern_add(cl_intern *set, const void *bytes, size_t size);

/* The string's number, or 0 if it is absent. */
uint32_t cl_intern_find(const cl_intern *set, const void *bytes, size_t size);

static inline uint32_t cl_intern_add_text(cl_intern *set, const char *text)
{
    return cl_intern_add(set, text, strlen(text));
}

static inline uint32_t cl_intern_count(const cl_intern *set)
{
    return (uint32_t)set->entries.count;
}

static inline const void *cl_intern_get(const cl_intern *set, uint32_t number)
{
    assert(number && number <= set->entries.count);
    return set->bytes.bytes + set->entries.items[number - 1].offset;
}

static inline size_t cl_intern_size(const cl_intern *set, uint32_t number)
{
    assert(number && number <= set->entries.count);
    return set->entries.items[number - 1].size;
}

/* Forgets every string, and keeps the memory. */
void cl_intern_clear(cl_intern *set);

void cl_intern_free(cl_intern *set);

#endif
