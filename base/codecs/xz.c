#include <string.h>

#include "base/codecs/codecs.h"

static bool sniff(const uint8_t magic[CL_CODEC_MAGIC_SIZE])
{
    static const uint8_t expected[] = {0xfd, '7', 'z', 'X', 'Z', 0};
    return memcmp(magic, expected, sizeof expected) == 0;
}

#ifdef HAVE_LZMA

#include <lzma.h>
#include <stdlib.h>

/* The largest dictionary that xz writes is 1.5 GiB. */
#define MOST_MEMORY (UINT64_C(2) << 30)

static bool begin_member(lzma_stream *stream)
{
    return lzma_stream_decoder(stream, MOST_MEMORY, 0) == LZMA_OK;
}

static void *start(void)
{
    lzma_stream *stream = calloc(1, sizeof *stream);
    if (stream && !begin_member(stream)) {
        free(stream);
        return NULL;
    }
    return stream;
}

static cl_inflate_status unpack(void *state, cl_span *in, cl_span *out)
{
    lzma_stream *stream = state;
    stream->next_in = in->at;
    stream->avail_in = in->left;
    stream->next_out = out->at;
    stream->avail_out = out->left;
    lzma_ret status = lzma_code(stream, LZMA_RUN);
    *in = (cl_span){in->at + (in->left - stream->avail_in), stream->avail_in};
    *out = (cl_span){stream->next_out, stream->avail_out};
    if (status == LZMA_STREAM_END)
        return begin_member(stream) ? CL_INFLATE_END : CL_INFLATE_NO_MEMORY;
    if (status == LZMA_MEM_ERROR)
        return CL_INFLATE_NO_MEMORY;
    return status == LZMA_OK || status == LZMA_BUF_ERROR ? CL_INFLATE_MORE : CL_INFLATE_DAMAGED;
}

static void free_state(void *state)
{
    lzma_end(state);
    free(state);
}

const cl_codec cl_xz_codec = {"xz",  "liblzma", sniff,     CL_WIDE_WINDOW_RATIO,
                              start, unpack,    free_state};

#else

const cl_codec cl_xz_codec = {
    .name = "xz", .library = "liblzma", .sniff = sniff, .most_ratio = CL_WIDE_WINDOW_RATIO};

#endif
