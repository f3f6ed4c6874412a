#include "analysis/path/activity.h"

#define ACTIVITY_TEXT(name, text) text,

const char *cl_activity_name(cl_activity activity)
{
    static const char *const names[] = {CL_ACTIVITIES(ACTIVITY_TEXT)};
    return names[activity];
}

cl_activity cl_activity_of(cl_names *names, cl_vertex_slot slot, cl_gap_reason gap)
{
    if (cl_gap_is_unexplained(gap))
        return CL_ACTIVITY_UNKNOWN;
    cl_kind kind = cl_vertex_at(names->graph, slot)->kind;
    if (!gap && cl_vertex_has_role(names->graph, slot, CL_TRAIT_COMMUNICATION))
        return CL_ACTIVITY_COMMUNICATION;
    if (!cl_kind_is_device_work(kind))
        return CL_ACTIVITY_CPU;
    if (gap)
        return CL_ACTIVITY_LAUNCH;
    return kind == CL_KIND_KERNEL ? CL_ACTIVITY_COMPUTE : CL_ACTIVITY_MEMORY;
}
