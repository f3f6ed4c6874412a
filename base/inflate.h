/* inflate.h: one gzip member at a time, through ISA-L where it is installed and zlib elsewhere. */
#ifndef CRITLINE_BASE_INFLATE_H
#define CRITLINE_BASE_INFLATE_H

#include <stddef.h>
#include <stdint.h>

typedef struct cl_inflater cl_inflater;

/* Input, or room for output, of less than 4 GiB. cl_inflate moves each past what it used. */
typedef struct {
    uint8_t *at;
    size_t left;
} cl_span;

typedef enum {
    CL_INFLATE_MORE,    /* it wants more input, or more room */
    CL_INFLATE_END,     /* a member ended, and the next call starts another */
    CL_INFLATE_DAMAGED, /* bad data or a bad checksum */
    CL_INFLATE_NO_MEMORY,
} cl_inflate_status;

/* NULL if there is no memory. */
cl_inflater *cl_inflater_new(void);
void cl_inflater_free(cl_inflater *inflater);

cl_inflate_status cl_inflate(cl_inflater *inflater, cl_span *in, cl_span *out);

#endif
