#include "cli/input/slow_messages.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analysis/scope/scan.h"
#include "base/terminal.h"
#include "base/text.h"
#include "cli/command.h"
#include "schema/latency.h"

enum { NS_PER_US = 1000 };

const cl_option cl_message_threshold_option = {
    .name = "message-threshold",
    .type = CL_OPTION_TEXT,
    .value = "US",
    .help = "warn of messages that take this many microseconds (default 1000)",
};

const cl_option cl_message_percentage_option = {
    .name = "message-percentage",
    .type = CL_OPTION_TEXT,
    .value = "PERCENT",
    .help = "warn only if this share of the messages is so slow (default 5)",
};

typedef struct {
    int64_t threshold;
    double percentage;
    int64_t count;
    int64_t slow_count;
    int64_t worst;
} tally;

static bool read_number(const char *text, double most, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end != text && !*end && *number >= 0 && *number <= most;
}

static int read_options(const cl_arguments *arguments, tally *sums, cl_error *error)
{
    double microseconds;
    if (!read_number(cl_option_text(arguments, &cl_message_threshold_option, "1000"),
                     (double)CL_MAX_TIME / NS_PER_US, &microseconds))
        return cl_fail_usage(error, "--message-threshold takes a number of microseconds");
    if (!read_number(cl_option_text(arguments, &cl_message_percentage_option, "5"), 100,
                     &sums->percentage))
        return cl_fail_usage(error, "--message-percentage takes a number from 0 to 100");
    sums->threshold = (int64_t)(microseconds * NS_PER_US);
    return 0;
}

int cl_check_message_options(const cl_arguments *arguments, cl_error *error)
{
    return read_options(arguments, &(tally){0}, error);
}

static cl_visit count_message(const cl_scanner *scanner, cl_scanned *scanned)
{
    tally *sums = scanner->context;
    int64_t latency;
    int found = cl_latency_get(scanner->reader, &scanned->interval, &latency, scanner->error);
    if (found > 0) {
        sums->count++;
        sums->slow_count += latency >= sums->threshold;
        sums->worst = CL_MAX(sums->worst, latency);
    }
    return found < 0 ? CL_FAILED : CL_CONTINUE;
}

int cl_warn_of_slow_messages(const cl_arguments *arguments, const cl_profile *profile,
                             cl_error *error)
{
    if (!cl_option_given(arguments, &cl_message_threshold_option) &&
        !cl_option_given(arguments, &cl_message_percentage_option))
        return 0;
    tally sums = {0};
    cl_reader *reader = NULL;
    cl_scan_visitor visitor = {.enter = count_message, .contexts = {&sums}};
    bool failed = read_options(arguments, &sums, error) ||
                  cl_reader_open(profile, &reader, error) ||
                  cl_scan_in_order(reader, &CL_WHOLE_RUN, &visitor, NULL, error);
    cl_reader_close(reader);
    if (failed)
        return -1;
    double percentage = 100 * (double)sums.slow_count / (double)CL_MAX(sums.count, 1);
    if (sums.slow_count && percentage >= sums.percentage)
        cl_tell("warning: %" PRId64 " of %" PRId64 " messages (%.1f%%) took %s or more, and the "
                "slowest %s; search for '" CL_LATENCY_KEY ">=%" PRId64 "' [slow_messages]",
                sums.slow_count, sums.count, percentage, cl_duration_text(sums.threshold).text,
                cl_duration_text(sums.worst).text, sums.threshold);
    return 0;
}
