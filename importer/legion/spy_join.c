/* Joins a node's Legion Spy facts to its items, and makes the events between them.
 * An event belongs to the node that logged its inputs; the builder finds it from the others. */
#include <inttypes.h>

#include "importer/legion/reader.h"
#include "importer/legion/spy.h"

enum { BARRIER_TAG = 2, TAG_SHIFT = 60, GROUP_SHIFT = 2 };

typedef struct {
    lg_reader *reader;
    cl_part *part;
    const lg_spy_log *log;
    cl_pairs items;           /* (group, item), in order of creation within a group */
    cl_pairs facts;           /* (group, position), in order of line within a group */
    CL_VEC(uint32_t) item_of; /* by fact */
    CL_VEC(bool) joined;      /* by item */
    CL_VEC(bool) named;       /* by item: the profile gives its finish event */
    /* The votes count the items on which both logs agree, less those on which they differ. */
    int64_t transfer_votes;
    int64_t task_votes;
    int64_t joined_count;
} joining;

/* A group is the items, or the facts, that share an operation and a sort before LG_SPY_EDGE. */
static int64_t group_of(uint64_t operation, lg_spy_sort sort)
{
    return (int64_t)(operation << GROUP_SHIFT | sort);
}

static lg_spy_sort sort_of_item(const cl_part *part, const cl_item *item)
{
    switch (cl_item_style(part, item)->kind) {
    case CL_KIND_TASK:
        return LG_SPY_OPERATION;
    case CL_KIND_COPY:
        return LG_SPY_COPY;
    case CL_KIND_FILL:
        return LG_SPY_FILL;
    case CL_KIND_PARTITION:
        return LG_SPY_PARTITION;
    default:
        return LG_SPY_EDGE;
    }
}

/* A transfer over several channels is an item on each, one after the other. */
static bool is_further_piece(const joining *join, size_t number)
{
    const cl_part *part = join->part;
    if (number < 2 || number >= part->items.count || join->named.items[number])
        return false;
    const cl_item *item = &part->items.items[number];
    const cl_item *before = item - 1;
    lg_spy_sort sort = sort_of_item(part, item);
    return (sort == LG_SPY_COPY || sort == LG_SPY_FILL) && sort == sort_of_item(part, before) &&
           item->operation == before->operation && item->start == before->start &&
           item->stop == before->stop;
}

static void list_items(joining *join)
{
    cl_part *part = join->part;
    for (cl_key key = 0; key < part->slots.count; key++)
        join->named.items[cl_part_slot(part, key, CL_SLOT_ITEM)] = true;
    for (size_t number = 1; number < part->items.count; number++) {
        const cl_item *item = &part->items.items[number];
        if (sort_of_item(part, item) != LG_SPY_EDGE && !item->nested && item->launch &&
            !is_further_piece(join, number))
            lg_push(join->reader, &join->items,
                    (cl_pair){part->launches.items[item->launch].created, (int64_t)number});
    }
    part->failed |= cl_sort_pairs(join->items.items, join->items.count) != 0;
    for (size_t i = 0; i < join->items.count; i++) {
        const cl_item *item = &part->items.items[join->items.items[i].value];
        join->items.items[i].key = group_of(item->operation, sort_of_item(part, item));
    }
    part->failed |= cl_sort_pairs(join->items.items, join->items.count) != 0;
}

static uint32_t task_of(const joining *join, uint64_t operation)
{
    int64_t group = group_of(operation, LG_SPY_OPERATION);
    size_t at = cl_pairs_lower_bound(join->items.items, join->items.count, group);
    bool found = at < join->items.count && join->items.items[at].key == group;
    return found ? (uint32_t)join->items.items[at].value : 0;
}

static void match(joining *join, size_t fact, uint32_t item)
{
    join->item_of.items[fact] = item;
    join->joined_count += item && !join->joined.items[item];
    join->joined.items[item] = true;
}

static void match_transfer(joining *join, size_t position)
{
    const cl_part *part = join->part;
    const lg_spy_fact *fact = &join->log->facts.items[position];
    uint32_t number = cl_part_slot(part, cl_part_known_key(part, fact->after), CL_SLOT_ITEM);
    const cl_item *item = &part->items.items[number];
    if (number && item->operation == fact->operation && sort_of_item(part, item) == fact->sort) {
        match(join, position, number);
        join->transfer_votes++;
    }
}

