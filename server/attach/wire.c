#include "server/attach/wire.h"

#include <string.h>

#include "base/text.h"

/* CBOR's major types, from RFC 8949. */
typedef enum { UNSIGNED = 0, NEGATIVE = 1, TEXT = 3, ARRAY = 4, MAP = 5, SIMPLE = 7 } head_sort;

/* The low five bits of a head: a value below 24, or that 1, 2, 4 or 8 bytes of it follow. */
enum { NULL_VALUE = 22, ONE_BYTE_FOLLOWS = 24, FOUR_BYTES_FOLLOW = 26, EIGHT_BYTES_FOLLOW = 27 };

enum { LONGEST_HEAD = 9, BATCH_BYTES = 256 * 1024, PACKING_LEVEL = 1 };

#ifdef HAVE_ZSTD

#include <zstd.h>

int cl_wire_check(cl_error *error)
{
    (void)error;
    return 0;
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
                      "this critline cannot serve this viewer, since it was built without "
                      "libzstd: install libzstd-dev, and run ./bootstrap build");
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

static size_t bytes_after(unsigned form)
{
    return form < ONE_BYTE_FOLLOWS ? 0 : (size_t)1 << (form - ONE_BYTE_FOLLOWS);
}

static void add_head_as(cl_buffer *out, head_sort sort, unsigned form, uint64_t value)
{
    uint8_t *room = cl_buffer_room(out, LONGEST_HEAD);
    if (!room)
        return;
    room[0] = (uint8_t)(sort << 5 | form);
    for (size_t i = bytes_after(form); i; i--, value >>= 8)
        room[i] = (uint8_t)value;
    out->size += 1 + bytes_after(form);
}

/* In its shortest form. */
static void add_head(cl_buffer *out, head_sort sort, uint64_t value)
{
    unsigned form = value < ONE_BYTE_FOLLOWS ? (unsigned)value : ONE_BYTE_FOLLOWS;
    while (form >= ONE_BYTE_FOLLOWS && form < EIGHT_BYTES_FOLLOW && value >> 8 * bytes_after(form))
        form++;
    add_head_as(out, sort, form, value);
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
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    add_head_as(out, SIMPLE, FOUR_BYTES_FOLLOW, bits);
}

void cl_wire_null(cl_buffer *out)
{
    add_head(out, SIMPLE, NULL_VALUE);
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
