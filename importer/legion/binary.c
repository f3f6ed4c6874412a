/* The records of a binary log, decoded as its preamble declares them. */
#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#include "importer/formats.h"
#include "importer/legion/preamble.h"

enum { ID_SIZE = 4, REDUCE_MODE = 4, MAX_UUID = 256, PROBED_RECORDS = 1 << 20 };

typedef struct {
    cl_stream *stream;
    lg_preamble preamble;
    size_t max_dim;
    char problem[160]; /* why decoding stopped before the stream's end, or "" */
} decoder;

static uint64_t load(const uint8_t *at)
{
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return le64toh(value);
}

static void load_coordinates(const uint8_t *at, size_t count, int64_t *coordinates)
{
    for (size_t i = 0; i < count; i++)
        coordinates[i] = (int64_t)load(at + 8 * i);
}

/* Moves `offset` past a field, reading it if it is a number. False if the stream ends first. */
static bool measure_field(decoder *log, lg_layout *layout, const lg_declared *field, size_t *offset)
{
    size_t size = field->size;
    if (field->type == LG_STRING) {
        if (!cl_stream_find(log->stream, '\0', offset))
            return false;
        size = 1;
    } else if (field->type == LG_POINT || field->type == LG_RECTANGLE) {
        size = (field->type == LG_POINT ? 8 : 16) * log->max_dim;
    } else if (field->type == LG_UUID) {
        size = CL_MIN(layout->record.values[F_uuid_size], MAX_UUID);
    }
    if (!cl_stream_need(log->stream, *offset + size))
        return false;
    if (field->type == LG_INTEGER)
        layout->record.values[field->field] = load(log->stream->at + *offset) & field->mask;
    if (field->type == LG_INTEGER && field->extra)
        layout->extras[field->extra - 1].value = layout->record.values[F_other];
    *offset += size;
    return true;
}

/* Returns the record's size, or 0 if the stream ends first. A doubtful field is assumed to be
 * present or absent as in the releases known here. `contrary` assumes the opposite. */
static size_t measure_record(decoder *log, lg_layout *layout, bool contrary, size_t *offsets)
{
    size_t offset = ID_SIZE;
    for (size_t i = 0; i < layout->field_count; i++) {
        const lg_declared *field = &layout->fields[i];
        bool written = field->field == F_redop && layout->record.values[F_mode] == REDUCE_MODE;
        offsets[i] = offset;
        if (field->doubtful && written == contrary)
            layout->record.values[field->field] = 0;
        else if (!measure_field(log, layout, field, &offset))
            return 0;
    }
    return offset;
}

static bool record_follows(decoder *log, size_t size)
{
    if (!size)
        return false;
    if (!cl_stream_need(log->stream, size + ID_SIZE))
        return cl_stream_left(log->stream) == size;
    return lg_layout_of(&log->preamble, (uint32_t)load(log->stream->at + size));
}

/* Texts are pointed at last, because measuring may slide the stream's window. */
static size_t decode_with_care(decoder *log, lg_layout *layout)
{
    size_t offsets[LG_MAX_FIELDS];
    size_t size = measure_record(log, layout, false, offsets);
    if (layout->doubtful && !record_follows(log, size)) {
        size = measure_record(log, layout, true, offsets);
        if (!record_follows(log, size))
            size = measure_record(log, layout, false, offsets);
    }
    lg_record *record = &layout->record;
    for (size_t i = 0; i < layout->field_count && size; i++) {
        const lg_declared *field = &layout->fields[i];
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): all were measured
        const uint8_t *at = log->stream->at + offsets[i];
        if (field->type == LG_STRING && field->extra) {
            layout->extras[field->extra - 1].text = (const char *)at;
        } else if (field->type == LG_STRING) {
            record->text = (const char *)at;
        } else if (field->type == LG_POINT || field->type == LG_RECTANGLE) {
            load_coordinates(at, log->max_dim, record->low);
            load_coordinates(at + (field->type == LG_POINT ? 0 : 8 * log->max_dim), log->max_dim,
                             record->high);
        }
    }
    return size;
}

static size_t decode_plain(decoder *log, lg_layout *layout)
{
    if (!cl_stream_need(log->stream, ID_SIZE + layout->size))
        return 0;
    const uint8_t *at = log->stream->at + ID_SIZE;
    for (const lg_declared *field = layout->fields; field < layout->fields + layout->field_count;
         field++) {
        layout->record.values[field->field] = load(at) & field->mask;
        at += field->size;
    }
    return ID_SIZE + layout->size;
}

/* Decodes the record that the stream is at, and leaves it to the caller to move past its `size`
 * bytes. Returns NULL at the end, or at damage. */
