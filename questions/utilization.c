/* A plot in equal bins: of one track, or of one kind of group on every node. */
#include <math.h>

#include "analysis/machine/utilization.h"
#include "questions/questions.h"

enum { USUAL_BINS = 100, MAX_VALUES = 1 << 22, MILLION = 1000000 };

static const cl_option track_option = {
    .key = "track",
    .type = CL_OPTION_INTEGER,
    .most = INT64_MAX,
    .help = "a track that has a plot",
};
static const cl_option group_option = {
    .key = "group",
    .type = CL_OPTION_TEXT,
    .help = "a kind of group, such as CPU or `GPU *` for any number, in place of a track",
};
static const cl_option bins_option = {
    .key = "bins",
    .type = CL_OPTION_INTEGER,
    .least = 1,
    .most = 10000,
    .help = "the number of equal parts of the window (default: 100); times the nodes, at most 2^22",
};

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

static void add_values(cl_buffer *out, const cl_binned_plot *plot, size_t bins)
{
    cl_json_add_integer(out, ",\"capacity\":", plot->capacity);
    if (plot->of_peak)
        cl_buffer_add_text(out, ",\"of_peak\":true");
    cl_buffer_add_text(out, ",\"values\":[");
    for (size_t i = 0; i < bins; i++) {
        if (i)
            cl_buffer_add(out, ",", 1);
        add_fraction(out, plot->fractions[i]);
    }
    cl_buffer_add_text(out, "]}");
}

typedef struct {
    cl_utilization all;
    cl_buffer *out;
} plot_writer;

static void add_node(void *context, const cl_binned_plot *plot)
{
    const plot_writer *writer = context;
    cl_buffer_add_text(writer->out, writer->all.plot_count > 1 ? "," : "");
    cl_json_add_integer(writer->out, "{\"node\":", cl_id_node(plot->track_id));
    cl_json_add_integer(writer->out, ",\"track_id\":", plot->track_id);
    add_values(writer->out, plot, writer->all.bins);
}

static int add_groups(const cl_ask *ask, const char *name, plot_writer *writer, cl_error *error)
{
    size_t nodes = ask->scope.node_count ? ask->scope.node_count : ask->profile->node_count;
    size_t most_bins = MAX_VALUES / CL_MAX(nodes, 1);
    if (writer->all.bins > most_bins)
        return cl_fail_usage(error, "with so many nodes, bins can be %zu at most", most_bins);
    writer->all.visit = add_node;
    writer->all.context = writer;
    cl_buffer_add_text(writer->out, ",\"nodes\":[");
    if (cl_utilization_add_groups(&writer->all, ask->reader, name, error))
        return -1;
    cl_buffer_add_text(writer->out, "]");
    if (!writer->all.plot_count)
        return cl_fail_as(error, CL_NOT_FOUND, "there is no group '%.64s' with a plot", name);
    return 0;
}

static int add_track(const cl_ask *ask, cl_utilization *all, cl_error *error)
{
    cl_track_row track;
    if (cl_plot_require(ask->reader, cl_option_number(ask->arguments, &track_option, 0), &track,
                        error))
        return -1;
    return cl_utilization_add_track(all, ask->reader, &track, error);
}

static int write_plot(const cl_ask *ask, cl_buffer *out, cl_error *error)
{
    const char *group = cl_option_text(ask->arguments, &group_option, NULL);
    if ((group != NULL) == cl_option_given(ask->arguments, &track_option))
        return cl_fail_usage(error, "give either 'track' or 'group'");
    if (!group && ask->scope.node_count)
        return cl_fail_usage(error, "nodes goes with 'group', not with 'track'");

    /* Narrowing the window here would move the bins. */
    cl_scope window = cl_ask_window(ask);
    if (window.start < -CL_MAX_TIME || window.stop > CL_MAX_TIME)
        return cl_fail_usage(error, "the window must lie within 2^58 ns of 0");
    window.stop = CL_MAX(window.stop, window.start + 1);

    size_t bins = (size_t)cl_option_number(ask->arguments, &bins_option, USUAL_BINS);
    plot_writer writer = {{.scope = window, .bins = bins}, out};
    cl_json_add_integer(out, "{\"start_ns\":", window.start);
    cl_json_add_integer(out, ",\"stop_ns\":", window.stop);
    int status =
        group ? add_groups(ask, group, &writer, error) : add_track(ask, &writer.all, error);
    if (!status) {
        cl_binned_plot total = cl_utilization_total(&writer.all);
        add_values(out, &total, bins);
    }
    cl_utilization_free(&writer.all);
    return status;
}

const cl_question cl_utilization_question = {
    .summary = "give the mean of a plot in equal bins, as a fraction of its capacity",
    .options = CL_OPTIONS(&track_option, &group_option, &bins_option, CL_SCOPE_OPTIONS),
    .path = "/utilization",
    .operation = "getUtilization",
    .cost = CL_COST_BULK,
    .gives = "{start_ns stop_ns capacity: integer, of_peak?: boolean, values: [number], "
             "nodes?: [{node track_id capacity: integer, of_peak?: boolean, values: [number]}]}",
    .notes =
        "For a group, `values` covers all the nodes, and `nodes` has each one's own. Where a "
        "memory's capacity is unknown, `of_peak` is true and `capacity` counts its peak instead: "
        "the values then give its bytes, and not how full it was.",
    .write = write_plot,
};
