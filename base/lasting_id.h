/* lasting_id.h: the hash behind ids that outlive a release: those of served profiles and of a
 * library's entries, and the state of the files of an entry that was deleted.
 * Links, notes and views are stored under these ids, so neither this hash (64-bit FNV-1a) nor what
 * its callers feed it may ever change. tests/releases/ checks that. All else uses xxHash. */
#ifndef CRITLINE_BASE_LASTING_ID_H
#define CRITLINE_BASE_LASTING_ID_H

#include <stddef.h>
#include <stdint.h>

#define CL_LASTING_ID_START UINT64_C(0xcbf29ce484222325)

static inline uint64_t cl_lasting_id_add(uint64_t id, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        id = (id ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return id;
}

/* Adds the lowest byte first, so that the id is the same on every machine. */
static inline uint64_t cl_lasting_id_add_integer(uint64_t id, int64_t value)
{
    for (int shift = 0; shift < 64; shift += 8)
        id = cl_lasting_id_add(id, &(uint8_t){(uint8_t)((uint64_t)value >> shift)}, 1);
    return id;
}

#endif
