#include "importer/containers/foreign.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/folders.h"
#include "base/vec.h"

typedef struct {
    const uint8_t *at;
    size_t size;
} bytes_view;

#define STARTS_WITH(view, literal) \
    ((view).size >= sizeof(literal) - 1 && memcmp((view).at, literal, sizeof(literal) - 1) == 0)

static bool has_within(bytes_view view, size_t limit, const char *text)
{
    return memmem(view.at, CL_MIN(view.size, limit), text, strlen(text)) != NULL;
}

/* Protocol buffers have no magic word, so they are told by the shape of their first fields. */

enum { WIRE_VARINT = 0, WIRE_8_BYTES = 1, WIRE_SIZED = 2, WIRE_4_BYTES = 5 };

typedef struct {
    uint64_t number;
    int wire_type;
    bytes_view value; /* as much of it as there is; empty for a varint */
    bool is_cut;
} proto_field;

static bool take_varint(bytes_view *from, uint64_t *value)
{
    *value = 0;
    for (int shift = 0; shift < 64 && from->size; shift += 7) {
        uint8_t byte = *from->at++;
        from->size--;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

static bool take_field(bytes_view *from, proto_field *field)
{
    uint64_t tag;
    uint64_t size = 0;
    uint64_t ignored;
    if (!take_varint(from, &tag) || tag >> 3 == 0)
        return false;
    *field = (proto_field){.number = tag >> 3, .wire_type = (int)(tag & 7)};
    if (field->wire_type == WIRE_8_BYTES || field->wire_type == WIRE_4_BYTES)
        size = field->wire_type == WIRE_8_BYTES ? 8 : 4;
    else if ((field->wire_type != WIRE_VARINT && field->wire_type != WIRE_SIZED) ||
             !take_varint(from, field->wire_type == WIRE_SIZED ? &size : &ignored))
        return false;
    field->is_cut = size > from->size;
    field->value = (bytes_view){from->at, field->is_cut ? from->size : (size_t)size};
    *from = (bytes_view){from->at + field->value.size, from->size - field->value.size};
    return true;
}

static bool take_sized(bytes_view *from, uint64_t number, proto_field *field)
{
    return take_field(from, field) && field->number == number && field->wire_type == WIRE_SIZED;
}

/* An XSpace is a list of planes, each with an optional id and then a name. */
static bool is_xplane(bytes_view file)
{
    proto_field plane;
    proto_field name;
    if (!take_sized(&file, 1, &plane) || !take_field(&plane.value, &name))
        return false;
    if (name.number == 1 && name.wire_type == WIRE_VARINT && !take_field(&plane.value, &name))
        return false;
    return name.number == 2 && name.wire_type == WIRE_SIZED &&
           (STARTS_WITH(name.value, "/host:") || STARTS_WITH(name.value, "/device:") ||
            STARTS_WITH(name.value, "Task Environment"));
}

/* A trace is a list of packets. Nearly all have a time or the id of their sequence, or describe a
 * track, and those tell them from the items of other lists. */
static bool is_perfetto(bytes_view file)
{
    enum { ENOUGH_PACKETS = 8, TIMESTAMP = 8, SEQUENCE_ID = 10, TRACK_DESCRIPTOR = 60 };
    int packets = 0;
    bool has_mark = false;
    for (proto_field packet, field; packets < ENOUGH_PACKETS && file.size; packets++) {
        if (!take_sized(&file, 1, &packet))
            return false;
        if (packet.is_cut)
            break;
        while (packet.value.size) {
            if (!take_field(&packet.value, &field) || field.is_cut)
                return false;
            has_mark |= field.wire_type == WIRE_VARINT
                            ? field.number == TIMESTAMP || field.number == SEQUENCE_ID
                            : field.number == TRACK_DESCRIPTOR;
        }
    }
    return has_mark && packets >= 2;
}

static bool is_rocpd(bytes_view file)
{
    return STARTS_WITH(file, "SQLite format 3") && (has_within(file, file.size, "rocpd_metadata") ||
                                                    has_within(file, file.size, "rocpd_info_"));
}

/* The older RocmProfileData has tables of the same family, but other tools. */
static bool is_rpd(bytes_view file)
{
    return STARTS_WITH(file, "SQLite format 3") && has_within(file, file.size, "rocpd_api_ops");
}

static bool is_rocprof_json(bytes_view file)
{
    return STARTS_WITH(file, "{") && has_within(file, 64, "\"rocprofiler-sdk-tool\"");
}

static bytes_view first_line(bytes_view file)
{
    const uint8_t *end = memchr(file.at, '\n', file.size);
    return (bytes_view){file.at, end ? (size_t)(end - file.at) : 0};
}

static bool is_rocprofv3_csv(bytes_view file)
{
    bytes_view line = first_line(file);
    return STARTS_WITH(line, "\"") && has_within(line, line.size, "\"Correlation_Id\"") &&
           has_within(line, line.size, "\"Start_Timestamp\"");
}

static bool is_rocprof_csv(bytes_view file)
{
    return STARTS_WITH(file, "Index,KernelName,gpu-id") ||
           STARTS_WITH(file, "\"Index\",\"KernelName\",\"gpu-id\"") ||
           STARTS_WITH(file, "Dispatch_ID,GPU_ID,Queue_ID");
}

static bool is_hpctoolkit(bytes_view file)
{
    return STARTS_WITH(file, "HPCTOOLKITmeta") || STARTS_WITH(file, "HPCTOOLKITprof") ||
           STARTS_WITH(file, "HPCTOOLKITctxt") || STARTS_WITH(file, "HPCTOOLKITtrce") ||
           STARTS_WITH(file, "HPCRUN-") || STARTS_WITH(file, "HPCPROF-") ||
           (STARTS_WITH(file, "<?xml") && has_within(file, 256, "HPCToolkitExperiment"));
}

/* An archive's `info` is a map in CBOR, with this key first. */
static bool is_legion_archive(bytes_view file)
{
    enum { CBOR_MAP = 5 };
    return file.size && file.at[0] >> 5 == CBOR_MAP && has_within(file, 12, "entry_info");
}

static bool is_7z(bytes_view file)
{
    return STARTS_WITH(file, "7z\xbc\xaf\x27\x1c");
}

static bool is_rar(bytes_view file)
{
    return STARTS_WITH(file, "Rar!\x1a\x07");
}

static bool is_lz4(bytes_view file)
{
    return STARTS_WITH(file, "\x04\x22\x4d\x18");
}

/* It has no magic word. These are the usual settings, and the top of an unknown or a sane size. */
static bool is_lzma(bytes_view file)
{
    enum { HEADER_SIZE = 13 };
    if (file.size < HEADER_SIZE || !STARTS_WITH(file, "\x5d\0\0"))
        return false;
    const uint8_t *size_top = file.at + HEADER_SIZE - 2;
    return memcmp(size_top, "\xff\xff", 2) == 0 || memcmp(size_top, "\0\0", 2) == 0;
}

static bool is_lzip(bytes_view file)
{
    return STARTS_WITH(file, "LZIP\1");
}

static bool is_compress(bytes_view file)
{
    return STARTS_WITH(file, "\x1f\x9d");
}

static bool starts_split_zip(bytes_view file)
{
    return STARTS_WITH(file, "PK\7\10PK\3\4");
}

#define UNREAD ", which critline cannot read; "
#define RECORD_WITH_ROCPROFV3                                                                      \
    "record again with `rocprofv3 --runtime-trace --output-format otf2 -- PROGRAM`, and give the " \
    "folder"
#define SPLIT_ZIP \
    "a part of a split zip file" UNREAD "join the parts with `zip -s 0 NAME.zip --out whole.zip`"

static const struct {
    bool (*sniff)(bytes_view file);
    const char *advice;
} formats[] = {
    {is_xplane,
     "an XPlane profile of TensorFlow or JAX" UNREAD
     "give the .trace.json.gz beside it if there is one, or `pip install xprof` and run `python3 "
     "-c \"import sys; from xprof.convert.raw_to_tool_data import xspace_to_tool_data as f; "
     "print(f(sys.argv[1:], 'trace_viewer', {})[0])\" FILE > trace.json`"},
    {is_perfetto,
     "a Perfetto protobuf trace" UNREAD "convert it with `traceconv json FILE trace.json` "
     "(https://get.perfetto.dev/traceconv)"},
    {is_rpd, "a database of RocmProfileData (rpd)" UNREAD
             "convert it with that project's `python3 tools/rpd2tracing.py FILE trace.json`"},
    {is_rocpd,
     "a rocpd database of rocprofv3" UNREAD
     "convert it with `rocpd convert -i FILE --output-format otf2`, and give the folder that this "
     "writes"},
    {is_rocprof_json, "the JSON output of rocprofv3" UNREAD RECORD_WITH_ROCPROFV3},
    {is_rocprofv3_csv, "a CSV table of rocprofv3" UNREAD RECORD_WITH_ROCPROFV3},
    {is_rocprof_csv,
     "a CSV table of rocprof" UNREAD
     "give the results.json that `rocprof --hip-trace PROGRAM` writes, which is a Chrome trace"},
    {is_hpctoolkit,
     "a file of HPCToolkit" UNREAD "it holds samples, and no waits to follow, so there is no "
     "conversion. View it with `hpcviewer`, or run the program again under `critline record -o "
     "run.db -- PROGRAM`"},
    {is_legion_archive,
     "an archive of legion_prof" UNREAD "it holds only the viewer's tiles, so there is no "
     "conversion. Give the prof_*.gz logs that it was made from, or view it with `legion_prof "
     "attach FOLDER`"},
    {is_7z, "a 7z file" UNREAD "unpack it with `7z x FILE`, and give the folder"},
    {is_rar, "a RAR file" UNREAD "unpack it with `unrar x FILE`, and give the folder"},
    {is_lz4, "an LZ4 file" UNREAD "unpack it with `lz4 -d FILE`"},
    {is_lzma, "an LZMA file" UNREAD "unpack it with `xz -dc FILE > unpacked`"},
    {is_lzip, "an lzip file" UNREAD "unpack it with `lzip -d FILE`"},
    {is_compress, "a file of `compress`" UNREAD "unpack it with `gzip -dc FILE > unpacked`"},
    {starts_split_zip, SPLIT_ZIP},
};

const char *cl_foreign_advice(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < CL_COUNT(formats); i++) {
        if (formats[i].sniff((bytes_view){bytes, size}))
            return formats[i].advice;
    }
    return NULL;
}

const char *cl_foreign_advice_by_name(const char *path)
{
    const char *ending = strrchr(path, '.');
    if (!ending || ending[1] != 'z' ||
        (strcmp(ending, ".zip") != 0 && !isdigit((uint8_t)ending[2])))
        return NULL;
    cl_file_path first_part;
    (void)snprintf(first_part.text, sizeof first_part.text, "%.*s.z01", (int)(ending - path), path);
    return access(first_part.text, F_OK) == 0 ? SPLIT_ZIP : NULL;
}
