#include "server/attach/wire.h"

#include <string.h>

#include "base/text.h"

typedef enum { ARRAY, MAP, TEXT, UNSIGNED, NEGATIVE, NOTHING } head_sort;

enum { LONGEST_HEAD = 9, BATCH_BYTES = 256 * 1024, PACKING_LEVEL = 1 };

#ifdef HAVE_CBOR

#include <cbor.h>
#include <zstd.h>

int cl_wire_check(cl_error *error)
{
    (void)error;
    return 0;
}

static size_t encode_head(head_sort sort, uint64_t value, uint8_t *room)
{
    switch (sort) {
    case ARRAY:
        return cbor_encode_array_start(value, room, LONGEST_HEAD);
    case MAP:
        return cbor_encode_map_start(value, room, LONGEST_HEAD);
    case TEXT:
        return cbor_encode_string_start(value, room, LONGEST_HEAD);
    case UNSIGNED:
        return cbor_encode_uint(value, room, LONGEST_HEAD);
    case NEGATIVE:
        return cbor_encode_negint(value, room, LONGEST_HEAD);
    case NOTHING:
        break;
    }
    return cbor_encode_null(room, LONGEST_HEAD);
}

static size_t encode_float(float value, uint8_t *room)
{
    return cbor_encode_single(value, room, LONGEST_HEAD);
}

static int pack(cl_packer *packer, bool is_last, cl_error *error)
{
    if (!packer->stream && (packer->stream = ZSTD_createCCtx()))
        ZSTD_CCtx_setParameter(packer->stream, ZSTD_c_compressionLevel, PACKING_LEVEL);
    if (!packer->stream || packer->plain.failed)
        return cl_fail_memory(error);
    ZSTD_inBuffer input = {packer->plain.bytes, packer->plain.size, 0};
    size_t left;
    do {
        size_t size = ZSTD_CStreamOutSize();
        ZSTD_outBuffer output = {cl_buffer_room(packer->packed, size), size, 0};
        if (!output.dst)
            return cl_fail_memory(error);
        left = ZSTD_compressStream2(packer->stream, &output, &input,
                                    is_last ? ZSTD_e_end : ZSTD_e_continue);
        if (ZSTD_isError(left))
            return cl_fail(error, "cannot pack an answer: %s", ZSTD_getErrorName(left));
        packer->packed->size += output.pos;
    } while (is_last ? left > 0 : input.pos < input.size);
    packer->plain.size = 0;
    return 0;
}

static void free_stream(void *stream)
{
    ZSTD_freeCCtx(stream);
}

#else

int cl_wire_check(cl_error *error)
{
    return cl_fail_as(error, CL_NOT_FOUND,
                      "this critline cannot serve Legion's viewer, since it was built without "
                      "libcbor or libzstd, as the static program is: install libcbor-dev and "
                      "libzstd-dev, and run ./bootstrap build");
}

static size_t encode_head(head_sort sort, uint64_t value, const uint8_t *room)
{
    (void)sort, (void)value, (void)room;
    return 0;
}

static size_t encode_float(float value, const uint8_t *room)
{
    (void)value, (void)room;
    return 0;
}

static int pack(cl_packer *packer, bool is_last, cl_error *error)
{
    (void)packer, (void)is_last;
    return cl_wire_check(error);
}

static void free_stream(const void *stream)
{
    (void)stream;
}

#endif

static void add_head(cl_buffer *out, head_sort sort, uint64_t value)
{
    uint8_t *room = cl_buffer_room(out, LONGEST_HEAD);
    if (room)
        out->size += encode_head(sort, value, room);
}

void cl_wire_array(cl_buffer *out, size_t count)
{
    add_head(out, ARRAY, count);
}

void cl_wire_map(cl_buffer *out, size_t count)
{
    add_head(out, MAP, count);
}

void cl_wire_integer(cl_buffer *out, int64_t value)
{
    if (value < 0)
        add_head(out, NEGATIVE, (uint64_t)(-1 - value));
    else
        add_head(out, UNSIGNED, (uint64_t)value);
}

void cl_wire_float(cl_buffer *out, float value)
{
    uint8_t *room = cl_buffer_room(out, LONGEST_HEAD);
    if (room)
        out->size += encode_float(value, room);
}

void cl_wire_null(cl_buffer *out)
{
    add_head(out, NOTHING, 0);
}

static void add_valid_text(cl_buffer *out, const void *bytes, size_t size)
{
    add_head(out, TEXT, size);
    cl_buffer_add(out, bytes, size);
}

void cl_wire_text(cl_buffer *out, const char *text)
{
    size_t plain = 0;
    while (text[plain] && (uint8_t)text[plain] < 0x80)
        plain++;
    if (!text[plain]) {
        add_valid_text(out, text, plain);
        return;
    }
    cl_buffer valid = {0};
    cl_text_add_utf8(&valid, text, strlen(text));
    add_valid_text(out, valid.bytes, valid.size);
    out->failed |= valid.failed;
    cl_buffer_free(&valid);
}

int cl_packer_rest(cl_packer *packer, cl_error *error)
{
    return packer->plain.size < BATCH_BYTES ? 0 : pack(packer, false, error);
}

int cl_packer_end(cl_packer *packer, cl_error *error)
{
    return pack(packer, true, error);
}

void cl_packer_free(cl_packer *packer)
{
    free_stream(packer->stream);
    cl_buffer_free(&packer->plain);
}
