/* The format's entry points: finds a trace's rank and clock, and reads it. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/sort.h"
#include "importer/chrome/glimpse.h"
#include "importer/chrome/model.h"
#include "importer/formats.h"

#define DAY (INT64_C(24) * 3600 * 1000000000)
#define LATE_START (INT64_C(60) * 1000000000)

enum { PROBED_EVENTS = 1024, MOST_PROBED_BYTES = 64 << 20, YEAR_DAYS = 365 };

static const struct {
    const char *code;
    const char *message;
} repairs[CHROME_REPAIR_COUNT] = {
    [CL_JSON_BAD_UTF8] = {"bad_text", "bytes that are no text are replaced"},
    [CL_JSON_CONTROL_BYTE] = {"control_byte", "raw control bytes in strings are kept as text"},
    [CL_JSON_LONE_BACKSLASH] = {"lone_backslash", "backslashes that escape nothing are kept"},
    [CL_JSON_NOT_A_NUMBER] = {"not_a_number", "bare nan and inf are read as null"},
    [CL_JSON_EXTRA_COMMA] = {"extra_comma", "commas that part nothing are ignored"},
    [CHROME_MISSING_COMMA] = {"missing_comma", "events or members have no comma between them"},
    [CHROME_RAW_QUOTE] = {"raw_quote", "unescaped quotes in strings are kept as text"},
    [CHROME_BARE_VALUE] = {"bare_value",
                           "unquoted words are read as text, and missing values as null"},
    [CHROME_DECIMAL_COMMA] = {"decimal_comma", "numbers such as 12,5 are read as 12.5"},
    [CHROME_THOUSANDS_MARK] = {"thousands_mark",
                               "marks between the thousands of numbers are ignored"},
    [CHROME_AMBIGUOUS_NUMBER] =
        {"ambiguous_number", "nothing shows whether 1,234 means 1.234 or 1234, and such numbers "
                             "are read as 1.234; to be sure, record the trace again with LC_ALL=C"},
    [CHROME_POINTS_BOTH_WAYS] = {"ambiguous_point",
                                 "from here on, points part the thousands of times, but earlier "
                                 "times such as 1.234 were read as fractions and are too small; "
                                 "record the trace again with LC_ALL=C"},
    [CHROME_JOINED] = {"joined_traces",
                       "another trace starts here, and is read as more of the same process and "
                       "clock; if it is not, give each as a file, or pipe `tar -c` and not `cat`"},
    [CHROME_OTHER_RANK] = {"joined_ranks",
                           "another rank's trace starts here, so the rest is left out; give each "
                           "as a file, or pipe `tar -c` and not `cat`"},
    [CHROME_OPEN_ARRAY] = {"open_array", "the list of events is never closed"},
    [CHROME_BYTE_ORDER_MARK] = {"byte_order_mark", "a byte-order mark is ignored"},
    [CHROME_UTF16] = {"utf16", "the file is read as UTF-16"},
    [CHROME_CUT] = {"cut_trace", "the JSON is cut off; every whole event before is kept"},
    [CHROME_DAMAGE] = {"damaged_json", "what is not JSON is skipped, up to the next event"},
    [CHROME_TOO_DEEP] = {"deep_event", "events with values over 64 deep are left out"},
    [CHROME_TOO_LARGE] = {"large_event", "events of over 4 MiB are left out"},
    [CHROME_UNUSED] = {"unused_events", CHROME_UNUSED_MESSAGE},
};

/* The earliest of sorted times that is no more than a day or two before their median. Earlier ones
 * are damage. */
static int64_t first_plausible(const int64_t *times, size_t count)
{
    size_t first = 0;
    while (first < count / 2 && times[first] / DAY < times[count / 2] / DAY - 1)
        first++;
    return count ? times[first] : 0;
}

/* The times of a trace's first events. A writer that does not know a time puts 0 or less, perhaps
 * for most events, so those have no vote on which clock the trace has. */
typedef struct {
    int64_t positive[PROBED_EVENTS];
    size_t positive_count;
    int64_t others[PROBED_EVENTS];
    size_t other_count;
    bool has_untimed; /* see chrome_is_untimed */
} probed_times;

static void note_time(probed_times *times, const chrome_event *event)
{
    int64_t time;
    if (cl_tidy_is(event->ph, "\"M\"") || !cl_tidy_decimal(event->ts, 3, &time))
        return;
    if (time > 0)
        times->positive[times->positive_count++] = time;
    else if (chrome_is_untimed(event, time))
        times->has_untimed = true;
    else if (times->other_count < PROBED_EVENTS)
        times->others[times->other_count++] = time;
}

static int64_t first_time(probed_times *times)
{
    qsort(times->positive, times->positive_count, sizeof(int64_t), cl_compare_integers);
    qsort(times->others, times->other_count, sizeof(int64_t), cl_compare_integers);
    int64_t first = first_plausible(times->positive, times->positive_count);
    if (first >= DAY)
        return first;
    for (size_t i = 0; i < times->other_count; i++) {
        if (times->others[i] > -2 * DAY || !times->positive_count)
            return first_plausible(times->others + i, times->other_count - i);
    }
    return times->has_untimed && first < LATE_START ? 0 : first;
}

static int refuse(const chrome_parser *parser, cl_error *error)
{
    const char *problem = cl_stream_problem(parser->stream);
    if (problem)
        return cl_fail_as(error, CL_DAMAGED, "byte %" PRId64 ": %s",
                          cl_stream_offset(parser->stream), problem);
    return cl_fail_as(error, CL_DAMAGED,
                      "byte 0: JSON, but not a Chrome trace: expected a list of events that "
                      "each have a \"ph\", bare or under the key \"traceEvents\"");
}

