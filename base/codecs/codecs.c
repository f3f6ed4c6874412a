#include "base/codecs/codecs.h"

#include "base/vec.h"

static bool is_gzip(const uint8_t magic[CL_CODEC_MAGIC_SIZE])
{
    return magic[0] == 0x1f && magic[1] == 0x8b;
}

static void *start_gzip(void)
{
    return cl_inflater_new();
}

static cl_inflate_status unpack_gzip(void *state, cl_span *in, cl_span *out)
{
    return cl_inflate(state, in, out);
}

static void free_gzip(void *state)
{
    cl_inflater_free(state);
}

static const cl_codec gzip_codec = {"gzip",     "zlib",      is_gzip,  CL_DEFLATE_RATIO,
                                    start_gzip, unpack_gzip, free_gzip};

const cl_codec *cl_codec_sniff(const uint8_t magic[CL_CODEC_MAGIC_SIZE])
{
    static const cl_codec *const codecs[] = {&gzip_codec, &cl_zstd_codec, &cl_xz_codec,
                                             &cl_bzip2_codec};
    for (size_t i = 0; i < CL_COUNT(codecs); i++) {
        if (codecs[i]->sniff(magic))
            return codecs[i];
    }
    return NULL;
}
