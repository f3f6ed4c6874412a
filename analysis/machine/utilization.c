#include "analysis/machine/utilization.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

#include "schema/plots.h"

int cl_plot_require(cl_reader *reader, int64_t id, cl_track_row *track, cl_error *error)
{
    if (cl_track_require(reader, id, track, error))
        return -1;
    return track->plot ? 0 : cl_fail_as(error, CL_NOT_FOUND, "track %" PRId64 " has no plot", id);
}

static cl_binned_plot as_fractions(cl_utilization *all, const double *means, int64_t capacity)
{
    for (size_t i = 0; i < all->bins; i++)
        all->scratch.items[i] = capacity > 0 ? means[i] / (double)capacity : 0;
    return (cl_binned_plot){.capacity = capacity, .fractions = all->scratch.items};
}

int cl_utilization_add_track(cl_utilization *all, cl_reader *reader, const cl_track_row *track,
                             cl_error *error)
{
    assert(all->bins && all->scope.start < all->scope.stop);
    if (cl_vec_resize(&all->sums, all->bins) || cl_vec_resize(&all->scratch, all->bins))
        return cl_fail_memory(error);
    int64_t offset = cl_profile_offset(cl_reader_profile(reader), track->id);
    double *means = all->scratch.items;
    if (cl_plot_means(reader, track->id, all->scope.start - offset, all->scope.stop - offset,
                      all->bins, means, error))
        return -1;
    for (size_t i = 0; i < all->bins; i++)
        all->sums.items[i] += means[i];
    bool of_peak = track->capacity <= 0 && track->peak > 0;
    int64_t full = of_peak ? track->peak : track->capacity;
    all->of_peak |= of_peak;
    if (__builtin_add_overflow(all->capacity, full, &all->capacity))
        all->capacity = INT64_MAX;
    all->plot_count++;

    if (all->visit) {
        cl_binned_plot plot = as_fractions(all, means, full);
        plot.of_peak = of_peak;
        plot.track_id = track->id;
        all->visit(all->context, &plot);
    }
    return 0;
}

/* Each `*` of the pattern stands for a number, or for itself. */
static bool fits_pattern(const char *name, const char *pattern)
{
    for (; *pattern; pattern++) {
        size_t digits = *pattern == '*' ? strspn(name, "0123456789") : 0;
        if (!digits && *name != *pattern)
            return false;
        name += CL_MAX(digits, (size_t)1);
    }
    return !*name;
}

int cl_utilization_add_groups(cl_utilization *all, cl_reader *reader, const char *name,
                              cl_error *error)
{
    cl_track_row group = {0};
    int found;
    bool is_pattern = strchr(name, '*');
    while ((found = is_pattern ? cl_track_next(reader, "group", &group, error)
                               : cl_group_next(reader, name, &group, error)) > 0) {
        bool is_wanted = group.plot && cl_scope_holds_node(&all->scope, cl_id_node(group.id)) &&
                         (!is_pattern || fits_pattern(group.name, name));
        if (is_wanted && cl_utilization_add_track(all, reader, &group, error))
            return -1;
    }
    return found;
}

cl_binned_plot cl_utilization_total(cl_utilization *all)
{
    assert(all->plot_count);
    cl_binned_plot total = as_fractions(all, all->sums.items, all->capacity);
    total.of_peak = all->of_peak;
    return total;
}

void cl_utilization_free(cl_utilization *all)
{
    cl_vec_free(&all->sums);
    cl_vec_free(&all->scratch);
}
