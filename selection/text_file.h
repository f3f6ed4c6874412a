/* text_file.h: a whole file of text in memory. It may be a pipe. */
#ifndef CRITLINE_SELECTION_TEXT_FILE_H
#define CRITLINE_SELECTION_TEXT_FILE_H

#include "base/buffer.h"

/* The text, which lives in `into`; or NULL. A file with a NUL or over `limit` bytes is refused. */
const char *cl_text_file_read(const char *path, size_t limit, cl_buffer *into, cl_error *error);

#endif
