#include <string.h>

#include "base/codecs/codecs.h"

/* "BZh" alone could start a text, so the mark of the first block, or of the end, must follow. */
static bool sniff(const uint8_t magic[CL_CODEC_MAGIC_SIZE])
{
    return memcmp(magic, "BZh", 3) == 0 && (memcmp(magic + 4, "\x31\x41\x59\x26\x53\x59", 6) == 0 ||
                                            memcmp(magic + 4, "\x17\x72\x45\x38\x50\x90", 6) == 0);
}

#ifdef HAVE_BZ2

#include <bzlib.h>
#include <stdlib.h>

static bool begin_member(bz_stream *stream)
{
    return BZ2_bzDecompressInit(stream, 0, 0) == BZ_OK;
}

static void *start(void)
{
    bz_stream *stream = calloc(1, sizeof *stream);
    if (stream && !begin_member(stream)) {
        free(stream);
        return NULL;
    }
    return stream;
}

static cl_inflate_status unpack(void *state, cl_span *in, cl_span *out)
{
    bz_stream *stream = state;
    stream->next_in = (char *)in->at;
    stream->avail_in = (unsigned)in->left;
    stream->next_out = (char *)out->at;
    stream->avail_out = (unsigned)out->left;
    int status = BZ2_bzDecompress(stream);
    *in = (cl_span){(uint8_t *)stream->next_in, stream->avail_in};
    *out = (cl_span){(uint8_t *)stream->next_out, stream->avail_out};
    if (status == BZ_STREAM_END) {
        BZ2_bzDecompressEnd(stream);
        return begin_member(stream) ? CL_INFLATE_END : CL_INFLATE_NO_MEMORY;
    }
    if (status == BZ_MEM_ERROR)
        return CL_INFLATE_NO_MEMORY;
    return status == BZ_OK ? CL_INFLATE_MORE : CL_INFLATE_DAMAGED;
}

static void free_state(void *state)
{
    BZ2_bzDecompressEnd(state);
    free(state);
}

const cl_codec cl_bzip2_codec = {"bzip2", "libbz2", sniff,     CL_WIDE_WINDOW_RATIO,
                                 start,   unpack,   free_state};

#else

const cl_codec cl_bzip2_codec = {
    .name = "bzip2", .library = "libbz2", .sniff = sniff, .most_ratio = CL_WIDE_WINDOW_RATIO};

#endif
