/* A build from its start to its published profile. */
#include <assert.h>
#include <stdlib.h>

#include "importer/builder/steps.h"

int cl_build_open(cl_build *build, const char *path, size_t most_nodes, cl_error *error)
{
    build->nodes = calloc(most_nodes + 1, sizeof *build->nodes);
    return build->nodes ? cl_writer_open(path, &build->writer, error) : cl_fail_memory(error);
}

cl_node_build *cl_build_node_of(const cl_build *build, int64_t id)
{
    size_t low = 0;
    for (size_t high = build->node_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (build->nodes[middle].part.node < cl_id_node(id))
            low = middle + 1;
        else
            high = middle;
    }
    bool found = low < build->node_count && build->nodes[low].part.node == cl_id_node(id);
    return found ? &build->nodes[low] : NULL;
}

static int finish_node(void *context, size_t position, cl_error *error)
{
    cl_build *build = context;
    if (cl_finish_node(build, &build->nodes[position], error))
        return -1;
    cl_progress_add(build->progress, build->nodes[position].finishing_work);
    return cl_progress_check(build->progress, error);
}

int cl_build_publish(cl_build *build, const char *format, int64_t origin, cl_error *error)
{
    assert(build->node_count);
    cl_progress_stage(build->progress, "Linking dependencies");
    if (cl_link_nodes(build, error) ||
        cl_parallel_for(build->workers, build->node_count, finish_node, build, error))
        return -1;
    cl_progress_stage(build->progress, "Saving the profile");
    if (cl_writer_seal(build->writer, error) || cl_write_catalog(build, error) ||
        cl_progress_check(build->progress, error))
        return -1;
    return cl_writer_publish(build->writer, format, origin, error);
}

void cl_build_close(cl_build *build)
{
    cl_writer_close(build->writer);
    cl_stash_close(&build->stash);
    for (size_t i = 0; i < build->node_count; i++)
        cl_node_build_free(&build->nodes[i]);
    free(build->nodes);
    cl_dictionary_free(&build->dictionary);
    cl_warnings_free(&build->warnings);
    cl_buffer_free(&build->clock_report);
}
