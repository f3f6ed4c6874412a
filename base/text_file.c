#include "base/text_file.h"

#include <stdio.h>
#include <string.h>

#include "base/encoding.h"

static void decode_utf16(cl_buffer *text, cl_encoding form)
{
    cl_buffer decoded = {0};
    for (size_t at = form.mark_size; at + 2 <= text->size;) {
        uint8_t bytes[4];
        uint32_t code;
        at += cl_get_utf16(text->bytes + at, text->size - at, form.big_endian, &code);
        cl_buffer_add(&decoded, bytes, cl_put_utf8(bytes, code));
    }
    cl_buffer_free(text);
    *text = decoded;
}

static void end_lines_with_lf(cl_buffer *text)
{
    uint8_t *out = text->size ? memchr(text->bytes, '\r', text->size) : NULL;
    if (!out)
        return;
    const uint8_t *end = text->bytes + text->size;
    for (const uint8_t *at = out; at < end; at++) {
        if (*at != '\r')
            *out++ = *at;
        else if (at + 1 == end || at[1] != '\n')
            *out++ = '\n';
    }
    text->size = (size_t)(out - text->bytes);
}

void cl_text_normalize(cl_buffer *text)
{
    if (text->failed)
        return;
    cl_encoding form = cl_encoding_of(text->bytes, text->size);
    if (form.utf16) {
        decode_utf16(text, form);
    } else if (form.mark_size) {
        text->size -= form.mark_size;
        memmove(text->bytes, text->bytes + form.mark_size, text->size);
    }
    end_lines_with_lf(text);
}

static int refuse_binary(cl_error *error)
{
    return cl_fail_as(error, CL_BAD_PARAMETER, "this is not text");
}

static int read_all(FILE *file, size_t limit, cl_buffer *into, cl_error *error)
{
    enum { CHUNK = 1 << 18 };
    while (!feof(file)) {
        uint8_t *room = cl_buffer_room(into, CHUNK);
        if (!room)
            return cl_fail_memory(error);
        size_t size = fread(room, 1, CHUNK, file);
        into->size += size;
        if (ferror(file))
            return cl_fail_errno(error, "cannot be read");
        /* A binary file may be endless. Not even UTF-16 has four zeros in a row. */
        if (memmem(room, size, "\0\0\0\0", 4))
            return refuse_binary(error);
        if (into->size > limit)
            return cl_fail_as(error, CL_BAD_PARAMETER, "longer than %zu bytes", limit);
    }
    cl_text_normalize(into);
    const char *text = cl_buffer_text(into);
    if (!text)
        return cl_fail_memory(error);
    return strlen(text) < into->size ? refuse_binary(error) : 0;
}

char *cl_text_file_read(const char *path, size_t limit, cl_buffer *into, cl_error *error)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        cl_error_set_errno(error, "%s", path);
        return NULL;
    }
    int status = read_all(file, limit, into, error);
    (void)fclose(file);
    if (status)
        cl_error_prefix(error, "%s", path);
    return status ? NULL : (char *)into->bytes;
}
