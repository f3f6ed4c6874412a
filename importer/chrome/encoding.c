#include "importer/chrome/encoding.h"

#include <ctype.h>
#include <string.h>

static bool is_list_item(const uint8_t *bytes, size_t size)
{
    size_t digits = 0;
    while (digits < size && isdigit(bytes[digits]))
        digits++;
    return digits < size && bytes[digits] == ',';
}

bool chrome_looks_like_json(const uint8_t *bytes, size_t size)
{
    cl_encoding form = cl_encoding_of(bytes, size);
    const char *expected = "[{";
    size_t step = form.utf16 ? 2 : 1;
    for (size_t at = form.mark_size + form.big_endian; at < size; at += step) {
        if (bytes[at] && strchr(" \t\r\n", bytes[at]))
            continue;
        if (bytes[at] == ',' && *expected == '{') /* some put a comma before every event */
            continue;
        if (!bytes[at] || !strchr(expected, bytes[at]))
            return false;
        if (*expected != '[') /* text logs often open with "[0" too, but not with "[0," */
            return !isdigit(bytes[at]) || is_list_item(bytes + at, size - at);
        expected = bytes[at] == '[' ? "{]\"0123456789" : "\"}";
    }
    return *expected != '[';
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
