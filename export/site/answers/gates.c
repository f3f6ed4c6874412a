/* What `why` decides about each interval of a block. static/offline/answers/gates.js reads it. */
#include "analysis/path/verdict.h"
#include "export/site/answers/block.h"

enum {
    FLAGS,
    SUBJECT,  /* how many ids after its own is the gate that answers for it */
    READY_BY, /* this and the next: 1 more than the link's sort, or 0 */
    DECIDED_BY,
    RUNNING, /* how long after its start or, for a wait, its end */
    READY,   /* how long before `RUNNING` */
    REASON,  /* of the gap after its cause, even if that is empty */
    GAP_COUNT,
    GAP_REASON, /* this and the next have a number for each gap; they join up, and end at `RUNNING`
                 */
    GAP_LENGTH,
    SOURCE_GATE, /* how many ids after the source is the gate that it had last passed */
    BLIND_COUNT,
    BLIND_TIME,    /* the start and the stop of each blind step that is about it */
    FIRST_MENTION, /* each has a column of ids, and one of times */
};

/* The flags start with a bit for each mention that it has, and only those are in their columns. */
enum { LAUNCHED_BY, WAITED_FOR, HELD_BY, AWAITED_CALL, SOURCE, GUESS, MENTION_COUNT };
enum { IS_UNCERTAIN = MENTION_COUNT, RAN_THROUGH, SOURCE_IN_RUNTIME, LACKS_GUESS };

/* A guess searches every lane, and a run may have millions of intervals with no cause. So a block
 * has an allowance. Waits may overdraw it, since `why` guesses at those unasked. The path is where
 * readers look, so it has an overdraft to itself, which always covers one guess. */
enum { OVERDRAFT = 100 };

typedef struct {
    cl_block_writer *writer;
    size_t next_blind;
    size_t lane_searches;
    size_t lane_searches_on_path;
} progress;