static inline lg_layout *decode(decoder *log, size_t *size)
{
    cl_stream *stream = log->stream;
    if (!cl_stream_need(stream, ID_SIZE)) {
        if (cl_stream_left(stream))
            (void)snprintf(log->problem, sizeof log->problem, "the file ends inside a record");
        return NULL;
    }
    uint32_t id = (uint32_t)load(stream->at);
    lg_layout *layout = lg_layout_of(&log->preamble, id);
    if (!layout && memcmp(stream->at, LG_MAGIC, ID_SIZE) == 0) {
        (void)snprintf(log->problem, sizeof log->problem,
                       "another log starts here, and needs a file of its own");
        return NULL;
    }
    if (!layout) {
        (void)snprintf(log->problem, sizeof log->problem,
                       "a record's id, %" PRIu32 ", is not declared", id);
        return NULL;
    }
    *size = layout->plain ? decode_plain(log, layout) : decode_with_care(log, layout);
    if (!*size) {
        (void)snprintf(log->problem, sizeof log->problem,
                       cl_stream_left(stream) < CL_STREAM_WINDOW / 2
                           ? "the file ends inside a %.60s record"
                           : "a %.60s record is longer than 4 MiB",
                       layout->name);
        return NULL;
    }
    if (layout->record.has[F_max_dim])
        log->max_dim = CL_MIN(layout->record.values[F_max_dim], LG_MAX_DIM);
    return layout;
}

static void warn_if_cut(const decoder *log, cl_part *part)
{
    const char *problem = cl_stream_problem(log->stream);
    if (!problem && !*log->problem)
        return;
    cl_warn(&part->warnings, "damaged_log", 1,
            "%s: byte %" PRId64 ": %s%s%s; what precedes it is kept", part->source,
            cl_stream_offset(log->stream), log->problem, problem && *log->problem ? ": " : "",
            problem ? problem : "");
}

static void read_records(decoder *log, lg_reader *reader)
{
    cl_part *part = reader->part;
    size_t size;
    for (lg_layout *layout; !part->failed && (layout = decode(log, &size));) {
        if (layout->handle && layout->unknown_field)
            lg_count_unknown_field(reader, layout->name, layout->unknown_field);
        if (layout->handle)
            layout->handle(reader, &layout->record);
        else
            lg_on_unknown_record(reader, layout->name, &layout->record);
        log->stream->at += size;
    }
    warn_if_cut(log, part);
}

static int read_binary(cl_stream *stream, cl_part *part, cl_error *error)
{
    decoder log = {.stream = stream};
    lg_reader *reader = lg_reader_new(part, stream);
    int status = reader ? lg_preamble_read(stream, &log.preamble, error) : cl_fail_memory(error);
    if (!status) {
        reader->version = log.preamble.version;
        read_records(&log, reader);
        lg_add_markers(reader);
        if (lg_reader_finish(reader))
            status = cl_fail_memory(error);
    }
    lg_preamble_free(&log.preamble);
    lg_reader_free(reader);
    return status;
}

/* Old logs do not state their node. It is that of the first processor that ran something, or else
 * of the first that is described. */
static void probe_records(decoder *log, cl_log_header *header)
{
    bool knows_node = false;
    bool saw_processor = false;
    size_t size;
    lg_layout *layout;
    for (int count = 0; count < PROBED_RECORDS && (layout = decode(log, &size)); count++) {
        const lg_record *record = &layout->record;
        bool ran = record->has[F_proc_id] && record->has[F_stop];
        header->identity = XXH3_64bits_withSeed(log->stream->at, size, header->identity);
        if (record->has[F_node_id]) {
            header->node = (uint32_t)record->values[F_node_id];
            header->node_count = (uint32_t)record->values[F_num_nodes];
            header->writer = record->values[F_version] + log->preamble.version;
            header->host = record->text ? XXH3_64bits(record->text, strlen(record->text)) : 0;
            knows_node = true;
        } else if (record->has[F_zero_time]) {
            header->zero_time = lg_time(record, F_zero_time);
        } else if (!knows_node && record->has[F_proc_id] && (ran || !saw_processor)) {
            header->node = lg_node_of_place(record->values[F_proc_id]);
            saw_processor = true;
        }
        if (ran || (knows_node && header->zero_time))
            return;
        log->stream->at += size;
    }
    header->cut = !layout;
}

static int probe_binary(cl_stream *stream, cl_log_header *header, cl_error *error)
{
    decoder log = {.stream = stream};
    int status = lg_preamble_read(stream, &log.preamble, error);
    if (!status)
        probe_records(&log, header);
    lg_preamble_free(&log.preamble);
    return status;
}

static bool sniff_binary(const uint8_t *bytes, size_t size)
{
    return memcmp(bytes, LG_MAGIC, CL_MIN(size, strlen(LG_MAGIC))) == 0;
}

const cl_format cl_legion_binary_format = {
    .name = "legion",
    .title = "a Legion Prof log",
    .why_empty = lg_why_empty,
    .sniff = sniff_binary,
    .probe = probe_binary,
    .read = read_binary,
    .describe_name = lg_describe_name,
    .describe_attributes = lg_describe_attributes,
};
