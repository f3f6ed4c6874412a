/* Old releases do not log causes. This deduces them from each item's operation, each operation's
 * parent, and the times. What it cannot tell stays unknown on the path. */
#include "importer/legion/reader.h"

/* Bounds on searches, so that no log makes them quadratic or endless. */
enum { MOST_TRIED = 64, MOST_CLIMBED = 16 };

typedef struct {
    lg_reader *reader;
    cl_part *part;
    cl_pairs owners;     /* as lg_list_owners gives them */
    cl_pairs waits;      /* (owner, wait), in order of start within an owner */
    cl_pairs sightings;  /* (operation, a creation time), the earliest first */
    CL_VEC(cl_key) keys; /* by item */
} deducing;

static const cl_pair *find(const cl_pairs *pairs, int64_t key)
{
    size_t at = cl_pairs_lower_bound(pairs->items, pairs->count, key);
    return at < pairs->count && pairs->items[at].key == key ? &pairs->items[at] : NULL;
}

/* The position after the last of the key's items to start by `time`. */
static size_t end_of_started(const cl_part *part, const cl_pairs *pairs, int64_t key, int64_t time)
{
    size_t end = cl_pairs_lower_bound(pairs->items, pairs->count, key);
    for (size_t high = pairs->count; end < high;) {
        size_t middle = end + (high - end) / 2;
        const cl_pair *pair = &pairs->items[middle];
        if (pair->key == key && part->items.items[pair->value].start <= time)
            end = middle + 1;
        else
            high = middle;
    }
    return end;
}

/* The last time up to `time` at which the item was running. If there is none, the result is before
 * the item's start. */
static int64_t last_running(const deducing *logs, int64_t number, int64_t time)
{
    const cl_item *items = logs->part->items.items;
    time = CL_MIN(time, items[number].stop);
    size_t at = end_of_started(logs->part, &logs->waits, number, time);
    for (int tried = 0; at && logs->waits.items[at - 1].key == number; at--) {
        const cl_item *wait = &items[logs->waits.items[at - 1].value];
        if (wait->stop <= time || ++tried > MOST_TRIED)
            break;
        time = CL_MIN(time, wait->start - 1);
    }
    return time;
}

/* The operation's task or meta-task that was running then, if just one was. */
static int64_t only_runner(const deducing *logs, int64_t operation, int64_t time, int64_t except)
{
    int64_t found = 0;
    size_t end = end_of_started(logs->part, &logs->owners, operation, time);
    for (size_t at = end; at && end - at < MOST_TRIED; at--) {
        const cl_pair *owner = &logs->owners.items[at - 1];
        if (owner->key != operation)
            break;
        if (owner->value == except || logs->part->items.items[owner->value].stop < time ||
            last_running(logs, owner->value, time) != time)
            continue;
        if (found)
            return 0;
        found = owner->value;
    }
    return found;
}

static void add_cause(deducing *logs, int64_t from, int64_t at, int64_t to, cl_edge_kind kind)
{
    cl_key *key = &logs->keys.items[from];
    if (!*key)
        *key = lg_new_key_for(logs->part, (uint32_t)from);
    cl_part_add_cause(logs->part, (cl_cause){at, (uint32_t)to, *key, kind});
}

/* A task hands its own wrap-up to a meta-task, which waits for the task's end: on a GPU, that is
 * long after. The meta-task keeps its unknown precondition too, so the gap before it is not
 * explained. */
static void add_wrap_up(deducing *logs, int64_t from, int64_t to)
{
    cl_part *part = logs->part;
    const cl_item *task = &part->items.items[from];
    const cl_item *meta = &part->items.items[to];
    const cl_launch *launch = &part->launches.items[meta->launch];
    if (cl_item_style(part, task)->kind == CL_KIND_TASK &&
        cl_item_style(part, meta)->kind == CL_KIND_META_TASK && lg_had_to_wait(launch) &&
        task->stop <= launch->ready)
        cl_part_add_cause(part, (cl_cause){CL_NO_TIME, (uint32_t)to, logs->keys.items[from],
                                           CL_EDGE_PRECONDITION});
}

/* Climbs through slices and index launches, which have no task of their own. A parent made its
 * launch no later than the first sign of the operation, and while it was running. */
static void deduce_launch(deducing *logs, const cl_map *tasks, int64_t number, int64_t created)
{
    const cl_item *items = logs->part->items.items;
    int64_t operation = (int64_t)items[number].operation;
    int64_t latest = created;
    for (int climbed = 0; operation && climbed < MOST_CLIMBED; climbed++) {
        int64_t parent = climbed ? cl_map_get(tasks, (uint64_t)operation) : 0;
        if (parent) {
            int64_t at = last_running(logs, parent, latest);
            if (parent != number && at >= items[parent].start)
                add_cause(logs, parent, at, number, CL_EDGE_LAUNCH);
            return;
        }
        int64_t runner = only_runner(logs, operation, created, number);
        if (runner) {
            add_cause(logs, runner, created, number, CL_EDGE_LAUNCH);
            add_wrap_up(logs, runner, number);
            return;
        }
        const cl_pair *sighting = find(&logs->sightings, operation);
        const cl_pair *above = find(&logs->reader->lineage, operation);
        latest = sighting ? CL_MIN(latest, sighting->value) : latest;
        operation = above ? above->value : 0;
    }
}

/* The task above an operation, or 0. */
static int64_t parent_task(const deducing *logs, const cl_map *tasks, int64_t operation)
{
    int64_t parent = 0;
    for (int climbed = 0; operation && !parent && climbed < MOST_CLIMBED; climbed++) {
        const cl_pair *above = find(&logs->reader->lineage, operation);
        operation = above ? above->value : 0;
        parent = operation ? cl_map_get(tasks, (uint64_t)operation) : 0;
    }
    return parent;
}

