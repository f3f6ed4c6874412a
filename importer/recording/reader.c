/* Feeds a recording's records to the models of OpenMP and MPI. */
#include <inttypes.h>
#include <xxhash.h>

#include "importer/recording/life.h"
#include "importer/recording/mpi/calls.h"
#include "importer/recording/recording.h"
#include "importer/recording/symbols.h"

enum { WORD = sizeof(uint64_t), RECORD_START = 2 * WORD };

/* This is later than any clock reads, yet two such times add up without overflow. */
#define LATEST_TIME (INT64_C(1) << 62)

#define MODEL_TYPE(name, number) [number] = CL_OMP_##name,
static const uint8_t model_types[] = {CL_REC_EVENTS(MODEL_TYPE)};

typedef struct {
    uint32_t path; /* or 0 */
    int32_t line;
} placed_label;

typedef struct {
    cl_part *part;
    cl_rec_header header;
    cl_omp_model *model;
    cl_mpi_calls *mpi;
    cl_symbols symbols;
    cl_intern labels; /* each a placed_label and its text */
    cl_intern paths;
    cl_map files; /* a thread and its number for a file -> the path */
    cl_buffer label;
    cl_map wrappers; /* function address -> 1 if it is the user's, 2 if critline.f90's */
    bool is_damaged;
} reading;

static bool sniff(const uint8_t *bytes, size_t size)
{
    return size >= strlen(CL_REC_MAGIC) && !memcmp(bytes, CL_REC_MAGIC, strlen(CL_REC_MAGIC));
}

static bool is_time(int64_t time)
{
    return time >= 0 && time < LATEST_TIME;
}

static bool is_known_version(uint32_t version)
{
    return version >= 1 && version <= CL_REC_VERSION;
}

static int read_header(cl_stream *stream, cl_rec_header *header, cl_error *error)
{
    if (!cl_stream_need(stream, sizeof *header))
        return cl_fail_as(error, CL_DAMAGED, "the recording ends inside its header");
    memcpy(header, stream->at, sizeof *header);
    if (is_known_version(__builtin_bswap32(header->version)))
        return cl_fail(error,
                       "it was recorded on a machine of the other byte order; import it there");
    if (!is_known_version(header->version))
        return cl_fail(error,
                       "it is a recording of format version %" PRIu32 ", and this critline reads "
                       "versions 1 to %d; import it with the critline that recorded it",
                       header->version, CL_REC_VERSION);
    if (!is_time(header->start) || !is_time(header->end) || !is_time(header->last_seen) ||
        header->wall_ahead >= LATEST_TIME || !is_time(header->start + header->wall_ahead) ||
        header->node >= 1 << 24)
        return cl_fail_as(error, CL_DAMAGED, "the recording's header is damaged");
    header->host[sizeof header->host - 1] = '\0';
    header->program[sizeof header->program - 1] = '\0';
    return 0;
}

static int probe(cl_stream *stream, cl_log_header *found, cl_error *error)
{
    cl_rec_header header;
    if (read_header(stream, &header, error))
        return -1;
    *found = (cl_log_header){
        .node = header.node,
        .origin = header.start + header.wall_ahead,
        .identity = XXH3_64bits_withSeed(&header.start, sizeof header.start, (uint64_t)header.pid),
    };
    return 0;
}

/* One text that is pushed in two places is two labels of the same name. */
static uint32_t label_of(reading *log, placed_label place, const uint8_t *text, size_t length)
{
    log->label.size = 0;
    cl_buffer_add(&log->label, &place, sizeof place);
    cl_buffer_add(&log->label, text, length);
    uint32_t known = cl_intern_count(&log->labels);
    uint32_t label =
        log->label.failed ? 0 : cl_intern_add(&log->labels, log->label.bytes, log->label.size);
    log->part->failed |= !label;
    if (label <= known)
        return label;
    const char *stored = cl_intern_get(&log->labels, label);
    cl_omp_name_label(log->model, label, stored + sizeof place);
    if (place.path)
        cl_omp_place_label(log->model, label, cl_intern_get(&log->paths, place.path), place.line);
    return label;
}

