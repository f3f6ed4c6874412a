/* The records of a text log: lines of Realm's logger, among those of other sources.
 *     [NODE - THREAD] SECONDS {LEVEL}{legion_prof}: TAG FIELDS */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <xxhash.h>

#include "base/lines.h"
#include "importer/formats.h"
#include "importer/legion/preamble.h"
#include "importer/legion/text_forms.h"

#define SOURCE "}{legion_prof}: "
#define MARKER "Prof User Info "

enum { MOST_FIELDS = 16, HEX_DIGITS = 16, PROBED_RECORDS = 8, LONGEST_BACKTRACE = 1 << 16 };

typedef struct {
    char sigil; /* as in text_forms.h; 0 for decimal */
    bool may_end_before;
    bool is_point;
    lg_field field;
} text_field;

/* A form, made ready for matching. */
typedef struct {
    const lg_text_form *form;
    size_t tag_length;
    lg_handler *handle;
    size_t field_count;
    text_field fields[MOST_FIELDS];
} pattern;

typedef struct {
    cl_stream *stream;
    pattern *patterns;
    size_t passed; /* the length of the line in hand, which the stream is still at */
    cl_buffer line;
    cl_buffer text;
    int64_t node;
    uint64_t version;
    lg_record record;
} scanner;

static void compile(const lg_text_form *form, pattern *out)
{
    *out = (pattern){form, strlen(form->tag), .handle = lg_find_handler(form->record)};
    for (const char *at = form->fields; *at && out->field_count < MOST_FIELDS;) {
        text_field *field = &out->fields[out->field_count++];
        field->may_end_before = *at == '|';
        at += strspn(at, "| ");
        if (strchr("#$*", *at))
            field->sigil = *at++;
        char name[32] = "";
        size_t length = strcspn(at, " ");
        memcpy(name, at, CL_MIN(length, sizeof name - 1));
        field->field = lg_field_named(name);
        field->is_point = strcmp(name, "point") == 0;
        at += length + (at[length] == ' ');
    }
}

static int scanner_open(scanner *log, cl_stream *stream)
{
    *log = (scanner){stream, .patterns = calloc(lg_text_form_count, sizeof *log->patterns)};
    for (size_t i = 0; i < lg_text_form_count && log->patterns; i++)
        compile(&lg_text_forms[i], &log->patterns[i]);
    return log->patterns ? 0 : -1;
}

/* Returns -1 if memory ran out at any time. */
static int scanner_close(scanner *log)
{
    bool failed = !log->patterns || log->line.failed || log->text.failed;
    free(log->patterns);
    cl_buffer_free(&log->line);
    cl_buffer_free(&log->text);
    return failed ? -1 : 0;
}

static bool read_decimal(const char **at, uint64_t *value)
{
    const char *start = *at + strspn(*at, " ");
    if (!isdigit((unsigned char)start[*start == '-']))
        return false;
    char *end;
    errno = 0;
    *value = strtoull(start, &end, 10);
    *at = end;
    return !errno && (!*end || *end == ' ');
}

/* A mapper's name follows its processor's 16 digits with no space between. */
static bool read_hex(const char **at, bool text_follows, uint64_t *value)
{
    const char *start = *at + strspn(*at, " ");
    char digits[HEX_DIGITS + 1] = "";
    size_t length = CL_MIN(strspn(start, "0123456789abcdef"), (size_t)HEX_DIGITS);
    memcpy(digits, start, length);
    *value = strtoull(digits, NULL, 16);
    *at = start + length;
    return length && (text_follows || !**at || **at == ' ');
}

/* A text may hold spaces, so it takes all but the line's last `spared` words. */
static bool read_text(scanner *log, const char **at, size_t spared)
{
    const char *start = *at + (**at == ' ');
    const char *end = start + strlen(start);
    while (spared-- && end)
        end = memrchr(start, ' ', (size_t)(end - start));
    if (!end)
        return false;
    log->text.size = 0;
    cl_buffer_add(&log->text, start, (size_t)(end - start));
    log->record.text = cl_buffer_text(&log->text);
    *at = end;
    return true;
}

