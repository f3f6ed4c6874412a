/* The lines of a Legion Spy log: `[node - thread] seconds {level}{legion_spy}: tag fields`. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/lines.h"
#include "importer/formats.h"
#include "importer/legion/preamble.h"
#include "importer/legion/spy.h"

#define MARK "{legion_spy}: "

/* Other loggers may have much to say before Spy's first line. */
enum { SNIFFED_BYTES = 1 << 20 };

/* A letter for each field that must be there: `o` is the operation, `b` and `a` are the events
 * before and after, `n` is a decimal `before`, and `-` is a number of no use here. */
static const struct {
    const char *tag;
    const char *fields;
    lg_spy_sort sort;
} layouts[] = {
    {"Event Event", "ba", LG_SPY_EDGE},      {"Operation Events", "oba", LG_SPY_OPERATION},
    {"Copy Events", "o---ba", LG_SPY_COPY},  {"Indirect Events", "o--ba", LG_SPY_COPY},
    {"Fill Events", "o---ba", LG_SPY_FILL},  {"Deppart Events", "o-ba", LG_SPY_PARTITION},
    {"Reservation", "-ba", LG_SPY_GRANT},    {"Ap User Event Trigger", "a", LG_SPY_TRIGGER},
    {"Point Point", "no", LG_SPY_TWIN},      {"Operation Index", "n-o", LG_SPY_PARENT},
    {"Index Slice", "no", LG_SPY_PARENT},    {"Slice Slice", "no", LG_SPY_PARENT},
    {"Slice Point", "no", LG_SPY_PARENT},    {"Index Point", "no", LG_SPY_PARENT},
    {"Individual Task", "-no", LG_SPY_TASK},
};

typedef struct {
    const char *at;
    const char *end;
} text;

typedef struct {
    cl_supplements *all;
    bool has_spy_lines;
    const char *path;
    cl_warnings warnings;
    cl_map places; /* by node: the place of its log in `all`, plus 1 */
    int64_t line;
    bool has_events;
    bool failed;
} spy_file;

static void skip_blanks(text *line)
{
    while (line->at < line->end && isspace((unsigned char)*line->at))
        line->at++;
}

static bool take_number(text *line, unsigned base, uint64_t *number)
{
    skip_blanks(line);
    const char *first = line->at;
    for (*number = 0; line->at < line->end && !isspace((unsigned char)*line->at); line->at++) {
        int letter = tolower((unsigned char)*line->at);
        if (!isxdigit(letter))
            return false;
        unsigned digit = (unsigned)(isdigit(letter) ? letter - '0' : letter - 'a' + 10);
        if (digit >= base || __builtin_mul_overflow(*number, base, number) ||
            __builtin_add_overflow(*number, digit, number))
            return false;
    }
    return line->at > first;
}

static bool take_fields(text *line, const char *fields, lg_spy_fact *fact)
{
    for (; *fields; fields++) {
        uint64_t number;
        if (!take_number(line, *fields == 'o' || *fields == 'n' ? 10 : 16, &number))
            return false;
        if (*fields == 'o')
            fact->operation = number;
        else if (*fields == 'a')
            fact->after = number;
        else if (*fields != '-')
            fact->before = number;
    }
    return true;
}

/* A longer tag that starts with this one goes on with a capital, which no number has. */
static bool take_tag(text *line, const char *tag)
{
    size_t size = strlen(tag);
    if ((size_t)(line->end - line->at) < size || memcmp(line->at, tag, size) != 0)
        return false;
    text rest = {line->at + size, line->end};
    skip_blanks(&rest);
    if (rest.at < rest.end && (rest.at == line->at + size || isupper((unsigned char)*rest.at)))
        return false;
    *line = rest;
    return true;
}

/* The node follows the last bracket, since a launcher such as mpirun may put its own label first.
 */
static bool read_node(text prefix, uint64_t *node)
{
    const char *bracket = memrchr(prefix.at, '[', (size_t)(prefix.end - prefix.at));
    prefix.at = bracket ? bracket + 1 : prefix.end;
    return take_number(&prefix, 10, node) && *node < CL_MAX_NODES;
}

static void add_fact(spy_file *file, uint64_t node, lg_spy_fact fact)
{
    uint32_t place = cl_map_get(&file->places, node);
    if (!place) {
        lg_spy_log log = {.path = file->path, .node = (int64_t)node};
        place = (uint32_t)file->all->logs.count + 1;
        file->failed = cl_vec_push(&file->all->logs, log) || cl_map_put(&file->places, node, place);
    }
    file->failed = file->failed || cl_vec_push(&file->all->logs.items[place - 1].facts, fact);
    file->has_events |= fact.sort <= LG_SPY_EDGE;
}