/* False if the record is too short for its text. */
static bool read_range(reading *log, cl_rec_head head, cl_omp_event *event, const uint8_t *body,
                       size_t size)
{
    cl_rec_range_place place = {0};
    size_t place_size = head.is.type == CL_REC_RANGE_PUSH ? 0 : sizeof place;
    if (place_size + (uint64_t)head.is.flags > size)
        return false;
    memcpy(&place, body, place_size);
    const uint8_t *text = body + place_size;
    uint64_t file = (uint64_t)event->thread << 32 | place.file;
    if (head.is.type == CL_REC_RANGE_FILE) {
        uint32_t path = cl_intern_add(&log->paths, text, head.is.flags);
        log->part->failed |= !path || cl_map_put(&log->files, file, path);
        return true;
    }
    placed_label label = {place_size ? cl_map_get(&log->files, file) : 0, place.line};
    event->type = CL_OMP_RANGE_PUSH;
    event->id = label_of(log, label, text, head.is.flags);
    cl_omp_feed(log->model, event);
    return true;
}

/* The Fortran module is compiled with the program, and so may be instrumented with it. Its calls
 * would close each range as soon as it opened. */
static bool is_range_wrapper(reading *log, uint64_t code)
{
    uint32_t verdict = cl_map_get(&log->wrappers, code);
    if (!verdict) {
        cl_omp_place place = {0};
        cl_symbols_locate(&log->symbols, code, false, &place);
        const char *name = place.function ? place.function : "";
        verdict = strstr(name, "__critline_MOD_") || strstr(name, "_QMcritlineP") ? 2 : 1;
        log->part->failed |= cl_map_put(&log->wrappers, code, verdict) != 0;
    }
    return verdict == 2;
}

static void feed_fields(reading *log, cl_omp_event *event, const uint8_t *body, size_t size)
{
    uint64_t fields[CL_REC_FIELDS] = {0};
    memcpy(fields, body, CL_MIN(size, sizeof fields));
    event->code = fields[CL_REC_CODE];
    event->id = fields[CL_REC_ID];
    event->other = fields[CL_REC_OTHER];
    event->amount = fields[CL_REC_AMOUNT];
    event->device = (int32_t)(uint32_t)fields[CL_REC_DEVICES];
    event->source_device = (int32_t)(fields[CL_REC_DEVICES] >> 32);
    bool is_call = event->type == CL_OMP_FUNCTION_ENTER || event->type == CL_OMP_FUNCTION_EXIT;
    if (!is_call || !is_range_wrapper(log, event->code))
        cl_omp_feed(log->model, event);
}

static void feed_sample(reading *log, const cl_omp_event *event, const uint8_t *body, size_t size)
{
    uint64_t fields[CL_REC_SCHEDULING_FIELDS] = {0};
    memcpy(fields, body, CL_MIN(size, sizeof fields));
    cl_omp_sample sample = {
        .time = event->time,
        .cpu_time = fields[CL_REC_CPU_TIME],
        .sleeps = fields[CL_REC_SLEEPS],
        .preemptions = fields[CL_REC_PREEMPTIONS],
        .queued_time = fields[CL_REC_QUEUED_TIME],
        .has_switches = size / WORD > CL_REC_PREEMPTIONS,
        .has_queued_time = size / WORD > CL_REC_QUEUED_TIME,
    };
    cl_omp_feed_sample(log->model, event->thread, sample);
}

/* False if the record makes no sense. */
static bool read_record(reading *log, uint32_t thread, cl_rec_head head, const uint8_t *record)
{
    const uint8_t *body = record + RECORD_START;
    size_t size = (size_t)head.is.words * WORD - RECORD_START;
    cl_omp_event event = {.thread = thread};
    memcpy(&event.time, record + WORD, WORD);
    if (!is_time(event.time))
        return false;
    if (head.is.type >= CL_REC_MPI_BEGIN && head.is.type <= CL_REC_MPI_POLLS)
        return cl_mpi_feed(log->mpi, &(cl_mpi_record){head, thread, event.time,
                                                      log->header.wall_ahead, body, size});
    event.time += log->header.wall_ahead;

    if (head.is.type == CL_REC_MODULE && sizeof(cl_rec_module) + (uint64_t)head.is.flags <= size) {
        size_t used = sizeof(cl_rec_module) + head.is.flags;
        log->part->failed |= cl_symbols_add_module(&log->symbols, body, used) != 0;
    } else if (head.is.type == CL_REC_RANGE_PUSH || head.is.type == CL_REC_RANGE_PUSH_AT ||
               head.is.type == CL_REC_RANGE_FILE) {
        return read_range(log, head, &event, body, size);
    } else if (head.is.type == CL_REC_SCHEDULING && size / WORD > CL_REC_CPU_TIME) {
        feed_sample(log, &event, body, size);
    } else if (head.is.type && head.is.type < CL_COUNT(model_types)) {
        event.type = model_types[head.is.type];
        event.kind = head.is.kind;
        event.flags = head.is.flags;
        feed_fields(log, &event, body, size);
    } else {
        return false;
    }
    return true;
}