/* A rectangle is all its lows, and then all its highs. */
static bool read_coordinates(const char **at, bool is_point, lg_record *record)
{
    uint64_t numbers[2 * LG_MAX_DIM];
    size_t count = 0;
    while (**at) {
        if (count == CL_COUNT(numbers) || !read_decimal(at, &numbers[count++]))
            return false;
    }
    size_t dimensions = is_point ? count : count / 2;
    for (size_t i = 0; i < CL_MIN(dimensions, (size_t)LG_MAX_DIM); i++) {
        record->low[i] = (int64_t)numbers[i];
        record->high[i] = (int64_t)numbers[count - dimensions + i];
    }
    return true;
}

static bool read_field(scanner *log, const pattern *form, size_t index, const char **at)
{
    const text_field *field = &form->fields[index];
    size_t later = form->field_count - index - 1;
    uint64_t *value = &log->record.values[field->field];
    log->record.has[field->field] = true;
    switch (field->sigil) {
    case '#':
        return read_hex(at, later && field[1].sigil == '$', value);
    case '$':
        return read_text(log, at, later);
    case '*':
        return read_coordinates(at, field->is_point, &log->record);
    default:
        return read_decimal(at, value);
    }
}

static bool read_fields(scanner *log, const pattern *form, const char *at)
{
    log->record = (lg_record){0};
    for (size_t i = 0; i < form->field_count; i++) {
        if (!*at && form->fields[i].may_end_before)
            return true;
        if (!read_field(log, form, i, &at))
            return false;
    }
    return !*at;
}

/* Fills the scanner's record. NULL if no form fits; `known` is then whether any has the tag. */
static const pattern *match(scanner *log, const char *line, bool *known)
{
    *known = false;
    for (const pattern *form = log->patterns; form < log->patterns + lg_text_form_count; form++) {
        if (strncmp(line, form->form->tag, form->tag_length) || line[form->tag_length] != ' ')
            continue;
        *known = true;
        if (form->form->since > log->version || !read_fields(log, form, line + form->tag_length))
            continue;
        if (log->record.has[F_version])
            log->version = log->record.values[F_version];
        else if (log->record.has[F_hostname])
            log->version = LG_FIRST_UNSTATED_VERSION;
        return form;
    }
    return NULL;
}

