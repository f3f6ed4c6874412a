/* encoding.h: a trace may be UTF-8 or UTF-16. */
#ifndef CRITLINE_IMPORTER_CHROME_ENCODING_H
#define CRITLINE_IMPORTER_CHROME_ENCODING_H

#include "base/encoding.h"
#include "base/stream.h"

/* Whether a file that starts so is JSON of any kind. */
bool chrome_looks_like_json(const uint8_t *bytes, size_t size);

/* Writes UTF-8 until it has `wanted` bytes, or up to 3 more, or the stream ends, and returns how
 * many. Half of a surrogate pair comes out as bad UTF-8, which the scanner replaces. */
size_t chrome_decode_utf16(cl_stream *stream, bool big_endian, uint8_t *out, size_t wanted);

#endif
