#include "selection/text_file.h"

#include <stdio.h>
#include <string.h>

enum { CHUNK = 1 << 18 };

static int read_all(FILE *file, size_t limit, cl_buffer *into, cl_error *error)
{
    while (!feof(file)) {
        uint8_t *room = cl_buffer_room(into, CHUNK);
        if (!room)
            return cl_fail_memory(error);
        size_t size = fread(room, 1, CHUNK, file);
        into->size += size;
        if (ferror(file))
            return cl_fail_errno(error, "cannot be read");
        if (memchr(room, 0, size))
            return cl_fail_as(error, CL_BAD_PARAMETER, "this is not text");
        if (into->size > limit)
            return cl_fail_as(error, CL_BAD_PARAMETER, "longer than %zu bytes", limit);
    }
    return cl_buffer_text(into) ? 0 : cl_fail_memory(error);
}

const char *cl_text_file_read(const char *path, size_t limit, cl_buffer *into, cl_error *error)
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
    return status ? NULL : cl_buffer_text(into);
}