/* Copies the profiler's part of the line that the stream is at. NULL for another source's line. */
static const char *take_line(scanner *log, size_t length)
{
    const char *start = (const char *)log->stream->at;
    const char *source = memmem(start, length, SOURCE, strlen(SOURCE));
    const char *prefix = source ? memrchr(start, '[', (size_t)(source - start)) : NULL;
    if (!prefix || !isdigit((unsigned char)prefix[1]))
        return NULL;
    log->node = (uint32_t)strtoull(prefix + 1, NULL, 10);
    const char *first = source + strlen(SOURCE);
    const char *end = start + length;
    while (end > first && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    log->line.size = 0;
    cl_buffer_add(&log->line, first, (size_t)(end - first));
    return cl_buffer_text(&log->line);
}

/* The profiler's next whole line, from its tag on; NULL at the end. */
static const char *next_line(scanner *log)
{
    cl_stream *stream = log->stream;
    while (!log->line.failed) {
        stream->at += log->passed;
        log->passed = 0;
        cl_line found;
        if (cl_find_line(stream, 0, &found)) {
            log->passed = found.next;
            const char *line = take_line(log, found.end);
            if (line)
                return line;
        } else if (cl_stream_left(stream) >= CL_STREAM_WINDOW / 2) {
            log->passed = cl_stream_left(stream); /* the program's own output may be anything */
        } else {
            break;
        }
    }
    return NULL;
}

/* A backtrace goes on over further lines, up to an empty one or the logger's next. */
static void take_frames(scanner *log)
{
    cl_stream *stream = log->stream;
    while (log->text.size < LONGEST_BACKTRACE && !log->text.failed) {
        cl_line found;
        if (!cl_find_line(stream, log->passed, &found))
            break;
        const uint8_t *frame = stream->at + log->passed;
        size_t length = found.end - log->passed;
        if (length <= 1 || memmem(frame, length, "}{", strlen("}{")))
            break;
        cl_buffer_add_text(&log->text, "\n");
        cl_buffer_add(&log->text, frame, length);
        log->passed = found.next;
    }
    log->record.text = cl_buffer_text(&log->text);
}

static void read_lines(scanner *log, lg_reader *reader)
{
    for (const char *line; !reader->part->failed && (line = next_line(log));) {
        bool known;
        const pattern *form = match(log, line, &known);
        if (form && log->record.has[F_backtrace])
            take_frames(log);
        if (log->node != reader->part->node)
            lg_warn(reader, "foreign_line",
                    "lines of another node are left out; put % in the name given to -logfile");
        else if (form)
            form->handle(reader, &log->record);
        else if (known)
            lg_warn(reader, "garbled_line", "a line's fields fit no release; it is left out");
        else
            lg_warn(reader, "unknown_record", "lines of an unknown kind are left out");
    }
    const cl_stream *stream = log->stream;
    if (cl_stream_problem(stream))
        lg_warn(reader, "damaged_log", cl_stream_problem(stream));
    else if (memmem(stream->at, cl_stream_left(stream), SOURCE, strlen(SOURCE)))
        lg_warn(reader, "damaged_log", "the file ends inside a line; what precedes it is kept");
}

static int read_text_log(cl_stream *stream, cl_part *part, cl_error *error)
{
    scanner log;
    lg_reader *reader = lg_reader_new(part, stream);
    if (!scanner_open(&log, stream) && reader)
        read_lines(&log, reader);
    bool failed = scanner_close(&log) || !reader || lg_reader_finish(reader);
    lg_reader_free(reader);
    return failed ? cl_fail_memory(error) : 0;
}

static void probe_line(scanner *log, const char *line, cl_log_header *header)
{
    const lg_record *record = &log->record;
    bool known;
    header->identity = XXH3_64bits_withSeed(log->stream->at, log->passed, header->identity);
    if (!match(log, line, &known))
        return;
    header->cut &= !record->has[F_stop];
    if (record->has[F_num_nodes]) {
        header->node_count = (uint32_t)record->values[F_num_nodes];
        header->writer = record->values[F_version];
        header->host = record->text ? XXH3_64bits(record->text, strlen(record->text)) : 0;
    } else if (record->has[F_zero_time]) {
        header->zero_time = lg_time(record, F_zero_time);
    }
}

static int probe_text_log(cl_stream *stream, cl_log_header *header, cl_error *error)
{
    scanner log;
    int count = 0;
    header->cut = true;
    if (!scanner_open(&log, stream)) {
        for (const char *line; count < PROBED_RECORDS && (line = next_line(&log)); count++) {
            if (!count)
                header->node = log.node;
            if (log.node == header->node)
                probe_line(&log, line, header);
        }
    }
    header->cut &= count < PROBED_RECORDS;
    if (scanner_close(&log))
        return cl_fail_memory(error);
    return count ? 0 : cl_fail_as(error, CL_DAMAGED, "byte 0: the profiler wrote no whole line");
}

/* A run that is profiled in binary still writes its markers as text, and they alone are no log. */
static bool sniff_text_log(const uint8_t *bytes, size_t size)
{
    const uint8_t *source = memmem(bytes, size, SOURCE, strlen(SOURCE));
    if (!source)
        return false;
    const uint8_t *tag = source + strlen(SOURCE);
    return memcmp(tag, MARKER, CL_MIN(strlen(MARKER), (size_t)(bytes + size - tag))) != 0;
}

const cl_format cl_legion_text_format = {
    .name = "legion",
    .title = "a Legion Prof text log",
    .why_empty = lg_why_empty,
    .sniff = sniff_text_log,
    .probe = probe_text_log,
    .read = read_text_log,
    .describe_name = lg_describe_name,
    .describe_attributes = lg_describe_attributes,
};
