/* Some calls and waits do not name the task that they are in. This finds it by their operation. */
#include "importer/legion/reader.h"

enum { MOST_TRIED = 64 };

cl_key lg_new_key_for(cl_part *part, uint32_t item)
{
    cl_key key = cl_part_private_key(part);
    cl_part_define(part, key, item);
    return key;
}

void lg_list_owners(lg_reader *reader, cl_pairs *owners)
{
    cl_part *part = reader->part;
    for (size_t number = 1; number < part->items.count; number++) {
        const cl_item *item = &part->items.items[number];
        cl_kind kind = cl_item_style(part, item)->kind;
        if (!item->nested &&
            (kind == CL_KIND_TASK || kind == CL_KIND_META_TASK || kind == CL_KIND_MESSAGE))
            lg_push(reader, owners, (cl_pair){item->start, (int64_t)number});
    }
    part->failed |= cl_sort_pairs(owners->items, owners->count) != 0;
    for (size_t i = 0; i < owners->count; i++)
        owners->items[i].key = (int64_t)part->items.items[owners->items[i].value].operation;
    part->failed |= cl_sort_pairs(owners->items, owners->count) != 0;
}

uint32_t lg_find_owner(const cl_part *part, const cl_pairs *owners, lg_inner inner)
{
    int64_t operation = (int64_t)inner.operation;
    size_t first = cl_pairs_lower_bound(owners->items, owners->count, operation);
    size_t end = first;
    for (size_t high = owners->count; end < high;) {
        size_t middle = end + (high - end) / 2;
        const cl_pair *owner = &owners->items[middle];
        if (owner->key == operation && part->items.items[owner->value].start <= inner.start)
            end = middle + 1;
        else
            high = middle;
    }
    for (size_t at = end; at > first && end - at < MOST_TRIED; at--) {
        const cl_item *item = &part->items.items[owners->items[at - 1].value];
        const cl_style *style = cl_item_style(part, item);
        if (item->stop >= inner.stop && (style->kind == CL_KIND_TASK) == inner.of_task &&
            (!inner.track || style->track == inner.track))
            return (uint32_t)owners->items[at - 1].value;
    }
    return 0;
}

/* Before 24.03 a call names no owner. The builder would take whatever began or resumed last, which
 * is wrong where the waits of interleaved meta-tasks are logged inexactly. So a meta-task of the
 * call's own operation is preferred. */
void lg_finish_calls(lg_reader *reader)
{
    cl_part *part = reader->part;
    if (!reader->has_ownerless_calls)
        return;
    cl_pairs owners = {0};
    lg_list_owners(reader, &owners);
    for (size_t number = 1; number < part->items.count && !part->failed; number++) {
        cl_item *call = &part->items.items[number];
        if (!call->nested || call->owner_key || !call->operation)
            continue;
        lg_inner inner = {call->start, call->stop, call->operation,
                          .track = cl_item_style(part, call)->track};
        uint32_t owner = lg_find_owner(part, &owners, inner);
        if (owner)
            call->owner_key = lg_new_key_for(part, owner);
    }
    cl_vec_free(&owners);
}
