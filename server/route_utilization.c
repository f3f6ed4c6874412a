/* A plot in equal bins: of one track, or of one kind of group on every node. */
#include <math.h>
#include <stdlib.h>

#include "base/vec.h"
#include "schema/plots.h"
#include "server/api/routes.h"
#include "server/http/json.h"
#include "server/lookup.h"

enum { DEFAULT_BINS = 100, MAX_BINS = 10000, MAX_VALUES = 1 << 22, MILLION = 1000000 };

typedef struct {
    int64_t start; /* shown time */
    int64_t stop;
    size_t bins;
    double *means;    /* of the track last read */
    double *sums;     /* of all the tracks read */
    int64_t capacity; /* likewise */
} binning;

/* Six decimals, without printf for all but the smallest: a heat map has a million of them. */
static void add_fraction(cl_buffer *out, double value)
{
    if (value == 0 || !isfinite(value)) {
        cl_buffer_add_text(out, "0");
        return;
    }
    if (value < 1e-4 || value > MILLION) {
        cl_buffer_printf(out, value > 0 && value < 1 ? "%.3g" : "%.7g", value);
        return;
    }
    int64_t millionths = llround(value * MILLION);
    cl_buffer_add_integer(out, millionths / MILLION);
    char decimals[8] = ".";
    size_t size = 1;
    for (int64_t rest = millionths % MILLION; rest; rest = rest * 10 % MILLION)
        decimals[size++] = (char)('0' + rest * 10 / MILLION);
    if (size > 1)
        cl_buffer_add(out, decimals, size);
}

static void add_values(cl_buffer *out, const double *means, size_t bins, int64_t capacity)
{
    cl_json_add_integer(out, ",\"capacity\":", capacity);
    cl_buffer_add_text(out, ",\"values\":[");
    for (size_t i = 0; i < bins; i++) {
        if (i)
            cl_buffer_add(out, ",", 1);
        add_fraction(out, capacity > 0 ? means[i] / (double)capacity : 0);
    }
    cl_buffer_add_text(out, "]");
}

static int read_plot(cl_request *request, int64_t track_id, int64_t capacity, binning *binned)
{
    int64_t offset = cl_profile_offset(request->profile, track_id);
    if (cl_plot_means(request->reader, track_id, binned->start - offset, binned->stop - offset,
                      binned->bins, binned->means, &request->error))
        return -1;
    for (size_t i = 0; i < binned->bins; i++)
        binned->sums[i] += binned->means[i];
    if (__builtin_add_overflow(binned->capacity, capacity, &binned->capacity))
        binned->capacity = INT64_MAX;
    return 0;
}

static int read_track(cl_request *request, binning *binned)
{
    int64_t id = 0;
    cl_track_facts track;
    if (cl_request_integer(request, "track", 0, INT64_MAX, &id) ||
        cl_lookup_plot(request, id, &track))
        return -1;
    return read_plot(request, id, track.capacity, binned);
}

/* Also writes the list of nodes. */
static int read_group(cl_request *request, const char *group, binning *binned)
{
    size_t most_bins = MAX_VALUES / CL_MAX(request->profile->node_count, 1);
    if (binned->bins > most_bins)
        return cl_refuse(request, CL_BAD_PARAMETER, "with so many nodes, bins can be %zu at most",
                         most_bins);
    sqlite3_stmt *row = cl_reader_statement(request->reader,
                                            "SELECT id, capacity FROM tracks WHERE kind = 'group'"
                                            " AND name = ? AND plot NOTNULL ORDER BY id",
                                            &request->error);
    if (!row)
        return -1;
    sqlite3_bind_text(row, 1, group, -1, SQLITE_STATIC);

    cl_buffer *out = &request->body;
    size_t count = 0;
    int found;
    while ((found = cl_reader_step(request->reader, row, &request->error)) > 0) {
        int64_t id = sqlite3_column_int64(row, 0);
        int64_t capacity = sqlite3_column_int64(row, 1);
        if (read_plot(request, id, capacity, binned))
            return -1;
        cl_buffer_add_text(out, count++ ? "," : ",\"nodes\":[");
        cl_json_add_integer(out, "{\"node\":", cl_id_node(id));
        cl_json_add_integer(out, ",\"track_id\":", id);
        add_values(out, binned->means, binned->bins, capacity);
        cl_buffer_add_text(out, "}");
    }
    if (found == 0 && count == 0)
        return cl_refuse(request, CL_NOT_FOUND, "there is no group '%.64s' with a plot", group);
    cl_buffer_add_text(out, "]");
    return found;
}

static int read_binning(cl_request *request, binning *binned)
{
    int64_t bins = DEFAULT_BINS;
    if (cl_request_window(request, &binned->start, &binned->stop) ||
        cl_request_integer(request, "bins", 1, MAX_BINS, &bins))
        return -1;
    /* Narrowing the window here would move the bins. */
    if (binned->start < -CL_MAX_TIME || binned->stop > CL_MAX_TIME)
        return cl_refuse(request, CL_BAD_PARAMETER, "the window must lie within 2^58 ns of 0");
    binned->stop = CL_MAX(binned->stop, binned->start + 1);
    binned->bins = (size_t)bins;
    return 0;
}

int cl_get_utilization(cl_request *request)
{
    const char *group = cl_request_text(request, "group");
    if (!group == !cl_request_text(request, "track"))
        return cl_refuse(request, CL_BAD_PARAMETER, "give either 'track' or 'group'");
    binning binned = {0};
    if (read_binning(request, &binned))
        return -1;
    double *values = calloc(2 * binned.bins, sizeof *values);
    if (!values)
        return cl_fail_memory(&request->error);
    binned.means = values;
    binned.sums = values + binned.bins;

    cl_json_add_integer(&request->body, "{\"start_ns\":", binned.start);
    cl_json_add_integer(&request->body, ",\"stop_ns\":", binned.stop);
    int result = group ? read_group(request, group, &binned) : read_track(request, &binned);
    add_values(&request->body, binned.sums, binned.bins, binned.capacity);
    cl_buffer_add_text(&request->body, "}");
    free(values);
    return result;
}
