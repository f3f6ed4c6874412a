#include "export/site/answers/shared_graph.h"

#include <assert.h>

static int load_part(void *context, size_t index, cl_reader *reader, cl_site_batch *batch,
                     cl_error *error)
{
    (void)batch;
    cl_shared_graph *shared = context;
    cl_graph *part = &shared->parts[index];
    if (cl_graph_open(part, reader, NULL, error))
        return -1;
    if (!index)
        cl_lost_time_read(&shared->lost, part, part->profile->start, part->profile->stop);

    size_t room = part->size_limit / CL_SHARED_GRAPH_PARTS;
    bool fits = part->slot_count * sizeof(cl_vertex) <= part->size_limit;
    size_t count = fits ? part->blocks.count - 1 : 0;
    size_t end = count * (index + 1) / CL_SHARED_GRAPH_PARTS;
    for (size_t i = count * index / CL_SHARED_GRAPH_PARTS; i < end && part->loaded_size < room; i++)
        (void)cl_graph_block_of(part, (cl_vertex_slot)(i << CL_GRAPH_SHIFT));
    part->reader = NULL; /* it was the job's */
    return cl_graph_check(part, error);
}

int cl_shared_graph_load(cl_shared_graph *shared, cl_site *site, cl_error *error)
{
    return cl_site_run(site, CL_SHARED_GRAPH_PARTS, load_part, shared, error);
}

void cl_shared_graph_free(cl_shared_graph *shared)
{
    cl_lost_time_free(&shared->lost);
    for (size_t i = 0; i < CL_SHARED_GRAPH_PARTS; i++)
        cl_graph_close(&shared->parts[i]);
}

void cl_shared_graph_lend(const cl_shared_graph *shared, cl_graph *graph, cl_lost_time *lost)
{
    assert(!graph->loaded.count);
    for (size_t i = 0; i < CL_SHARED_GRAPH_PARTS; i++) {
        const cl_graph *part = &shared->parts[i];
        for (size_t j = 0; j < part->loaded.count; j++) {
            uint32_t number = part->loaded.items[j];
            graph->blocks.items[number] = part->blocks.items[number];
        }
    }
    *lost = shared->lost;
    lost->graph = graph;
}
