#include "cli/input/trim.h"

#include <inttypes.h>
#include <string.h>

#include "base/lasting_id.h"
#include "cli/command.h"

enum { NS_PER_US = 1000 };

#define MICROSECONDS .type = CL_OPTION_INTEGER, .value = "US", .most = INT64_MAX / 4 / NS_PER_US

const cl_option cl_trim_nodes_option = {
    .name = "nodes",
    .type = CL_OPTION_NUMBERS,
    .value = "N,N",
    .help = "keep only these nodes; the logs of the others are not read",
};

const cl_option cl_start_trim_option = {
    .name = "start-trim",
    MICROSECONDS,
    .help = "leave out what precedes this time, in microseconds",
};

const cl_option cl_stop_trim_option = {
    .name = "stop-trim",
    MICROSECONDS,
    .help = "leave out what follows this time, in microseconds",
};

const cl_option cl_call_threshold_option = {
    .name = "call-threshold",
    MICROSECONDS,
    .help = "leave out mapper and runtime calls of fewer microseconds",
};

static const cl_option *const options[] = {CL_TRIM_OPTIONS};

static int64_t time_of(const cl_arguments *arguments, const cl_option *option, int64_t otherwise)
{
    return cl_option_given(arguments, option) ? cl_option_number(arguments, option, 0) * NS_PER_US
                                              : otherwise;
}

static cl_scope window_of(const cl_arguments *arguments)
{
    return (cl_scope){.start = time_of(arguments, &cl_start_trim_option, CL_WHOLE_RUN.start),
                      .stop = time_of(arguments, &cl_stop_trim_option, CL_WHOLE_RUN.stop)};
}

bool cl_trim_given(const cl_arguments *arguments)
{
    return cl_trim_needs_cut(arguments, false);
}

bool cl_trim_needs_cut(const cl_arguments *arguments, bool has_right_nodes)
{
    return cl_option_given(arguments, &cl_start_trim_option) ||
           cl_option_given(arguments, &cl_stop_trim_option) ||
           cl_option_number(arguments, &cl_call_threshold_option, 0) ||
           (!has_right_nodes && cl_option_given(arguments, &cl_trim_nodes_option));
}

int cl_trim_check(const cl_arguments *arguments, cl_error *error)
{
    cl_scope window = window_of(arguments);
    if (window.stop <= window.start)
        return cl_fail_usage(error, "--stop-trim must be after --start-trim");
    return 0;
}

uint64_t cl_trim_add_to_id(const cl_arguments *arguments, uint64_t id)
{
    for (size_t i = 0; i < CL_COUNT(options) && cl_trim_given(arguments); i++) {
        const char *text = cl_option_text(arguments, options[i], "");
        id = cl_lasting_id_add(id, text, strlen(text) + 1);
    }
    return id;
}

static int check_nodes(const cl_inputs *logs, const cl_numbers *nodes, cl_error *error)
{
    for (size_t i = 0; i < nodes->count; i++) {
        size_t at = 0;
        while (at < cl_inputs_count(logs) && cl_inputs_node(logs, at) != nodes->items[i])
            at++;
        if (at == cl_inputs_count(logs))
            return cl_fail(error, "--nodes: there is no log of node %" PRId64, nodes->items[i]);
    }
    return 0;
}

int cl_trim_logs(const cl_arguments *arguments, cl_inputs *logs, cl_error *error)
{
    cl_numbers nodes;
    int status = cl_option_numbers(arguments, &cl_trim_nodes_option, &nodes, error);
    /* Other logs are imported whole, and their profile is then cut. */
    if (!status && nodes.count && cl_inputs_are_by_node(logs))
        status = check_nodes(logs, &nodes, error)
                     ? -1
                     : cl_inputs_keep_nodes(logs, nodes.items, nodes.count, error);
    cl_vec_free(&nodes);
    return status;
}

int cl_trim_profile(const cl_arguments *arguments, const cl_profile *profile, const char *name,
                    const char *output, cl_progress *progress, cl_error *error)
{
    cl_numbers nodes;
    cl_reader *reader = NULL;
    bool failed = cl_option_numbers(arguments, &cl_trim_nodes_option, &nodes, error) ||
                  cl_reader_open(profile, &reader, error);
    cl_cut_options cut = {
        .scope = window_of(arguments),
        .least_call = time_of(arguments, &cl_call_threshold_option, 0),
        .name = name,
    };
    cut.scope.nodes = nodes.items;
    cut.scope.node_count = nodes.count;
    failed = failed || cl_cut_profile(reader, &cut, output, progress, error);
    cl_reader_close(reader);
    cl_vec_free(&nodes);
    return failed ? -1 : 0;
}
