/* A plot is stored as a binary tree of tiles. One with many steps holds its 256 means and maxima,
 * and has two children. One with few holds the steps themselves, and serves every finer level. */
#include "schema/plots.h"

#include <assert.h>
#include <math.h>

#include "base/varint.h"
#include "schema/counters.h"
#include "schema/reader.h"
#include "schema/summaries.h"
#include "schema/tile.h"

enum { MOST_STEPS = 2048, PACKED_SIZE = 2 * 4 * CL_TILE_PIXELS };

/* The values of real steps are the bits of doubles. */
enum { TAG_PIXELS, TAG_STEPS, TAG_REAL_STEPS };

/* Pixels are sent as floats. */
#define LARGEST_VALUE 1e30

typedef struct {
    int level;
    int64_t start;
    double areas[CL_TILE_PIXELS]; /* value times ns */
    double peaks[CL_TILE_PIXELS]; /* the value furthest from 0 */
} pixels;

static void begin_pixels(pixels *tile, int level, int64_t index)
{
    *tile = (pixels){.level = level, .start = cl_tile_start(level, index)};
}

static double step_value(int tag, int64_t stored)
{
    double value = tag == TAG_REAL_STEPS ? cl_sample_value(stored) : (double)stored;
    return isnan(value) ? 0 : CL_MAX(CL_MIN(value, LARGEST_VALUE), -LARGEST_VALUE);
}

static double furthest(double a, double b)
{
    return fabs(b) > fabs(a) ? b : a;
}

static void add_stretch(pixels *tile, int64_t from, int64_t to, double value)
{
    from = CL_MAX(from - tile->start, 0);
    to = CL_MIN(to - tile->start, cl_tile_start(tile->level, 1));
    while (value != 0 && from < to) {
        int64_t pixel = from >> tile->level;
        int64_t end = CL_MIN(to, (pixel + 1) << tile->level);
        tile->areas[pixel] += value * (double)(end - from);
        tile->peaks[pixel] = furthest(tile->peaks[pixel], value);
        from = end;
    }
}

static void add_finer(pixels *tile, const pixels *finer)
{
    for (int64_t i = 0; i < CL_TILE_PIXELS; i++) {
        int64_t pixel = (finer->start + (i << finer->level) - tile->start) >> tile->level;
        if (pixel < 0 || pixel >= CL_TILE_PIXELS)
            continue;
        tile->areas[pixel] += finer->areas[i];
        tile->peaks[pixel] = furthest(tile->peaks[pixel], finer->peaks[i]);
    }
}

static double pixel_width(const pixels *tile)
{
    return (double)(INT64_C(1) << tile->level);
}

static void pack_pixels(const pixels *tile, cl_buffer *out)
{
    uint32_t words[2 * CL_TILE_PIXELS];
    for (size_t i = 0; i < CL_COUNT(words); i++) {
        float value = (float)(i < CL_TILE_PIXELS ? tile->areas[i] / pixel_width(tile)
                                                 : tile->peaks[i - CL_TILE_PIXELS]);
        memcpy(&words[i], &value, sizeof value);
        words[i] = htole32(words[i]);
    }
    cl_buffer_add(out, words, sizeof words);
}

static double float_at(const uint8_t *packed, size_t position)
{
    uint32_t word;
    float value;
    memcpy(&word, packed + position * sizeof word, sizeof word);
    word = le32toh(word);
    memcpy(&value, &word, sizeof value);
    return isfinite(value) ? value : 0;
}

typedef struct {
    cl_summaries *summaries;
    int64_t track_id;
    const cl_pair *steps;
    int tag;
} builder;

/* Packs the value at the tile's start, then each step as its time and value since the last. */
static void pack_steps(const builder *making, int level, int64_t index, size_t first, size_t end,
                       pixels *above)
{
    cl_buffer *out = &making->summaries->bytes;
    cl_pair last = {cl_tile_start(level, index), first ? making->steps[first - 1].value : 0};
    uint8_t *at = cl_buffer_room(out, (end - first + 1) * 2 * CL_VARINT_MAX);
    if (!at)
        return;
    *at++ = (uint8_t)making->tag;
    at = cl_varint_put(at, cl_zigzag(last.value));
    for (size_t i = first; i < end; i++) {
        cl_pair step = making->steps[i];
        assert(step.key >= last.key);
        at = cl_varint_put(at, (uint64_t)(step.key - last.key));
        at = cl_varint_put(at, cl_zigzag((int64_t)((uint64_t)step.value - (uint64_t)last.value)));
        add_stretch(above, last.key, step.key, step_value(making->tag, last.value));
        last = step;
    }
    add_stretch(above, last.key, cl_tile_start(level, index + 1),
                step_value(making->tag, last.value));
    out->size = (size_t)(at - out->bytes);
}