/* clang's times count from its own start, which it gives after the events. */
static int64_t base_at_end(chrome_parser *parser)
{
    chrome_event event;
    while (parser->in_object && cl_stream_offset(parser->stream) < MOST_PROBED_BYTES &&
           chrome_parser_next(parser, &event))
        continue;
    return parser->base_time;
}

static int probe_events(chrome_parser *parser, cl_log_header *header, cl_error *error)
{
    probed_times times = {0};
    size_t count = 0;
    bool any_phase = false;
    int64_t base = 0;
    chrome_glimpse glimpse = {0};
    chrome_event event;
    while (times.positive_count < PROBED_EVENTS && (any_phase || count < PROBED_EVENTS) &&
           (times.other_count < PROBED_EVENTS ||
            cl_stream_offset(parser->stream) < MOST_PROBED_BYTES) &&
           chrome_parser_next(parser, &event)) {
        base = count++ ? base : parser->base_time;
        any_phase |= event.ph.size != 0;
        chrome_glimpse_event(&glimpse, &event);
        if (event.ph.size)
            note_time(&times, &event);
    }
    if (parser->tidy.failed)
        return cl_fail_memory(error);
    if (!any_phase && (count || !parser->in_object))
        return refuse(parser, error);
    int64_t first = first_time(&times);
    header->base = CL_MAX(!base && first < DAY ? base_at_end(parser) : base, 0);
    if (__builtin_add_overflow(first, header->base, &header->origin))
        header->origin = header->base = 0;
    chrome_glimpse_finish(&glimpse, parser, header);
    header->is_partial = times.positive_count == PROBED_EVENTS;
    return 0;
}

static int probe(cl_stream *stream, cl_log_header *header, cl_error *error)
{
    header->may_hide_rank = chrome_may_hide_rank(stream);
    chrome_parser parser;
    int status = chrome_parser_open(&parser, stream) ? cl_fail_memory(error)
                                                     : probe_events(&parser, header, error);
    chrome_parser_close(&parser);
    return status;
}

static void report_repairs(const chrome_parser *parser, cl_part *part)
{
    for (size_t i = 0; i < CHROME_REPAIR_COUNT; i++) {
        if (parser->repairs[i])
            cl_warn(&part->warnings, repairs[i].code, parser->repairs[i],
                    "%s: byte %" PRId64 ": %s", part->source, parser->first_repair[i],
                    repairs[i].message);
    }
    const char *problem = cl_stream_problem(parser->stream);
    if (problem)
        cl_warn(&part->warnings, "damaged_file", 1, "%s: byte %" PRId64 ": %s", part->source,
                cl_stream_offset(parser->stream), problem);
}

static void set_clock(chrome_model *model)
{
    const cl_part *part = model->part;
    int64_t own = CL_MAX(part->own_origin, 0);
    int64_t origin = part->origin;
    if (llabs(own - origin) / DAY > YEAR_DAYS) {
        chrome_warn(model, "other_clock",
                    "its clock is years from the other files', so it is moved to their start");
        origin = own;
    }
    model->shift = part->own_base - origin;
    model->epoch_timed = (own - part->own_base) / DAY > 0;
    model->starts_late = own - part->own_base >= LATE_START;
    model->home = own - origin;
}

static void declare_traits(cl_part *part)
{
    static const cl_trait traits[] = {
        {CL_TRAIT_BACKGROUND, "", CL_KIND_TASK, .is_part = true},
        {CL_TRAIT_ENTRY_POINT, "main", .kind = CL_KIND_RANGE},
        {CL_TRAIT_ITERATION, "ProfilerStep#", CL_KIND_RANGE, .is_part = true},
        {CL_TRAIT_FIRST_VIEW, .value = "stacked"},
    };
    static const cl_trait advice = {
        CL_TRAIT_LOGGING_ADVICE,
        .value = "A trace gives causes only as flow events. Have the program write one (the "
                 "phases s and f) wherever a thread hands work or a result to another."};
    cl_part_declare(part, traits, CL_COUNT(traits));
    if (!cl_traits_get(&part->traits, CL_TRAIT_LOGGING_ADVICE))
        cl_part_declare(part, &advice, 1);
}

static int read_trace(cl_stream *stream, cl_part *part, cl_error *error)
{
    chrome_parser parser;
    chrome_model model;
    chrome_event event;
    chrome_begin(&model, part);
    part->failed |= chrome_parser_open(&parser, stream) != 0;
    set_clock(&model);
    while (!part->failed && chrome_parser_next(&parser, &event))
        chrome_feed(&model, &event);
    part->failed |= parser.tidy.failed;
    model.job = parser.job;
    if (parser.host.size)
        part->host = cl_part_text(part, cl_buffer_text(&parser.host));
    report_repairs(&parser, part);
    chrome_parser_close(&parser);
    if (chrome_finish(&model, error))
        return -1;
    declare_traits(part);
    return part->failed ? cl_fail_memory(error) : 0;
}

const cl_format cl_chrome_format = {
    .name = "chrome",
    .title = "a Chrome trace",
    .sniff = chrome_looks_like_json,
    .sniffs_loosely = true,
    .probe = probe,
    .read = read_trace,
    .probe_end = chrome_probe_end,
};
