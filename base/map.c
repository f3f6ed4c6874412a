#include "base/map.h"

#include <assert.h>

#include "base/memory.h"

static int grow(cl_map *map)
{
    cl_map larger = {.capacity = map->capacity ? map->capacity * 2 : 16, .count = map->count};
    larger.slots = cl_block_grow(NULL, 0, larger.capacity * sizeof *larger.slots);
    if (!larger.slots)
        return -1;
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].value)
            *cl_map_probe(&larger, map->slots[i].key) = map->slots[i];
    }
    cl_map_free(map);
    *map = larger;
    return 0;
}

int cl_map_put(cl_map *map, uint64_t key, uint32_t value)
{
    assert(value);
    if (map->count * 3 >= map->capacity * 2 && grow(map))
        return -1;
    cl_map_slot *slot = cl_map_probe(map, key);
    map->count += !slot->value;
    *slot = (cl_map_slot){key, value};
    return 0;
}

void cl_map_free(cl_map *map)
{
    cl_block_free(map->slots, map->capacity * sizeof *map->slots);
    *map = (cl_map){0};
}
