#include "importer/chrome/parser.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/vec.h"

enum {
    LOOK_AHEAD = 16, /* a fault this near the window's end may only be a token cut in two */
    DECODED_SIZE = CL_STREAM_WINDOW + 2 * CL_JSON_SLACK,
};

typedef enum { READ_WHOLE, READ_CUT, READ_DAMAGED, READ_TOO_DEEP, READ_TOO_LARGE } outcome;

typedef bool piece_reader(cl_json_scan *scan, void *result);

typedef struct {
    size_t mark_size;
    bool utf16;
    bool big_endian;
} encoding;

static encoding encoding_of(const uint8_t *bytes, size_t size)
{
    if (size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0)
        return (encoding){3, false, false};
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
        return (encoding){2, true, bytes[0] == 0xfe};
    return (encoding){0, size >= 2 && !bytes[0] != !bytes[1], size >= 2 && !bytes[0]};
}

static bool is_list_item(const uint8_t *bytes, size_t size)
{
    size_t digits = 0;
    while (digits < size && isdigit(bytes[digits]))
        digits++;
    return digits < size && bytes[digits] == ',';
}

bool chrome_looks_like_json(const uint8_t *bytes, size_t size)
{
    encoding form = encoding_of(bytes, size);
    const char *expected = "[{";
    size_t step = form.utf16 ? 2 : 1;
    for (size_t at = form.mark_size + form.big_endian; at < size; at += step) {
        if (bytes[at] && strchr(" \t\r\n", bytes[at]))
            continue;
        if (!bytes[at] || !strchr(expected, bytes[at]))
            return false;
        if (*expected != '[') /* text logs often open with "[0" too, but not with "[0," */
            return !isdigit(bytes[at]) || is_list_item(bytes + at, size - at);
        expected = bytes[at] == '[' ? "{]\"0123456789" : "\"}";
    }
    return *expected != '[';
}

static void count_repair(chrome_parser *parser, size_t repair, int64_t count)
{
    if (!parser->repairs[repair]) {
        const cl_stream *stream = parser->stream;
        int64_t ahead = parser->decoded ? 2 * (parser->end - parser->at) : stream->at - parser->at;
        parser->first_repair[repair] = CL_MAX(cl_stream_offset(stream) - ahead, 0);
    }
    parser->repairs[repair] += count;
}

static uint32_t unit_at(const chrome_parser *parser, size_t offset)
{
    const uint8_t *at = parser->stream->at + offset;
    return (uint32_t)at[!parser->big_endian] << 8 | at[parser->big_endian];
}

/* Half of a surrogate pair comes out as bad UTF-8, which the scanner replaces. */
static void decode_utf16(chrome_parser *parser, size_t size)
{
    cl_stream *stream = parser->stream;
    size_t held = (size_t)(parser->end - parser->at);
    memmove(parser->decoded, parser->at, held);
    while (held < size && cl_stream_need(stream, 2)) {
        uint32_t code = unit_at(parser, 0);
        if (cl_is_high_surrogate(code) && cl_stream_need(stream, 4) &&
            cl_is_high_surrogate(unit_at(parser, 2) - 0x400)) {
            code = cl_join_surrogates(code, unit_at(parser, 2));
            stream->at += 2;
        }
        stream->at += 2;
        held += cl_put_utf8(parser->decoded + held, code);
    }
    memset(parser->decoded + held, 0, CL_JSON_SLACK);
    parser->at = parser->decoded;
    parser->end = parser->decoded + held;
}

/* Returns whether the window grew. It doubles, so that reading a piece again stays linear. */
static bool read_more(chrome_parser *parser)
{
    enum { LEAST = 16 << 10 };
    size_t held = (size_t)(parser->end - parser->at);
    size_t size = CL_MIN(2 * held + LEAST, (size_t)CL_STREAM_WINDOW);
    if (held >= size)
        return false;
    if (parser->decoded) {
        decode_utf16(parser, size);
    } else {
        parser->stream->at = parser->at;
        cl_stream_refill(parser->stream, size);
        parser->at = parser->stream->at;
        parser->end = parser->stream->end;
    }
    return (size_t)(parser->end - parser->at) > held;
}

static bool has_byte(chrome_parser *parser)
{
    return parser->at < parser->end || read_more(parser);
}

/* The next byte that is not a space, or -1 at the end. */
static int peek(chrome_parser *parser)
{
    do {
        parser->at = cl_json_skip_space(parser->at);
    } while (parser->at == parser->end && read_more(parser));
    return parser->at < parser->end ? *parser->at : -1;
}

