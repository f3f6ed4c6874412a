/* text_file.h: a file that someone may have written or saved in an editor, on any system. */
#ifndef CRITLINE_BASE_TEXT_FILE_H
#define CRITLINE_BASE_TEXT_FILE_H

#include "base/buffer.h"

/* The whole text of a file or a pipe, which lives in `into`; or NULL. It is as cl_text_normalize
 * leaves it. A file with a NUL in its text, or of over `limit` bytes, is refused. */
char *cl_text_file_read(const char *path, size_t limit, cl_buffer *into, cl_error *error);

/* Drops a byte-order mark, turns UTF-16 into UTF-8, and makes CR and CRLF into LF. */
void cl_text_normalize(cl_buffer *text);

#endif
