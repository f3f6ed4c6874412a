/* Turns a node's events into edges.
 * An event with an actor here and at most one input is folded into whatever waits for it, as an
 * edge from each of the two. The rest become intervals of no length, so edges stay linear in the
 * log. */
#include <assert.h>

#include "importer/builder/steps.h"

typedef struct {
    cl_build *build;
    cl_node_build *node;
    CL_VEC(uint32_t) kept; /* the events that become intervals, in order of index */
} folding;

static cl_event *event_of(const cl_part *part, cl_key key)
{
    uint32_t number = cl_part_slot(part, key, CL_SLOT_EVENT);
    return number ? &part->events.items[number] : NULL;
}

/* Gives an event's inputs one by one, and 0 after the last. Start with `*more` at UINT32_MAX. */
static cl_key next_input(const cl_part *part, const cl_event *event, uint32_t *more)
{
    if (*more == UINT32_MAX) {
        *more = event->more;
        return event->input;
    }
    cl_event_input input = part->inputs.items[*more];
    *more = input.next;
    return input.key;
}

/* The key's entry in `wanted`, made if it has none. NULL if there is no memory. */
static cl_wanted *want(cl_node_build *node, cl_key key)
{
    cl_part *part = &node->part;
    uint32_t number = cl_part_slot(part, key, CL_SLOT_WANTED);
    if (number)
        return &node->wanted.items[number - 1];
    uint64_t block = part->blocks.items[key >> CL_BLOCK_SHIFT];
    uint64_t id = block == CL_PRIVATE_BLOCK ? 0 : block << CL_BLOCK_SHIFT | key % CL_BLOCK_KEYS;
    if (cl_vec_push(&node->wanted, (cl_wanted){.id = id, .time = INT64_MAX})) {
        part->failed = true;
        return NULL;
    }
    part->slots.items[key] = cl_slot(CL_SLOT_WANTED, (uint32_t)node->wanted.count);
    return cl_vec_last(&node->wanted);
}

static void need_actor(cl_node_build *node, cl_key key)
{
    if (key && !node->part.slots.items[key])
        want(node, key);
}

static void need_event(cl_node_build *node, cl_key key, int64_t time)
{
    cl_event *event = event_of(&node->part, key);
    if (event) {
        event->used = 1;
    } else if (key && !cl_part_slot(&node->part, key, CL_SLOT_ITEM)) {
        cl_wanted *wanted = want(node, key);
        if (wanted) {
            wanted->needs_stub = true;
            wanted->time = CL_MIN(wanted->time, time);
        }
    }
}

static void note_needs_of_items(cl_node_build *node)
{
    const cl_part *part = &node->part;
    for (size_t i = 1; i < part->launches.count; i++) {
        const cl_launch *launch = &part->launches.items[i];
        need_actor(node, launch->creator);
        need_event(node, launch->precondition,
                   launch->ready == CL_NO_TIME ? node->start : launch->ready);
    }
    for (size_t i = 0; i < part->causes.count; i++) {
        const cl_cause *cause = &part->causes.items[i];
        if (cause->kind == CL_EDGE_PRECONDITION)
            need_event(node, cause->from, cl_item_at(node, cause->item)->stop);
        else
            need_actor(node, cause->from);
    }
}

/* A queue needs any one of its inputs. Folding one would split it into two edges, of which either
 * would then seem enough, so a queue's inputs are kept. */
static void note_needs_of_event(cl_node_build *node, const cl_event *event)
{
    need_actor(node, event->actor);
    uint32_t more = UINT32_MAX;
    for (cl_key key; (key = next_input(&node->part, event, &more));) {
        need_event(node, key, event->at);
        cl_event *input = event_of(&node->part, key);
        if (input && event->sort == CL_EVENT_QUEUE)
            input->kept = 1;
    }
}

/* Most queues are only polled, and nothing waits for them. Those are left out. */
static void note_needs_of_events(cl_node_build *node)
{
    const cl_part *part = &node->part;
    for (size_t i = 1; i < part->events.count; i++) {
        if (part->events.items[i].sort != CL_EVENT_QUEUE)
            note_needs_of_event(node, &part->events.items[i]);
    }
    for (size_t i = part->events.count - 1; i > 0; i--) {
        cl_event *event = &part->events.items[i];
        if (event->sort == CL_EVENT_QUEUE && event->used) {
            event->kept = 1;
            note_needs_of_event(node, event);
        }
    }
}

