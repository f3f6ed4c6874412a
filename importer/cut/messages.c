/* The rows of `messages` whose calls a cut keeps. */
#include "importer/cut/steps.h"

static cl_visit keep_message(void *context, const cl_message_row *source)
{
    cl_cut *cut = context;
    cl_message_row row = *source;
    row.interval_id = cl_cut_id(cut, source->interval_id);
    row.done_id = cl_cut_id(cut, source->done_id);
    if (!row.interval_id)
        return CL_CONTINUE;
    return cl_vec_push(&cl_cut_part(cut, row.interval_id)->messages, row)
               ? cl_fail_memory(cut->error)
               : CL_CONTINUE;
}

/* A cut keeps the order of a node's intervals, so the rows stay in order too. */
int cl_cut_messages(cl_cut *cut)
{
    for (size_t i = 0; i < cut->build.node_count; i++) {
        int64_t node = cut->build.nodes[i].part.node;
        if (cl_messages_visit(cut->reader, cl_id(node, 1), cl_id(node, UINT32_MAX), keep_message,
                              cut, cut->error))
            return -1;
    }
    return 0;
}
