#include "base/stash.h"

#include <assert.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/vec.h"

static int fail(cl_error *error)
{
    return cl_fail_errno(error, "cannot spill to %s (choose another folder with --tmpdir)",
                         cl_memory_spill_folder());
}

int cl_stash_open(cl_stash *stash, cl_error *error)
{
    stash->fd = cl_memory_spill_file();
    stash->on_disk = stash->fd >= 0;
    return stash->on_disk ? 0 : fail(error);
}

void cl_stash_close(cl_stash *stash)
{
    if (stash->on_disk)
        close(stash->fd);
    stash->on_disk = false;
}

int cl_stash_put_items(cl_stash *stash, void *items, size_t *count, size_t *capacity,
                       size_t item_size, cl_ticket *ticket, cl_error *error)
{
    if (!stash->on_disk)
        return 0;
    assert(!ticket->parked || !*count || ticket->size == *count * item_size);
    void *block;
    memcpy(&block, items, sizeof block);
    if (!ticket->parked) {
        ticket->size = *count * item_size;
        ticket->offset = atomic_fetch_add(&stash->size, (int64_t)ticket->size);
        if (cl_write_at(stash->fd, block, ticket->size, ticket->offset))
            return fail(error);
        ticket->parked = true;
    }
    cl_block_free(block, *capacity * item_size);
    block = NULL;
    memcpy(items, &block, sizeof block);
    *count = 0;
    *capacity = 0;
    return 0;
}

int cl_stash_get_items(cl_stash *stash, void *items, size_t *count, size_t *capacity,
                       size_t item_size, cl_ticket *ticket, cl_error *error)
{
    if (!ticket->parked || !ticket->size)
        return 0;
    size_t wanted = ticket->size / item_size;
    if (wanted > *capacity && cl_vec_grow(items, capacity, wanted, item_size))
        return cl_fail_memory(error);
    void *block;
    memcpy(&block, items, sizeof block);
    if (cl_read_at(stash->fd, block, ticket->size, ticket->offset))
        return fail(error);
    *count = wanted;
    return 0;
}
