#include "server/library/preview.h"

#include <math.h>

#include "schema/plots.h"

enum { PERCENT = 100 };

/* How busy the application's processors are, over all nodes. */
static int read_thumbnail(cl_reader *reader, cl_preview *preview, cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(reader);
    sqlite3_stmt *row = cl_reader_statement(
        reader,
        "SELECT id, capacity FROM tracks WHERE kind = 'group' AND plot = 'busy'"
        " AND name NOT IN ('Utility', 'I/O', 'Channels') AND capacity > 0 LIMIT 4096",
        error);
    double sums[CL_THUMBNAIL_BINS] = {0};
    double capacity = 0;
    int found = -1;
    while (row && (found = cl_reader_step(reader, row, error)) > 0) {
        int64_t id = sqlite3_column_int64(row, 0);
        int64_t start = profile->start - cl_profile_offset(profile, id);
        double means[CL_THUMBNAIL_BINS];
        if (cl_plot_means(reader, id, start, start + CL_MAX(preview->duration, 1),
                          CL_THUMBNAIL_BINS, means, error))
            return -1;
        for (size_t i = 0; i < CL_THUMBNAIL_BINS; i++)
            sums[i] += means[i];
        capacity += sqlite3_column_double(row, 1);
    }
    for (size_t i = 0; capacity > 0 && i < CL_THUMBNAIL_BINS; i++)
        preview->busy[i] = (uint8_t)lround(PERCENT * fmin(fmax(sums[i] / capacity, 0), 1));
    return found;
}

int cl_preview_read(const char *path, cl_clock clock, cl_preview *preview, cl_error *error)
{
    cl_profile *profile = NULL;
    cl_reader *reader = NULL;
    if (cl_profile_open(path, clock, &profile, error))
        return -1;
    *preview = (cl_preview){.duration = profile->stop - profile->start,
                            .interval_count = profile->interval_count,
                            .node_count = (int64_t)profile->node_count};
    bool failed = cl_reader_open(profile, &reader, error) || read_thumbnail(reader, preview, error);
    cl_reader_close(reader);
    cl_profile_close(profile);
    return failed ? -1 : 0;
}
