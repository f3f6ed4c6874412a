#include <string.h>

#include "base/codecs/codecs.h"

/* A file may start with any of sixteen sorts of frame that are to be skipped, as pzstd's do. */
static bool sniff(const uint8_t magic[CL_CODEC_MAGIC_SIZE])
{
    bool is_skippable = (magic[0] & 0xf0) == 0x50 && memcmp(magic + 1, "\x2a\x4d\x18", 3) == 0;
    return is_skippable || memcmp(magic, "\x28\xb5\x2f\xfd", 4) == 0;
}

#ifdef HAVE_ZSTD

#include <zstd.h>
#include <zstd_errors.h>

/* By default, the library refuses the windows of `zstd --long=28` and above. A window costs memory
 * only as far as it is filled. */
static void *start(void)
{
    ZSTD_DCtx *state = ZSTD_createDCtx();
    if (state)
        ZSTD_DCtx_setParameter(state, ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return state;
}

static cl_inflate_status unpack(void *state, cl_span *in, cl_span *out)
{
    ZSTD_inBuffer from = {in->at, in->left, 0};
    ZSTD_outBuffer to = {out->at, out->left, 0};
    size_t status = ZSTD_decompressStream(state, &to, &from);
    *in = (cl_span){in->at + from.pos, in->left - from.pos};
    *out = (cl_span){out->at + to.pos, out->left - to.pos};
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
        return CL_INFLATE_NO_MEMORY;
    if (ZSTD_isError(status))
        return CL_INFLATE_DAMAGED;
    return status ? CL_INFLATE_MORE : CL_INFLATE_END;
}

static void free_state(void *state)
{
    ZSTD_freeDCtx(state);
}

const cl_codec cl_zstd_codec = {"zstd", "libzstd", sniff,     CL_WIDE_WINDOW_RATIO,
                                start,  unpack,    free_state};

#else

const cl_codec cl_zstd_codec = {
    .name = "zstd", .library = "libzstd", .sniff = sniff, .most_ratio = CL_WIDE_WINDOW_RATIO};

#endif
