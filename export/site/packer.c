#include "export/site/packer.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/gzip.h"
#include "base/json.h"
#include "export/site/site.h"

/* A host that ignores ranges sends a whole pack for each block, so they are no larger. */
enum { PACK_SIZE = 4 << 20, INDEX_FANOUT = 256, KEY_SIZE = 256 };

/* Without it a pack would start as gzip does, and a host that goes by content would say so. */
static const char pack_opening[] = "critline pack\n";

int cl_site_add(cl_site_batch *batch, cl_buffer *content, cl_error *error, const char *key, ...)
{
    char text[KEY_SIZE];
    va_list arguments;
    va_start(arguments, key);
    int length = vsnprintf(text, sizeof text, key, arguments);
    va_end(arguments);
    assert(length > 0 && length < KEY_SIZE);
    if (content->failed)
        return cl_fail_memory(error);
    if (content->size > INT32_MAX)
        return cl_fail(error, "'%s' is too large for a browser to read", text);

    cl_block_place place = {.key = batch->keys.size, .offset = batch->bytes.size};
    place.is_gzip =
        content->size && (batch->is_for_first_screen ? cl_gzip_tightly : cl_gzip)(content);
    place.size = (uint32_t)content->size;
    cl_buffer_add(&batch->keys, text, (size_t)length + 1);
    if (content->size)
        cl_buffer_add(&batch->bytes, content->bytes, content->size);
    content->size = 0;
    bool failed = batch->keys.failed || batch->bytes.failed || cl_vec_push(&batch->places, place);
    return failed ? cl_fail_memory(error) : 0;
}

void cl_site_batch_free(cl_site_batch *batch)
{
    cl_buffer_free(&batch->keys);
    cl_buffer_free(&batch->bytes);
    cl_vec_free(&batch->places);
}

static const char *key_of(const cl_site_batch *batch, const cl_block_place *place)
{
    return (const char *)batch->keys.bytes + place->key;
}

int cl_site_packer_flush(cl_site_packer *packer, cl_error *error)
{
    cl_buffer *pack = &packer->all.bytes;
    if (!pack->size)
        return 0;
    char name[CL_PACK_HASH_DIGITS + sizeof CL_PACK_SUFFIX];
    uint64_t hash = XXH3_64bits_withSeed(pack->bytes, pack->size, packer->pack_count);
    (void)snprintf(name, sizeof name, "%016" PRIx64 CL_PACK_SUFFIX, hash);
    if (packer->sink.put(packer->sink.context, name, pack, error))
        return -1;
    cl_buffer_printf(&packer->packs, "%s[\"%s\",%zu]", packer->pack_count++ ? "," : "", name,
                     pack->size);
    pack->size = 0;
    return packer->packs.failed ? cl_fail_memory(error) : 0;
}

int cl_site_packer_add(cl_site_packer *packer, const cl_site_batch *batch, cl_error *error)
{
    cl_site_batch *all = &packer->all;
    for (size_t i = 0; i < batch->places.count; i++) {
        const cl_block_place *from = &batch->places.items[i];
        if (all->bytes.size + from->size > PACK_SIZE && cl_site_packer_flush(packer, error))
            return -1;
        if (!all->bytes.size)
            cl_buffer_add_text(&all->bytes, pack_opening);
        cl_block_place place = {all->keys.size, all->bytes.size, from->size, packer->pack_count,
                                from->is_gzip};
        cl_buffer_add(&all->keys, key_of(batch, from), strlen(key_of(batch, from)) + 1);
        if (from->size)
            cl_buffer_add(&all->bytes, batch->bytes.bytes + from->offset, from->size);
        if (all->keys.failed || all->bytes.failed || cl_vec_push(&all->places, place))
            return cl_fail_memory(error);
    }
    return 0;
}

static int compare_keys(const void *a, const void *b, void *batch)
{
    return strcmp(key_of(batch, a), key_of(batch, b));
}

static void add_entry(cl_buffer *out, const cl_site_batch *batch, const cl_block_place *place)
{
    cl_json_add_text(out, "[", key_of(batch, place));
    cl_json_add_integer(out, ",", place->pack);
    cl_json_add_integer(out, ",", (int64_t)place->offset);
    cl_json_add_integer(out, ",", place->size);
    cl_json_add_integer(out, ",", place->is_gzip);
    cl_buffer_add_text(out, "]");
}

/* Indexes the blocks that the packer has, which are in order. It then has only the new ones. */
static int add_index_level(cl_site_packer *packer, cl_error *error)
{
    cl_site_batch *all = &packer->all;
    cl_site_batch level = {.is_for_first_screen = true};
    cl_buffer page = {0};
    int status = 0;
    for (size_t first = 0; first < all->places.count && !status; first += INDEX_FANOUT) {
        for (size_t i = first; i < CL_MIN(first + INDEX_FANOUT, all->places.count); i++) {
            cl_buffer_add_text(&page, i == first ? "[" : ",");
            add_entry(&page, all, &all->places.items[i]);
        }
        cl_buffer_add_text(&page, "]");
        status = cl_site_add(&level, &page, error, "%s", key_of(all, &all->places.items[first]));
    }
    all->places.count = 0;
    all->keys.size = 0;
    if (!status)
        status = cl_site_packer_add(packer, &level, error);
    cl_buffer_free(&page);
    cl_site_batch_free(&level);
    return status;
}

int cl_site_packer_finish(cl_site_packer *packer, cl_buffer *manifest, cl_error *error)
{
    cl_site_batch *all = &packer->all;
    assert(all->places.count);
    cl_block_place first = all->places.items[0];
    cl_buffer_add_text(manifest, "{\"first\":");
    add_entry(manifest, all, &first);

    qsort_r(all->places.items, all->places.count, sizeof first, compare_keys, all);
    for (size_t i = 1; i < all->places.count; i++) {
        if (compare_keys(&all->places.items[i - 1], &all->places.items[i], all) == 0)
            return cl_fail(error, "two blocks have the key '%s'",
                           key_of(all, &all->places.items[i]));
    }
    if (cl_site_packer_flush(packer, error))
        return -1;
    int depth = 0;
    for (; !depth || all->places.count > 1; depth++) {
        if (add_index_level(packer, error))
            return -1;
    }
    if (cl_site_packer_flush(packer, error))
        return -1;

    /* The root's key is left out, so that no text from a log can stand in the page's markup. */
    const cl_block_place *root = &all->places.items[0];
    cl_buffer_printf(manifest, ",\"depth\":%d,\"root\":[\"\",%u,%zu,%u,%u],\"packs\":[", depth,
                     (unsigned)root->pack, root->offset, root->size, (unsigned)root->is_gzip);
    cl_buffer_add(manifest, packer->packs.bytes, packer->packs.size);
    cl_buffer_add_text(manifest, "]}");
    return manifest->failed ? cl_fail_memory(error) : 0;
}

void cl_site_packer_free(cl_site_packer *packer)
{
    cl_site_batch_free(&packer->all);
    cl_buffer_free(&packer->packs);
}
