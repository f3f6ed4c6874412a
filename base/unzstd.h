/* unzstd.h: Zstandard frames, unpacked piece by piece as inflate.h does gzip's members. */
#ifndef CRITLINE_BASE_UNZSTD_H
#define CRITLINE_BASE_UNZSTD_H

#include <stdbool.h>

#include "base/error.h"
#include "base/inflate.h"

typedef struct ZSTD_DCtx_s cl_unzstd;

enum { CL_ZSTD_MAGIC_SIZE = 4 };
bool cl_is_zstd(const uint8_t magic[CL_ZSTD_MAGIC_SIZE]);

/* Fails in a build without libzstd. */
int cl_unzstd_new(cl_unzstd **unpacker, cl_error *error);
void cl_unzstd_free(cl_unzstd *unpacker);

cl_inflate_status cl_unzstd_some(cl_unzstd *unpacker, cl_span *in, cl_span *out);

#endif