int chrome_parser_open(chrome_parser *parser, cl_stream *stream)
{
    cl_stream_need(stream, 3);
    encoding form = encoding_of(stream->at, cl_stream_left(stream));
    stream->at += form.mark_size;
    *parser = (chrome_parser){stream, stream->at, stream->end, .big_endian = form.big_endian,
                              .job.rank = -1};
    parser->repairs[form.utf16 ? CHROME_UTF16 : CHROME_BYTE_ORDER_MARK] =
        form.utf16 || form.mark_size;
    if (form.utf16)
        parser->at = parser->end = parser->decoded = calloc(1, DECODED_SIZE);
    return parser->at ? 0 : -1;
}

void chrome_parser_close(chrome_parser *parser)
{
    free(parser->decoded);
    cl_buffer_free(&parser->tidy);
    cl_buffer_free(&parser->host);
}

/* Reads one piece, which must fit in the window, and moves past it only if it is whole. `fault`
 * gets the offset at which reading stopped. */
static outcome read_piece(chrome_parser *parser, piece_reader *read, void *result, size_t *fault)
{
    cl_json_scan scan;
    bool whole;
    size_t left;
    do {
        size_t room = CL_JSON_GROWTH * (size_t)(parser->end - parser->at) + CL_JSON_SLACK;
        scan = (cl_json_scan){parser->at, .out = (char *)cl_buffer_room(&parser->tidy, room)};
        if (!scan.out)
            return READ_CUT;
        whole = read(&scan, result);
        *fault = (size_t)(scan.at - parser->at);
        left = (size_t)(parser->end - scan.at);
    } while (left < LOOK_AHEAD && read_more(parser));
    if (whole) {
        for (size_t i = 0; i < CL_COUNT(scan.repairs); i++) {
            if (scan.repairs[i])
                count_repair(parser, i, scan.repairs[i]);
        }
        parser->at += *fault;
        return READ_WHOLE;
    }
    if (scan.too_deep)
        return READ_TOO_DEEP;
    if (left >= LOOK_AHEAD || memchr(parser->at + *fault, '}', left))
        return READ_DAMAGED;
    return *fault + left >= CL_STREAM_WINDOW ? READ_TOO_LARGE : READ_CUT;
}

