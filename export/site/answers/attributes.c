/* Each node's attributes, once however many intervals share them. A block has their JSON as it is
 * stored, each ended by a NUL. */
#include <inttypes.h>
#include <string.h>

#include "export/site/answers/answers.h"
#include "schema/metadata.h"

/* They are numbered with no holes, so the last is found by doubling a stride and halving it. */
static int count_attributes(cl_reader *reader, int64_t node, int64_t *count, cl_error *error)
{
    *count = 0;
    for (int64_t stride = INT64_C(1) << 31; stride; stride /= 2) {
        const char *text = cl_attributes_text(reader, cl_id(node, 0) + *count + stride, error);
        if (!text)
            return -1;
        *count += *text ? stride : 0;
    }
    return 0;
}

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

static int list_blocks(cl_reader *reader, int64_t node, cl_pairs *blocks, cl_error *error)
{
    int64_t count;
    if (count_attributes(reader, node, &count, error))
        return -1;
    int64_t last = cl_id(node, 0) + count;
    for (int64_t id = cl_id(node, 1); id <= last; id += CL_BLOCK_ATTRIBUTES) {
        if (cl_vec_push(blocks, (cl_pair){id, CL_MIN(id + CL_BLOCK_ATTRIBUTES - 1, last)}))
            return cl_fail_memory(error);
    }
    return 0;
}

int cl_write_attributes(cl_answers *answers, cl_error *error)
{
    cl_site *site = answers->site;
    cl_pairs blocks = {0};
    int status = 0;
    for (size_t i = 0; i < site->profile->node_count && !status; i++)
        status = list_blocks(site->reader, site->profile->nodes[i].node, &blocks, error);
    if (!status)
        status = cl_site_run(site, blocks.count, write_block, &blocks, error);
    cl_vec_free(&blocks);
    return status;
}
