#include "importer/chrome/glimpse.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

/* An event that is further than this from the first is damage. */
#define LONGEST_TRACE (INT64_C(30) * 24 * 3600 * 1000000000)

enum {
    TAIL_SIZE = 256 << 10,
    QUICK_TO_UNPACK = 256 << 10, /* bytes of a packed file */
    MOST_KEY_DISTANCE = 128,     /* between an event's "ts" and its "dur" */
    PADDING = 2 * CL_JSON_SLACK,
};

/* Widens the header's times to take in an event, whose own do not include the base. */
static void note_span(cl_log_header *header, int64_t time, int64_t length)
{
    int64_t start;
    int64_t since_origin;
    if (__builtin_add_overflow(time, header->base, &start) ||
        __builtin_sub_overflow(start, header->origin, &since_origin) || start <= 0 ||
        start > INT64_MAX - LONGEST_TRACE || since_origin > LONGEST_TRACE ||
        since_origin < -LONGEST_TRACE)
        return;
    header->start = header->start ? CL_MIN(header->start, start) : start;
    header->stop =
        CL_MAX(header->stop, start + (length > 0 && length < LONGEST_TRACE ? length : 0));
}

bool chrome_may_hide_rank(cl_stream *stream)
{
    static const char key[] = "\"schemaVersion\"";
    cl_stream_need(stream, CL_SNIFF_SIZE);
    size_t size = CL_MIN(cl_stream_left(stream), (size_t)CL_SNIFF_SIZE);
    return size && memmem(stream->at, size, key, strlen(key));
}

static uint64_t add_to_hash(uint64_t hash, cl_tidy value)
{
    return value.size ? XXH3_64bits_withSeed(value.bytes, value.size, hash) : hash;
}

void chrome_glimpse_event(chrome_glimpse *glimpse, const chrome_event *event)
{
    glimpse->identity = add_to_hash(add_to_hash(glimpse->identity, event->name), event->ts);
    int64_t time;
    int64_t length;
    if (cl_tidy_is(event->ph, "\"M\"") || !cl_tidy_decimal(event->ts, 3, &time) || time < 0)
        return;
    if (!glimpse->process)
        glimpse->process = add_to_hash(0, cl_tidy_unquoted(event->pid)) | 1;
    if (!cl_tidy_decimal(event->dur, 3, &length) || length < 0 || length > LONGEST_TRACE)
        length = 0;
    if (time - glimpse->last_time > glimpse->last_length - length) {
        glimpse->last_time = time;
        glimpse->last_length = length;
    }
}

void chrome_glimpse_finish(const chrome_glimpse *glimpse, const chrome_parser *parser,
                           cl_log_header *header)
{
    header->node = parser->job.rank < CL_MAX_NODES ? parser->job.rank : -1;
    header->movable = true;
    header->job_size = parser->job.size;
    header->identity = glimpse->identity;
    header->process = glimpse->process;
    header->host = parser->host.size ? XXH3_64bits(parser->host.bytes, parser->host.size) : 0;
    note_span(header, header->origin - header->base, 0);
    note_span(header, glimpse->last_time, glimpse->last_length);
}

/* False if the file is packed. */
static bool read_plain_tail(int fd, int64_t size, cl_buffer *tail)
{
    uint8_t *room = cl_buffer_room(tail, TAIL_SIZE);
    ssize_t got = room ? pread(fd, room, CL_SNIFF_SIZE, 0) : 0;
    if (got <= 0 || !chrome_looks_like_json(room, (size_t)got))
        return false;
    got = pread(fd, room, TAIL_SIZE, CL_MAX(size - TAIL_SIZE, 0));
    tail->size = (size_t)CL_MAX(got, 0);
    return true;
}

static void unpack_tail(const char *path, cl_buffer *tail)
{
    cl_stream stream;
    cl_error left_to_the_import;
    if (!cl_stream_open(&stream, path, NULL, NULL, &left_to_the_import)) {
        while (cl_stream_need(&stream, CL_STREAM_WINDOW))
            stream.at = stream.end - TAIL_SIZE;
        size_t size = CL_MIN(cl_stream_left(&stream), (size_t)TAIL_SIZE);
        cl_buffer_add(tail, stream.end - size, size);
    }
    cl_stream_close(&stream);
}

/* Where the value of the first such key begins, or NULL. Inside a string, quotes are escaped, so
 * no text passes for a key. */
static const uint8_t *find_value(const uint8_t *at, const uint8_t *end, const char *quoted_key)
{
    size_t length = strlen(quoted_key);
    while (at < end && (at = memmem(at, (size_t)(end - at), quoted_key, length))) {
        at = cl_json_skip_space(at + length);
        if (*at == ':')
            return cl_json_skip_space(at + 1);
    }
    return NULL;
}

static bool read_microseconds(const uint8_t *value, int64_t *ns)
{
    const char *digits = (const char *)value + (*value == '"');
    size_t size = strspn(digits, "0123456789.eE+-");
    return size && cl_tidy_decimal((cl_tidy){digits, size}, 3, ns);
}

static void note_times(const uint8_t *at, const uint8_t *end, cl_log_header *header)
{
    while ((at = find_value(at, end, "\"ts\""))) {
        const uint8_t *near = at + CL_MIN(end - at, MOST_KEY_DISTANCE);
        const uint8_t *brace = memchr(at, '}', (size_t)(near - at));
        const uint8_t *duration = find_value(at, brace ? brace : near, "\"dur\"");
        int64_t time;
        int64_t length = 0;
        if (duration && !read_microseconds(duration, &length))
            length = 0;
        if (read_microseconds(at, &time) && time)
            note_span(header, time, length);
    }
}

static void note_rank(const uint8_t *at, const uint8_t *end, cl_log_header *header)
{
    cl_json_scan scan = {.at = find_value(at, end, "\"distributedInfo\"")};
    if (!scan.at)
        return;
    cl_buffer copy = {0};
    size_t room = CL_JSON_GROWTH * (size_t)(end - scan.at) + CL_JSON_SLACK;
    const char *start = scan.out = (char *)cl_buffer_room(&copy, room);
    if (start && cl_json_copy_value(&scan)) {
        chrome_job job = chrome_read_job((cl_tidy){start, (size_t)(scan.out - start)});
        header->node = job.rank < CL_MAX_NODES ? job.rank : -1;
        header->job_size = job.size < CL_MAX_NODES ? job.size : 0;
    }
    cl_buffer_free(&copy);
}

/* False if that would not be quick enough. A file that cannot be read has an empty tail. */
static bool read_tail(const char *path, bool only_if_quick, cl_buffer *tail)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return true;
    struct stat file;
    bool is_packed = fstat(fd, &file) == 0 && !read_plain_tail(fd, file.st_size, tail);
    close(fd);
    if (is_packed && only_if_quick && file.st_size > QUICK_TO_UNPACK)
        return false;
    if (is_packed)
        unpack_tail(path, tail);
    return true;
}

void chrome_probe_end(const char *path, bool only_if_quick, cl_log_header *header)
{
    cl_buffer tail = {0};
    header->is_partial = !read_tail(path, only_if_quick, &tail);
    uint8_t *end = cl_buffer_room(&tail, PADDING);
    if (end) {
        memset(end, 0, PADDING);
        note_times(tail.bytes, end, header);
        if (header->node < 0)
            note_rank(tail.bytes, end, header);
    }
    cl_buffer_free(&tail);
}
