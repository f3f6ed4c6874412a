/* varint.h: unsigned LEB128 numbers, and the zigzag mapping for signed ones. */
#ifndef CRITLINE_BASE_VARINT_H
#define CRITLINE_BASE_VARINT_H

#include <stdbool.h>
#include <stdint.h>

enum { CL_VARINT_MAX = 10 };

/* Reading past the end gives 0 and sets `damaged`. */
typedef struct {
    const uint8_t *at;
    const uint8_t *end;
    bool damaged;
} cl_varint_reader;

/* Needs room for CL_VARINT_MAX bytes. Returns the end of what it wrote. */
static inline uint8_t *cl_varint_put(uint8_t *out, uint64_t value)
{
    while (value >= 0x80) {
        *out++ = (uint8_t)(value | 0x80);
        value >>= 7;
    }
    *out++ = (uint8_t)value;
    return out;
}

static inline uint64_t cl_varint_get(cl_varint_reader *reader)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && reader->at < reader->end; shift += 7) {
        uint8_t byte = *reader->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    reader->damaged = true;
    return 0;
}

static inline bool cl_varint_more(const cl_varint_reader *reader)
{
    return reader->at < reader->end && !reader->damaged;
}

static inline uint64_t cl_zigzag(int64_t value)
{
    return ((uint64_t)value << 1) ^ (uint64_t)(value >> 63);
}

static inline int64_t cl_unzigzag(uint64_t value)
{
    return (int64_t)((value >> 1) ^ (0 - (value & 1)));
}

#endif
