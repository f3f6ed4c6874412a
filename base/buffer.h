/* buffer.h: bytes and text built piece by piece. `cl_buffer text = {0};` is an empty one.
 * An append that finds no memory sets `failed`, so a caller checks once, at the end. */
#ifndef CRITLINE_BASE_BUFFER_H
#define CRITLINE_BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
    bool failed;
} cl_buffer;

/* Room for `size` more bytes at the end, or NULL. The caller adds what it used to `size`. */
uint8_t *cl_buffer_room(cl_buffer *buffer, size_t size);

void cl_buffer_add(cl_buffer *buffer, const void *bytes, size_t size);
void cl_buffer_add_text(cl_buffer *buffer, const char *text);
void cl_buffer_add_integer(cl_buffer *buffer, int64_t value); /* in decimal */
void cl_buffer_add_varint(cl_buffer *buffer, uint64_t value); /* in LEB128 */
void cl_buffer_printf(cl_buffer *buffer, const char *format, ...) CL_PRINTF(2, 3);

/* The content as a C string, valid until the next append; NULL if any append failed. */
const char *cl_buffer_text(cl_buffer *buffer);

void cl_buffer_free(cl_buffer *buffer);

#endif
