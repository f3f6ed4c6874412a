/* The `operations` table. An operation that is described in one log and has intervals in another
 * gets a row on both nodes, so that a look-up never leaves the interval's node. */
#include <stdlib.h>

#include "importer/builder/steps.h"

static bool is_before(const cl_part *part, size_t position, uint64_t operation)
{
    return position < part->operations.count &&
           (int64_t)part->operations.items[position].operation < (int64_t)operation;
}

/* Consecutive intervals mostly belong to operations that are close together, so this searches
 * outwards from `near` in doubling steps. It leaves there where the operation is, or would be. */
cl_operation *cl_find_operation(const cl_part *part, uint64_t operation, size_t *near)
{
    size_t low = *near;
    size_t high = *near;
    for (size_t step = 1; low && !is_before(part, low - 1, operation); step *= 2) {
        high = low - 1;
        low -= CL_MIN(step, low);
    }
    for (size_t step = 1; is_before(part, high, operation); step *= 2) {
        low = high + 1;
        high = CL_MIN(high + step, part->operations.count);
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (is_before(part, middle, operation))
            low = middle + 1;
        else
            high = middle;
    }
    *near = low;
    bool found = low < part->operations.count && part->operations.items[low].operation == operation;
    return found ? &part->operations.items[low] : NULL;
}

int cl_match_operations(cl_node_build *node, cl_error *error)
{
    size_t near = 0;
    for (uint32_t index = 1; index <= node->tracked_count; index++) {
        const cl_item *item = cl_item_at(node, index);
        cl_kind kind = cl_item_style(&node->part, item)->kind;
        if (!item->operation || !(cl_kind_is_work(kind) || kind == CL_KIND_INSTANCE))
            continue;
        cl_operation *row = cl_find_operation(&node->part, item->operation, &near);
        if (row && kind == CL_KIND_TASK && !row->interval)
            row->interval = index;
        else if (!row && cl_vec_push(&node->wanted_operations, item->operation))
            return cl_fail_memory(error);
    }
    return 0;
}

static cl_operation_row with_ids(const cl_part *part, const cl_operation *row)
{
    return (cl_operation_row){
        .node = part->node,
        .operation = row->operation,
        .parent = row->parent,
        .launch = row->launch,
        .attributes_id = row->attributes ? cl_id(part->node, row->attributes) : 0,
        .interval_id = row->interval ? cl_id(part->node, row->interval) : 0,
    };
}

/* `requests` are (operation, the asker's position). Answering one sets the position to -1, so that
 * no later node answers it again. */
static int lend(cl_build *build, const cl_part *lender, cl_pairs *requests)
{
    for (size_t i = 0; i < lender->operations.count; i++) {
        const cl_operation *row = &lender->operations.items[i];
        int64_t operation = (int64_t)row->operation;
        size_t at = cl_pairs_lower_bound(requests->items, requests->count, operation);
        for (int64_t served = -1; at < requests->count && requests->items[at].key == operation;
             at++) {
            int64_t asker = requests->items[at].value;
            if (asker < 0)
                break;
            cl_operation_row copy = with_ids(lender, row);
            copy.node = build->nodes[asker].part.node;
            if (asker != served && cl_vec_push(&build->nodes[asker].borrowed, copy))
                return -1;
            served = asker;
            requests->items[at].value = -1;
        }
    }
    return 0;
}

int cl_link_operations(cl_build *build, cl_error *error)
{
    cl_pairs requests = {0};
    bool failed = false;
    for (size_t i = 0; i < build->node_count; i++) {
        cl_node_build *node = &build->nodes[i];
        for (size_t j = 0; j < node->wanted_operations.count && build->node_count > 1; j++) {
            cl_pair request = {(int64_t)node->wanted_operations.items[j], (int64_t)i};
            failed |= cl_vec_push(&requests, request) != 0;
        }
        cl_vec_free(&node->wanted_operations);
    }
    int status =
        failed || cl_sort_pairs(requests.items, requests.count) ? cl_fail_memory(error) : 0;
    for (size_t i = 0; i < build->node_count && requests.count && !status; i++) {
        cl_node_build *node = &build->nodes[i];
        cl_part *part = &node->part;
        status = cl_stash_get(&build->stash, &part->operations, &node->parked_operations, error);
        if (!status && lend(build, part, &requests))
            status = cl_fail_memory(error);
        if (!status)
            status =
                cl_stash_put(&build->stash, &part->operations, &node->parked_operations, error);
    }
    cl_vec_free(&requests);
    return status;
}

static int compare_borrowed(const void *left, const void *right)
{
    const cl_operation_row *a = left;
    const cl_operation_row *b = right;
    return CL_COMPARE((int64_t)a->operation, (int64_t)b->operation);
}

int cl_write_operations(cl_build *build, cl_node_build *node, cl_error *error)
{
    cl_part *part = &node->part;
    if (cl_stash_get(&build->stash, &part->operations, &node->parked_operations, error))
        return -1;
    if (node->borrowed.count)
        qsort(node->borrowed.items, node->borrowed.count, sizeof *node->borrowed.items,
              compare_borrowed);
    cl_batch *batch = cl_batch_begin(build->writer);
    size_t borrowed = 0;
    for (size_t i = 0; i < part->operations.count; i++) {
        cl_operation_row own = with_ids(part, &part->operations.items[i]);
        while (borrowed < node->borrowed.count &&
               compare_borrowed(&node->borrowed.items[borrowed], &own) < 0)
            cl_batch_add_operation(batch, &node->borrowed.items[borrowed++]);
        cl_batch_add_operation(batch, &own);
    }
    while (borrowed < node->borrowed.count)
        cl_batch_add_operation(batch, &node->borrowed.items[borrowed++]);
    cl_vec_free(&part->operations);
    cl_vec_free(&node->borrowed);
    return cl_batch_end(batch, error);
}
