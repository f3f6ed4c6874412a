#include "base/gzip.h"

#include <stdlib.h>
#include <zlib.h>

/* Each of these writes at most as many bytes as it reads, and returns how many, or 0. */
typedef size_t deflater(uint8_t *out, const cl_buffer *in);

static size_t deflate_with_zlib(uint8_t *out, const cl_buffer *in, int level)
{
    enum { GZIP_WRAPPER = 16, MEMORY_LEVEL = 8 };
    z_stream stream = {0};
    if (deflateInit2(&stream, level, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return 0;
    stream.next_in = in->bytes;
    stream.next_out = out;
    stream.avail_in = stream.avail_out = (uInt)in->size;
    size_t size = deflate(&stream, Z_FINISH) == Z_STREAM_END ? stream.total_out : 0;
    deflateEnd(&stream);
    return size;
}

static size_t deflate_tightly(uint8_t *out, const cl_buffer *in)
{
    return deflate_with_zlib(out, in, Z_DEFAULT_COMPRESSION);
}

#ifdef HAVE_ISAL
#include <isa-l/igzip_lib.h>

static size_t deflate_quickly(uint8_t *out, const cl_buffer *in)
{
    /* Zeroed, because the library leaves part of it as it finds it, and then packs badly. */
    struct {
        struct isal_zstream stream;
        uint8_t scratch[ISAL_DEF_LVL1_SMALL];
    } *state = calloc(1, sizeof *state);
    if (!state)
        return 0;
    struct isal_zstream *stream = &state->stream;
    isal_deflate_stateless_init(stream);
    stream->level = 1;
    stream->level_buf = state->scratch;
    stream->level_buf_size = sizeof state->scratch;
    stream->gzip_flag = IGZIP_GZIP;
    stream->end_of_stream = 1;
    stream->next_in = in->bytes;
    stream->next_out = out;
    stream->avail_in = stream->avail_out = (uint32_t)in->size;
    size_t size = isal_deflate_stateless(stream) == COMP_OK ? stream->total_out : 0;
    free(state);
    return size;
}

#else

static size_t deflate_quickly(uint8_t *out, const cl_buffer *in)
{
    return deflate_with_zlib(out, in, Z_BEST_SPEED);
}

#endif

static bool replace_content(cl_buffer *content, deflater *deflate_into)
{
    if (content->size > INT32_MAX)
        return false;
    cl_buffer packed = {0};
    uint8_t *room = cl_buffer_room(&packed, content->size);
    packed.size = room ? deflate_into(room, content) : 0;
    if (packed.size == 0) {
        cl_buffer_free(&packed);
        return false;
    }
    cl_buffer_free(content);
    *content = packed;
    return true;
}

bool cl_gzip(cl_buffer *content)
{
    return replace_content(content, deflate_quickly);
}

bool cl_gzip_tightly(cl_buffer *content)
{
    return replace_content(content, deflate_tightly);
}
