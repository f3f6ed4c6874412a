/* Which top-level item each nested one belongs to. */
#include <stdlib.h>

#include "importer/builder/steps.h"

enum { NO_OWNER = 0 };

static bool is_orphan(const cl_item *item)
{
    return item->nested && item->owner == NO_OWNER;
}

/* For each track, the times at which a top-level item begins or resumes running. */
static int list_resumptions(const cl_part *part, cl_pairs *by_track)
{
    for (size_t number = 1; number < part->items.count; number++) {
        const cl_item *item = &part->items.items[number];
        bool ends_wait = item->nested && cl_kind_is_wait(cl_item_style(part, item)->kind);
        if (is_orphan(item) || (item->nested && !ends_wait))
            continue;
        uint32_t owner = item->nested ? item->owner : (uint32_t)number;
        cl_pairs *list = &by_track[cl_item_style(part, &part->items.items[owner])->track];
        if (cl_vec_push(list, (cl_pair){ends_wait ? item->stop : item->start, owner}))
            return -1;
    }
    for (size_t track = 0; track < part->tracks.count; track++) {
        if (cl_sort_pairs(by_track[track].items, by_track[track].count))
            return -1;
    }
    return 0;
}

static int adopt_orphans(cl_part *part)
{
    cl_pairs *by_track = calloc(part->tracks.count, sizeof *by_track);
    if (!by_track)
        return -1;
    int status = list_resumptions(part, by_track);
    for (size_t number = 1; number < part->items.count && !status; number++) {
        cl_item *item = &part->items.items[number];
        if (!is_orphan(item))
            continue;
        const cl_pairs *list = &by_track[cl_item_style(part, item)->track];
        size_t after = cl_pairs_lower_bound(list->items, list->count, item->start + 1);
        uint32_t running = list->items && after ? (uint32_t)list->items[after - 1].value : NO_OWNER;
        if (running && part->items.items[running].stop >= item->stop)
            item->owner = running;
        else
            item->nested = 0;
    }
    for (size_t track = 0; track < part->tracks.count; track++)
        cl_vec_free(&by_track[track]);
    free(by_track);
    return status;
}

int cl_find_owners(cl_part *part, cl_error *error)
{
    int64_t missing = 0;
    bool any_orphan = false;
    for (size_t number = 1; number < part->items.count; number++) {
        cl_item *item = &part->items.items[number];
        if (!item->nested)
            continue;
        if (!item->owner_key) {
            any_orphan = true;
            continue;
        }
        item->owner = cl_part_slot(part, item->owner_key, CL_SLOT_ITEM);
        if (!item->owner) {
            item->nested = 0;
            missing++;
        }
    }
    if (missing) {
        cl_warn(&part->warnings, "missing_owner", missing,
                "%s: calls or ranges belong to tasks that are not in the log; they are shown on "
                "their own",
                part->source);
    }
    return any_orphan && adopt_orphans(part) ? cl_fail_memory(error) : 0;
}
