/* digest.h: a 64-bit FNV-1a hash for names that must be the same in every run and on every machine:
 * entity tags, profile ids and cache keys. It is no defence against someone who seeks collisions.
 */
#ifndef CRITLINE_SERVER_DIGEST_H
#define CRITLINE_SERVER_DIGEST_H

#include <stddef.h>
#include <stdint.h>

#define CL_DIGEST_START UINT64_C(0xcbf29ce484222325)

static inline uint64_t cl_digest_add(uint64_t digest, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return digest;
}

static inline uint64_t cl_digest_add_integer(uint64_t digest, int64_t value)
{
    for (int shift = 0; shift < 64; shift += 8)
        digest = cl_digest_add(digest, &(uint8_t){(uint8_t)((uint64_t)value >> shift)}, 1);
    return digest;
}

#endif
