/* The tiles of a site's lanes, which static/offline/lanes.js reads.
 * Neighbouring lanes form a bundle, so that a screen of sparse rows takes few requests. A bundle
 * has a binary tree of blocks. One in which many intervals start holds the server's tiles, and has
 * two children. One with few holds exact tiles, and serves every finer level.
 *
 * - timeline/bundles/NODE has [track, row, level, index] of each one's first lane and first root.
 * - timeline/lanes/TRACK.ROW/LEVEL/INDEX has 1 if exact, and then (track's index, row, size, tile).
 * - That key with ".s" has the stacked tiles, of the lanes that have nesting. */
#include <inttypes.h>

#include "export/site/timeline.h"
#include "schema/tile.h"
#include "schema/tracks.h"

enum {
    /* A lane adds its intervals to a bundle's weight, up to about what a screen can show. */
    LANE_WEIGHT = 1536,
    BUNDLE_WEIGHT = 2 * LANE_WEIGHT,
    BUNDLE_LANES = 256,

    /* The most intervals that start in an exact block. */
    EXACT = 4096,
    EXACT_IN_FIRST_SCREEN = 1024,

    JOB_INTERVALS = 1 << 15,
};

typedef struct {
    int64_t first_lane; /* its id; the others follow */
    int64_t lane_count;
    int64_t weight;
    int64_t start;
    int64_t stop;
} bundle;

typedef struct {
    size_t bundle;
    int level;
    int64_t index;
    bool has_children; /* whether this job makes them, if the block has any */
} place;

typedef CL_VEC(place) places;

typedef struct {
    int first_screen_level; /* the finest */
    CL_VEC(bundle) bundles;
    places first_screen; /* these two are jobs; the first are packed together */
    places others;
    const places *running;
} plan;

/* One bundle, as one thread works on it. */
typedef struct {
    const plan *plan;
    cl_reader *reader;
    cl_lane lanes[BUNDLE_LANES];
    size_t lane_count;
    cl_buffer block;
    cl_buffer tile;
    cl_tile scratch;
    cl_error *error;
} tree;

static int open_tree(tree *lanes, const bundle *of)
{
    for (lanes->lane_count = 0; lanes->lane_count < (size_t)of->lane_count; lanes->lane_count++) {
        int found = cl_lane_by_id(lanes->reader, of->first_lane + (int64_t)lanes->lane_count,
                                  &lanes->lanes[lanes->lane_count], lanes->error);
        if (found <= 0)
            return found ? -1
                         : cl_fail_damaged(lanes->error, cl_reader_profile(lanes->reader)->path);
    }
    return 0;
}

static bool is_in_tile(const cl_lane *lane, place at)
{
    return cl_tile_index(at.level, lane->start) <= at.index &&
           at.index <= cl_tile_index(at.level, lane->stop);
}

/* How many intervals start in a tile, or -1. */
static int64_t count_starts(const tree *lanes, place at)
{
    int64_t count = 0;
    for (const cl_lane *lane = lanes->lanes; lane < lanes->lanes + lanes->lane_count; lane++) {
        int64_t first = 0;
        int64_t end = 0;
        if (is_in_tile(lane, at) &&
            (cl_lane_first_from(lanes->reader, lane, cl_tile_start(at.level, at.index), &first,
                                lanes->error) ||
             cl_lane_first_from(lanes->reader, lane, cl_tile_start(at.level, at.index + 1), &end,
                                lanes->error)))
            return -1;
        count += CL_MAX(end - first, 0);
    }
    return count;
}

static bool is_exact(const plan *all, place at, int64_t starts)
{
    return at.level == 0 ||
           starts <= (at.level >= all->first_screen_level ? EXACT_IN_FIRST_SCREEN : EXACT);
}

static place child_of(place parent, int side)
{
    return (place){parent.bundle, parent.level - 1, 2 * parent.index + side, true};
}

static int read_tile(tree *lanes, const cl_lane *lane, place at, bool exact, cl_view view)
{
    if (exact)
        return cl_tile_read_exact(lanes->reader, lane, view, at.level, at.index, &lanes->scratch,
                                  &lanes->tile, lanes->error);
    return cl_tile_read(lanes->reader, lane, view, at.level, at.index, &lanes->tile, lanes->error);
}

static int add_block(tree *lanes, place at, bool exact, cl_view view, cl_site_batch *batch)
{
    bool is_needed = view == CL_VIEW_FLAT;
    lanes->block.size = 0;
    cl_buffer_add_varint(&lanes->block, exact);
    for (const cl_lane *lane = lanes->lanes; lane < lanes->lanes + lanes->lane_count; lane++) {
        if (view == CL_VIEW_STACKED && lane->depth == 1)
            continue;
        is_needed = true;
        lanes->tile.size = 0;
        if (is_in_tile(lane, at) && read_tile(lanes, lane, at, exact, view))
            return -1;
        if (!lanes->tile.size)
            continue;
        cl_buffer_add_varint(&lanes->block, cl_id_index(lane->track_id));
        cl_buffer_add_varint(&lanes->block, lane->row);
        cl_buffer_add_varint(&lanes->block, lanes->tile.size);
        cl_buffer_add(&lanes->block, lanes->tile.bytes, lanes->tile.size);
    }
    if (!is_needed)
        return 0;
    return cl_site_add(batch, &lanes->block, lanes->error,
                       "timeline/lanes/%" PRId64 ".%" PRIu32 "/%d/%" PRId64 "%s",
                       lanes->lanes[0].track_id, lanes->lanes[0].row, at.level, at.index,
                       view == CL_VIEW_STACKED ? ".s" : "");
}

