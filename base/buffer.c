#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/varint.h"
#include "base/vec.h"

uint8_t *cl_buffer_room(cl_buffer *buffer, size_t size)
{
    if (buffer->bytes && size <= buffer->capacity - buffer->size)
        return buffer->bytes + buffer->size;
    if (size > SIZE_MAX / 4 ||
        cl_vec_grow(&buffer->bytes, &buffer->capacity, buffer->size + size, 1)) {
        buffer->failed = true;
        return NULL;
    }
    return buffer->bytes + buffer->size;
}

void cl_buffer_add(cl_buffer *buffer, const void *bytes, size_t size)
{
    uint8_t *room = size ? cl_buffer_room(buffer, size) : NULL;
    if (!room)
        return;
    memcpy(room, bytes, size);
    buffer->size += size;
}

void cl_buffer_add_text(cl_buffer *buffer, const char *text)
{
    cl_buffer_add(buffer, text, strlen(text));
}

void cl_buffer_add_integer(cl_buffer *buffer, int64_t value)
{
    char digits[20];
    size_t at = sizeof digits;
    uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do {
        digits[--at] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (value < 0)
        digits[--at] = '-';
    cl_buffer_add(buffer, digits + at, sizeof digits - at);
}

void cl_buffer_add_varint(cl_buffer *buffer, uint64_t value)
{
    uint8_t *room = cl_buffer_room(buffer, CL_VARINT_MAX);
    if (room)
        buffer->size += (size_t)(cl_varint_put(room, value) - room);
}

void cl_buffer_printf(cl_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    uint8_t *room = length < 0 ? NULL : cl_buffer_room(buffer, (size_t)length + 1);
    if (!room) {
        buffer->failed = true;
        return;
    }
    va_start(arguments, format);
    length = vsnprintf((char *)room, (size_t)length + 1, format, arguments);
    va_end(arguments);
    buffer->size += (size_t)length;
}

const char *cl_buffer_text(cl_buffer *buffer)
{
    uint8_t *room = cl_buffer_room(buffer, 1);
    if (!room || buffer->failed)
        return NULL;
    *room = '\0';
    return (const char *)buffer->bytes;
}

void cl_buffer_free(cl_buffer *buffer)
{
    cl_block_free(buffer->bytes, buffer->capacity);
    *buffer = (cl_buffer){0};
}
