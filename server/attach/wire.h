/* wire.h: the bytes that Legion's viewer reads: one CBOR value, packed with zstd.
 * Values are appended to a buffer, whose `failed` tells of any lack of memory. An array or a map
 * states its length first. Only wire.c needs libzstd. */
#ifndef CRITLINE_SERVER_ATTACH_WIRE_H
#define CRITLINE_SERVER_ATTACH_WIRE_H

#include "base/buffer.h"

/* Fails, and says how to get it, in a program without libzstd. Nothing else here may then
 * be called. */
int cl_wire_check(cl_error *error);

void cl_wire_array(cl_buffer *out, size_t count);
void cl_wire_map(cl_buffer *out, size_t count);
void cl_wire_integer(cl_buffer *out, int64_t value);
void cl_wire_float(cl_buffer *out, float value);
void cl_wire_null(cl_buffer *out);

/* Bad bytes become U+FFFD. */
void cl_wire_text(cl_buffer *out, const char *text);

/* Appends a member's key, and returns `out` for its value. */
static inline cl_buffer *cl_wire_key(cl_buffer *out, const char *key)
{
    cl_wire_text(out, key);
    return out;
}

/* The same for a variant, which is a map with one key. */
static inline cl_buffer *cl_wire_variant(cl_buffer *out, const char *name)
{
    cl_wire_map(out, 1);
    return cl_wire_key(out, name);
}

static inline void cl_wire_interval(cl_buffer *out, int64_t start, int64_t stop)
{
    cl_wire_map(out, 2);
    cl_wire_integer(cl_wire_key(out, "start"), start);
    cl_wire_integer(cl_wire_key(out, "stop"), stop);
}

/* Packs a value while it is written, so that a long one is never in memory whole. */
typedef struct {
    cl_buffer *packed; /* the caller sets this, and zeroes the rest */
    cl_buffer plain;   /* where to append */
    void *stream;
} cl_packer;

/* Call this between the items of a long list. */
int cl_packer_rest(cl_packer *packer, cl_error *error);
int cl_packer_end(cl_packer *packer, cl_error *error);
void cl_packer_free(cl_packer *packer);

#endif
