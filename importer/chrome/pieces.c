#include "importer/chrome/pieces.h"

#include <stdlib.h>

#include "base/vec.h"
#include "importer/formats.h"

enum {
    LOOK_AHEAD = 16, /* a fault this near the window's end may only be a token cut in two */
    DECODED_SIZE = CL_STREAM_WINDOW + 2 * CL_JSON_SLACK,
};

void chrome_count_repair(chrome_parser *parser, size_t repair, int64_t count)
{
    if (!parser->repairs[repair]) {
        const cl_stream *stream = parser->stream;
        int64_t ahead = parser->decoded ? 2 * (parser->end - parser->at) : stream->at - parser->at;
        parser->first_repair[repair] = CL_MAX(cl_stream_offset(stream) - ahead, 0);
    }
    parser->repairs[repair] += count;
}

bool chrome_read_more(chrome_parser *parser)
{
    enum { LEAST = 16 << 10 };
    size_t held = (size_t)(parser->end - parser->at);
    size_t size = CL_MIN(2 * held + LEAST, (size_t)CL_STREAM_WINDOW);
    if (held >= size)
        return false;
    if (parser->decoded) {
        memmove(parser->decoded, parser->at, held);
        uint8_t *end = parser->decoded + held;
        end += chrome_decode_utf16(parser->stream, parser->big_endian, end, size - held);
        memset(end, 0, CL_JSON_SLACK);
        parser->at = parser->decoded;
        parser->end = end;
    } else {
        parser->stream->at = parser->at;
        cl_stream_refill(parser->stream, size);
        parser->at = parser->stream->at;
        parser->end = parser->stream->end;
    }
    return (size_t)(parser->end - parser->at) > held;
}

int chrome_parser_open(chrome_parser *parser, cl_stream *stream)
{
    cl_stream_need(stream, 3);
    if (!chrome_opens_json(stream->at, cl_stream_left(stream)))
        cl_stream_need(stream, CL_SNIFF_SIZE);
    size_t preface = chrome_preface_size(stream->at, cl_stream_left(stream));
    stream->at += preface;
    cl_encoding form = cl_encoding_of(stream->at, cl_stream_left(stream));
    stream->at += form.mark_size;
    *parser = (chrome_parser){stream, stream->at, stream->end, .big_endian = form.big_endian,
                              .job.rank = -1};
    parser->repairs[form.utf16 ? CHROME_UTF16 : CHROME_BYTE_ORDER_MARK] =
        form.utf16 || form.mark_size;
    parser->repairs[CHROME_DAMAGE] = preface != 0;
    if (form.utf16)
        parser->at = parser->end = parser->decoded = calloc(1, DECODED_SIZE);
    return parser->at ? 0 : -1;
}

void chrome_parser_close(chrome_parser *parser)
{
    free(parser->decoded);
    cl_buffer_free(&parser->tidy);
    cl_buffer_free(&parser->mender.text);
    cl_buffer_free(&parser->host);
}

void chrome_count_repairs(chrome_parser *parser, const uint32_t *counts, size_t kinds)
{
    for (size_t i = 0; i < kinds; i++) {
        if (counts[i])
            chrome_count_repair(parser, i, counts[i]);
    }
}

/* Reads one piece, which must fit in the window, without moving. `scan->at` is where reading
 * stopped. */
static inline chrome_outcome scan_piece(chrome_parser *parser, chrome_piece_reader *read,
                                        void *result, cl_json_scan *scan)
{
    bool whole;
    size_t left;
    for (bool may_grow = true;;) {
        size_t room = CL_JSON_GROWTH * (size_t)(parser->end - parser->at) + CL_JSON_SLACK;
        *scan = (cl_json_scan){parser->at, .out = (char *)cl_buffer_room(&parser->tidy, room)};
        if (!scan->out)
            return CHROME_READ_CUT;
        whole = read(scan, result);
        left = (size_t)(parser->end - scan->at);
        if (left >= LOOK_AHEAD || !may_grow)
            break;
        may_grow = chrome_read_more(parser); /* which moves the window even if it cannot grow */
    }
    if (whole)
        return CHROME_READ_WHOLE;
    if (scan->too_deep)
        return CHROME_READ_TOO_DEEP;
    if (left >= LOOK_AHEAD || memchr(scan->at, '}', left))
        return CHROME_READ_DAMAGED;
    return parser->end - parser->at >= CL_STREAM_WINDOW ? CHROME_READ_TOO_LARGE : CHROME_READ_CUT;
}

