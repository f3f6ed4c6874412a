#include "importer/legion/preamble.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_ID = 4095, MAX_LINE = 16384, MAX_FIELD_SIZE = 4096 };

#define FIELD_NAME(name) #name,

lg_field lg_field_named(const char *name)
{
    static const char *const names[] = {LG_FIELDS(FIELD_NAME)};
    for (size_t i = 0; i < CL_COUNT(names); i++) {
        if (name[0] == names[i][0] && strcmp(name, names[i]) == 0)
            return (lg_field)i;
    }
    return F_other;
}

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names != NULL;
}

/* No handler reads these fields, though they are known, so they are dropped. */
static const char *const idle_fields[] = {
    "bandwidth",  "calibration_err", "cuda_device_uuid",
    "disjoint",   "dst_expr",        "index_expr",
    "latency",    "message",         "num_fields",
    "ordered_vc", "point0",          "reservation",
    "space",      "src_expr",        NULL,
};

/* Of an unknown record, only what names its interval or gives a later field's size is understood.
 */
static bool is_understood(const lg_layout *layout, lg_field field)
{
    if (layout->handle)
        return field != F_other;
    return field == F_fevent || field == F_inst_uid || field == F_uuid_size;
}

static bool parse_number(const char *text, long least, long most, long *number)
{
    char *end;
    *number = strtol(text, &end, 10);
    return end != text && !*end && *number >= least && *number <= most;
}

static lg_type type_named(const char *type, long size)
{
    if (size < 0)
        return LG_STRING;
    if (strcmp(type, "point") == 0)
        return LG_POINT;
    if (strcmp(type, "array") == 0)
        return LG_RECTANGLE;
    if (strcmp(type, "uuid") == 0)
        return LG_UUID;
    return size <= 8 ? LG_INTEGER : LG_SKIPPED;
}

static bool is_doubtful(const char *record, lg_field field)
{
    if (field == F_fevent)
        return !strcmp(record, "InstanceReadyInfo") || !strcmp(record, "InstanceRedistrictInfo");
    return (field == F_create && !strcmp(record, "SpawnInfo")) ||
           (field == F_redop && !strcmp(record, "PhysicalInstanceUsage"));
}

/* `text` is NAME:TYPE:SIZE, or NAME:SIZE in builds that had a provenance option of their own. */
static bool declare_field(lg_layout *layout, char *text)
{
    char *first_colon = strchr(text, ':');
    char *last_colon = strrchr(text, ':');
    long size;
    if (!first_colon || first_colon == text || layout->field_count == LG_MAX_FIELDS ||
        !parse_number(last_colon + 1, -1, MAX_FIELD_SIZE, &size))
        return false;
    *first_colon = *last_colon = '\0';
    bool typeless = first_colon == last_colon;
    lg_field field = lg_field_named(text);
    if (typeless && field == F_provenance)
        field = F_creator;
    else if (typeless && strcmp(text, "finish_event") == 0)
        field = F_fevent;
    if (!is_understood(layout, field))
        field = F_other;
    bool is_extra = field == F_other && !(layout->handle && is_among(text, idle_fields));
    if (is_extra)
        layout->unknown_field = text;

    lg_declared *declared = &layout->fields[layout->field_count++];
    *declared = (lg_declared){
        .mask = size >= 0 && size < 8 ? (UINT64_C(1) << 8 * size) - 1 : UINT64_MAX,
        .size = size < 0 ? 0 : (uint32_t)size,
        .type = type_named(typeless ? "" : first_colon + 1, size),
        .field = field,
        .doubtful = is_doubtful(layout->name, field),
    };
    lg_record *record = &layout->record;
    if (is_extra && declared->type <= LG_STRING) {
        layout->extras[record->extra_count++].name = text;
        declared->extra = (uint8_t)record->extra_count;
    }
    record->has[field] = true;
    layout->size += declared->size;
    layout->doubtful |= declared->doubtful;
    layout->plain &= declared->type == LG_INTEGER && !declared->extra && !declared->doubtful;
    return true;
}

/* The line is NAME {id:N, FIELD, FIELD}. */
static bool parse_layout(lg_layout *layout, size_t length, long *id)
{
    char *rest = strstr(layout->line, " {id:");
    if (!rest || rest == layout->line || layout->line[length - 1] != '}')
        return false;
    *rest = layout->line[length - 1] = '\0';
    rest += strlen(" {id:");
    layout->name = layout->line;
    layout->handle = lg_find_handler(layout->name);
    layout->record.extras = layout->extras;
    layout->plain = true;
    if (!parse_number(strsep(&rest, ","), 0, MAX_ID, id))
        return false;
    while (rest) {
        char *field = strsep(&rest, ",");
        if (!declare_field(layout, field + strspn(field, " ")))
            return false;
    }
    return true;
}

static int add_layout(lg_preamble *preamble, const cl_stream *stream, size_t length,
                      cl_error *error)
{
    lg_layout *layout = calloc(1, sizeof *layout + length + 1);
    if (!layout)
        return cl_fail_memory(error);
    memcpy(layout->line, stream->at, length);
    long id;
    if (!parse_layout(layout, length, &id) || lg_layout_of(preamble, (uint32_t)id)) {
        free(layout);
        return cl_fail_as(error, CL_DAMAGED, "byte %" PRId64 ": a line of the preamble is garbled",
                          cl_stream_offset(stream));
    }
    if ((size_t)id >= preamble->by_id.count && cl_vec_resize(&preamble->by_id, (size_t)id + 1)) {
        free(layout);
        return cl_fail_memory(error);
    }
    preamble->by_id.items[id] = layout;
    return 0;
}

static int find_line(cl_stream *stream, size_t *length, cl_error *error)
{
    *length = 0;
    if (cl_stream_find(stream, '\n', length) && *length <= MAX_LINE)
        return 0;
    if (cl_stream_left(stream) > MAX_LINE)
        return cl_fail_as(error, CL_DAMAGED, "byte %" PRId64 ": a line of the preamble has no end",
                          cl_stream_offset(stream));
    const char *problem = cl_stream_problem(stream);
    return cl_fail_as(error, CL_DAMAGED, "byte %" PRId64 ": the file ends in its preamble%s%s",
                      cl_stream_offset(stream) + (int64_t)cl_stream_left(stream),
                      problem ? ": " : "", problem ? problem : "");
}

/* Returns whether the first line ends in a whole number. That is the version of the log's format,
 * and a second line then names the release. */
static bool read_version(const cl_stream *stream, size_t length, lg_preamble *preamble)
{
    size_t digits = length;
    while (digits && stream->at[digits - 1] >= '0' && stream->at[digits - 1] <= '9')
        digits--;
    if (digits == length || !digits || stream->at[digits - 1] != ' ')
        return false;
    for (; digits < length; digits++)
        preamble->version = preamble->version * 10 + (stream->at[digits] - '0');
    return true;
}

int lg_preamble_read(cl_stream *stream, lg_preamble *preamble, cl_error *error)
{
    *preamble = (lg_preamble){0};
    size_t header_lines = 1;
    for (size_t line = 0;; line++) {
        size_t length;
        if (find_line(stream, &length, error))
            return -1;
        if (line == 0 && read_version(stream, length, preamble))
            header_lines = 2;
        if (line >= header_lines && length && add_layout(preamble, stream, length, error))
            return -1;
        stream->at += length + 1;
        if (line >= header_lines && !length)
            return 0;
    }
}

void lg_preamble_free(lg_preamble *preamble)
{
    for (size_t i = 0; i < preamble->by_id.count; i++)
        free(preamble->by_id.items[i]);
    cl_vec_free(&preamble->by_id);
}
