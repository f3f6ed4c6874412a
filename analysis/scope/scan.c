#include "analysis/scope/scan.h"

#include <assert.h>
#include <stdlib.h>

#include "base/workers.h"
#include "schema/tile.h"
#include "schema/tracks.h"

enum { PROGRESS_STEP = 8192, WORTH_A_THREAD = 20000 };

typedef struct {
    const cl_profile *profile;
    const cl_scan_visitor *visitor;
    cl_progress *progress;
    cl_scope scope;
    cl_map tracks; /* those that the scope names, and all beneath them */
    CL_VEC(cl_lane) lanes;
    int64_t interval_count;
    atomic_size_t next_lane;
    cl_error *error; /* while the lanes are listed */
} scanning;

typedef struct {
    scanning *scan;
    cl_scanner scanner;
    const cl_lane *lane;
    int64_t offset;
    int64_t uncounted; /* intervals not yet added to the progress */
    int64_t counted;
    cl_visit verdict;
    uint32_t depth;
    cl_scanned open[CL_MAX_DEPTH];
} lane_scan;

static void close_innermost(lane_scan *at)
{
    assert(at->depth > 0);
    cl_scanned *closing = &at->open[--at->depth];
    if (cl_kind_is_wait(closing->interval.kind)) {
        closing->blocked = closing->interval.kind == CL_KIND_BLOCKED ? closing->length : 0;
        closing->ready = closing->length - closing->blocked;
    }
    if (at->depth) {
        cl_scanned *parent = closing - 1;
        parent->self -= CL_MIN(closing->length, parent->self);
        parent->blocked = CL_MIN(parent->blocked + closing->blocked, parent->length);
        parent->ready = CL_MIN(parent->ready + closing->ready, parent->length);
    }
    if (at->scan->visitor->leave && !at->verdict)
        at->verdict = at->scan->visitor->leave(&at->scanner, closing);
}

static cl_visit count_interval(lane_scan *at)
{
    if (++at->uncounted < PROGRESS_STEP)
        return CL_CONTINUE;
    cl_progress_add(at->scan->progress, at->uncounted);
    at->counted += at->uncounted;
    at->uncounted = 0;
    if (cl_progress_check(at->scan->progress, at->scanner.error))
        return -1;
    return CL_CONTINUE;
}

static cl_visit open_interval(void *context, const cl_interval *stored)
{
    lane_scan *at = context;
    const scanning *scan = at->scan;
    int64_t start = stored->start + at->offset;
    int64_t stop = stored->stop + at->offset;
    if (start >= scan->scope.stop)
        return CL_STOP;
    if (!cl_scope_holds_time(&scan->scope, start, stop))
        return CL_CONTINUE;
    while (at->depth && (cl_id_index(at->open[at->depth - 1].interval.id) != stored->parent ||
                         at->depth == CL_MAX_DEPTH))
        close_innermost(at);
    cl_scanned *opened = &at->open[at->depth];
    int64_t length = cl_scope_overlap(&scan->scope, start, stop);
    *opened = (cl_scanned){
        *stored, at->depth ? opened - 1 : NULL, at->lane, at->depth, length, .self = length};
    at->depth++;
    opened->interval.start = start;
    opened->interval.stop = stop;
    opened->interval.created += stored->created == CL_NO_TIME ? 0 : at->offset;
    opened->interval.ready += stored->ready == CL_NO_TIME ? 0 : at->offset;
    if (scan->visitor->enter && !at->verdict)
        at->verdict = scan->visitor->enter(&at->scanner, opened);
    if (!at->verdict)
        at->verdict = count_interval(at);
    return at->verdict;
}

/* Opens an interval and its ancestors. Whatever is running at the window's start is the last
 * interval that began before it, or an ancestor of that one. */
static int open_ancestry(lane_scan *at, cl_reader *reader, int64_t id)
{
    cl_interval chain[CL_MAX_DEPTH];
    size_t count = 0;
    for (uint32_t index = cl_id_index(id); index && count < CL_MAX_DEPTH;) {
        if (cl_interval_need(reader, cl_id(cl_id_node(id), index), &chain[count],
                             at->scanner.error))
            return -1;
        index = chain[count++].parent;
    }
    while (count && !at->verdict)
        open_interval(at, &chain[--count]);
    return at->verdict == CL_FAILED ? -1 : 0;
}

