/* Nests each track's items, puts them in rows, and so gives every item its index. */
#include <assert.h>
#include <stdlib.h>

#include "importer/builder/steps.h"

#include "base/heap.h"
#include "schema/tile.h"

enum { FEW_CHILDREN = 12 };

typedef struct {
    CL_VEC(cl_lane) lanes;
    int64_t evicted; /* nested items that did not fit, and became top-level */
} track_result;

typedef struct {
    cl_node_build *node;
    cl_item *items;
    CL_VEC(uint32_t) child_end; /* item i's children are from child_end[i - 1] to child_end[i] */
    CL_VEC(uint32_t) children;  /* 0 in place of one that did not fit */
    track_result *results;
} layout;

/* Orders items by start, and the outer before the inner. If two have the same span, a wait is the
 * inner one. Otherwise the one added later is the outer, because calls are logged as they end;
 * `outer_first` reverses that. */
static int compare_items(const cl_part *part, uint32_t left, uint32_t right)
{
    const cl_item *a = &part->items.items[left];
    const cl_item *b = &part->items.items[right];
    if (a->start != b->start)
        return CL_COMPARE(a->start, b->start);
    if (a->stop != b->stop)
        return CL_COMPARE(b->stop, a->stop);
    int waits = cl_kind_is_wait(cl_item_style(part, a)->kind) -
                cl_kind_is_wait(cl_item_style(part, b)->kind);
    if (waits)
        return waits;
    return part->outer_first ? CL_COMPARE(left, right) : CL_COMPARE(right, left);
}

static int compare_tied(const void *left, const void *right, void *part)
{
    const cl_pair *a = left;
    const cl_pair *b = right;
    return compare_items(part, (uint32_t)a->value, (uint32_t)b->value);
}

/* `list` holds (start, item). */
static int sort_items(cl_part *part, cl_pairs *list)
{
    if (cl_sort_pairs(list->items, list->count))
        return -1;
    for (size_t first = 0, end = 1; first < list->count; first = end++) {
        while (end < list->count && list->items[end].key == list->items[first].key)
            end++;
        if (end - first > 1)
            qsort_r(list->items + first, end - first, sizeof *list->items, compare_tied, part);
    }
    return 0;
}

static int list_items(const cl_part *part, const uint32_t *numbers, size_t count, cl_pairs *list)
{
    if (cl_vec_resize(list, count))
        return -1;
    for (size_t i = 0; i < count; i++)
        list->items[i] = (cl_pair){part->items.items[numbers[i]].start, numbers[i]};
    return 0;
}

static int sort_children(cl_part *part, uint32_t *children, size_t count)
{
    if (count <= FEW_CHILDREN) {
        for (size_t i = 1; i < count; i++) {
            uint32_t moving = children[i];
            size_t at = i;
            for (; at && compare_items(part, moving, children[at - 1]) < 0; at--)
                children[at] = children[at - 1];
            children[at] = moving;
        }
        return 0;
    }
    cl_pairs list = {0};
    int status = list_items(part, children, count, &list) || sort_items(part, &list);
    for (size_t i = 0; i < count && !status; i++)
        children[i] = (uint32_t)list.items[i].value;
    cl_vec_free(&list);
    return status;
}

/* Gives each child its depth. One that crosses another, or leaves its owner, joins the
 * top-level items instead, so that it keeps its logged times. */
static int nest_children(layout *shared, uint32_t owner, cl_pairs *tops, track_result *result)
{
    uint32_t *children = shared->children.items + shared->child_end.items[owner - 1];
    size_t count = shared->child_end.items[owner] - shared->child_end.items[owner - 1];
    if (sort_children(&shared->node->part, children, count))
        return -1;
    int64_t stops[CL_MAX_DEPTH];
    uint32_t depth = 0;
    stops[0] = shared->items[owner].stop;
    for (size_t i = 0; i < count; i++) {
        cl_item *child = &shared->items[children[i]];
        while (depth && stops[depth] <= child->start && stops[depth] < child->stop)
            depth--;
        if (child->start >= shared->items[owner].start && child->stop <= stops[depth] &&
            depth + 1 < CL_MAX_DEPTH) {
            child->depth = depth + 1;
            /* Items of no length at one instant are siblings. */
            if (child->start < child->stop)
                stops[++depth] = child->stop;
            continue;
        }
        child->nested = 0;
        child->launch = 0;
        result->evicted++;
        if (cl_vec_push(tops, (cl_pair){child->start, children[i]}))
            return -1;
        children[i] = 0;
    }
    return 0;
}

static void extend_lane(const layout *shared, cl_lane *lane, uint32_t top)
{
    lane->stop = shared->items[top].stop;
    lane->count++;
    for (size_t i = shared->child_end.items[top - 1]; i < shared->child_end.items[top]; i++)
        lane->count += shared->children.items[i] != 0;
}

