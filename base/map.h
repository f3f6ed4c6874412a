/* map.h: a hash map from 64-bit keys to non-zero 32-bit values. `cl_map map = {0};` is empty. */
#ifndef CRITLINE_BASE_MAP_H
#define CRITLINE_BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key;
    uint32_t value; /* 0 in a free slot */
} cl_map_slot;

typedef struct {
    cl_map_slot *slots;
    size_t capacity; /* a power of two, or 0 */
    size_t count;
} cl_map;

/* Spreads an integer's bits with one multiplication. Maps are the importer's hottest code, and
 * xxHash in its place makes a large import take 1.3% more instructions. */
static inline uint64_t cl_mix(uint64_t value)
{
    value = (value ^ value >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return value ^ value >> 32;
}

/* The key's slot, or the free one where it would go. The map must have slots. */
static inline cl_map_slot *cl_map_probe(const cl_map *map, uint64_t key)
{
    size_t at = cl_mix(key) & (map->capacity - 1);
    while (map->slots[at].value && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

/* 0 if the key is absent. */
static inline uint32_t cl_map_get(const cl_map *map, uint64_t key)
{
    return map->capacity ? cl_map_probe(map, key)->value : 0;
}

/* Adds or replaces. Returns 0, or -1 if there is no memory. */
int cl_map_put(cl_map *map, uint64_t key, uint32_t value);

void cl_map_free(cl_map *map);

#endif
