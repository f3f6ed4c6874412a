#include "importer/chrome/encoding.h"

#include <ctype.h>

#include "base/json_tidy.h"

chrome_encoding chrome_encoding_of(const uint8_t *bytes, size_t size)
{
    if (size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0)
        return (chrome_encoding){3, false, false};
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
        return (chrome_encoding){2, true, bytes[0] == 0xfe};
    return (chrome_encoding){0, size >= 2 && !bytes[0] != !bytes[1], size >= 2 && !bytes[0]};
}

static bool is_list_item(const uint8_t *bytes, size_t size)
{
    size_t digits = 0;
    while (digits < size && isdigit(bytes[digits]))
        digits++;
    return digits < size && bytes[digits] == ',';
}

bool chrome_looks_like_json(const uint8_t *bytes, size_t size)
{
    chrome_encoding form = chrome_encoding_of(bytes, size);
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

static uint32_t unit_at(const uint8_t *at, bool big_endian)
{
    return (uint32_t)at[!big_endian] << 8 | at[big_endian];
}

size_t chrome_decode_utf16(cl_stream *stream, bool big_endian, uint8_t *out, size_t wanted)
{
    size_t size = 0;
    while (size < wanted && cl_stream_need(stream, 2)) {
        uint32_t code = unit_at(stream->at, big_endian);
        if (cl_is_high_surrogate(code) && cl_stream_need(stream, 4) &&
            cl_is_high_surrogate(unit_at(stream->at + 2, big_endian) - 0x400)) {
            code = cl_join_surrogates(code, unit_at(stream->at + 2, big_endian));
            stream->at += 2;
        }
        stream->at += 2;
        size += cl_put_utf8(out + size, code);
    }
    return size;
}
