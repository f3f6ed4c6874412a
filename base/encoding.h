/* encoding.h: UTF-8 and UTF-16. */
#ifndef CRITLINE_BASE_ENCODING_H
#define CRITLINE_BASE_ENCODING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t mark_size; /* of the byte-order mark, or 0 */
    bool utf16;
    bool big_endian;
} cl_encoding;

/* Tells it by a text's first bytes. UTF-16 with no mark must begin with an ASCII character. */
cl_encoding cl_encoding_of(const uint8_t *bytes, size_t size);

/* Takes one character from at least 2 bytes, and returns its size. Half of a surrogate pair is
 * given as it is. */
size_t cl_get_utf16(const uint8_t *at, size_t size, bool big_endian, uint32_t *code);

/* Returns how many bytes it wrote: at most 4. */
size_t cl_put_utf8(uint8_t *out, uint32_t code);

static inline bool cl_is_high_surrogate(uint32_t unit)
{
    return unit >= 0xd800 && unit < 0xdc00;
}

static inline uint32_t cl_join_surrogates(uint32_t high, uint32_t low)
{
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

#endif
