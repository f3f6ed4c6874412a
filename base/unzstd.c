#include "base/unzstd.h"

#include <string.h>

/* pzstd starts a file with a frame that is to be skipped. */
bool cl_is_zstd(const uint8_t magic[CL_ZSTD_MAGIC_SIZE])
{
    return memcmp(magic, "\x28\xb5\x2f\xfd", CL_ZSTD_MAGIC_SIZE) == 0 ||
           memcmp(magic, "\x50\x2a\x4d\x18", CL_ZSTD_MAGIC_SIZE) == 0;
}

#ifdef HAVE_ZSTD

#include <zstd.h>

int cl_unzstd_new(cl_unzstd **unpacker, cl_error *error)
{
    *unpacker = ZSTD_createDCtx();
    return *unpacker ? 0 : cl_fail_memory(error);
}

void cl_unzstd_free(cl_unzstd *unpacker)
{
    ZSTD_freeDCtx(unpacker);
}

cl_inflate_status cl_unzstd_some(cl_unzstd *unpacker, cl_span *in, cl_span *out)
{
    ZSTD_inBuffer from = {in->at, in->left, 0};
    ZSTD_outBuffer to = {out->at, out->left, 0};
    size_t status = ZSTD_decompressStream(unpacker, &to, &from);
    *in = (cl_span){in->at + from.pos, in->left - from.pos};
    *out = (cl_span){out->at + to.pos, out->left - to.pos};
    if (ZSTD_isError(status))
        return CL_INFLATE_DAMAGED;
    return status ? CL_INFLATE_MORE : CL_INFLATE_END;
}

#else

int cl_unzstd_new(cl_unzstd **unpacker, cl_error *error)
{
    *unpacker = NULL;
    return cl_fail(error, "this critline was built without libzstd; unpack the file with `unzstd`");
}

void cl_unzstd_free(cl_unzstd *unpacker)
{
    (void)unpacker;
}

cl_inflate_status cl_unzstd_some(cl_unzstd *unpacker, cl_span *in, cl_span *out)
{
    (void)unpacker;
    (void)in;
    (void)out;
    return CL_INFLATE_DAMAGED;
}

#endif