/* Skips a value of any size and depth without checking it. False if the file ends first. */
static bool skip_value(chrome_parser *parser)
{
    size_t depth = 0;
    bool quoted = false;
    bool escaped = false;
    for (; has_byte(parser); parser->at++) {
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

static bool read_key(cl_json_scan *scan, void *result)
{
    const char *start = scan->out;
    if (!cl_json_copy_key(scan))
        return false;
    *(cl_tidy *)result = (cl_tidy){start + 1, (size_t)(scan->out - start) - 3};
    return true;
}

static bool read_value(cl_json_scan *scan, void *result)
{
    const char *start = scan->out;
    bool whole = cl_json_copy_value(scan);
    *(cl_tidy *)result = (cl_tidy){start, (size_t)(scan->out - start)};
    return whole;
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

static void end_early(chrome_parser *parser, size_t why)
{
    count_repair(parser, why, 1);
    parser->place = CHROME_AT_END;
}

/* Goes on to an opening brace that starts a line or follows another object. */
static void pass_damage(chrome_parser *parser, size_t sound)
{
    count_repair(parser, CHROME_DAMAGE, 1);
    parser->at += sound;
    parser->after_event = parser->after_comma = false;
    parser->place = CHROME_IN_EVENTS;
    for (bool may_start = sound; has_byte(parser); parser->at++) {
        uint8_t byte = *parser->at;
        if (byte == '{' && may_start)
            return;
        if (byte != ',' && byte != ' ' && byte != '\t' && byte != '\r')
            may_start = byte == '}' || byte == '\n';
    }
    parser->place = CHROME_AT_END;
}

static int32_t count_in(cl_tidy object, const char *key, int32_t otherwise)
{
    int64_t count;
    bool is_number = cl_tidy_decimal(cl_tidy_member(object, key), 0, &count);
    return is_number && count >= 0 && count <= INT32_MAX ? (int32_t)count : otherwise;
}

static void note_setting(chrome_parser *parser, cl_tidy key)
{
    bool is_base = cl_tidy_is(key, "baseTimeNanoseconds");
    bool is_start = cl_tidy_is(key, "beginningOfTime");
    bool is_rank = cl_tidy_is(key, "distributedInfo");
    bool is_host = cl_tidy_is(key, "host_name");
    cl_tidy value;
    size_t fault;
    if (!(is_base || is_start || is_rank || is_host) ||
        read_piece(parser, read_value, &value, &fault) != READ_WHOLE) {
        if (!skip_value(parser))
            end_early(parser, CHROME_CUT);
    } else if (is_host) {
        parser->host.size = 0;
        cl_tidy_add_text(&parser->host, cl_tidy_unquoted(value));
    } else if (is_rank) {
        parser->job =
            (chrome_job){count_in(value, "rank", -1), (uint32_t)count_in(value, "world_size", 0),
                         (uint32_t)count_in(value, "pg_count", 0)};
    } else {
        cl_tidy_decimal(value, is_start ? 3 : 0, &parser->base_time);
    }
}

static void begin_events(chrome_parser *parser, bool in_object, bool in_array)
{
    parser->at += in_array;
    parser->place = CHROME_IN_EVENTS;
    parser->in_object = in_object;
    parser->in_array = in_array;
    parser->has_events = true;
    parser->after_event = parser->after_comma = false;
}

static void step_in_object(chrome_parser *parser)
{
    int byte = peek(parser);
    cl_tidy key;
    size_t fault;
    if (byte == ',' || byte == '}') {
        parser->at++;
        parser->place = byte == '}' ? CHROME_AT_START : CHROME_IN_OBJECT;
        return;
    }
    outcome read = byte < 0 ? READ_CUT : read_piece(parser, read_key, &key, &fault);
    if (read == READ_CUT)
        end_early(parser, CHROME_CUT);
    else if (read != READ_WHOLE)
        pass_damage(parser, fault);
    else if (peek(parser) == '[' && cl_tidy_is(key, "traceEvents"))
        begin_events(parser, true, true);
    else
        note_setting(parser, key);
}

/* An object with a `ph` among its own keys is an event, so the file has one event on each line. */
static bool read_until_phase(cl_json_scan *scan, void *has_phase)
{
    cl_tidy key;
    cl_tidy value;
    do {
        scan->at = cl_json_skip_space(scan->at + 1);
        if (!read_key(scan, &key) || cl_tidy_is(key, "traceEvents") || !read_value(scan, &value))
            break;
        *(bool *)has_phase = cl_tidy_is(key, "ph");
        scan->at = cl_json_skip_space(scan->at);
    } while (*scan->at == ',' && !*(bool *)has_phase);
    return false; /* this only looks ahead, so the parser must not move */
}

/* Traces that were joined end to end are read one after another. */
static void step_at_start(chrome_parser *parser)
{
    int byte = peek(parser);
    bool has_phase = false;
    size_t fault;
    if (byte == '{')
        read_piece(parser, read_until_phase, &has_phase, &fault);
    if (byte == '[' || has_phase) {
        begin_events(parser, false, !has_phase);
    } else if (byte == '{') {
        parser->at++;
        parser->place = CHROME_IN_OBJECT;
    } else if (byte < 0) {
        parser->place = CHROME_AT_END;
    } else {
        pass_damage(parser, 0);
    }
}

static bool take_event(chrome_parser *parser, chrome_event *event)
{
    if (parser->after_event && parser->in_array)
        count_repair(parser, CHROME_MISSING_COMMA, 1);
    parser->after_event = true;
    parser->after_comma = false;
    size_t fault;
    outcome read = read_piece(parser, read_event, event, &fault);
    if (read == READ_CUT) {
        end_early(parser, CHROME_CUT);
    } else if (read == READ_DAMAGED) {
        pass_damage(parser, fault);
    } else if (read != READ_WHOLE) {
        count_repair(parser, read == READ_TOO_DEEP ? CHROME_TOO_DEEP : CHROME_TOO_LARGE, 1);
        if (!skip_value(parser))
            end_early(parser, CHROME_CUT);
    }
    return read == READ_WHOLE;
}

static bool step_in_events(chrome_parser *parser, chrome_event *event)
{
    int byte = peek(parser);
    if (byte == '{')
        return take_event(parser, event);
    if (byte == ',' || byte == ']') {
        if (parser->after_comma)
            count_repair(parser, CL_JSON_EXTRA_COMMA, 1);
        parser->at++;
        parser->after_comma = true;
        parser->after_event = false;
        if (byte == ']')
            parser->place = parser->in_object ? CHROME_IN_OBJECT : CHROME_AT_START;
    } else if (byte >= 0) {
        pass_damage(parser, 0);
    } else if (parser->in_array) {
        end_early(parser, parser->in_object ? CHROME_CUT : CHROME_OPEN_ARRAY);
    } else {
        parser->place = CHROME_AT_END;
    }
    return false;
}

bool chrome_parser_next(chrome_parser *parser, chrome_event *event)
{
    while (parser->place != CHROME_AT_END) {
        if (parser->place == CHROME_AT_START)
            step_at_start(parser);
        else if (parser->place == CHROME_IN_OBJECT)
            step_in_object(parser);
        else if (step_in_events(parser, event))
            return true;
    }
    return false;
}
