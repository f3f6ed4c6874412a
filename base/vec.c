#include "base/vec.h"

#include <assert.h>
#include <stdint.h>
#include <string.h>

/* Above this size a vector grows by a quarter instead of doubling. Large blocks grow without being
 * copied, and their unused room counts against the memory cap. */
enum { DOUBLING_LIMIT = 8 << 20, FIRST_CAPACITY = 8 };

int cl_vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    assert(item_size);
    if (wanted > SIZE_MAX / 4 / item_size)
        return -1;
    size_t old_size = *capacity * item_size;
    size_t step = old_size < DOUBLING_LIMIT ? *capacity : *capacity / 4;
    size_t next = CL_MAX(*capacity + step, (size_t)FIRST_CAPACITY);
    next = CL_MAX(next, wanted);

    void *block;
    memcpy(&block, items, sizeof block);
    block = cl_block_grow(block, old_size, next * item_size);
    if (!block)
        return -1;
    memcpy(items, &block, sizeof block);
    *capacity = next;
    return 0;
}
