/* Each GPU's idle time, and how much of its communication is hidden behind its computing. */
#include "analysis/efficiency/usage.h"

static json_t *share_json(int64_t part, int64_t whole)
{
    return whole > 0 ? json_real((double)part / (double)whole) : json_null();
}

/* A profiler may start long before a GPU's first work, so that time is told apart from the gaps. A
 * GPU that has no work around the window is idle for all of it. */
static json_t *device_json(const cl_usage *usage, const cl_unit *unit)
{
    int64_t active = usage->active.stop - usage->active.start;
    int64_t span = cl_scope_overlap(&usage->window, unit->first, unit->last);
    span = span ? CL_MAX(span, unit->busy) : usage->window.stop - usage->window.start;
    const cl_json_member members[] = {
        {"node", json_integer(cl_id_node(unit->track_id))},
        {"name", cl_json_text(cl_names_text(&usage->names, unit->name))},
        {"track_id", json_integer(unit->track_id)},
        {"idle_share", share_json(span - unit->busy, span)},
        {"overlap_share", share_json(unit->overlapped, unit->communicating)},
        {"span_ns", json_integer(span)},
        {"outside_ns", json_integer(CL_MAX(active - span, 0))},
        {"idle_ns", json_integer(span - unit->busy)},
        {"waiting_ns", json_integer(unit->waiting)},
        {"compute_ns", json_integer(unit->computing)},
        {"communication_ns", json_integer(unit->communicating)},
        {"overlapped_ns", json_integer(unit->overlapped)},
        {"exposed_ns", json_integer(unit->communicating - unit->overlapped)},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

json_t *cl_devices_json(const cl_usage *usage)
{
    json_t *list = json_array();
    if (cl_profile_warning(usage->names.graph->profile, "no_times"))
        return list;
    for (size_t i = 0; i < usage->units.count; i++) {
        if (cl_kind_of_unit(usage, &usage->units.items[i])->is_device)
            list = cl_json_append(list, device_json(usage, &usage->units.items[i]));
    }
    return list;
}