static inline void pass_piece(chrome_parser *parser, const cl_json_scan *scan)
{
    chrome_count_repairs(parser, scan->repairs, CL_COUNT(scan->repairs));
    parser->at = scan->at;
}

chrome_outcome chrome_read_piece(chrome_parser *parser, chrome_piece_reader *read, void *result,
                                 size_t *fault)
{
    cl_json_scan scan;
    chrome_outcome found = scan_piece(parser, read, result, &scan);
    *fault = (size_t)(scan.at - parser->at);
    if (found == CHROME_READ_WHOLE)
        pass_piece(parser, &scan);
    return found;
}

bool chrome_skip_value(chrome_parser *parser)
{
    size_t depth = 0;
    bool quoted = false;
    bool escaped = false;
    for (; chrome_has_byte(parser); parser->at++) {
        uint8_t byte = *parser->at;
        if (quoted) {
            quoted = escaped || byte != '"';
            escaped = !escaped && byte == '\\';
        } else if (byte == '"') {
            quoted = true;
        } else if (byte == '{' || byte == '[') {
            depth++;
        } else if (!depth && (byte == ',' || byte == '}' || byte == ']')) {
            return true;
        } else if ((byte == '}' || byte == ']') && !--depth) {
            parser->at++;
            return true;
        }
    }
    return false;
}