static void warn_of_line(spy_file *file)
{
    cl_warn(&file->warnings, "spy_damaged_line", 1,
            "%s: line %" PRId64 ": a Legion Spy line cannot be read; it is left out", file->path,
            file->line);
}

static void read_marker(spy_file *file, text line)
{
    const char *mark = memmem(line.at, (size_t)(line.end - line.at), LG_MARKER, strlen(LG_MARKER));
    if (!mark)
        return;
    const char *fields = mark + strlen(LG_MARKER);
    int kept = lg_keep_marker(file->all, fields, (size_t)(line.end - fields));
    file->failed |= kept < 0;
    if (!kept)
        cl_warn(&file->warnings, "garbled_line", 1,
                "%s: line %" PRId64 ": a marker cannot be read; it is left out", file->path,
                file->line);
}

static void read_line(spy_file *file, text line)
{
    const char *mark = memmem(line.at, (size_t)(line.end - line.at), MARK, strlen(MARK));
    if (!mark) {
        read_marker(file, line);
        return;
    }
    file->has_spy_lines = true;
    text prefix = {line.at, mark};
    line.at = mark + strlen(MARK);
    for (size_t i = 0; i < CL_COUNT(layouts); i++) {
        if (!take_tag(&line, layouts[i].tag))
            continue;
        lg_spy_fact fact = {.sort = layouts[i].sort};
        uint64_t node;
        if (read_node(prefix, &node) && take_fields(&line, layouts[i].fields, &fact))
            add_fact(file, node, fact);
        else
            warn_of_line(file);
        return;
    }
}

/* A line that is longer than the stream's window is read in pieces, which match no tag. */
static void read_lines(spy_file *file, cl_stream *stream)
{
    for (file->line = 1; !file->failed && cl_stream_need(stream, 1);) {
        cl_line line;
        bool is_whole = cl_find_line(stream, 0, &line);
        if (!is_whole)
            line.end = line.next = cl_stream_left(stream);
        const char *first = (const char *)stream->at;
        read_line(file, (text){first, first + line.end});
        stream->at += line.next;
        file->line += is_whole;
    }
}

static void drop_logs_from(cl_supplements *all, size_t first)
{
    for (; all->logs.count > first; all->logs.count--)
        cl_vec_free(&cl_vec_last(&all->logs)->facts);
}

static int read_spy(cl_stream *stream, const char *path, cl_supplements **all,
                    cl_warnings *warnings, cl_error *error)
{
    if (!*all && !(*all = calloc(1, sizeof **all)))
        return cl_fail_memory(error);
    spy_file file = {.all = *all, .path = path};
    size_t first = file.all->logs.count;
    read_lines(&file, stream);
    if (cl_stream_problem(stream))
        cl_warn(&file.warnings, "spy_cut", 1, "%s: line %" PRId64 ": %s; what came before is kept",
                path, file.line, cl_stream_problem(stream));
    if (file.has_spy_lines && !file.has_events) {
        drop_logs_from(file.all, first);
        cl_warn(&file.warnings, "spy_without_events", 1,
                "%s: this Legion Spy log has no events, so it is not used; -lg:spy does not log "
                "them, only a Legion compiled with LEGION_SPY does",
                path);
    }
    cl_warnings_gather(warnings, &file.warnings);
    cl_warnings_free(&file.warnings);
    cl_map_free(&file.places);
    return file.failed ? cl_fail_memory(error) : 0;
}

static bool sniff_spy(cl_stream *stream)
{
    if (cl_stream_need(stream, strlen(LG_MAGIC)) && !memcmp(stream->at, LG_MAGIC, strlen(LG_MAGIC)))
        return false;
    cl_stream_need(stream, SNIFFED_BYTES);
    size_t size = CL_MIN(cl_stream_left(stream), (size_t)SNIFFED_BYTES);
    return size && (memmem(stream->at, size, MARK, strlen(MARK)) ||
                    memmem(stream->at, size, LG_MARKER, strlen(LG_MARKER)));
}

static void free_spy(cl_supplements *all)
{
    if (!all)
        return;
    drop_logs_from(all, 0);
    cl_vec_free(&all->logs);
    cl_vec_free(&all->markers);
    cl_buffer_free(&all->marker_names);
    free(all);
}

const cl_supplement_format cl_legion_spy_format = {
    .alone = "a Legion Spy log has no timings, and markers alone are no run; give it together with "
             "the Legion Prof logs of the same run",
    .sniff = sniff_spy,
    .read = read_spy,
    .free = free_spy,
};
