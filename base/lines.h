/* lines.h: the lines of a stream, whether LF, CRLF or CR ends them. */
#ifndef CRITLINE_BASE_LINES_H
#define CRITLINE_BASE_LINES_H

#include <string.h>

#include "base/stream.h"

/* Both offsets count from the stream's `at`. */
typedef struct {
    size_t end;  /* of the line's text */
    size_t next; /* where the next line starts */
} cl_line;

/* Finds the end of the line that starts at the offset `from`. False if the stream or its window
 * ends first. */
static inline bool cl_find_line(cl_stream *stream, size_t from, cl_line *line)
{
    for (size_t end = from; cl_stream_need(stream, end + 1);) {
        end += strcspn((const char *)stream->at + end, "\r\n"); /* zeros follow the window */
        if (end == cl_stream_left(stream))
            continue;
        if (stream->at[end]) {
            bool is_pair = stream->at[end] == '\r' && cl_stream_need(stream, end + 2) &&
                           stream->at[end + 1] == '\n';
            *line = (cl_line){end, end + 1 + is_pair};
            return true;
        }
        end++;
    }
    return false;
}

#endif
