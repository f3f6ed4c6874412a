/* The meetings of a process's threads. */
#include "importer/otf2/archive.h"

uint32_t otf2_key(otf2_archive *archive, otf2_key_sort sort, uint32_t node, uint64_t first,
                  uint64_t second)
{
    uint64_t key[] = {otf2_pair(sort, node), first, second};
    uint32_t number = cl_intern_add(&archive->keys, key, sizeof key);
    archive->failed |= !number;
    return number;
}

int otf2_count_signals(otf2_archive *archive, cl_error *error)
{
    if (cl_vec_resize(&archive->meetings, (size_t)cl_intern_count(&archive->keys) + 1))
        return cl_fail_memory(error);
    const otf2_signal *signals = archive->signals.items;
    for (uint32_t number = 1; number < archive->signals.count; number++) {
        otf2_meeting *meeting = &archive->meetings.items[signals[number].meeting];
        if (signals[number].meeting &&
            (!meeting->count++ || signals[number].time > signals[meeting->last].time))
            meeting->last = number;
    }
    return 0;
}
