/* Which tracks a cut keeps, and which intervals on them. */
#include <inttypes.h>
#include <string.h>

#include "export/cut_steps.h"
#include "schema/sql.h"
#include "schema/tile.h"
#include "schema/tracks.h"

typedef struct {
    int64_t source_id;
    uint32_t index; /* of it or of its nearest kept ancestor; 0 if there is none */
    uint32_t depth;
} open_interval;

typedef struct {
    cl_cut *cut;
    cl_cut_node *node;
    int64_t start; /* the window, in the node's stored time */
    int64_t stop;
    cl_lane lane; /* the one being made */
    open_interval open[CL_MAX_DEPTH];
    size_t open_count;
} selection;

static bool keeps_node(const cl_cut_options *options, int64_t node)
{
    for (size_t i = 0; i < options->node_count; i++) {
        if (options->nodes[i] == node)
            return true;
    }
    return !options->node_count;
}

int cl_cut_list_tracks(cl_reader *source, const cl_cut_options *options, cl_map *tracks,
                       cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(source);
    for (size_t i = 0; i < options->node_count; i++) {
        if (!cl_profile_node(profile, options->nodes[i]))
            return cl_fail(error, "%s has no node %" PRId64, options->name, options->nodes[i]);
    }
    const cl_scope *region = &options->region;
    size_t count = region->track_count ? region->track_count : profile->node_count;
    for (size_t i = 0; i < count; i++) {
        int64_t id = region->track_count ? region->tracks[i] : cl_id(profile->nodes[i].node, 1);
        if (keeps_node(options, cl_id_node(id)) && cl_tracks_add_tree(source, id, tracks, error))
            return -1;
    }
    return 0;
}

static cl_plot_sort plot_sort_of(const char *kind)
{
    if (strcmp(kind, "counter") == 0)
        return CL_PLOT_VALUE;
    if (strcmp(kind, "memory") == 0)
        return CL_PLOT_BYTES;
    bool counts = strcmp(kind, "processor") == 0 || strcmp(kind, "device") == 0;
    return counts ? CL_PLOT_BUSY_TRACKS : CL_PLOT_ANY_BUSY;
}

/* Children come first, so that `wanted` has gained a parent by the time that it is read. */
static int list_tracks(cl_cut *cut, cl_map *wanted)
{
    sqlite3_stmt *row = cl_reader_statement(
        cut->reader, "SELECT id, parent_id, kind, capacity FROM tracks ORDER BY id DESC",
        cut->error);
    int found = row ? 1 : -1;
    while (found > 0 && (found = cl_reader_step(cut->reader, row, cut->error)) > 0) {
        cl_cut_track track = {
            .id = sqlite3_column_int64(row, 0),
            .parent_id = sqlite3_column_int64(row, 1),
            .sort = plot_sort_of(cl_sql_text(row, 2)),
            .is_group = strcmp(cl_sql_text(row, 2), "group") == 0,
            .capacity = CL_MAX(sqlite3_column_int64(row, 3), 0),
        };
        const cl_node *source = cl_profile_node(cut->profile, cl_id_node(track.id));
        if (!source || !cl_map_get(wanted, (uint64_t)track.id)) {
            cut->lacks_tracks = true;
            continue;
        }
        if (cl_map_put(wanted, (uint64_t)track.parent_id, 1) ||
            cl_vec_push(&cut->nodes[source - cut->profile->nodes].tracks, track))
            return cl_fail_memory(cut->error);
    }
    return found;
}

static int select_tracks(cl_cut *cut)
{
    cl_map wanted = {0};
    int status = cl_cut_list_tracks(cut->reader, cut->options, &wanted, cut->error);
    if (!status)
        status = list_tracks(cut, &wanted);
    cl_map_free(&wanted);
    for (cl_cut_node *node = cut->nodes; node < cut->nodes + cut->profile->node_count; node++) {
        for (size_t low = 0, high = node->tracks.count; low + 1 < high; low++, high--) {
            cl_cut_track first = node->tracks.items[low];
            node->tracks.items[low] = node->tracks.items[high - 1];
            node->tracks.items[high - 1] = first;
        }
    }
    return status;
}

static int keep_clipped(selection *at, cl_interval interval, open_interval *open)
{
    at->cut->clipped_count += interval.start < at->start || interval.stop > at->stop;
    interval.start = CL_MAX(interval.start, at->start);
    interval.stop = CL_MIN(interval.stop, at->stop);
    interval.parent = open->index;
    if (cl_cut_keep(at->cut, at->node, &interval))
        return -1;
    open->index = cl_id_index(interval.id);
    open->depth++;
    if (!at->lane.count++) {
        at->lane.first_id = interval.id;
        at->lane.start = at->lane.stop = interval.start;
    }
    at->lane.stop = CL_MAX(at->lane.stop, interval.stop);
    at->lane.depth = CL_MAX(at->lane.depth, open->depth);
    return 0;
}

static cl_visit select_interval(void *context, const cl_interval *interval)
{
    selection *at = context;
    if (interval->start >= at->stop)
        return CL_STOP;
    if (interval->start < at->start && interval->stop <= at->start)
        return CL_CONTINUE;
    while (at->open_count &&
           cl_id_index(at->open[at->open_count - 1].source_id) != interval->parent)
        at->open_count--;
    if (at->open_count == CL_MAX_DEPTH)
        return CL_CONTINUE;
    open_interval open = at->open_count ? at->open[at->open_count - 1] : (open_interval){0};
    open.source_id = interval->id;
    bool is_orphan = interval->parent && !open.index;
    if (!is_orphan && !cl_cut_drops_call(at->cut, interval) && keep_clipped(at, *interval, &open))
        return CL_FAILED;
    at->open[at->open_count++] = open;
    return CL_CONTINUE;
}

