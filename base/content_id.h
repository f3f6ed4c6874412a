/* content_id.h: what tells one run from every other, whatever its files are called.
 * Notes and links are stored under these ids, so neither the hash (XXH3, of 128 bits) nor what it
 * is fed may ever change. tests/e2e/identity.test.js checks that. */
#ifndef CRITLINE_BASE_CONTENT_ID_H
#define CRITLINE_BASE_CONTENT_ID_H

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

enum { CL_CONTENT_DIGITS = 24 };

typedef struct {
    char text[CL_CONTENT_DIGITS + 1];
} cl_content_id;

/* Adds the hash of one part to that of a whole. The order of the parts does not matter. */
static inline void cl_content_add(XXH128_hash_t *whole, XXH128_hash_t part)
{
    whole->low64 += part.low64;
    whole->high64 += part.high64;
}

static inline cl_content_id cl_content_id_of(XXH128_hash_t hash)
{
    cl_content_id id;
    (void)snprintf(id.text, sizeof id.text, "%016" PRIx64 "%08" PRIx32, (uint64_t)hash.high64,
                   (uint32_t)hash.low64);
    return id;
}

static inline cl_content_id cl_content_id_of_text(const char *text)
{
    return cl_content_id_of(XXH3_128bits(text, strlen(text)));
}

/* False unless the text starts with an id, and no further digit follows. */
static inline bool cl_content_id_read(const char *text, cl_content_id *id)
{
    if (strspn(text, "0123456789abcdef") != CL_CONTENT_DIGITS)
        return false;
    memcpy(id->text, text, CL_CONTENT_DIGITS);
    id->text[CL_CONTENT_DIGITS] = '\0';
    return true;
}

#endif