/* Gives each item the lowest row that is free at its start. `tops` come as (start, item), and leave
 * as (row, item). */
static int assign_rows(const layout *shared, cl_pairs *tops, track_result *result)
{
    cl_pairs busy = {0}; /* (stop, row) */
    cl_pairs idle = {0}; /* (row, row) */
    int status = 0;
    for (size_t i = 0; i < tops->count && !status; i++) {
        cl_pair *top = &tops->items[i];
        while (busy.count && busy.items[0].key <= top->key && !status) {
            int64_t row = cl_heap_pop(&busy).value;
            status = cl_heap_push(&idle, (cl_pair){row, row});
        }
        int64_t row = idle.count ? cl_heap_pop(&idle).key : (int64_t)result->lanes.count;
        if (row == (int64_t)result->lanes.count) {
            cl_lane lane = {.start = top->key, .row = (uint32_t)row, .depth = 1};
            status |= cl_vec_push(&result->lanes, lane);
        }
        if (status)
            break;
        extend_lane(shared, &result->lanes.items[row], (uint32_t)top->value);
        status = cl_heap_push(&busy, (cl_pair){shared->items[top->value].stop, row});
        top->key = row;
    }
    cl_vec_free(&busy);
    cl_vec_free(&idle);
    return status;
}

/* Appends an item and its children to a lane, whose count says how many it holds so far. */
static void fill_lane(const layout *shared, cl_lane *lane, uint32_t top)
{
    uint32_t *order = shared->node->order.items;
    uint32_t parents[CL_MAX_DEPTH];
    uint32_t first = cl_id_index(lane->first_id);
    uint32_t index = first + (uint32_t)lane->count;
    parents[0] = index;
    order[index++] = top;
    for (size_t i = shared->child_end.items[top - 1]; i < shared->child_end.items[top]; i++) {
        uint32_t number = shared->children.items[i];
        if (!number)
            continue;
        uint32_t depth = shared->items[number].depth;
        assert(depth && depth < CL_MAX_DEPTH);
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): depth rises by one at most
        shared->items[number].parent = parents[depth - 1];
        lane->depth = CL_MAX(lane->depth, depth + 1);
        parents[depth] = index;
        order[index++] = number;
    }
    lane->count = index - first;
}

static int lay_out_track(void *context, size_t track_index, cl_error *error)
{
    layout *shared = context;
    cl_node_build *node = shared->node;
    const cl_placed_track *track = &node->tracks.items[track_index];
    track_result *result = &shared->results[track_index];
    cl_pairs tops = {0};
    int status = list_items(&node->part, node->order.items + track->first, track->top_count, &tops);
    for (size_t i = 0; i < track->top_count && !status; i++)
        status = nest_children(shared, (uint32_t)tops.items[i].value, &tops, result);
    status = status || sort_items(&node->part, &tops) || assign_rows(shared, &tops, result);

    uint32_t first = track->first;
    for (size_t row = 0; row < result->lanes.count; row++) {
        cl_lane *lane = &result->lanes.items[row];
        lane->track_id = cl_id(node->part.node, track->track.index);
        lane->first_id = cl_id(node->part.node, first);
        first += (uint32_t)lane->count;
        lane->count = 0;
    }
    for (size_t i = 0; i < tops.count && !status; i++)
        fill_lane(shared, &result->lanes.items[tops.items[i].key], (uint32_t)tops.items[i].value);
    cl_vec_free(&tops);
    return status ? cl_fail_memory(error) : 0;
}

/* Lists each owner's children, and puts each track's top-level items at the start of its range. */
static int group_items(layout *shared, const uint32_t *placed)
{
    cl_node_build *node = shared->node;
    size_t count = node->part.items.count;
    if (cl_vec_resize(&shared->child_end, count) || cl_vec_resize(&node->order, count))
        return -1;
    uint32_t *child_end = shared->child_end.items;
    for (size_t number = 1; number < count; number++) {
        if (shared->items[number].nested)
            child_end[shared->items[number].owner]++;
    }
    uint32_t total = 0;
    for (size_t number = 1; number < count; number++) {
        uint32_t own = child_end[number];
        child_end[number] = total;
        total += own;
    }
    if (cl_vec_resize(&shared->children, (size_t)total + 1))
        return -1;
    for (size_t i = 0; i < node->tracks.count; i++)
        node->tracks.items[i].top_count = 0;
    for (uint32_t number = 1; number < count; number++) {
        const cl_item *item = &shared->items[number];
        if (item->nested) {
            shared->children.items[child_end[item->owner]++] = number;
        } else {
            uint32_t index = placed[cl_item_style(&node->part, item)->track];
            cl_placed_track *track = &node->tracks.items[index];
            node->order.items[track->first + track->top_count++] = number;
        }
    }
    return 0;
}