static cl_tidy *field_for(chrome_event *event, cl_tidy key)
{
#define FIELD(name)             \
    if (cl_tidy_is(key, #name)) \
    return &event->name
    FIELD(ph);
    FIELD(ts);
    FIELD(pid);
    FIELD(tid);
    FIELD(cat);
    FIELD(dur);
    FIELD(name);
    FIELD(args);
    FIELD(id);
    FIELD(bp);
    FIELD(id2);
    FIELD(scope);
    FIELD(bind_id);
    FIELD(flow_in);
    FIELD(flow_out);
#undef FIELD
    return NULL;
}

static inline bool read_key(cl_json_scan *scan, void *result)
{
    const char *start = scan->out;
    if (!cl_json_copy_key(scan))
        return false;
    *(cl_tidy *)result = (cl_tidy){start + 1, (size_t)(scan->out - start) - 3};
    return true;
}

static inline bool read_value(cl_json_scan *scan, void *result)
{
    const char *start = scan->out;
    bool whole = cl_json_copy_value(scan);
    *(cl_tidy *)result = (cl_tidy){start, (size_t)(scan->out - start)};
    return whole;
}

bool chrome_read_key(cl_json_scan *scan, void *result)
{
    return read_key(scan, result);
}

bool chrome_read_value(cl_json_scan *scan, void *result)
{
    return read_value(scan, result);
}

static bool read_event(cl_json_scan *scan, void *result)
{
    *(chrome_event *)result = (chrome_event){0};
    scan->at = cl_json_skip_space(scan->at + 1);
    while (*scan->at != '}') {
        cl_tidy key;
        cl_tidy value;
        if (!read_key(scan, &key) || !read_value(scan, &value))
            return false;
        cl_tidy *field = field_for(result, key);
        if (field)
            *field = value;
        scan->at = cl_json_skip_space(scan->at);
        if (*scan->at == ',') {
            scan->at = cl_json_skip_space(scan->at + 1);
            scan->repairs[CL_JSON_EXTRA_COMMA] += *scan->at == '}';
        } else if (*scan->at != '}') {
            return false;
        }
    }
    scan->at++;
    return true;
}

/* Reads the event that the parser is at from a mended copy, without moving. A file of nothing but
 * damage would take quadratic time, so the effort is limited to a multiple of what has been read.
 */
static bool scan_mended(chrome_parser *parser, chrome_event *event, cl_json_scan *scan)
{
    enum { MOST_PASSES = 8 };
    chrome_mender *mender = &parser->mender;
    mender->passed = 0;
    while (parser->end - parser->at < CHROME_LONGEST_MENDED && chrome_read_more(parser))
        continue;
    if (parser->mending_effort / MOST_PASSES >
        cl_stream_offset(parser->stream) + CHROME_LONGEST_MENDED)
        return false;
    bool is_mended = chrome_mend_event(mender, parser->at, parser->end);
    parser->mending_effort += (int64_t)mender->effort;
    parser->tidy.failed |= mender->text.failed;
    if (!is_mended)
        return false;
    size_t room = CL_JSON_GROWTH * mender->text.size;
    *scan = (cl_json_scan){mender->text.bytes, .out = (char *)cl_buffer_room(&parser->tidy, room)};
    return scan->out && read_event(scan, event);
}

static inline bool is_quoted_with_comma(cl_tidy time)
{
    return time.size && *time.bytes == '"' && memchr(time.bytes, ',', time.size);
}

/* Whether an event that the scanner could read may not mean what it seems to. */
static inline bool is_suspect(const chrome_parser *parser, const chrome_event *event,
                              const cl_json_scan *scan)
{
    return scan->repairs[CL_JSON_LONE_BACKSLASH] || is_quoted_with_comma(event->ts) ||
           is_quoted_with_comma(event->dur) ||
           parser->mender.locale.of_times == CHROME_POINT_GROUPS;
}

/* 1.234 is valid JSON, so only other times can show that it means 1234. This looks for one in ever
 * more of what lies ahead, and moves the window. */
static void settle_point(chrome_parser *parser)
{
    chrome_locale ahead = {0};
    for (ptrdiff_t size = 1 << 10; !ahead.has_plain_time && !ahead.of_times; size *= 4) {
        while (parser->end - parser->at < size && chrome_read_more(parser))
            continue;
        ptrdiff_t held = parser->end - parser->at;
        chrome_survey_numbers(&ahead, parser->at, parser->at + CL_MIN(size, held));
        if (held < size)
            break;
    }
    if (ahead.of_times == CHROME_POINT_GROUPS)
        parser->mender.locale.of_times = CHROME_POINT_GROUPS;
    parser->point = parser->mender.locale.of_times == CHROME_POINT_GROUPS ? CHROME_POINT_KNOWN
                                                                          : CHROME_POINT_GUESSED;
}

chrome_outcome chrome_read_event(chrome_parser *parser, chrome_event *event, size_t *fault)
{
    cl_json_scan scan;
    chrome_outcome found = scan_piece(parser, read_event, event, &scan);
    if (parser->point == CHROME_POINT_UNMET && found == CHROME_READ_WHOLE &&
        (chrome_has_ambiguous_point(event->ts) || chrome_has_ambiguous_point(event->dur))) {
        settle_point(parser);
        found = scan_piece(parser, read_event, event, &scan);
    }
    if (found == CHROME_READ_WHOLE && !is_suspect(parser, event, &scan)) {
        pass_piece(parser, &scan);
        return CHROME_READ_WHOLE;
    }
    if (scan_mended(parser, event, &scan)) {
        chrome_count_repairs(parser, parser->mender.repairs, CL_COUNT(parser->mender.repairs));
        chrome_count_repairs(parser, scan.repairs, CL_COUNT(scan.repairs));
        if (parser->point == CHROME_POINT_GUESSED &&
            parser->mender.locale.of_times == CHROME_POINT_GROUPS) {
            chrome_count_repair(parser, CHROME_POINTS_BOTH_WAYS, 1);
            parser->point = CHROME_POINT_KNOWN;
        }
        parser->at += parser->mender.passed;
        return CHROME_READ_WHOLE;
    }
    found = chrome_read_piece(parser, read_event, event, fault);
    /* A string that lost its end takes the scanner into the next event, but not the mender. */
    if (parser->mender.passed)
        *fault = CL_MIN(*fault, parser->mender.passed);
    bool file_ends_first = parser->at + parser->mender.passed == parser->end &&
                           parser->mender.passed < CHROME_LONGEST_MENDED;
    return found == CHROME_READ_DAMAGED && file_ends_first ? CHROME_READ_CUT : found;
}

typedef enum { FOUND_NEITHER, FOUND_PHASE, FOUND_EVENTS } telling_key;

static bool read_to_telling_key(cl_json_scan *scan, void *result)
{
    telling_key *found = result;
    cl_tidy key;
    cl_tidy value;
    do {
        scan->at = cl_json_skip_space(scan->at + 1);
        if (!chrome_read_key(scan, &key))
            break;
        if (cl_tidy_is(key, "ph") || cl_tidy_is(key, "traceEvents"))
            *found = cl_tidy_is(key, "ph") ? FOUND_PHASE : FOUND_EVENTS;
        if (*found != FOUND_NEITHER || !chrome_read_value(scan, &value))
            break;
        scan->at = cl_json_skip_space(scan->at);
    } while (*scan->at == ',');
    return true;
}

bool chrome_is_at_event(chrome_parser *parser)
{
    telling_key found = FOUND_NEITHER;
    cl_json_scan scan;
    chrome_event event;
    scan_piece(parser, read_to_telling_key, &found, &scan);
    if (found == FOUND_NEITHER)
        return scan_mended(parser, &event, &scan) && event.ph.size;
    return found == FOUND_PHASE;
}
