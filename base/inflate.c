#include "base/inflate.h"

#include <stdlib.h>

#ifdef HAVE_ISAL

#include <isa-l/igzip_lib.h>

struct cl_inflater {
    struct inflate_state state;
};

static void begin_member(cl_inflater *inflater)
{
    isal_inflate_init(&inflater->state);
    inflater->state.crc_flag = ISAL_GZIP;
}

cl_inflater *cl_inflater_new(void)
{
    cl_inflater *inflater = calloc(1, sizeof *inflater);
    if (inflater)
        begin_member(inflater);
    return inflater;
}

void cl_inflater_free(cl_inflater *inflater)
{
    free(inflater);
}

cl_inflate_status cl_inflate(cl_inflater *inflater, cl_span *in, cl_span *out)
{
    struct inflate_state *state = &inflater->state;
    state->next_in = in->at;
    state->avail_in = (uint32_t)in->left;
    state->next_out = out->at;
    state->avail_out = (uint32_t)out->left;
    int status = isal_inflate(state);
    *in = (cl_span){state->next_in, state->avail_in};
    *out = (cl_span){state->next_out, state->avail_out};
    if (status != ISAL_DECOMP_OK)
        return CL_INFLATE_DAMAGED;
    if (state->block_state != ISAL_BLOCK_FINISH)
        return CL_INFLATE_MORE;
    begin_member(inflater);
    return CL_INFLATE_END;
}

#else

#include <zlib.h>

enum { GZIP_WINDOW_BITS = 16 + MAX_WBITS };

struct cl_inflater {
    z_stream state;
};

cl_inflater *cl_inflater_new(void)
{
    cl_inflater *inflater = calloc(1, sizeof *inflater);
    if (inflater && inflateInit2(&inflater->state, GZIP_WINDOW_BITS) != Z_OK) {
        free(inflater);
        return NULL;
    }
    return inflater;
}

void cl_inflater_free(cl_inflater *inflater)
{
    if (inflater)
        inflateEnd(&inflater->state);
    free(inflater);
}

cl_inflate_status cl_inflate(cl_inflater *inflater, cl_span *in, cl_span *out)
{
    z_stream *state = &inflater->state;
    state->next_in = in->at;
    state->avail_in = (uInt)in->left;
    state->next_out = out->at;
    state->avail_out = (uInt)out->left;
    int status = inflate(state, Z_NO_FLUSH);
    *in = (cl_span){state->next_in, state->avail_in};
    *out = (cl_span){state->next_out, state->avail_out};
    if (status == Z_STREAM_END)
        return inflateReset(state) == Z_OK ? CL_INFLATE_END : CL_INFLATE_DAMAGED;
    return status == Z_OK || status == Z_BUF_ERROR ? CL_INFLATE_MORE : CL_INFLATE_DAMAGED;
}

#endif
