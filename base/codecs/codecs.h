/* codecs.h: the ways in which a file may be packed. Each is unpacked piece by piece, and a file may
 * hold several packed members in a row. base/stream.h is how the rest of the program uses them. */
#ifndef CRITLINE_BASE_CODECS_CODECS_H
#define CRITLINE_BASE_CODECS_CODECS_H

#include <stdbool.h>

#include "base/bomb.h"
#include "base/inflate.h"

enum { CL_CODEC_MAGIC_SIZE = 10 };

typedef struct {
    const char *name;    /* also that of the program which unpacks it with -d */
    const char *library; /* what a build needs to unpack it */
    bool (*sniff)(const uint8_t magic[CL_CODEC_MAGIC_SIZE]);
    int most_ratio; /* see base/bomb.h */

    /* These three are NULL in a build without the library. */
    void *(*start)(void); /* returns the state for the other two, or NULL if there is no memory */
    cl_inflate_status (*unpack)(void *state, cl_span *in, cl_span *out);
    void (*free)(void *state);
} cl_codec;

extern const cl_codec cl_xz_codec, cl_bzip2_codec, cl_zstd_codec;

/* The codec of a file that starts so, or NULL. Pad a shorter file with zeros. */
const cl_codec *cl_codec_sniff(const uint8_t magic[CL_CODEC_MAGIC_SIZE]);

#endif
