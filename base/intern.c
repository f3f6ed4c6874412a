#include "base/intern.h"

/* Most keys are short, so a call into the shared library would cost as much as the hash. */
#define XXH_INLINE_ALL
#include <xxhash.h>

static uint32_t hash_of(const void *bytes, size_t size)
{
    return (uint32_t)XXH3_64bits(bytes, size);
}

/* The string's slot, or the free one where it would go. */
static uint32_t *probe(const cl_intern *set, const void *bytes, size_t size, uint32_t hash)
{
    size_t mask = set->slots.count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        uint32_t *slot = &set->slots.items[at];
        if (!*slot)
            return slot;
        const cl_intern_entry *entry = &set->entries.items[*slot - 1];
        if (entry->hash == hash && entry->size == size &&
            (!size || memcmp(set->bytes.bytes + entry->offset, bytes, size) == 0))
            return slot;
    }
}

static int grow_slots(cl_intern *set)
{
    size_t count = set->slots.count ? set->slots.count * 2 : 64;
    if (cl_vec_resize(&set->slots, count))
        return -1;
    memset(set->slots.items, 0, count * sizeof *set->slots.items);
    for (size_t i = 0; i < set->entries.count; i++) {
        size_t at = set->entries.items[i].hash & (count - 1);
        while (set->slots.items[at])
            at = (at + 1) & (count - 1);
        set->slots.items[at] = (uint32_t)i + 1;
    }
    return 0;
}

uint32_t cl_intern_find(const cl_intern *set, const void *bytes, size_t size)
{
    if (!set->slots.count)
        return 0;
    return *probe(set, bytes, size, hash_of(bytes, size));
}

uint32_t cl_intern_add(cl_intern *set, const void *bytes, size_t size)
{
    if (size > INT32_MAX || set->entries.count >= INT32_MAX)
        return 0;
    if (set->entries.count * 2 >= set->slots.count && grow_slots(set))
        return 0;
    uint32_t hash = hash_of(bytes, size);
    uint32_t *slot = probe(set, bytes, size, hash);
    if (*slot)
        return *slot;

    size_t padded = (size + 8) & ~(size_t)7;
    uint8_t *room = cl_buffer_room(&set->bytes, padded);
    if (!room ||
        cl_vec_push(&set->entries, (cl_intern_entry){set->bytes.size, (uint32_t)size, hash}))
        return 0;
    if (size)
        memcpy(room, bytes, size);
    memset(room + size, 0, padded - size);
    set->bytes.size += padded;
    *slot = cl_intern_count(set);
    return *slot;
}

void cl_intern_clear(cl_intern *set)
{
    set->bytes.size = 0;
    set->entries.count = 0;
    if (set->slots.count)
        memset(set->slots.items, 0, set->slots.count * sizeof *set->slots.items);
}

void cl_intern_free(cl_intern *set)
{
    cl_buffer_free(&set->bytes);
    cl_vec_free(&set->entries);
    cl_vec_free(&set->slots);
}
