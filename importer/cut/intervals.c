/* The intervals that a cut keeps on its tracks. */
#include <assert.h>
#include <inttypes.h>

#include "analysis/memory/memory.h"
#include "base/text.h"
#include "importer/cut/steps.h"
#include "schema/tile.h"

static int first_from(cl_reader *source, const cl_lane *lane, int64_t shown, int64_t *id,
                      cl_error *error)
{
    int64_t time = cl_cut_stored_time(cl_reader_profile(source), lane->id, shown);
    return cl_lane_first_from(source, lane, time, id, error);
}

/* What reaches into the window from before it is the last interval to start before it, or an
 * ancestor of that. They are listed from the innermost out. */
static int list_reaching(cl_reader *source, int64_t id, int64_t start, int64_t *ids, size_t *count,
                         cl_error *error)
{
    for (size_t depth = 0; cl_id_index(id) && depth < CL_MAX_DEPTH; depth++) {
        cl_interval interval;
        if (cl_interval_need(source, id, &interval, error))
            return -1;
        if (interval.stop > start)
            ids[(*count)++] = id;
        id = cl_id(cl_id_node(id), interval.parent);
    }
    return 0;
}

int cl_cut_visit_lane(cl_reader *source, const cl_scope *window, const cl_lane *lane,
                      cl_interval_visitor *visit, void *context, cl_error *error)
{
    int64_t start = cl_cut_stored_time(cl_reader_profile(source), lane->id, window->start);
    int64_t reaching[CL_MAX_DEPTH];
    size_t count = 0;
    int64_t next;
    int64_t end;
    if (window->start > window->stop)
        return 0;
    if (first_from(source, lane, window->start, &next, error) ||
        first_from(source, lane, window->stop, &end, error) ||
        (next > lane->first_id && list_reaching(source, next - 1, start, reaching, &count, error)))
        return -1;
    cl_visit verdict = CL_CONTINUE;
    while ((count || next < end) && verdict == CL_CONTINUE) {
        cl_interval interval;
        if (cl_interval_need(source, count ? reaching[--count] : next++, &interval, error))
            return -1;
        verdict = visit(context, &interval);
    }
    return verdict == CL_FAILED ? -1 : 0;
}

/* An interval of the source that the next ones may be nested in. */
typedef struct {
    uint32_t source_index;
    uint32_t item; /* its own or, if it is dropped, its nearest kept ancestor's; or 0 */
} enclosing;

typedef struct {
    cl_cut *cut;
    cl_part *part;
    uint32_t track;
    int64_t earliest; /* at which the next interval may start, in stored time */
    int64_t stop;     /* of the window */
    enclosing open[CL_MAX_DEPTH];
    size_t open_count;
    uint32_t recent_styles[256]; /* by hash */
} lane_cut;

/* Only in an edited file does an interval overlap a sibling or outlast its parent. The builder
 * relies on neither happening, so those are clipped too. */
static void clip(lane_cut *lane, cl_interval *interval, uint32_t parent)
{
    int64_t latest = parent ? lane->part->items.items[parent].stop : lane->stop;
    int64_t start = CL_MIN(CL_MAX(interval->start, lane->earliest), latest);
    int64_t stop = CL_MAX(CL_MIN(interval->stop, latest), start);
    lane->cut->clipped_count += start != interval->start || stop != interval->stop;
    lane->earliest = interval->start = start;
    interval->stop = stop;
}

/* In many traces each interval has attributes of its own. A set of all styles, as cl_part_style
 * keeps, would then take more memory than the intervals, so only recent styles are shared. */
static uint32_t style_of(lane_cut *lane, cl_style style)
{
    cl_part *part = lane->part;
    uint64_t hash = cl_mix((uint64_t)style.name << 32 | style.attributes);
    uint32_t *recent = &lane->recent_styles[hash % CL_COUNT(lane->recent_styles)];
    if (!*recent || memcmp(&part->styles.items[*recent], &style, sizeof style) != 0) {
        part->failed |= cl_vec_push(&part->styles, style) != 0;
        *recent = (uint32_t)part->styles.count - 1;
    }
    return *recent;
}

/* Returns the new item, or 0 on failure. */
static uint32_t add_item(lane_cut *lane, cl_interval interval, uint32_t parent)
{
    cl_cut *cut = lane->cut;
    cl_part *part = lane->part;
    int64_t bytes = 0;
    if (cl_cut_keep(cut, part, &interval, (uint32_t)part->items.count) ||
        (part->tracks.items[lane->track].kind == CL_TRACK_MEMORY &&
         cl_size_get(cut->reader, &interval, &bytes, cut->error) < 0))
        return 0;
    bytes = bytes > 0 && bytes <= CL_MAX_ITEM_BYTES ? bytes : 0;
    uint32_t style = style_of(
        lane, (cl_style){bytes, interval.kind, lane->track, interval.name, interval.attributes});
    clip(lane, &interval, parent);
    interval.parent = parent;
    uint32_t item = cl_part_add_ready_made(part, style, &interval);
    if (!part->failed)
        return item;
    cl_error_set_memory(cut->error);
    return 0;
}

