#include <stdlib.h>

#include "export/cut_steps.h"

cl_cut_node *cl_cut_node_of(const cl_cut *cut, int64_t id)
{
    const cl_node *source = cl_profile_node(cut->profile, cl_id_node(id));
    cl_cut_node *node = source ? &cut->nodes[source - cut->profile->nodes] : NULL;
    return node && node->tracks.count ? node : NULL;
}

int cl_cut_keep(cl_cut *cut, cl_cut_node *node, cl_interval *interval)
{
    int64_t source_id = interval->id;
    uint32_t index = (uint32_t)node->intervals.count + 1;
    interval->id = cl_id(node->source->node, index);
    if (cl_vec_push(&node->intervals, *interval) || cl_vec_push(&node->source_ids, source_id) ||
        (source_id && cl_map_put(&cut->indexes, (uint64_t)source_id, index)))
        return cl_fail_memory(cut->error);
    return cl_progress_check(cut->progress, cut->error);
}

static int write_profile(cl_cut *cut)
{
    for (size_t i = 0; i < cut->profile->node_count; i++) {
        if (cl_cut_write_summaries(cut, &cut->nodes[i]))
            return -1;
    }
    if (cl_cut_write_edges(cut) || cl_writer_seal(cut->writer, cut->error) ||
        cl_cut_write_catalog(cut))
        return -1;
    return cl_writer_publish(cut->writer, cut->profile->format, cut->profile->origin, cut->error);
}

int cl_cut_profile(cl_reader *source, const cl_cut_options *options, const char *path,
                   cl_progress *progress, cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(source);
    cl_cut cut = {source, profile, options, progress, .error = error};
    cut.nodes = calloc(profile->node_count + 1, sizeof *cut.nodes);
    if (!cut.nodes)
        return cl_fail_memory(error);
    for (size_t i = 0; i < profile->node_count; i++)
        cut.nodes[i].source = &profile->nodes[i];
    cl_progress_stage(progress, "Cutting");
    bool failed = cl_writer_open(path, &cut.writer, error) || cl_cut_select(&cut) ||
                  cl_cut_link(&cut) || cl_cut_write_rows(&cut) || write_profile(&cut);
    cl_writer_close(cut.writer);
    for (cl_cut_node *node = cut.nodes; node < cut.nodes + profile->node_count; node++) {
        for (size_t i = 0; i < node->tracks.count; i++)
            cl_vec_free(&node->tracks.items[i].samples);
        cl_vec_free(&node->tracks);
        cl_vec_free(&node->lanes);
        cl_vec_free(&node->intervals);
        cl_vec_free(&node->source_ids);
    }
    free(cut.nodes);
    cl_map_free(&cut.indexes);
    cl_vec_free(&cut.edges);
    return failed ? -1 : 0;
}
