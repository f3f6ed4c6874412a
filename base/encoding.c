#include "base/encoding.h"

#include <assert.h>
#include <string.h>

cl_encoding cl_encoding_of(const uint8_t *bytes, size_t size)
{
    if (size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0)
        return (cl_encoding){3, false, false};
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
        return (cl_encoding){2, true, bytes[0] == 0xfe};
    if (size < 2)
        return (cl_encoding){0, false, false};

    /* In UTF-16, an ASCII character has one zero byte. Big-endian text has it first. */
    bool is_first_zero = bytes[0] == 0;
    bool is_second_zero = bytes[1] == 0;
    return (cl_encoding){0, is_first_zero != is_second_zero, is_first_zero};
}

static uint32_t unit_at(const uint8_t *at, bool big_endian)
{
    return (uint32_t)at[!big_endian] << 8 | at[big_endian];
}

size_t cl_get_utf16(const uint8_t *at, size_t size, bool big_endian, uint32_t *code)
{
    assert(size >= 2);
    *code = unit_at(at, big_endian);
    uint32_t next = size >= 4 ? unit_at(at + 2, big_endian) : 0;
    if (!cl_is_high_surrogate(*code) || !cl_is_high_surrogate(next - 0x400))
        return 2;
    *code = cl_join_surrogates(*code, next);
    return 4;
}

size_t cl_put_utf8(uint8_t *out, uint32_t code)
{
    assert(code <= 0x10ffff);
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    size_t more = (size_t)(code >= 0x80) + (size_t)(code >= 0x800) + (size_t)(code >= 0x10000);
    for (size_t i = more; i; i--, code >>= 6)
        out[i] = 0x80 | (code & 0x3f);
    out[0] = (uint8_t)(leads[more] | code);
    return more + 1;
}