static bool can_fold(const cl_part *part, const cl_event *event)
{
    return event && event->sort < CL_EVENT_QUEUE && !event->more &&
           cl_part_slot(part, event->actor, CL_SLOT_ITEM);
}

/* Folding a long chain into each of its users would not be linear, and a cycle would not end. */
static bool must_keep(const cl_part *part, const cl_event *event)
{
    if (event->kept || event->sort == CL_EVENT_QUEUE)
        return event->kept;
    if (!can_fold(part, event))
        return true;
    const cl_event *input = event_of(part, event->input);
    return can_fold(part, input) && can_fold(part, event_of(part, input->input));
}

/* A barrier's arrivals may be spread over the logs, so its users here wait for a stub. */
static void want_barriers(cl_node_build *node)
{
    for (cl_key key = 0; key < node->part.slots.count; key++) {
        const cl_event *event = event_of(&node->part, key);
        cl_wanted *wanted = event && event->sort == CL_EVENT_BARRIER ? want(node, key) : NULL;
        if (wanted) {
            wanted->arrivals = event->index;
            wanted->needs_stub = event->used;
            wanted->time = event->at;
        }
    }
}

static int number_events(folding *fold)
{
    cl_node_build *node = fold->node;
    cl_part *part = &node->part;
    uint32_t index = node->tracked_count;
    bool any_barrier = false;
    for (uint32_t number = 1; number < part->events.count; number++) {
        cl_event *event = &part->events.items[number];
        if (!must_keep(part, event))
            continue;
        event->index = ++index;
        any_barrier |= event->sort == CL_EVENT_BARRIER;
        if (cl_vec_push(&fold->kept, number))
            return -1;
    }
    node->event_count = index - node->tracked_count;
    if (any_barrier)
        want_barriers(node);
    for (size_t i = 0; i < node->wanted.count; i++) {
        if (node->wanted.items[i].needs_stub)
            node->wanted.items[i].stub = ++index;
    }
    node->interval_count = index;
    return part->failed ? -1 : 0;
}

static uint32_t companion_of(const cl_part *part, uint32_t index)
{
    const cl_pairs *pairs = &part->companions;
    size_t at = pairs->count ? cl_pairs_lower_bound(pairs->items, pairs->count, index) : 0;
    if (at == pairs->count || pairs->items[at].key != index)
        return 0;
    cl_key key = (cl_key)pairs->items[at].value;
    const cl_event *join = event_of(part, key);
    assert(!join || join->sort == CL_EVENT_JOIN);
    return join ? join->index : cl_part_slot(part, key, CL_SLOT_ITEM);
}

size_t cl_fold_event(const cl_node_build *node, cl_key key, cl_edge_kind kind, cl_edge *edges)
{
    const cl_part *part = &node->part;
    size_t count = 0;
    const cl_event *event = event_of(part, key);
    while (event && !event->index && event->sort != CL_EVENT_QUEUE) {
        uint32_t actor = cl_part_slot(part, event->actor, CL_SLOT_ITEM);
        assert(count < 2); /* must_keep lets no longer chain fold */
        edges[count++] = (cl_edge){cl_id(part->node, actor), 0, event->at, CL_EDGE_TRIGGER};
        key = event->input;
        event = event_of(part, key);
    }
    uint32_t item = cl_part_slot(part, key, CL_SLOT_ITEM);
    uint32_t wanted = cl_part_slot(part, key, CL_SLOT_WANTED);
    uint32_t ends[] = {item, item && kind != CL_EDGE_ANY ? companion_of(part, item) : 0,
                       event ? event->index : 0, wanted ? node->wanted.items[wanted - 1].stub : 0};
    for (size_t i = 0; i < CL_COUNT(ends); i++) {
        if (ends[i])
            edges[count++] = (cl_edge){cl_id(part->node, ends[i]), 0, CL_NO_TIME, kind};
    }
    return count;
}

/* One chunk's edges being made. */
typedef struct {
    const cl_node_build *node;
    cl_edge_chunk *chunk;
    uint32_t first;
    uint32_t to;
    size_t next_cause;
    bool failed;
} edge_maker;

static void add_edge(edge_maker *maker, uint32_t from, int64_t at, cl_edge_kind kind)
{
    cl_local_edge edge = {at, from, maker->to - maker->first, kind};
    if (from != maker->to && cl_vec_push(&maker->chunk->edges, edge))
        maker->failed = true;
}

