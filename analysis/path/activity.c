#include "analysis/path/activity.h"

#include "schema/tracks.h"

#include <string.h>

#define ACTIVITY_TEXT(name, text) text,

const char *cl_activity_name(cl_activity activity)
{
    static const char *const names[] = {CL_ACTIVITIES(ACTIVITY_TEXT)};
    return names[activity];
}

bool cl_has_activities(cl_graph *graph)
{
    if (graph->failed || strcmp(graph->profile->format, "chrome") != 0)
        return false;
    cl_track_row device = {0};
    int found = cl_track_next(graph->reader, "device", &device, &graph->error);
    graph->failed = found < 0;
    return found > 0;
}

/* A trace does not mark these, so the libraries' own names for them have to do. */
static bool is_communication(const char *name)
{
    static const char *const marks[] = {
        "nccl",       "rccl",      "nvshmem",    "deep_ep", "cross_device_reduce",
        "all_reduce", "allreduce", "Memcpy PtoP"};
    for (size_t i = 0; i < CL_COUNT(marks); i++) {
        if (strcasestr(name, marks[i]))
            return true;
    }
    return false;
}

cl_activity cl_activity_of(cl_names *names, cl_vertex_slot slot, cl_gap_reason gap)
{
    if (gap == CL_GAP_UNKNOWN)
        return CL_ACTIVITY_UNKNOWN;
    cl_kind kind = cl_vertex_at(names->graph, slot)->kind;
    if (kind != CL_KIND_KERNEL && kind != CL_KIND_COPY && kind != CL_KIND_FILL)
        return CL_ACTIVITY_CPU;
    if (gap)
        return CL_ACTIVITY_LAUNCH;
    uint32_t name = cl_names_of_vertex(names, slot);
    if (name && is_communication(cl_names_text(names, name)))
        return CL_ACTIVITY_COMMUNICATION;
    return kind == CL_KIND_KERNEL ? CL_ACTIVITY_COMPUTE : CL_ACTIVITY_MEMORY;
}
