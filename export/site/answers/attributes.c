/* Each node's attributes, once however many intervals share them. A block has their JSON as it is
 * stored, each ended by a NUL; it is empty for an id that has none. */
#include <inttypes.h>
#include <string.h>

#include "export/site/answers/answers.h"
#include "schema/metadata.h"

/* `context` has the first and the last id of each block. */
static int write_block(void *context, size_t index, cl_reader *reader, cl_site_batch *batch,
                       cl_error *error)
{
    cl_pair ids = ((const cl_pairs *)context)->items[index];
    cl_buffer out = {0};
    const char *text = "";
    for (int64_t id = ids.key; id <= ids.value && text; id++) {
        text = cl_attributes_text(reader, id, error);
        if (text)
            cl_buffer_add(&out, text, strlen(text) + 1);
    }
    bool failed = !text || cl_site_add(batch, &out, error, "answers/attributes/%" PRId64, ids.key);
    cl_buffer_free(&out);
    return failed ? -1 : 0;
}

static int list_blocks(cl_reader *reader, cl_pairs *blocks, cl_error *error)
{
    int64_t id = 0;
    int found;
    while ((found = cl_attributes_next(reader, &id, error)) > 0) {
        int64_t first = id - (cl_id_index(id) - 1) % CL_BLOCK_ATTRIBUTES;
        if (id > INT64_MAX - CL_BLOCK_ATTRIBUTES ||
            (blocks->count && first <= cl_vec_last(blocks)->key))
            return cl_fail_damaged(error, cl_reader_profile(reader)->path);
        id = first + CL_BLOCK_ATTRIBUTES - 1;
        if (cl_vec_push(blocks, (cl_pair){first, id}))
            return cl_fail_memory(error);
    }
    return found;
}

int cl_write_attributes(cl_answers *answers, cl_error *error)
{
    cl_pairs blocks = {0};
    bool failed = list_blocks(answers->site->reader, &blocks, error) ||
                  cl_site_run(answers->site, blocks.count, write_block, &blocks, error);
    cl_vec_free(&blocks);
    return failed ? -1 : 0;
}
