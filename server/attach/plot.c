/* A summary tile: a plot's mean in equal bins, from 0 to 1, with a point in the middle of each. */
#include <math.h>

#include "analysis/machine/utilization.h"
#include "server/attach/answers.h"

enum { FULL_BINS = 4 * CL_ATTACH_PIXELS };

int cl_counter_range(cl_reader *reader, int64_t track_id, double *bottom, double *top,
                     cl_error *error)
{
    const char *text = cl_track_details(reader, track_id, error);
    if (!text)
        return -1;
    json_t *details = cl_json_parsed(text);
    if (!details)
        return cl_fail_memory(error);
    *bottom = fmin(json_number_value(json_object_get(details, "min")), 0);
    *top = fmax(json_number_value(json_object_get(details, "max")), 0);
    if (*top == *bottom)
        *top = 1;
    json_decref(details);
    return 0;
}

static int add_groups(cl_attach_ask *ask, const char *name, cl_utilization *sum)
{
    cl_track_row group = {0};
    int found;
    while ((found = cl_group_next(ask->reader, name, &group, ask->error)) > 0) {
        if (group.plot && cl_utilization_add_track(sum, ask->reader, &group, ask->error))
            return -1;
    }
    return found;
}

static int add_machine_plot(cl_attach_ask *ask, cl_utilization *sum)
{
    cl_intern names = {0};
    int status = cl_outline_machine_plots(ask->reader, &names, ask->error);
    if (!status && ask->place.kind >= 1 && ask->place.kind <= cl_intern_count(&names))
        status = add_groups(ask, cl_intern_get(&names, (uint32_t)ask->place.kind), sum);
    cl_intern_free(&names);
    return status;
}

/* Adds nothing where the place has no plot. */
static int add_plot(cl_attach_ask *ask, cl_utilization *sum, double *bottom, double *top)
{
    if (ask->place.slot != CL_PLOT_SLOT)
        return 0;
    if (ask->place.node == CL_MACHINE_NODE)
        return add_machine_plot(ask, sum);
    cl_track_row track;
    if (cl_outline_track_at(&ask->outline, ask->place, &track, ask->error) ||
        (cl_track_is(&track, "counter") &&
         cl_counter_range(ask->reader, track.id, bottom, top, ask->error)))
        return -1;
    return track.plot ? cl_utilization_add_track(sum, ask->reader, &track, ask->error) : 0;
}

static void add_points(cl_attach_ask *ask, cl_utilization *sum, double bottom, double top)
{
    cl_buffer *out = cl_wire_key(&ask->packer.plain, "utilization");
    const double *means = cl_utilization_total(sum).fractions;
    size_t count = ask->start < ask->stop ? sum->bins : 0;
    double width = (double)(ask->stop - ask->start) / (double)sum->bins;
    cl_wire_array(out, count);
    for (size_t i = 0; i < count; i++) {
        double share = (means[i] - bottom) / (top - bottom);
        cl_wire_map(out, 2);
        cl_wire_integer(cl_wire_key(out, "time"),
                        ask->start + (int64_t)(((double)i + 0.5) * width));
        cl_wire_float(cl_wire_key(out, "util"), (float)fmin(fmax(share, 0), 1));
    }
}

int cl_attach_plot(cl_attach_ask *ask)
{
    int64_t length = CL_MAX(ask->stop - ask->start, 1);
    cl_utilization sum = {
        .scope = {.start = ask->start, .stop = ask->start + length},
        .bins = (size_t)CL_MIN(length, ask->is_full ? FULL_BINS : CL_ATTACH_PIXELS),
    };
    double bottom = 0;
    double top = 1;
    int status = add_plot(ask, &sum, &bottom, &top);
    if (!status && !sum.plot_count)
        status = cl_refuse_place(ask->place, ask->error);
    if (!status)
        add_points(ask, &sum, bottom, top);
    cl_utilization_free(&sum);
    return status;
}