static void warn_of_damage(reading *log, int64_t offset)
{
    log->is_damaged = true;
    cl_warn(&log->part->warnings, "damaged_log", 1,
            "%s: what is at byte %" PRId64 " makes no sense, and is left out", log->part->source,
            offset);
}

/* `size` is less than the chunk's own if the file is cut. */
static void read_chunk(reading *log, const cl_stream *stream, cl_rec_chunk chunk, size_t size)
{
    for (size_t at = sizeof chunk; at + RECORD_START <= size;) {
        cl_rec_head head;
        memcpy(&head, stream->at + at, WORD);
        size_t record_size = (size_t)head.is.words * WORD;
        if (!head.word || (size < chunk.size && record_size > size - at))
            return;
        bool fits = record_size >= RECORD_START && record_size <= size - at;
        if (!fits || !read_record(log, chunk.thread, head, stream->at + at))
            warn_of_damage(log, cl_stream_offset(stream) + (int64_t)at);
        if (!fits)
            return;
        at += record_size;
    }
}

/* A unit of zeros is no damage: it belongs to a chunk that was claimed and never begun. */
static void read_chunks(reading *log, cl_stream *stream)
{
    bool whole = cl_stream_need(stream, CL_REC_UNIT);
    stream->at += CL_MIN(cl_stream_left(stream), CL_REC_UNIT);
    while (whole && !log->part->failed && cl_stream_need(stream, sizeof(cl_rec_chunk))) {
        cl_rec_chunk chunk;
        memcpy(&chunk, stream->at, sizeof chunk);
        bool valid = chunk.mark == CL_REC_CHUNK_MARK && chunk.size &&
                     chunk.size <= CL_REC_LARGEST_CHUNK && chunk.size % CL_REC_UNIT == 0;
        size_t size = valid ? chunk.size : CL_REC_UNIT;
        whole = cl_stream_need(stream, size);
        size = CL_MIN(size, cl_stream_left(stream));
        if (valid)
            read_chunk(log, stream, chunk, size);
        else if (chunk.mark)
            warn_of_damage(log, cl_stream_offset(stream));
        stream->at += size;
    }
    log->is_damaged |= !whole;
    if (!whole || cl_stream_problem(stream))
        cl_warn(&log->part->warnings, "damaged_log", 1,
                "%s: the file is cut short at byte %" PRId64, log->part->source,
                cl_stream_offset(stream));
}

static int read_log(cl_stream *stream, cl_part *part, cl_error *error)
{
    reading log = {.part = part, .symbols.warnings = &part->warnings};
    if (read_header(stream, &log.header, error))
        return -1;
    cl_recording_explain(&log.header, &part->warnings);
    int64_t end = log.header.end ? log.header.end : log.header.last_seen;
    cl_omp_process process = {
        .host = log.header.host,
        .program = log.header.program,
        .pid = log.header.pid,
        .rank = log.header.rank,
        .origin = part->origin,
        .end = end ? end + log.header.wall_ahead : 0,
        .was_killed = !log.header.end,
        .locate = cl_symbols_locate,
        .context = &log.symbols,
    };
    log.model = cl_omp_begin(part, &process);
    log.mpi = log.model ? cl_mpi_begin(part, log.model) : NULL;
    if (log.mpi) {
        read_chunks(&log, stream);
        bool is_cut = log.is_damaged || log.header.troubles & CL_REC_STOPPED;
        cl_mpi_finish(log.mpi,
                      &(cl_mpi_end){is_cut ? 0 : process.end, !process.was_killed, is_cut});
    }
    if (log.model)
        cl_omp_finish(log.model);
    cl_recording_describe_life(part);
    cl_symbols_free(&log.symbols);
    cl_intern_free(&log.labels);
    cl_intern_free(&log.paths);
    cl_map_free(&log.files);
    cl_buffer_free(&log.label);
    cl_map_free(&log.wrappers);
    return part->failed ? cl_fail_memory(error) : 0;
}

const cl_format cl_recording_format = {
    .name = "recording",
    .title = "a log of critline record",
    .sniff = sniff,
    .probe = probe,
    .read = read_log,
    .describe_name = cl_omp_describe_name,
    .describe_attributes = cl_mpi_describe_attributes,
};