/* No two steps share a time, so a tile has few enough before the levels run out. */
static int build(const builder *making, int level, int64_t index, size_t first, size_t end,
                 pixels *above)
{
    cl_buffer *out = &making->summaries->bytes;
    size_t offset = out->size;
    if (end - first <= MOST_STEPS || level == 0) {
        pack_steps(making, level, index, first, end, above);
    } else {
        pixels own;
        begin_pixels(&own, level, index);
        size_t middle = first + cl_pairs_lower_bound(making->steps + first, end - first,
                                                     cl_tile_start(level - 1, 2 * index + 1));
        if (build(making, level - 1, 2 * index, first, middle, &own) ||
            build(making, level - 1, 2 * index + 1, middle, end, &own))
            return -1;
        add_finer(above, &own);
        offset = out->size;
        cl_buffer_add_varint(out, TAG_PIXELS);
        pack_pixels(&own, out);
    }
    return cl_summaries_keep(making->summaries, making->track_id, CL_VIEW_PLOT, level, index,
                             offset);
}

static int summarise(builder making, size_t count, cl_error *error)
{
    if (!count)
        return 0;
    const cl_pair *steps = making.steps;
    int root = cl_root_level(steps[0].key, steps[count - 1].key);
    int64_t index = cl_tile_index(root, steps[0].key);
    size_t middle = cl_pairs_lower_bound(steps, count, cl_tile_start(root, index + 1));
    pixels unused;
    begin_pixels(&unused, root, index);
    if (build(&making, root, index, 0, middle, &unused) ||
        (middle < count && build(&making, root, index + 1, middle, count, &unused)))
        return cl_fail_memory(error);
    return 0;
}

int cl_summarise_plot(cl_summaries *summaries, int64_t track_id, const cl_pair *steps, size_t count,
                      cl_error *error)
{
    return summarise((builder){summaries, track_id, steps, TAG_STEPS}, count, error);
}

int cl_summarise_real_plot(cl_summaries *summaries, int64_t track_id, const cl_pair *steps,
                           size_t count, cl_error *error)
{
    return summarise((builder){summaries, track_id, steps, TAG_REAL_STEPS}, count, error);
}

/* Goes through what pack_steps made. It starts with the value at the tile's start. */
typedef struct {
    cl_varint_reader in;
    cl_pair step;
    int64_t stop; /* of the tile */
} step_reader;

static step_reader begin_steps(const cl_buffer *stored, int level, int64_t index)
{
    step_reader steps = {{stored->bytes + 1, stored->bytes + stored->size, false},
                         .stop = cl_tile_start(level, index + 1)};
    steps.step = (cl_pair){cl_tile_start(level, index), cl_unzigzag(cl_varint_get(&steps.in))};
    return steps;
}

static inline bool next_step(step_reader *steps)
{
    if (!cl_varint_more(&steps->in))
        return false;
    uint64_t length = cl_varint_get(&steps->in);
    uint64_t change = (uint64_t)cl_unzigzag(cl_varint_get(&steps->in));
    steps->in.damaged |= length > (uint64_t)(steps->stop - steps->step.key);
    if (steps->in.damaged)
        return false;
    steps->step.key += (int64_t)length;
    steps->step.value = (int64_t)((uint64_t)steps->step.value + change);
    return true;
}

/* Adds a stored tile to one that is being made. False if it is damaged. */
static bool add_stored(pixels *tile, const cl_buffer *stored, int level, int64_t index)
{
    if (stored->size == 1 + PACKED_SIZE && stored->bytes[0] == TAG_PIXELS && level <= tile->level) {
        pixels finer;
        begin_pixels(&finer, level, index);
        for (size_t i = 0; i < CL_TILE_PIXELS; i++) {
            finer.areas[i] = float_at(stored->bytes + 1, i) * pixel_width(&finer);
            finer.peaks[i] = float_at(stored->bytes + 1, CL_TILE_PIXELS + i);
        }
        add_finer(tile, &finer);
        return true;
    }
    int tag = stored->size ? stored->bytes[0] : TAG_PIXELS;
    if (tag != TAG_STEPS && tag != TAG_REAL_STEPS)
        return false;
    step_reader steps = begin_steps(stored, level, index);
    cl_pair last = steps.step;
    for (; next_step(&steps); last = steps.step)
        add_stretch(tile, last.key, steps.step.key, step_value(tag, last.value));
    add_stretch(tile, last.key, steps.stop, step_value(tag, last.value));
    return !steps.in.damaged;
}

/* Returns 1 if the tile is stored, 0 if not, or -1. */
static int add_if_stored(cl_reader *reader, int64_t track_id, int level, int64_t index,
                         pixels *tile, cl_error *error)
{
    cl_buffer stored = {0};
    int found = cl_stored_tile_get(reader, track_id, CL_VIEW_PLOT, level, index, &stored, error);
    if (found > 0 && !add_stored(tile, &stored, level, index))
        found = cl_fail_damaged(error, reader->profile->path);
    cl_buffer_free(&stored);
    return found;
}

/* Reads the row of the tiles' index that the cursor is on. False if it names no tile. */
static bool place_at(const cl_cursor *cursor, int *level, int64_t *index)
{
    int64_t zoom = cursor->values[2];
    *index = cursor->values[3];
    if (zoom < 0 || !cl_tile_exists(CL_MAX_LEVEL - zoom, *index))
        return false;
    *level = (int)(CL_MAX_LEVEL - zoom);
    return true;
}

