#include "schema/tile.h"

#include "base/varint.h"

enum { KIND_BITS = 6, ENTRY_FIELDS = 8 };

_Static_assert(CL_KIND_COUNT <= 1 << KIND_BITS, "a kind shares a number with the count");

bool cl_tile_exists(int64_t level, int64_t index)
{
    if (level < 0 || level > CL_MAX_LEVEL)
        return false;
    int64_t limit = INT64_C(1) << (CL_MAX_LEVEL - level);
    return index >= -limit && index < limit;
}

int cl_root_level(int64_t start, int64_t stop)
{
    int level = 0;
    while (level < CL_MAX_LEVEL && cl_tile_start(level, 1) <= stop - start)
        level++;
    return level;
}

void cl_tile_reset(cl_tile *tile, int level, int64_t index)
{
    for (size_t i = 0; i < tile->layer_count; i++) {
        tile->layers.items[i].carried.count = 0;
        tile->layers.items[i].entries.count = 0;
    }
    tile->layer_count = 0;
    tile->level = level;
    tile->start = cl_tile_start(level, index);
    tile->stop = cl_tile_start(level, index + 1);
}

void cl_tile_free(cl_tile *tile)
{
    for (size_t i = 0; i < tile->layers.capacity; i++)
        cl_vec_free(&tile->layers.items[i].entries);
    cl_vec_free(&tile->layers);
    *tile = (cl_tile){0};
}

void cl_segment_merge(cl_segment *merged, const cl_segment *next)
{
    merged->stop = next->stop;
    merged->busy += next->busy;
    merged->waiting += next->waiting;
    merged->count += next->count;
    if (next->longest > merged->longest) {
        merged->longest = next->longest;
        merged->interval = next->interval;
        merged->name = next->name;
        merged->kind = next->kind;
    }
}

void cl_tile_add(cl_tile *tile, size_t layer, const cl_segment *segment)
{
    bool earlier = segment->start < tile->start;
    if (earlier ? segment->stop <= tile->start : segment->start >= tile->stop)
        return;
    if (layer >= tile->layer_count) {
        if (cl_vec_reserve(&tile->layers, layer + 1)) {
            tile->failed = true;
            return;
        }
        tile->layer_count = layer + 1;
    }
    cl_tile_layer *to = &tile->layers.items[layer];
    if (earlier) {
        to->carried = *segment;
        return;
    }
    bool visible = segment->count == 1 && segment->longest >> tile->level;
    if (!visible && to->entries.count &&
        cl_vec_last(&to->entries)->start >> tile->level == segment->start >> tile->level)
        cl_segment_merge(cl_vec_last(&to->entries), segment);
    else if (cl_vec_push(&to->entries, *segment))
        tile->failed = true;
}

void cl_tile_add_tile(cl_tile *tile, const cl_tile *finer)
{
    for (size_t depth = 0; depth < finer->layer_count; depth++) {
        const cl_tile_layer *layer = &finer->layers.items[depth];
        for (size_t i = 0; i < layer->entries.count; i++)
            cl_tile_add(tile, depth, &layer->entries.items[i]);
    }
    tile->failed |= finer->failed;
}

static uint8_t *pack_entry(uint8_t *at, const cl_segment *entry, const cl_segment *previous)
{
    at = cl_varint_put(at, (uint64_t)entry->count << KIND_BITS | entry->kind);
    at = cl_varint_put(at, (uint64_t)(entry->start - previous->stop));
    at = cl_varint_put(at, (uint64_t)(entry->stop - entry->start));
    at = cl_varint_put(at, cl_zigzag((int64_t)entry->interval - previous->interval));
    at = cl_varint_put(at, entry->name);
    if (entry->count > 1) {
        at = cl_varint_put(at, (uint64_t)entry->busy);
        at = cl_varint_put(at, (uint64_t)entry->waiting);
        at = cl_varint_put(at, (uint64_t)entry->longest);
    }
    return at;
}

void cl_tile_pack(const cl_tile *tile, cl_buffer *out)
{
    out->failed |= tile->failed;
    for (size_t depth = 0; depth < tile->layer_count; depth++) {
        const cl_tile_layer *layer = &tile->layers.items[depth];
        size_t count = layer->entries.count + (layer->carried.count != 0);
        uint8_t *at =
            count ? cl_buffer_room(out, (count + 1) * ENTRY_FIELDS * CL_VARINT_MAX) : NULL;
        if (!at)
            continue;
        at = cl_varint_put(cl_varint_put(at, depth), count);

        const cl_segment origin = {.stop = tile->start};
        const cl_segment *previous = &origin;
        cl_segment carried = layer->carried;
        if (carried.count) {
            carried.start = tile->start;
            carried.count = 0;
            at = pack_entry(at, &carried, previous);
            previous = &carried;
        }
        for (size_t i = 0; i < layer->entries.count; i++) {
            at = pack_entry(at, &layer->entries.items[i], previous);
            previous = &layer->entries.items[i];
        }
        out->size = (size_t)(at - out->bytes);
    }
}

/* `entry` holds the previous one. */
static bool unpack_entry(cl_varint_reader *in, cl_segment *entry)
{
    uint64_t head = cl_varint_get(in);
    uint64_t gap = cl_varint_get(in);
    uint64_t length = cl_varint_get(in);
    uint64_t room = (uint64_t)(CL_MAX_TIME - entry->stop);
    uint64_t count = head >> KIND_BITS;
    entry->kind = (cl_kind)(head & ((1 << KIND_BITS) - 1));
    if (entry->kind >= CL_KIND_COUNT || count > UINT32_MAX || gap > room || length > room - gap)
        return false;
    entry->count = (int64_t)count;
    entry->start = entry->stop + (int64_t)gap;
    entry->stop = entry->start + (int64_t)length;
    entry->interval += (uint32_t)cl_unzigzag(cl_varint_get(in));
    entry->name = (uint32_t)cl_varint_get(in);

    uint64_t waiting = cl_kind_is_wait(entry->kind) ? length : 0;
    uint64_t busy = length - waiting;
    uint64_t longest = length;
    if (count > 1) {
        busy = cl_varint_get(in);
        waiting = cl_varint_get(in);
        longest = cl_varint_get(in);
    }
    entry->busy = (int64_t)busy;
    entry->waiting = (int64_t)waiting;
    entry->longest = (int64_t)longest;
    return !in->damaged && busy <= length && waiting <= length && longest <= length;
}

bool cl_tile_unpack(cl_tile *tile, const cl_buffer *packed)
{
    if (!packed->size)
        return true;
    cl_varint_reader in = {packed->bytes, packed->bytes + packed->size, false};
    for (uint64_t least = 0; cl_varint_more(&in);) {
        uint64_t depth = cl_varint_get(&in);
        if (depth < least || depth >= CL_MAX_DEPTH || tile->start > CL_MAX_TIME)
            return false;
        least = depth + 1;
        cl_segment entry = {.stop = tile->start};
        for (uint64_t count = cl_varint_get(&in); count; count--) {
            if (!unpack_entry(&in, &entry))
                return false;
            if (!entry.count) {
                entry.start = tile->start - 1;
                entry.count = 1;
            }
            cl_tile_add(tile, depth, &entry);
        }
    }
    return !in.damaged;
}