/* This and plan_tree recurse no deeper than there are levels. */
static int add_tree(tree *lanes, place at, cl_site_batch *batch)
{
    int64_t starts = count_starts(lanes, at);
    bool exact = is_exact(lanes->plan, at, starts);
    if (starts < 0 || add_block(lanes, at, exact, CL_VIEW_FLAT, batch) ||
        add_block(lanes, at, exact, CL_VIEW_STACKED, batch))
        return -1;
    if (exact || !at.has_children)
        return 0;
    return add_tree(lanes, child_of(at, 0), batch) ? -1 : add_tree(lanes, child_of(at, 1), batch);
}

static int run_place(void *context, size_t index, cl_reader *reader, cl_site_batch *batch,
                     cl_error *error)
{
    const plan *all = context;
    place at = all->running->items[index];
    tree lanes = {.plan = all, .reader = reader, .error = error};
    bool failed = open_tree(&lanes, &all->bundles.items[at.bundle]) || add_tree(&lanes, at, batch);
    cl_buffer_free(&lanes.block);
    cl_buffer_free(&lanes.tile);
    cl_tile_free(&lanes.scratch);
    return failed ? -1 : 0;
}

static int plan_tree(plan *all, const tree *lanes, place at)
{
    int64_t starts = count_starts(lanes, at);
    if (starts < 0)
        return -1;
    bool is_first = at.level >= all->first_screen_level;
    at.has_children = is_exact(all, at, starts) || (!is_first && starts <= JOB_INTERVALS);
    if (cl_vec_push(is_first ? &all->first_screen : &all->others, at))
        return cl_fail_memory(lanes->error);
    if (at.has_children)
        return 0;
    return plan_tree(all, lanes, child_of(at, 0)) ? -1 : plan_tree(all, lanes, child_of(at, 1));
}

static place first_root(const plan *all, size_t number)
{
    const bundle *of = &all->bundles.items[number];
    int level = cl_root_level(of->start, of->stop);
    return (place){number, level, cl_tile_index(level, of->start), true};
}

static int plan_trees(plan *all, cl_reader *reader, cl_error *error)
{
    tree lanes = {.plan = all, .reader = reader, .error = error};
    for (size_t i = 0; i < all->bundles.count; i++) {
        const bundle *of = &all->bundles.items[i];
        if (open_tree(&lanes, of))
            return -1;
        for (place at = first_root(all, i); at.index <= cl_tile_index(at.level, of->stop);
             at.index++) {
            if (plan_tree(all, &lanes, at))
                return -1;
        }
    }
    return 0;
}

typedef struct {
    plan *all;
    const cl_profile *profile;
    cl_error *error;
} bundler;

/* The ids of two nodes' lanes are never consecutive. */
static bool has_room_for(const bundle *last, const cl_lane *lane)
{
    return last->first_lane + last->lane_count == lane->id && last->weight < BUNDLE_WEIGHT &&
           last->lane_count < BUNDLE_LANES;
}

static cl_visit add_to_bundle(void *context, const cl_lane *lane)
{
    const bundler *making = context;
    plan *all = making->all;
    if (lane->start < -CL_MAX_TIME || lane->stop < lane->start || lane->stop > CL_MAX_TIME)
        return cl_fail_damaged(making->error, making->profile->path);
    bool joins = all->bundles.count && has_room_for(cl_vec_last(&all->bundles), lane);
    if (!joins && cl_vec_push(&all->bundles, (bundle){lane->id, 0, 0, lane->start, lane->stop}))
        return cl_fail_memory(making->error);
    bundle *into = cl_vec_last(&all->bundles);
    into->lane_count++;
    into->weight += CL_MIN(lane->count, LANE_WEIGHT);
    into->start = CL_MIN(into->start, lane->start);
    into->stop = CL_MAX(into->stop, lane->stop);
    return CL_CONTINUE;
}

/* One job lists the bundles of all nodes, as that takes a few bytes for each. */
static int list_bundles(void *context, size_t index, cl_reader *reader, cl_site_batch *batch,
                        cl_error *error)
{
    (void)index;
    const plan *all = context;
    cl_buffer list = {0};
    int status = 0;
    for (size_t i = 0; i < all->bundles.count && !status; i++) {
        const bundle *of = &all->bundles.items[i];
        int64_t node = cl_id_node(of->first_lane);
        place root = first_root(all, i);
        cl_lane lane = {0};
        status = cl_lane_by_id(reader, of->first_lane, &lane, error) < 0 ? -1 : 0;
        cl_buffer_printf(&list, "%s[%" PRId64 ",%" PRIu32 ",%d,%" PRId64 "]", list.size ? "," : "[",
                         lane.track_id, lane.row, root.level, root.index);
        if (status || (i + 1 < all->bundles.count && cl_id_node(of[1].first_lane) == node))
            continue;
        cl_buffer_add_text(&list, "]");
        status = cl_site_add(batch, &list, error, "timeline/bundles/%" PRId64, node);
    }
    cl_buffer_free(&list);
    return status;
}

static int run_places(cl_site *site, plan *all, const places *jobs, cl_error *error)
{
    all->running = jobs;
    return cl_site_run(site, jobs->count, run_place, all, error);
}

int cl_site_add_lanes(cl_site *site, cl_error *error)
{
    plan all = {.first_screen_level = cl_site_first_screen_level(site)};
    bundler making = {&all, site->profile, error};
    bool failed = cl_lanes_visit(site->reader, add_to_bundle, &making, error) ||
                  plan_trees(&all, site->reader, error) ||
                  cl_site_run(site, 1, list_bundles, &all, error) ||
                  run_places(site, &all, &all.first_screen, error) ||
                  run_places(site, &all, &all.others, error);
    cl_vec_free(&all.bundles);
    cl_vec_free(&all.first_screen);
    cl_vec_free(&all.others);
    return failed ? -1 : 0;
}