static void compare_task(joining *join, const lg_spy_fact *fact)
{
    const cl_part *part = join->part;
    uint32_t task = task_of(join, fact->operation);
    if (!task)
        return;
    const cl_style *style = cl_item_style(part, &part->items.items[task]);
    uint64_t note[2]; /* a name's note starts with a table and an id */
    memcpy(note, cl_intern_get(&part->names, style->name), sizeof note);
    if (note[0] == LG_TASK)
        join->task_votes += note[1] == fact->before ? 1 : -1;
}

/* A task that moved between nodes has a second id, and either log may use either. */
static void list_twins(joining *join, cl_map *twins)
{
    for (size_t i = 0; i < join->log->facts.count; i++) {
        const lg_spy_fact *fact = &join->log->facts.items[i];
        if (fact->sort != LG_SPY_TWIN)
            continue;
        uint32_t task = task_of(join, fact->operation);
        uint64_t other = task ? fact->before : fact->operation;
        task = task ? task : task_of(join, fact->before);
        join->part->failed |= task && cl_map_put(twins, other, task);
    }
}

static void match_by_id(joining *join)
{
    cl_map twins = {0};
    list_twins(join, &twins);
    for (size_t i = 0; i < join->log->facts.count; i++) {
        const lg_spy_fact *fact = &join->log->facts.items[i];
        if (fact->sort == LG_SPY_TASK) {
            compare_task(join, fact);
        } else if (fact->sort == LG_SPY_OPERATION) {
            uint32_t task = task_of(join, fact->operation);
            match(join, i, task ? task : cl_map_get(&twins, fact->operation));
        } else if (fact->sort < LG_SPY_EDGE) {
            match_transfer(join, i);
        }
        if (fact->sort < LG_SPY_EDGE && !join->item_of.items[i])
            lg_push(join->reader, &join->facts,
                    (cl_pair){group_of(fact->operation, fact->sort), (int64_t)i});
    }
    join->part->failed |= cl_sort_pairs(join->facts.items, join->facts.count) != 0;
    cl_map_free(&twins);
}

static size_t end_of_group(const cl_pairs *pairs, size_t at, int64_t group)
{
    while (at < pairs->count && pairs->items[at].key == group)
        at++;
    return at;
}

/* Items and facts with no event in common are paired in the order of issue, but only if both logs
 * have the same number of them. */
static void match_in_order(joining *join, size_t first_fact, size_t fact_count)
{
    int64_t group = join->facts.items[first_fact].key;
    size_t first = cl_pairs_lower_bound(join->items.items, join->items.count, group);
    size_t end = end_of_group(&join->items, first, group);
    size_t left = 0;
    for (size_t at = first; at < end; at++) {
        uint32_t item = (uint32_t)join->items.items[at].value;
        bool is_copy = sort_of_item(join->part, &join->part->items.items[item]) == LG_SPY_COPY;
        left += !join->joined.items[item];
        join->transfer_votes -= is_copy && !join->joined.items[item] && join->named.items[item];
    }
    for (size_t at = first; at < end && left == fact_count; at++) {
        uint32_t item = (uint32_t)join->items.items[at].value;
        if (!join->joined.items[item])
            match(join, (size_t)join->facts.items[first_fact++].value, item);
    }
}

/* Changes nothing in the part. False if the log is of another run. */
static bool match_all(joining *join)
{
    cl_part *part = join->part;
    part->failed |= cl_vec_resize(&join->item_of, join->log->facts.count) ||
                    cl_vec_resize(&join->joined, part->items.count) ||
                    cl_vec_resize(&join->named, part->items.count);
    if (part->failed)
        return false;
    list_items(join);
    match_by_id(join);
    for (size_t first = 0, end; first < join->facts.count; first = end) {
        end = end_of_group(&join->facts, first, join->facts.items[first].key);
        match_in_order(join, first, end - first);
    }
    bool has_any_in_common = join->joined_count || !join->items.count || !join->facts.count;
    return has_any_in_common && join->transfer_votes >= 0 && join->task_votes >= 0;
}