/* Finds the first of a plot's one or two coarsest tiles. Returns 1, 0 if it has none, or -1. */
static int find_root(cl_reader *reader, int64_t track_id, int *level, int64_t *index,
                     cl_error *error)
{
    cl_cursor *cursor = &reader->cursors[CL_TABLE_TILE_INDEX];
    int64_t key[] = {track_id, CL_VIEW_PLOT};
    int found = cl_cursor_find(cursor, key, CL_COUNT(key), error);
    if (found <= 0)
        return found;
    return place_at(cursor, level, index) ? 1 : cl_fail_damaged(error, reader->profile->path);
}

int cl_plot_places_visit(cl_reader *reader, int64_t track_id, cl_plot_place_visitor *visit,
                         void *context, cl_error *error)
{
    cl_cursor *cursor = &reader->cursors[CL_TABLE_TILE_INDEX];
    int64_t key[] = {track_id, CL_VIEW_PLOT};
    int found = cl_cursor_find(cursor, key, CL_COUNT(key), error);
    for (; found > 0 && memcmp(cursor->values, key, sizeof key) == 0;
         found = cl_cursor_next(cursor, error)) {
        int level;
        int64_t index;
        if (!place_at(cursor, &level, &index))
            return cl_fail_damaged(error, reader->profile->path);
        cl_visit verdict = visit(context, level, index);
        if (verdict)
            return verdict == CL_FAILED ? -1 : 0;
    }
    return found < 0 ? -1 : 0;
}

int cl_plot_stored_read(cl_reader *reader, int64_t track_id, int level, int64_t index,
                        cl_buffer *out, cl_error *error)
{
    int found = cl_stored_tile_get(reader, track_id, CL_VIEW_PLOT, level, index, out, error);
    if (found <= 0)
        return found ? -1 : cl_fail_damaged(error, reader->profile->path);
    return out->failed ? cl_fail_memory(error) : 0;
}

static int load_pixels(cl_reader *reader, int64_t track_id, int level, int64_t index, pixels *tile,
                       cl_error *error)
{
    begin_pixels(tile, level, index);
    int root;
    int64_t first;
    int found = find_root(reader, track_id, &root, &first, error);
    if (found <= 0)
        return found;
    found = 0;
    for (int coarser = level; coarser <= root && !found; coarser++)
        found = add_if_stored(reader, track_id, coarser, index >> (coarser - level), tile, error);
    for (int64_t at = first; level > root && at <= first + 1 && found >= 0; at++) {
        if (at >> (level - root) == index)
            found = add_if_stored(reader, track_id, root, at, tile, error);
    }
    return found < 0 ? -1 : 0;
}

int cl_plot_tile_read(cl_reader *reader, int64_t track_id, int level, int64_t index, cl_buffer *out,
                      cl_error *error)
{
    pixels tile;
    if (load_pixels(reader, track_id, level, index, &tile, error))
        return -1;
    bool empty = true;
    for (size_t i = 0; i < CL_TILE_PIXELS; i++)
        empty &= tile.peaks[i] == 0;
    if (!empty)
        pack_pixels(&tile, out);
    return out->failed ? cl_fail_memory(error) : 0;
}

/* Spreads a pixel over the bins that it overlaps. Its ends are in bins. */
static void spread(double *means, size_t bins, double from, double to, double value)
{
    from = CL_MAX(from, 0);
    to = CL_MIN(to, (double)bins);
    while (from < to) {
        size_t bin = (size_t)from;
        double end = CL_MIN(to, (double)(bin + 1));
        means[bin] += value * (end - from);
        from = end;
    }
}

int cl_plot_means(cl_reader *reader, int64_t track_id, int64_t start, int64_t stop, size_t bins,
                  double *means, cl_error *error)
{
    memset(means, 0, bins * sizeof *means);
    int64_t from = CL_MAX(start, -CL_MAX_TIME);
    int64_t to = CL_MIN(stop, CL_MAX_TIME);
    if (from >= to || !bins)
        return 0;
    double lead = (double)((uint64_t)from - (uint64_t)start);
    double bin_width = (double)((uint64_t)stop - (uint64_t)start) / (double)bins;
    int level = 0;

    /* Few bins get many more pixels each, which makes their edges sharp at no great cost. */
    double widest = bin_width / (double)CL_MAX(4, 1024 / bins);
    while (level < CL_MAX_LEVEL && (double)(INT64_C(2) << level) <= widest)
        level++;
    for (int64_t index = cl_tile_index(level, from); index <= cl_tile_index(level, to - 1);
         index++) {
        pixels tile;
        if (load_pixels(reader, track_id, level, index, &tile, error))
            return -1;
        double width = pixel_width(&tile);
        for (int64_t i = 0; i < CL_TILE_PIXELS; i++) {
            if (tile.areas[i] == 0)
                continue;
            double at = lead + (double)(tile.start + (i << level) - from);
            spread(means, bins, at / bin_width, (at + width) / bin_width, tile.areas[i] / width);
        }
    }
    return 0;
}