static int scan_lane(lane_scan *at, cl_reader *reader, const cl_lane *lane)
{
    cl_error *error = at->scanner.error;
    at->lane = lane;
    at->offset = cl_profile_offset(at->scan->profile, lane->id);
    at->counted = at->uncounted = 0;
    at->verdict = CL_CONTINUE;
    int64_t first;
    if (cl_lane_first_from(reader, lane, at->scan->scope.start - at->offset, &first, error) ||
        (first > lane->first_id && open_ancestry(at, reader, first - 1)) ||
        (!at->verdict && cl_intervals_visit(reader, first, lane->first_id + lane->count - 1,
                                            open_interval, at, error)))
        return -1;
    while (at->depth)
        close_innermost(at);
    cl_progress_add(at->scan->progress, lane->count - at->counted);
    if (cl_progress_check(at->scan->progress, error))
        return -1;
    return at->verdict == CL_FAILED ? -1 : 0;
}

static int run_scanner(void *context, size_t number, cl_error *error)
{
    scanning *scan = context;
    if (scan->next_lane >= scan->lanes.count)
        return 0;
    lane_scan *at = malloc(sizeof *at);
    if (!at)
        return cl_fail_memory(error);
    at->scan = scan;
    at->scanner = (cl_scanner){scan->visitor->contexts[number], NULL, error};
    at->depth = 0;
    cl_reader *reader = NULL;
    int status = cl_reader_open(scan->profile, &reader, error) ||
                 cl_reader_open(scan->profile, &at->scanner.reader, error);
    for (size_t lane; !status && (lane = scan->next_lane++) < scan->lanes.count;)
        status = scan_lane(at, reader, &scan->lanes.items[lane]);
    scan->next_lane = scan->lanes.count;
    cl_reader_close(reader);
    cl_reader_close(at->scanner.reader);
    free(at);
    return status ? -1 : 0;
}

static cl_visit add_lane(void *context, const cl_lane *lane)
{
    scanning *scan = context;
    int64_t offset = cl_profile_offset(scan->profile, lane->id);
    if (!cl_scope_holds_node(&scan->scope, cl_id_node(lane->id)) ||
        (scan->scope.track_count && !cl_map_get(&scan->tracks, (uint64_t)lane->track_id)) ||
        lane->start + offset >= scan->scope.stop || lane->stop + offset < scan->scope.start)
        return CL_CONTINUE;
    scan->interval_count += lane->count;
    return cl_vec_push(&scan->lanes, *lane) ? cl_fail_memory(scan->error) : CL_CONTINUE;
}

static int scan_with(size_t scanners, cl_reader *reader, const cl_scope *scope,
                     const cl_scan_visitor *visitor, cl_progress *progress, cl_error *error)
{
    scanning scan = {
        .profile = cl_reader_profile(reader),
        .visitor = visitor,
        .progress = progress,
        /* No time lies further out, and a clock's offset can be added without overflow. */
        .scope = cl_scope_clamp(scope, -4 * CL_MAX_TIME, 4 * CL_MAX_TIME),
        .error = error,
    };
    int status = 0;
    for (size_t i = 0; i < scope->track_count && !status; i++)
        status = cl_tracks_add_tree(reader, scope->tracks[i], &scan.tracks, error);
    if (!status && scan.scope.start < scan.scope.stop)
        status = cl_lanes_visit(reader, add_lane, &scan, error);
    if (!status) {
        bool is_shared = scanners > 1 && scan.interval_count >= WORTH_A_THREAD;
        cl_progress_begin(progress, scan.interval_count);
        /* A lone scanner takes every lane, and shares the caller's error with its visitor. */
        status = is_shared
                     ? cl_parallel_for(cl_shared_workers(), scanners, run_scanner, &scan, error)
                     : run_scanner(&scan, 0, error);
    }
    cl_map_free(&scan.tracks);
    cl_vec_free(&scan.lanes);
    return status;
}

int cl_scan(cl_reader *reader, const cl_scope *scope, const cl_scan_visitor *visitor,
            cl_progress *progress, cl_error *error)
{
    return scan_with(CL_SCANNERS, reader, scope, visitor, progress, error);
}

int cl_scan_in_order(cl_reader *reader, const cl_scope *scope, const cl_scan_visitor *visitor,
                     cl_progress *progress, cl_error *error)
{
    return scan_with(1, reader, scope, visitor, progress, error);
}
