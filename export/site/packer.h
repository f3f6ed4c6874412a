/* packer.h: blocks in, a few large files out. static/offline/store.js reads them.
 * A pack is a line of text and then blocks, and is named by a hash of its bytes. The index is a
 * tree of blocks too. Each is a JSON list of [key, pack, offset, size, 1 if it is gzip], in order
 * of key; above the leaves, a key is the first one under the block that it leads to. */
#ifndef CRITLINE_EXPORT_SITE_PACKER_H
#define CRITLINE_EXPORT_SITE_PACKER_H

#include "base/buffer.h"
#include "base/vec.h"

#define CL_PACK_SUFFIX ".bin"
enum { CL_PACK_HASH_DIGITS = 16 };

/* Where packs go. It is called by one thread at a time. */
typedef struct {
    int (*put)(void *context, const char *name, const cl_buffer *pack, cl_error *error);
    void *context;
} cl_pack_sink;

typedef struct {
    size_t key; /* where it starts in the text that holds the keys */
    size_t offset;
    uint32_t size;
    uint32_t pack : 31;
    uint32_t is_gzip : 1;
} cl_block_place;

typedef CL_VEC(cl_block_place) cl_block_places;

/* Blocks that are deflated, and in no pack yet. Zero is empty. */
struct cl_site_batch {
    cl_buffer keys; /* each ends with a zero */
    cl_buffer bytes;
    cl_block_places places;
    bool is_for_first_screen; /* then bytes matter more than the time to deflate them */
};

void cl_site_batch_free(struct cl_site_batch *batch);

/* Zero but for the sink at first. */
typedef struct cl_site_packer {
    cl_pack_sink sink;
    struct cl_site_batch all; /* the keys and places of all blocks, and the open pack's bytes */
    uint32_t pack_count;      /* of those that the sink has */
    cl_buffer packs;          /* their names and sizes, as the items of a JSON list */
} cl_site_packer;

int cl_site_packer_add(cl_site_packer *packer, const struct cl_site_batch *batch, cl_error *error);

/* Ends the open pack, if there is one. */
int cl_site_packer_flush(cl_site_packer *packer, cl_error *error);

/* Writes the index and the last pack, and appends what a reader must know to `manifest`, as JSON.
 */
int cl_site_packer_finish(cl_site_packer *packer, cl_buffer *manifest, cl_error *error);

void cl_site_packer_free(cl_site_packer *packer);

#endif
