#include "server/library/preview.h"

#include <math.h>

#include "schema/plots.h"
#include "schema/tracks.h"

enum { PERCENT = 100, MOST_GROUPS = 4096 };

static bool shows_application(const cl_profile *profile, const cl_track_row *group)
{
    return group->plot && strcmp(group->plot, "busy") == 0 && group->capacity > 0 &&
           !cl_traits_have(&profile->traits, CL_TRAIT_SERVICE_GROUP, group->name);
}

/* How busy the application's processors are, over all nodes. */
static int read_thumbnail(cl_reader *reader, cl_preview *preview, cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(reader);
    double sums[CL_THUMBNAIL_BINS] = {0};
    double capacity = 0;
    cl_track_row group = {0};
    int found = 0;
    int counted = 0;
    while (counted < MOST_GROUPS && (found = cl_track_next(reader, "group", &group, error)) > 0) {
        if (!shows_application(profile, &group))
            continue;
        counted++;
        int64_t id = group.id;
        int64_t start = profile->start - cl_profile_offset(profile, id);
        double means[CL_THUMBNAIL_BINS];
        if (cl_plot_means(reader, id, start, start + CL_MAX(preview->duration, 1),
                          CL_THUMBNAIL_BINS, means, error))
            return -1;
        for (size_t i = 0; i < CL_THUMBNAIL_BINS; i++)
            sums[i] += means[i];
        capacity += (double)group.capacity;
    }
    for (size_t i = 0; capacity > 0 && i < CL_THUMBNAIL_BINS; i++)
        preview->busy[i] = (uint8_t)lround(PERCENT * fmin(fmax(sums[i] / capacity, 0), 1));
    return found < 0 ? -1 : 0;
}

int cl_preview_read(const cl_profile *profile, cl_preview *preview, cl_error *error)
{
    cl_reader *reader = NULL;
    *preview = (cl_preview){.duration = profile->stop - profile->start,
                            .interval_count = profile->interval_count,
                            .node_count = (int64_t)profile->node_count};
    bool failed = cl_reader_open(profile, &reader, error) || read_thumbnail(reader, preview, error);
    cl_reader_close(reader);
    return failed ? -1 : 0;
}

json_t *cl_preview_json(const cl_preview *preview)
{
    json_t *busy = json_array();
    for (size_t i = 0; i < CL_THUMBNAIL_BINS; i++)
        busy = cl_json_append(busy, json_integer(preview->busy[i]));
    return json_pack("{sI sI sI so}", "duration_ns", (json_int_t)preview->duration,
                     "interval_count", (json_int_t)preview->interval_count, "node_count",
                     (json_int_t)preview->node_count, "busy_percent", busy);
}
