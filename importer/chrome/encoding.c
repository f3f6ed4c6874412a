#include "importer/chrome/encoding.h"

#include <ctype.h>
#include <string.h>

#include "base/vec.h"
#include "importer/formats.h"

static bool is_list_item(const uint8_t *bytes, size_t size)
{
    size_t digits = 0;
    while (digits < size && isdigit(bytes[digits]))
        digits++;
    return digits < size && bytes[digits] == ',';
}

static bool is_among(uint8_t byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

bool chrome_opens_json(const uint8_t *bytes, size_t size)
{
    cl_encoding form = cl_encoding_of(bytes, size);
    size_t step = form.utf16 ? 2 : 1;
    size_t at = form.mark_size + form.big_endian;
    while (at < size && is_among(bytes[at], " \t\r\n"))
        at += step;
    if (at >= size || !is_among(bytes[at], "[{"))
        return false;
    bool is_list = bytes[at] == '[';

    /* Some writers put a comma before every item. */
    at += step;
    while (at < size && is_among(bytes[at], " \t\r\n,"))
        at += step;
    if (at >= size)
        return true;
    if (!is_list)
        return is_among(bytes[at], "\"}");

    /* Text logs often open with "[0" too, but not with "[0,". */
    return is_among(bytes[at], "{]\"") ||
           (isdigit(bytes[at]) && is_list_item(bytes + at, size - at));
}

/* A document or a script may quote a trace, but then it goes on with other text. */
static bool is_trace_to_the_end(const uint8_t *bytes, size_t size, bool is_whole_file)
{
    while (size && is_among(bytes[size - 1], " \t\r\n,"))
        size--;
    bool has_key = memmem(bytes, size, "\"traceEvents\"", strlen("\"traceEvents\"")) ||
                   memmem(bytes, size, "\"ph\"", strlen("\"ph\""));
    return has_key && (!is_whole_file || is_among(bytes[size - 1], "]}"));
}

size_t chrome_preface_size(const uint8_t *bytes, size_t size)
{
    enum { LONGEST_PREFACE = 16 << 10 };
    size = CL_MIN(size, (size_t)CL_SNIFF_SIZE);
    if (chrome_opens_json(bytes, size))
        return 0;
    for (size_t at = 1; at < CL_MIN(size, (size_t)LONGEST_PREFACE) && bytes[at - 1]; at++) {
        if (bytes[at - 1] == '\n' && is_among(bytes[at], "[{") &&
            chrome_opens_json(bytes + at, size - at))
            return is_trace_to_the_end(bytes + at, size - at, size < CL_SNIFF_SIZE) ? at : 0;
    }
    return 0;
}

bool chrome_looks_like_json(const uint8_t *bytes, size_t size)
{
    return chrome_opens_json(bytes, size) || chrome_preface_size(bytes, size);
}

size_t chrome_decode_utf16(cl_stream *stream, bool big_endian, uint8_t *out, size_t wanted)
{
    size_t size = 0;
    while (size < wanted && (cl_stream_need(stream, 4) || cl_stream_left(stream) >= 2)) {
        uint32_t code;
        stream->at += cl_get_utf16(stream->at, cl_stream_left(stream), big_endian, &code);
        size += cl_put_utf8(out + size, code);
    }
    return size;
}
