#include "server/attach/look.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "server/attach/wire.h"

#define READY_OPACITY 0.5
#define BLOCKED_OPACITY 0.2

/* Hues keep away from red, which the viewer gives to what is selected or found. */
enum { FIRST_HUE = 25, HUE_COUNT = 295 };

/* How much of a primary colour there is in a hue. Both are in degrees. */
static double share_of_primary(double hue, double primary)
{
    double distance = fabs(remainder(hue - primary, 360));
    return fmin(fmax(2 - distance / 60, 0), 1);
}

cl_colour cl_colour_of(cl_kind kind, const char *name)
{
    uint64_t hash = XXH3_64bits(name, strlen(name));
    double hue = (double)(FIRST_HUE + hash % HUE_COUNT);
    double lightest = hash >> 63 ? 0.85 : 0.7;
    /* The runtime's own work is greyer, so that the application's stands out. */
    double range = lightest * (cl_kind_is_runtime(kind) ? 0.3 : 0.75);
    double darkest = lightest - range;
    return (cl_colour){darkest + range * share_of_primary(hue, 0),
                       darkest + range * share_of_primary(hue, 120),
                       darkest + range * share_of_primary(hue, 240), 1};
}

cl_colour cl_step_colour(const cl_step *step)
{
    cl_colour colour = {0.55, 0.58, 0.65, 1};
    if (step->kind != CL_KIND_GAP && step->kind != CL_KIND_RUNTIME)
        colour = cl_colour_of(step->kind, step->name);
    if (!cl_step_is_explained(step))
        colour.opacity = BLOCKED_OPACITY;
    else if (step->kind == CL_KIND_GAP)
        colour.opacity = READY_OPACITY;
    return colour;
}

/* The viewer takes colours that are already multiplied by their opacity. */
void cl_wire_colour(cl_buffer *out, cl_colour colour)
{
    const double parts[] = {colour.red, colour.green, colour.blue, 1};
    cl_wire_array(out, CL_COUNT(parts));
    for (size_t i = 0; i < CL_COUNT(parts); i++)
        cl_wire_integer(out, lround(parts[i] * colour.opacity * UINT8_MAX));
}

int cl_interval_look(cl_reader *reader, const cl_interval *interval, cl_buffer *title,
                     cl_colour *colour, cl_error *error)
{
    int64_t node = cl_id_node(interval->id);
    bool is_wait = cl_kind_is_wait(interval->kind);
    cl_interval named = *interval;
    if (is_wait && interval->parent &&
        cl_interval_need(reader, cl_id(node, interval->parent), &named, error))
        return -1;
    const char *name = cl_name_get(reader, node, named.name, error);
    if (!name)
        return -1;
    *colour = cl_colour_of(named.kind, name);
    if (is_wait)
        colour->opacity = interval->kind == CL_KIND_READY ? READY_OPACITY : BLOCKED_OPACITY;
    if (title)
        cl_buffer_add_text(title, name);
    if (title && is_wait)
        cl_buffer_printf(title, " (%s)", cl_kind_name(interval->kind));
    return 0;
}