static void add_from_actor(edge_maker *maker, cl_key key, int64_t at, int64_t arrived,
                           cl_edge_kind kind)
{
    uint32_t actor = cl_part_slot(&maker->node->part, key, CL_SLOT_ITEM);
    uint32_t wanted = cl_part_slot(&maker->node->part, key, CL_SLOT_WANTED);
    if (actor)
        add_edge(maker, actor, at, kind);
    else if (wanted && cl_vec_push(&maker->chunk->open,
                                   (cl_open_edge){at, arrived, maker->to, wanted - 1, kind}))
        maker->failed = true;
}

static void add_from_event(edge_maker *maker, cl_key key, cl_edge_kind kind)
{
    cl_edge edges[CL_MAX_FOLDED];
    size_t count = key ? cl_fold_event(maker->node, key, kind, edges) : 0;
    for (size_t i = 0; i < count; i++)
        add_edge(maker, cl_id_index(edges[i].from), edges[i].at, edges[i].kind);
}

static void add_edges_of_item(edge_maker *maker, const cl_item *item)
{
    const cl_part *part = &maker->node->part;
    int64_t arrived = item->nested ? item->stop : item->start;
    if (!item->nested && item->launch) {
        const cl_launch *launch = &part->launches.items[item->launch];
        if (launch->created != CL_NO_TIME)
            arrived = launch->created;
        add_from_actor(maker, launch->creator, arrived, arrived, CL_EDGE_LAUNCH);
        add_from_event(maker, launch->precondition, CL_EDGE_PRECONDITION);
    }
    for (; item->has_causes && maker->next_cause < part->causes.count; maker->next_cause++) {
        const cl_cause *cause = &part->causes.items[maker->next_cause];
        if (cause->item != maker->to)
            break;
        if (cause->kind == CL_EDGE_PRECONDITION)
            add_from_event(maker, cause->from, cause->kind);
        else
            add_from_actor(maker, cause->from, cause->at, arrived, cause->kind);
    }
}

static void add_edges_of_event(edge_maker *maker, const cl_event *event)
{
    add_from_actor(maker, event->actor, event->at, event->at, CL_EDGE_TRIGGER);
    uint32_t more = UINT32_MAX;
    for (cl_key key; (key = next_input(&maker->node->part, event, &more));)
        add_from_event(maker, key,
                       event->sort == CL_EVENT_QUEUE ? CL_EDGE_ANY : CL_EDGE_PRECONDITION);
}

static size_t first_cause_from(const cl_part *part, uint32_t index)
{
    size_t low = 0;
    for (size_t high = part->causes.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (part->causes.items[middle].item < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int make_chunk(void *context, size_t number, cl_error *error)
{
    folding *fold = context;
    const cl_node_build *node = fold->node;
    edge_maker maker = {node, &node->chunks.items[number], .first = (uint32_t)number * CL_CHUNK};
    maker.next_cause = first_cause_from(&node->part, maker.first);
    uint32_t end = CL_MIN(maker.first + CL_CHUNK, node->tracked_count + node->event_count + 1);
    for (maker.to = CL_MAX(maker.first, 1); maker.to < end; maker.to++) {
        if (maker.to <= node->tracked_count) {
            add_edges_of_item(&maker, cl_item_at(node, maker.to));
        } else {
            uint32_t event = fold->kept.items[maker.to - node->tracked_count - 1];
            add_edges_of_event(&maker, &node->part.events.items[event]);
        }
    }
    if (maker.failed)
        return cl_fail_memory(error);
    return cl_stash_put(&fold->build->stash, &maker.chunk->edges, &maker.chunk->ticket, error);
}

int cl_fold_graph(cl_build *build, cl_node_build *node, cl_error *error)
{
    cl_part *part = &node->part;
    folding fold = {.build = build, .node = node};
    note_needs_of_items(node);
    note_needs_of_events(node);
    int status = 0;
    if (number_events(&fold) || cl_vec_resize(&node->chunks, node->interval_count / CL_CHUNK + 1))
        status = cl_fail_memory(error);
    else
        status = cl_parallel_for(build->workers, node->chunks.count, make_chunk, &fold, error);
    cl_vec_free(&fold.kept);
    cl_vec_free(&part->inputs);
    cl_vec_free(&part->causes);
    if (status || cl_stash_put(&build->stash, &part->blocks, &node->parked_blocks, error) ||
        cl_stash_put(&build->stash, &part->slots, &node->parked_slots, error))
        return -1;
    return cl_stash_put(&build->stash, &part->events, &node->parked_events, error);
}