static int gather_lanes(layout *shared)
{
    cl_node_build *node = shared->node;
    int64_t evicted = 0;
    for (uint32_t i = 1; i < node->tracks.count; i++) {
        const track_result *result = &shared->results[i];
        evicted += result->evicted;
        for (size_t row = 0; row < result->lanes.count; row++) {
            if (cl_add_lane(node, i, result->lanes.items[row]))
                return -1;
        }
    }
    if (evicted) {
        cl_warn(&node->part.warnings, "not_nested", evicted,
                "%s: calls or waits cross each other, leave their task or nest over %d deep; they "
                "are shown on rows of their own",
                node->part.source, CL_MAX_DEPTH);
    }
    return 0;
}

static int compare_causes(const void *left, const void *right)
{
    const cl_cause *a = left;
    const cl_cause *b = right;
    if (a->item != b->item)
        return CL_COMPARE(a->item, b->item);
    if (a->from != b->from)
        return CL_COMPARE(a->from, b->from);
    return a->at != b->at ? CL_COMPARE(a->at, b->at) : CL_COMPARE(a->kind, b->kind);
}

/* The sort is stable, so the rows of one call keep their order. */
static int renumber_messages(cl_part *part, const uint32_t *index_of)
{
    cl_pairs order = {0};
    cl_message_rows sorted = {0};
    int status = 0;
    for (size_t i = 0; i < part->messages.count && !status; i++)
        status = cl_vec_push(&order,
                             (cl_pair){index_of[part->messages.items[i].interval_id], (int64_t)i});
    status = status || cl_sort_pairs(order.items, order.count);
    for (size_t i = 0; i < order.count && !status; i++) {
        cl_message_row row = part->messages.items[order.items[i].value];
        row.interval_id = cl_id(part->node, index_of[row.interval_id]);
        row.done_id = row.done_id ? cl_id(part->node, index_of[row.done_id]) : 0;
        status = cl_vec_push(&sorted, row);
    }
    cl_vec_free(&order);
    cl_vec_free(&part->messages);
    part->messages = sorted;
    return status;
}

/* Replaces item numbers by interval indexes wherever the part holds them. `index_of` is scratch
 * space for one number an item. */
static int renumber(cl_node_build *node, uint32_t *index_of)
{
    cl_part *part = &node->part;
    index_of[0] = 0;
    for (uint32_t index = 1; index < node->order.count; index++)
        index_of[node->order.items[index]] = index;
    for (cl_key key = 0; key < part->slots.count; key++) {
        uint32_t item = cl_part_slot(part, key, CL_SLOT_ITEM);
        if (item)
            part->slots.items[key] = cl_slot(CL_SLOT_ITEM, index_of[item]);
    }
    for (size_t i = 0; i < part->dictionary.meanings.count; i++) {
        cl_stored_meaning *meaning = &part->dictionary.meanings.items[i];
        if (meaning->is_item)
            meaning->number = cl_id(part->node, index_of[meaning->number]);
    }
    for (size_t i = 0; i < part->causes.count; i++)
        part->causes.items[i].item = index_of[part->causes.items[i].item];
    if (part->causes.count)
        qsort(part->causes.items, part->causes.count, sizeof(cl_cause), compare_causes);
    for (size_t i = 0; i < part->companions.count; i++)
        part->companions.items[i].key = index_of[part->companions.items[i].key];
    return cl_sort_pairs(part->companions.items, part->companions.count) ||
           renumber_messages(part, index_of);
}

int cl_lay_out(cl_node_build *node, cl_workers *workers, cl_error *error)
{
    layout shared = {.node = node, .items = node->part.items.items};
    node->tracked_count = (uint32_t)node->part.items.count - 1;
    uint32_t *placed = calloc(node->part.tracks.count, sizeof *placed);
    int status = placed ? cl_place_tracks(node, placed, error) : cl_fail_memory(error);
    if (!status) {
        shared.results = calloc(node->tracks.count, sizeof *shared.results);
        if (!shared.results || group_items(&shared, placed))
            status = cl_fail_memory(error);
    }
    if (!status)
        status = cl_parallel_for(workers, node->tracks.count, lay_out_track, &shared, error);
    if (!status && (gather_lanes(&shared) || renumber(node, shared.child_end.items)))
        status = cl_fail_memory(error);

    for (size_t i = 0; shared.results && i < node->tracks.count; i++)
        cl_vec_free(&shared.results[i].lanes);
    free(shared.results);
    free(placed);
    cl_vec_free(&shared.child_end);
    cl_vec_free(&shared.children);
    return status;
}