/* Whatever reaches into the window from before it is `id` or one of its ancestors. */
static int select_open(selection *at, int64_t id)
{
    CL_VEC(cl_interval) chain = {0};
    int status = 0;
    while (cl_id_index(id) && !status && chain.count < CL_MAX_DEPTH) {
        cl_interval interval = {0};
        status = cl_interval_need(at->cut->reader, id, &interval, at->cut->error);
        if (!status && cl_vec_push(&chain, interval))
            status = cl_fail_memory(at->cut->error);
        id = cl_id(cl_id_node(id), interval.parent);
    }
    for (size_t i = chain.count; i && !status; i--)
        status = select_interval(at, &chain.items[i - 1]) == CL_FAILED ? -1 : 0;
    cl_vec_free(&chain);
    return status;
}

static int select_lane(selection *at, cl_cut_track *track, const cl_lane *source)
{
    cl_cut *cut = at->cut;
    at->open_count = 0;
    at->lane = (cl_lane){
        .id = cl_id(cl_id_node(track->id), (uint32_t)at->node->lanes.count + 1),
        .track_id = track->id,
        .row = (uint32_t)track->rows,
    };
    int64_t first = 0;
    if (cl_lane_first_from(cut->reader, source, at->start, &first, cut->error) ||
        (first > source->first_id && select_open(at, first - 1)) ||
        cl_intervals_visit(cut->reader, first, source->first_id + source->count - 1,
                           select_interval, at, cut->error))
        return -1;
    if (!at->lane.count)
        return 0;
    track->rows++;
    track->count += at->lane.count;
    return cl_vec_push(&at->node->lanes, at->lane) ? cl_fail_memory(cut->error) : 0;
}

/* A node's track comes first, and a group's tracks follow it. */
static void sum_counts(cl_cut_node *node)
{
    cl_cut_track *group = NULL;
    for (size_t i = 1; i < node->tracks.count; i++) {
        cl_cut_track *track = &node->tracks.items[i];
        node->tracks.items[0].count += track->count;
        if (track->is_group)
            group = track;
        else if (group && group->id == track->parent_id)
            group->count += track->count;
    }
}

typedef int lane_action(selection *at, cl_cut_track *track, const cl_lane *source);

static int64_t stored_time(const cl_cut_node *node, int64_t shown)
{
    return CL_MAX(CL_MIN(shown, 4 * CL_MAX_TIME), -4 * CL_MAX_TIME) - node->source->offset;
}

static int visit_lanes(selection *at, lane_action *act)
{
    cl_cut *cut = at->cut;
    for (cl_cut_node *node = cut->nodes; node < cut->nodes + cut->profile->node_count; node++) {
        at->node = node;
        at->start = stored_time(node, cut->options->region.start);
        at->stop = stored_time(node, cut->options->region.stop);
        for (size_t i = 0; i < node->tracks.count; i++) {
            cl_cut_track *track = &node->tracks.items[i];
            track->first_lane = node->lanes.count;
            cl_lane lane;
            int found;
            for (int64_t row = 0;
                 (found = cl_lane_get(cut->reader, track->id, row, &lane, cut->error)) > 0; row++) {
                if (act(at, track, &lane))
                    return -1;
            }
            if (found < 0)
                return -1;
        }
        node->tracked_count = node->intervals.count;
    }
    return 0;
}

/* Adds to the count of `at->lane`, from two searches. */
static int count_lane(selection *at, cl_cut_track *track, const cl_lane *source)
{
    (void)track;
    int64_t first = 0;
    int64_t end = 0;
    if (cl_lane_first_from(at->cut->reader, source, at->start, &first, at->cut->error) ||
        cl_lane_first_from(at->cut->reader, source, at->stop, &end, at->cut->error))
        return -1;
    at->lane.count += end - first;
    return 0;
}

/* Halves the window until few enough intervals start in it, and suggests that one. */
static int check_size(const cl_cut *cut)
{
    int64_t most = (int64_t)cut->options->most_intervals;
    cl_cut_options options = *cut->options;
    cl_cut trial = *cut;
    trial.options = &options;
    selection at = {.cut = &trial};
    if (visit_lanes(&at, count_lane))
        return -1;
    int64_t count = at.lane.count;
    if (count <= most)
        return 0;
    cl_scope *window = &options.region;
    window->start = CL_MAX(window->start, CL_MAX(cut->profile->start, 0));
    window->stop = CL_MIN(window->stop, cut->profile->stop);
    while (at.lane.count > most && window->stop > window->start + 1) {
        window->stop = window->start + (window->stop - window->start) / 2;
        at.lane.count = 0;
        if (visit_lanes(&at, count_lane))
            return -1;
    }
    return cl_fail(cut->error,
                   "%s: %" PRId64 " intervals are too many for this format, which holds %" PRId64
                   "; choose fewer tracks or a window, such as --start %" PRId64
                   "ns --stop %" PRId64 "ns",
                   options.name, count, most, window->start, window->stop);
}

int cl_cut_select(cl_cut *cut)
{
    selection at = {.cut = cut};
    if (select_tracks(cut) || (cut->options->most_intervals && check_size(cut)) ||
        visit_lanes(&at, select_lane))
        return -1;
    for (size_t i = 0; i < cut->profile->node_count; i++)
        sum_counts(&cut->nodes[i]);
    if (!cut->indexes.count)
        return cl_fail(cut->error, "%s: nothing ran in that window on those tracks",
                       cut->options->name);
    return 0;
}