static void bind_item(joining *join, const lg_spy_fact *fact, uint32_t number)
{
    cl_part *part = join->part;
    cl_key before = cl_part_key(part, fact->before);
    cl_part_define(part, cl_part_key(part, fact->after), number);
    do {
        if (before)
            part->launches.items[part->items.items[number].launch].precondition = before;
    } while (is_further_piece(join, ++number));
}

/* An event's time is left for time_events to find. */
static void add_edge(joining *join, cl_key before, uint64_t after)
{
    cl_part *part = join->part;
    cl_key key = cl_part_key(part, after);
    bool is_barrier = after >> TAG_SHIFT == BARRIER_TAG;
    if (is_barrier && !before)
        before = cl_part_private_key(part); /* an arrival at a time that nobody logged */
    if (!before || !key || before == key || cl_part_slot(part, key, CL_SLOT_ITEM))
        return;
    uint32_t event = cl_part_slot(part, key, CL_SLOT_EVENT);
    if (!event) {
        cl_event_sort sort = is_barrier ? CL_EVENT_BARRIER : CL_EVENT_JOIN;
        event = cl_part_event(part, key, sort, 0, CL_NO_TIME);
        if (is_barrier)
            lg_push(join->reader, &join->reader->barriers, after);
    }
    cl_part_add_input(part, event, before);
}

/* A fact with no item in the profile still joins the event before it to the one after. An operation
 * may log those two events on separate lines. */
static void add_edges_of_unmatched(joining *join)
{
    cl_part *part = join->part;
    uint64_t before = 0;
    uint64_t after = 0;
    for (size_t i = 0; i < join->facts.count; i++) {
        const cl_pair *pair = &join->facts.items[i];
        const lg_spy_fact *fact = &join->log->facts.items[pair->value];
        if (join->item_of.items[pair->value])
            continue;
        bool goes_on = fact->sort == LG_SPY_OPERATION && i && pair[-1].key == pair->key;
        before = goes_on && !fact->before ? before : fact->before;
        after = goes_on && !fact->after ? after : fact->after;
        add_edge(join, cl_part_key(part, before), after);
        if (fact->sort != LG_SPY_OPERATION)
            add_edge(join, cl_part_private_key(part), after); /* its own work, of unknown length */
    }
}

/* A triggered or granted event may have happened later than its inputs, for a cause that no line
 * names. So it must not pass for a plain join. */
static void mark_late_causes(joining *join)
{
    cl_part *part = join->part;
    for (size_t i = 0; i < join->log->facts.count; i++) {
        const lg_spy_fact *fact = &join->log->facts.items[i];
        if (fact->sort != LG_SPY_TRIGGER && fact->sort != LG_SPY_GRANT)
            continue;
        uint32_t number = cl_part_slot(part, cl_part_known_key(part, fact->after), CL_SLOT_EVENT);
        cl_event *event = &part->events.items[number];
        if (number && event->sort == CL_EVENT_JOIN)
            event->sort = fact->sort == LG_SPY_GRANT ? CL_EVENT_RESERVATION : CL_EVENT_TRIGGER;
    }
}

typedef CL_VEC(cl_key) keys;

static void time_inputs(joining *join, keys *stack, int64_t time)
{
    cl_part *part = join->part;
    while (stack->count) {
        uint32_t number = cl_part_slot(part, stack->items[--stack->count], CL_SLOT_EVENT);
        cl_event *event = &part->events.items[number];
        if (!number || event->at != CL_NO_TIME)
            continue;
        event->at = time;
        lg_push(join->reader, stack, event->input);
        for (uint32_t more = event->more; more; more = part->inputs.items[more].next)
            lg_push(join->reader, stack, part->inputs.items[more].key);
    }
}

/* No line says when an event triggered, so each gets the latest time at which it can have: when
 * the first thing here that needs it was ready, or else the end of the log. */
