/* encoding.h: a trace may be UTF-8 or UTF-16. */
#ifndef CRITLINE_IMPORTER_CHROME_ENCODING_H
#define CRITLINE_IMPORTER_CHROME_ENCODING_H

#include "base/encoding.h"
#include "base/stream.h"

/* Whether a file that starts so is JSON of any kind. */
bool chrome_opens_json(const uint8_t *bytes, size_t size);

/* Whether it is that, or a trace after a preface. */
bool chrome_looks_like_json(const uint8_t *bytes, size_t size);

/* The size of the lines of other output that come before a trace, as they may through a pipe; or 0.
 * Give it CL_SNIFF_SIZE bytes, or the whole file. */
size_t chrome_preface_size(const uint8_t *bytes, size_t size);

/* Writes UTF-8 until it has `wanted` bytes, or up to 3 more, or the stream ends, and returns how
 * many. Half of a surrogate pair comes out as bad UTF-8, which the scanner replaces. */
size_t chrome_decode_utf16(cl_stream *stream, bool big_endian, uint8_t *out, size_t wanted);

#endif