static size_t first_blind_step(const cl_answers *answers, int64_t top_id)
{
    size_t low = 0;
    for (size_t high = answers->blind_steps.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (answers->blind_steps.items[middle].top_id < top_id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_blind_steps(progress *at, int64_t id)
{
    const cl_answers *answers = at->writer->answers;
    cl_columns *columns = &at->writer->columns;
    size_t before = at->next_blind;
    for (; at->next_blind < answers->blind_steps.count; at->next_blind++) {
        const cl_blind_step *step = &answers->blind_steps.items[at->next_blind];
        if (step->top_id != id)
            break;
        cl_column_step(columns, BLIND_TIME, step->start);
        cl_column_step(columns, BLIND_TIME, step->stop);
    }
    cl_column_count(columns, BLIND_COUNT, at->next_blind - before);
}

/* It asks the path only about those intervals that the path was ever blind in. */
static cl_blind_time blind_time(cl_block_writer *writer)
{
    cl_trail *trail = &writer->trail;
    const cl_answers *answers = writer->answers;
    int64_t top_id = cl_vertex_at(&writer->graph, trail->gate.vertex.top)->id;
    size_t first = first_blind_step(answers, top_id);
    if (first == answers->blind_steps.count || answers->blind_steps.items[first].top_id != top_id)
        return (cl_blind_time){0};
    return cl_caveats_blind(&trail->caveats, trail->slot, trail->hop.source.time,
                            trail->hop.running);
}

static bool is_on_path(cl_block_writer *writer)
{
    int64_t time;
    int found =
        cl_results_fact(&writer->path, writer->trail.gate.vertex.id, &time, &writer->graph.error);
    writer->graph.failed |= found < 0;
    return found > 0;
}

static bool pay_for_guess(progress *at)
{
    cl_block_writer *writer = at->writer;
    size_t cost = writer->answers->lane_count;
    bool is_wait = cl_kind_is_wait(writer->trail.gate.vertex.kind);
    if (at->lane_searches + cost <= writer->lane_searches * (is_wait ? OVERDRAFT : 1)) {
        at->lane_searches += cost;
        return true;
    }
    if (at->lane_searches_on_path > writer->lane_searches * OVERDRAFT || !is_on_path(writer))
        return false;
    at->lane_searches_on_path += cost;
    return true;
}

/* Returns whether the allowance was enough. */
static bool find_guess(progress *at, cl_mention *guess)
{
    cl_block_writer *writer = at->writer;
    *guess = (cl_mention){0};
    cl_blind_time blind = blind_time(writer);
    if (!cl_link_hides_wait(&writer->trail, blind))
        return true;
    if (!pay_for_guess(at))
        return false;
    *guess = cl_guess_of(&writer->trail, blind);
    return true;
}

/* Returns a bit for each that is there. Most causes act as they end, which takes no time to say. */
static unsigned add_mentions(cl_block_writer *writer, const cl_mention mentions[MENTION_COUNT])
{
    unsigned present = 0;
    for (size_t i = 0; i < MENTION_COUNT; i++) {
        if (!mentions[i].slot)
            continue;
        const cl_vertex *vertex = cl_vertex_at(&writer->graph, mentions[i].slot);
        cl_column_step(&writer->columns, FIRST_MENTION + 2 * i, vertex->id);
        cl_column_optional(&writer->columns, FIRST_MENTION + 2 * i + 1,
                           mentions[i].time != vertex->stop,
                           writer->trail.gate.time - mentions[i].time);
        present |= 1U << i;
    }
    return present;
}

static void add_gaps(cl_columns *columns, const cl_trail *trail)
{
    cl_column_count(columns, REASON, trail->hop.reason);
    cl_column_count(columns, GAP_COUNT, trail->gap_count);
    for (size_t i = 0; i < trail->gap_count; i++) {
        cl_column_count(columns, GAP_REASON, trail->gaps[i].reason);
        cl_column_signed(columns, GAP_LENGTH, trail->gaps[i].stop - trail->gaps[i].start);
    }
}

static void add_gate(progress *at, cl_vertex_slot slot)
{
    cl_block_writer *writer = at->writer;
    cl_graph *graph = &writer->graph;
    cl_columns *columns = &writer->columns;
    cl_trail *trail = &writer->trail;
    const cl_gate *gate = &trail->gate;
    cl_trail_restart(trail);
    cl_trail_pass(trail, slot);
    cl_verdict verdict = cl_verdict_of(&trail->gate);
    cl_point source = trail->hop.source;
    cl_mention mentions[MENTION_COUNT] = {
        verdict.launched_by,  verdict.waited_for,           verdict.held_by,
        verdict.awaited_call, cl_mention_of(graph, source),
    };
    unsigned flags = (unsigned)!find_guess(at, &mentions[GUESS]) << LACKS_GUESS;
    flags |= add_mentions(writer, mentions);
    flags |= (unsigned)gate->uncertain << IS_UNCERTAIN;
    flags |= (unsigned)cl_trail_ran_through(trail) << RAN_THROUGH;
    flags |= (unsigned)(source.slot && cl_point_in_runtime(graph, source)) << SOURCE_IN_RUNTIME;
    cl_column_count(columns, FLAGS, flags);
    cl_column_signed(columns, SUBJECT, (int64_t)cl_slot_with_gate(graph, slot) - slot);
    cl_column_count(columns, READY_BY, gate->last ? gate->last->sort + 1 : 0);
    cl_column_count(columns, DECIDED_BY, verdict.decided_by ? verdict.decided_by->sort + 1 : 0);
    cl_column_signed(columns, RUNNING, gate->time - cl_gate_time(&gate->vertex));
    cl_column_signed(columns, READY, gate->time - gate->ready);
    cl_column_count(columns, SOURCE_GATE, source.slot - mentions[SOURCE].slot);
    add_gaps(columns, trail);
    add_blind_steps(at, gate->vertex.id);
}

void cl_block_gates(cl_block_writer *writer, cl_buffer *out)
{
    progress at = {writer,
                   .next_blind = first_blind_step(writer->answers, writer->intervals[0].id)};
    for (size_t i = 0; i < writer->count && cl_graph_rest(&writer->graph); i++)
        add_gate(&at, writer->first_slot + (cl_vertex_slot)i);
    cl_columns_join(&writer->columns, FIRST_MENTION + 2 * MENTION_COUNT, out);
}