static void close_innermost(lane_cut *lane)
{
    uint32_t item = lane->open[--lane->open_count].item;
    bool was_kept = item != (lane->open_count ? lane->open[lane->open_count - 1].item : 0);
    if (was_kept)
        lane->earliest = lane->part->items.items[item].stop;
}

static cl_visit add_interval(void *context, const cl_interval *interval)
{
    lane_cut *lane = context;
    while (lane->open_count && lane->open[lane->open_count - 1].source_index != interval->parent)
        close_innermost(lane);
    if (lane->open_count == CL_MAX_DEPTH)
        return CL_CONTINUE;
    uint32_t item = lane->open_count ? lane->open[lane->open_count - 1].item : 0;
    bool is_orphan = interval->parent && !item;
    if (!is_orphan && !cl_cut_drops_call(lane->cut->options, interval)) {
        item = add_item(lane, *interval, item);
        if (!item)
            return CL_FAILED;
    }
    lane->open[lane->open_count++] = (enclosing){cl_id_index(interval->id), item};
    return CL_CONTINUE;
}

/* How many intervals start in the window, from two searches in each lane. -1 on failure. */
static int64_t count_starts(const cl_cut *cut, const cl_scope *window)
{
    int64_t count = 0;
    for (size_t i = 0; i < cut->lanes.count; i++) {
        const cl_lane *lane = &cut->lanes.items[i].lane;
        int64_t first;
        int64_t end;
        if (first_from(cut->reader, lane, window->start, &first, cut->error) ||
            first_from(cut->reader, lane, window->stop, &end, cut->error))
            return -1;
        count += CL_MAX(end - first, 0);
    }
    return count;
}

/* Halves the window until few enough intervals start in it, and suggests that one. */
static int check_size(const cl_cut *cut)
{
    int64_t most = (int64_t)cut->options->most_intervals;
    cl_scope window = cut->options->scope;
    int64_t count = count_starts(cut, &window);
    if (count <= most)
        return count < 0 ? -1 : 0;
    window = cl_scope_clamp(&window, CL_MAX(cut->profile->start, 0), cut->profile->stop);
    for (int64_t left = count; left > most && window.stop > window.start + 1;) {
        window.stop = window.start + (window.stop - window.start) / 2;
        left = count_starts(cut, &window);
        if (left < 0)
            return -1;
    }
    return cl_fail_as(cut->error, CL_BAD_PARAMETER,
                      "%s: %" PRId64 " intervals are too many for this format, which holds %" PRId64
                      "; choose fewer tracks or a window, such as --start %" PRId64
                      "ns --stop %" PRId64 "ns",
                      cut->options->name, count, most, window.start, window.stop);
}

/* This waits until all are kept, since what an interval waited behind may be on a later row. */
static void renumber_previous(const cl_cut *cut, cl_part *part)
{
    uint32_t *previous = part->ready_made.previous.items;
    for (size_t item = 1; item < part->items.count; item++) {
        if (previous[item])
            previous[item] = cl_id_index(cl_cut_id(cut, cl_id(part->node, previous[item])));
    }
}

int cl_cut_intervals(cl_cut *cut)
{
    const cl_scope *window = &cut->options->scope;
    if (cut->options->most_intervals && check_size(cut))
        return -1;
    for (size_t i = 0; i < cut->lanes.count; i++) {
        const cl_lane *source = &cut->lanes.items[i].lane;
        lane_cut lane = {
            .cut = cut,
            .part = cl_cut_part(cut, source->id),
            .track = cut->lanes.items[i].track,
            .earliest = cl_cut_stored_time(cut->profile, source->id, window->start),
            .stop = cl_cut_stored_time(cut->profile, source->id, window->stop),
        };
        assert(lane.part); /* lanes are listed only for nodes that are kept */
        if (cl_cut_visit_lane(cut->reader, window, source, add_interval, &lane, cut->error))
            return -1;
    }
    if (!cut->kept.count)
        return cl_fail_as(
            cut->error, CL_BAD_PARAMETER,
            "%s: nothing ran in that window%s; the run lasts from %s to %s", cut->options->name,
            cut->options->scope.track_count ? " on those tracks" : "",
            cl_duration_text(cut->profile->start).text, cl_duration_text(cut->profile->stop).text);
    for (size_t i = 0; i < cut->build.node_count; i++)
        renumber_previous(cut, &cut->build.nodes[i].part);
    return 0;
}
