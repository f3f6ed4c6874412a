/* encoding.h: how a trace's first bytes tell its encoding, and whether it is JSON at all. */
#ifndef CRITLINE_IMPORTER_CHROME_ENCODING_H
#define CRITLINE_IMPORTER_CHROME_ENCODING_H

#include "base/stream.h"

typedef struct {
    size_t mark_size; /* of the byte-order mark, or 0 */
    bool utf16;
    bool big_endian;
} chrome_encoding;

chrome_encoding chrome_encoding_of(const uint8_t *bytes, size_t size);

/* Whether a file that starts so is JSON of any kind. */
bool chrome_looks_like_json(const uint8_t *bytes, size_t size);

/* Writes UTF-8 until it has `wanted` bytes, or up to 3 more, or the stream ends, and returns how
 * many. Half of a surrogate pair comes out as bad UTF-8, which the scanner replaces. */
size_t chrome_decode_utf16(cl_stream *stream, bool big_endian, uint8_t *out, size_t wanted);

#endif