/* A task mostly waits for its own children. Of those that ended during a wait with no logged cause,
 * the last is taken as its cause, with a kind of edge that says so. */
static void infer_causes_of_waits(deducing *logs, const cl_map *tasks)
{
    cl_part *part = logs->part;
    const cl_item *items = part->items.items;
    CL_VEC(uint32_t) causes = {0}; /* for each of `waits` */
    part->failed |= cl_vec_resize(&causes, logs->waits.count) != 0;
    for (size_t number = 1; number < part->items.count && !part->failed; number++) {
        const cl_item *child = &items[number];
        if (child->nested || !cl_kind_is_work(cl_item_style(part, child)->kind))
            continue;
        int64_t parent = parent_task(logs, tasks, (int64_t)child->operation);
        size_t end = end_of_started(part, &logs->waits, parent, child->stop - 1);
        if (!parent || !end || logs->waits.items[end - 1].key != parent)
            continue;
        const cl_item *wait = &items[logs->waits.items[end - 1].value];
        uint32_t *cause = &causes.items[end - 1];
        if (cl_item_style(part, wait)->kind == CL_KIND_BLOCKED && !wait->has_causes &&
            child->stop <= wait->stop && (!*cause || items[*cause].stop < child->stop))
            *cause = (uint32_t)number;
    }
    for (size_t i = 0; i < causes.count; i++) {
        if (causes.items[i])
            add_cause(logs, causes.items[i], CL_NO_TIME, logs->waits.items[i].value,
                      CL_EDGE_INFERRED);
    }
    cl_vec_free(&causes);
}

/* Turns (time, item) pairs into those of `waits` if `are_waits`, and otherwise those of
 * `sightings`. */
static void sort_by_owner(cl_part *part, cl_pairs *pairs, bool are_waits)
{
    part->failed |= cl_sort_pairs(pairs->items, pairs->count) != 0;
    for (size_t i = 0; i < pairs->count; i++) {
        cl_pair *pair = &pairs->items[i];
        const cl_item *item = &part->items.items[pair->value];
        if (are_waits)
            pair->key = cl_part_slot(part, item->owner_key, CL_SLOT_ITEM);
        else
            *pair = (cl_pair){(int64_t)item->operation, pair->key};
    }
    part->failed |= cl_sort_pairs(pairs->items, pairs->count) != 0;
}

/* CL_NO_TIME for an item that has no launch to look for. */
static int64_t creation_of(const cl_part *part, const cl_item *item)
{
    bool is_launched = !item->nested && item->launch && item->operation;
    return is_launched ? part->launches.items[item->launch].created : CL_NO_TIME;
}

static void index_items(deducing *logs, cl_map *tasks)
{
    cl_part *part = logs->part;
    lg_list_owners(logs->reader, &logs->owners);
    for (size_t number = 1; number < part->items.count; number++) {
        const cl_item *item = &part->items.items[number];
        cl_kind kind = cl_item_style(part, item)->kind;
        int64_t created = creation_of(part, item);
        if (item->nested && cl_kind_is_wait(kind))
            lg_push(logs->reader, &logs->waits, (cl_pair){item->start, (int64_t)number});
        if (created != CL_NO_TIME)
            lg_push(logs->reader, &logs->sightings, (cl_pair){created, (int64_t)number});
        if (kind == CL_KIND_TASK && !item->nested)
            part->failed |= cl_map_put(tasks, item->operation, (uint32_t)number) != 0;
    }
    sort_by_owner(part, &logs->waits, true);
    sort_by_owner(part, &logs->sightings, false);
}

static void deduce_causes(lg_reader *reader)
{
    cl_part *part = reader->part;
    deducing logs = {.reader = reader, .part = part};
    cl_map tasks = {0};
    for (size_t i = 0; i < part->operations.count; i++) {
        const cl_operation *row = &part->operations.items[i];
        uint64_t above = row->launch ? row->launch : row->parent;
        if (above)
            lg_push(reader, &reader->lineage, (cl_pair){(int64_t)row->operation, (int64_t)above});
    }
    part->failed |= cl_sort_pairs(reader->lineage.items, reader->lineage.count) ||
                    cl_vec_resize(&logs.keys, part->items.count);
    index_items(&logs, &tasks);
    size_t end = reader->lacks_creators ? part->items.count : 0;
    for (size_t number = 1; number < end && !part->failed; number++) {
        const cl_item *item = &part->items.items[number];
        int64_t created = creation_of(part, item);
        if (created != CL_NO_TIME && !part->launches.items[item->launch].creator &&
            cl_item_style(part, item)->kind != CL_KIND_INSTANCE)
            deduce_launch(&logs, &tasks, (int64_t)number, created);
    }
    if (!part->failed)
        infer_causes_of_waits(&logs, &tasks);
    cl_map_free(&tasks);
    cl_vec_free(&logs.owners);
    cl_vec_free(&logs.waits);
    cl_vec_free(&logs.sightings);
    cl_vec_free(&logs.keys);
}

/* Without this, a wait for a precondition would pass for the latency of a launch. */
static void add_unknown_preconditions(cl_part *part)
{
    for (size_t i = 1; i < part->launches.count; i++) {
        cl_launch *launch = &part->launches.items[i];
        if (!launch->precondition && lg_had_to_wait(launch))
            launch->precondition = cl_part_private_key(part);
    }
}

void lg_finish_launches(lg_reader *reader)
{
    if (reader->lacks_creators || reader->lacks_preconditions)
        deduce_causes(reader);
    if (reader->lacks_preconditions)
        add_unknown_preconditions(reader->part);
}
