/* memory.h: blocks whose size follows the input, under one cap for the process.
 * Small blocks come from malloc. Large ones are mappings of their own, so that growing one copies
 * nothing and freeing one gives its pages back at once. Past the cap, large blocks are mappings of
 * unlinked files, and a thread hands their pages to the kernel whenever the process is too big. */
#ifndef CRITLINE_BASE_MEMORY_H
#define CRITLINE_BASE_MEMORY_H

#include <stddef.h>

/* Call before any work starts. A cap of 0 means half of the memory that the machine or its control
 * group allows. A NULL folder means $TMPDIR, or else /var/tmp. The folder's text is not copied. */
void cl_memory_configure(size_t cap, const char *spill_folder);

size_t cl_memory_cap(void);
const char *cl_memory_spill_folder(void);

/* Why spilling last failed on this thread, or 0. */
int cl_memory_spill_errno(void);

/* An open, unlinked file in the spill folder, or -1 with errno set. */
int cl_memory_spill_file(void);

/* Grows a block (NULL and 0 for a new one). The new bytes are zero. Returns NULL, and leaves the
 * block as it was, if there is no room. */
void *cl_block_grow(void *block, size_t old_size, size_t new_size);

/* `size` is the one last asked for. Accepts NULL. */
void cl_block_free(void *block, size_t size);

#endif