static void time_events(joining *join)
{
    cl_part *part = join->part;
    cl_pairs needs = {0};
    keys stack = {0};
    for (size_t i = 1; i < part->launches.count; i++) {
        const cl_launch *launch = &part->launches.items[i];
        if (launch->precondition && launch->ready != CL_NO_TIME)
            lg_push(join->reader, &needs,
                    (cl_pair){lg_had_to_wait(launch) ? launch->ready : launch->created,
                              launch->precondition});
    }
    part->failed |= cl_sort_pairs(needs.items, needs.count) != 0;
    for (size_t i = 0; i < needs.count; i++) {
        lg_push(join->reader, &stack, (cl_key)needs.items[i].value);
        time_inputs(join, &stack, needs.items[i].key);
    }
    int64_t end = 0;
    for (size_t i = 1; i < part->items.count; i++)
        end = CL_MAX(end, part->items.items[i].stop);
    for (size_t i = 1; i < part->events.count; i++) {
        if (part->events.items[i].at == CL_NO_TIME)
            part->events.items[i].at = end;
    }
    cl_vec_free(&needs);
    cl_vec_free(&stack);
}

static void add_graph(joining *join)
{
    cl_part *part = join->part;
    const lg_spy_log *log = join->log;
    for (size_t i = 0; i < log->facts.count; i++) {
        if (join->item_of.items[i])
            bind_item(join, &log->facts.items[i], join->item_of.items[i]);
    }
    for (size_t i = 0; i < log->facts.count; i++) {
        const lg_spy_fact *fact = &log->facts.items[i];
        if (fact->sort == LG_SPY_EDGE || fact->sort == LG_SPY_GRANT)
            add_edge(join, cl_part_key(part, fact->before), fact->after);
        else if (fact->sort == LG_SPY_PARENT || fact->sort == LG_SPY_TWIN)
            lg_push(join->reader, &join->reader->lineage,
                    (cl_pair){(int64_t)fact->operation, (int64_t)fact->before});
    }
    add_edges_of_unmatched(join);
    mark_late_causes(join);
    time_events(join);
    int64_t unmatched = (int64_t)join->items.count - join->joined_count;
    if (unmatched > 0)
        cl_warn(&part->warnings, "spy_unmatched", unmatched,
                "%s: some tasks, copies, fills or partitions of %s cannot be told in this Legion "
                "Spy log; what they waited for is unknown",
                log->path, part->source);
}

static bool try_log(lg_reader *reader, const lg_spy_log *log, bool has_joined)
{
    cl_part *part = reader->part;
    joining join = {.reader = reader, .part = part, .log = log};
    bool is_of_run = match_all(&join);
    if (!is_of_run)
        cl_warn(&part->warnings, "spy_other_run", 1,
                "%s: this Legion Spy log is from another run than %s, as their %s differ; it is "
                "not used",
                log->path, part->source, join.transfer_votes < 0 ? "copies" : "tasks");
    else if (has_joined)
        cl_warn(&part->warnings, "repeated_log", 1,
                "%s: a second Legion Spy log of node %" PRId64 "; it is not used", log->path,
                log->node);
    else if (!part->failed)
        add_graph(&join);
    cl_vec_free(&join.items);
    cl_vec_free(&join.facts);
    cl_vec_free(&join.item_of);
    cl_vec_free(&join.joined);
    cl_vec_free(&join.named);
    return is_of_run;
}

void lg_finish_spy(lg_reader *reader)
{
    cl_part *part = reader->part;
    const cl_supplements *spy = part->supplements;
    if (!spy || !spy->logs.count)
        return;
    if (part->events.count > 1) {
        cl_warn(&part->warnings, "spy_not_needed", 1,
                "%s: the profile has its own event records, so Legion Spy logs are not used",
                spy->logs.items[0].path);
        return;
    }
    bool has_lines = false;
    bool has_joined = false;
    for (size_t i = 0; i < spy->logs.count && !part->failed; i++) {
        if (spy->logs.items[i].node != part->node)
            continue;
        has_lines = true;
        has_joined |= try_log(reader, &spy->logs.items[i], has_joined);
    }
    if (has_joined)
        cl_warn(&part->warnings, "spy_no_waits", 1,
                "the events come from Legion Spy, which does not say what a running task waited "
                "for, so the path can only infer the cause of such a wait; the path to a task, a "
                "copy or a partition is surer (critline path --end NAME)");
    if (!has_lines)
        cl_warn(&part->warnings, "spy_missing_node", 1,
                "%s: no Legion Spy log has lines of node %" PRId64, part->source, part->node);
}
