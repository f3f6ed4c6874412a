#include "analysis/what_if/moving/loops.h"

#include <string.h>

#include "schema/metadata.h"

/* The last chunk lasted at least as long as its thread outlasted the first to finish, and is taken
 * to be so many times that. A guided loop ends with tiny chunks, so there it is an early, large
 * one. */
enum { LAST_CHUNK = 2, LAST_GUIDED_CHUNK = 8 };

cl_loop_schedule cl_loop_schedule_of(cl_graph *graph, cl_vertex_slot slot)
{
    if (!cl_vertex_has_role(graph, slot, CL_TRAIT_SHARED_LOOP) || graph->failed)
        return CL_LOOP_FIXED;
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    cl_datum schedule;
    int found = cl_attribute_get(graph->reader, cl_id(cl_id_node(vertex->id), vertex->attributes),
                                 "schedule", &schedule, &graph->error);
    graph->failed = found < 0;
    if (found <= 0)
        return CL_LOOP_UNKNOWN;
    if (strcmp(schedule.text, "static") == 0)
        return CL_LOOP_FIXED;
    return strcmp(schedule.text, "guided") == 0 ? CL_LOOP_GUIDED : CL_LOOP_DYNAMIC;
}

static cl_length sum(cl_length a, cl_length b)
{
    return (cl_length){cl_bounded_time(a.recorded + b.recorded),
                       cl_bounded_time(a.change + b.change)};
}

/* A stretch of one part of a loop. */
typedef struct {
    uint32_t part;
    int64_t start;
    int64_t stop;
} stretch;

cl_length cl_work_until(cl_changes *changes, cl_vertex_slot outer, int64_t time)
{
    cl_graph *graph = changes->graph;
    const cl_vertex *vertex = cl_vertex_at(graph, outer);
    time = CL_MIN(time, vertex->stop);
    cl_length work = {.recorded = CL_MAX(time - vertex->start, 0)};
    for (cl_vertex_slot slot = outer; work.recorded && cl_graph_rest(graph); slot++) {
        const cl_vertex *next = cl_vertex_at(graph, slot + 1);
        bool is_last = !next->parent || next->start >= time;
        cl_point end = {is_last ? time : next->start, slot};
        work.change = cl_bounded_time(work.change + cl_change_of_running(changes, end).likely);
        if (is_last)
            break;
    }
    return work;
}

static cl_loop_piece measure_piece(const cl_loops *loops, const cl_loop *loop, cl_changes *changes,
                                   stretch whole)
{
    cl_loop_piece piece = {.part = whole.part};
    for (uint32_t part = loop->first_part; part && whole.part;
         part = loops->parts.items[part].next) {
        cl_vertex_slot slot = loops->parts.items[part].slot;
        cl_length before = cl_work_until(changes, slot, whole.start);
        piece.before = sum(piece.before, before);
        if (part == whole.part)
            piece.length = sum(cl_work_until(changes, slot, whole.stop),
                               (cl_length){-before.recorded, -before.change});
    }
    return piece;
}

/* What a look at every part finds. Where there is a longest, it is so with the changes. */
typedef struct {
    int64_t first_stop;
    stretch last_part;
    stretch longest_inside;
    int64_t longest_inside_length;
} survey;

/* An interval inside a loop lies within one iteration, so it cannot be split. */
static void survey_inside(survey *found, cl_changes *changes, uint32_t part, cl_vertex_slot outer)
{
    cl_graph *graph = changes->graph;
    int64_t stop = cl_vertex_at(graph, outer)->stop;
    for (cl_vertex_slot slot = outer + 1; cl_graph_rest(graph); slot++) {
        cl_vertex inner = *cl_vertex_at(graph, slot);
        if (!inner.parent || inner.start >= stop)
            return;
        if (inner.parent != outer)
            continue;
        int64_t length = cl_length_of(cl_work_until(changes, slot, inner.stop), true);
        if (length > found->longest_inside_length) {
            found->longest_inside = (stretch){part, inner.start, inner.stop};
            found->longest_inside_length = length;
        }
    }
}

static stretch last_chunk(const survey *found, int64_t times)
{
    stretch chunk = found->last_part;
    chunk.start = CL_MAX(chunk.start, chunk.stop - times * (chunk.stop - found->first_stop));
    return chunk;
}

void cl_loop_measure(cl_loops *loops, cl_loop *loop, cl_changes *changes)
{
    assert(loop->first_part);
    survey found = {.first_stop = INT64_MAX};
    for (uint32_t part = loop->first_part; part; part = loops->parts.items[part].next) {
        cl_vertex_slot slot = loops->parts.items[part].slot;
        const cl_vertex *vertex = cl_vertex_at(changes->graph, slot);
        stretch whole = {part, vertex->start, vertex->stop};
        loop->work = sum(loop->work, cl_work_until(changes, slot, whole.stop));
        found.first_stop = CL_MIN(found.first_stop, whole.stop);
        if (!found.last_part.part || whole.stop > found.last_part.stop)
            found.last_part = whole;
        survey_inside(&found, changes, part, slot);
    }
    int64_t times = loop->schedule == CL_LOOP_GUIDED ? LAST_GUIDED_CHUNK : LAST_CHUNK;
    const stretch wholes[CL_LOOP_PIECES] = {found.longest_inside, last_chunk(&found, times)};
    for (size_t i = 0; i < CL_LOOP_PIECES; i++)
        loop->pieces[i] = measure_piece(loops, loop, changes, wholes[i]);
}

/* When threads that arrive at these times, in order, have done so much work between them. One part
 * may be left out. */
static int64_t time_when_done(const cl_pairs *arrivals, int64_t work, uint32_t left_out)
{
    int64_t time = arrivals->items[0].key;
    int64_t threads = 0;
    work = CL_MAX(work, 0);
    for (size_t i = 0; i < arrivals->count; i++) {
        int64_t wait = arrivals->items[i].key - time;
        if (arrivals->items[i].value == left_out)
            continue;
        if (threads && wait > work / threads)
            break;
        work -= wait * threads++;
        time += wait;
    }
    return cl_bounded_time(time + work / CL_MAX(threads, 1));
}

int cl_loop_share(cl_loops *loops, const cl_loop *loop, bool is_changed, cl_pairs *scratch)
{
    assert(loop->first_part);
    cl_loop_part *parts = loops->parts.items;
    cl_pairs *arrivals = scratch;
    arrivals->count = 0;
    for (uint32_t part = loop->first_part; part; part = parts[part].next) {
        if (cl_vec_push(arrivals, (cl_pair){parts[part].reached_at, part}))
            return -1;
    }
    if (cl_sort_pairs(arrivals->items, arrivals->count))
        return -1;
    int64_t work = cl_length_of(loop->work, is_changed);
    int64_t latest = time_when_done(arrivals, work, 0);
    uint32_t straggler = 0;
    for (const cl_loop_piece *piece = loop->pieces; piece < loop->pieces + CL_LOOP_PIECES;
         piece++) {
        int64_t start = time_when_done(arrivals, cl_length_of(piece->before, is_changed), 0);
        int64_t stop = cl_bounded_time(start + cl_length_of(piece->length, is_changed));
        if (piece->part && stop > latest) {
            latest = stop;
            straggler = piece->part;
        }
    }
    if (straggler)
        work -= CL_MAX(latest - parts[straggler].reached_at, 0);
    int64_t others = CL_MIN(time_when_done(arrivals, work, straggler), latest);
    for (uint32_t part = loop->first_part; part; part = parts[part].next)
        parts[part].finished_at =
            CL_MAX(parts[part].reached_at, part == straggler ? latest : others);
    return 0;
}
