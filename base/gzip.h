/* gzip.h: quick compression of what is in memory. */
#ifndef CRITLINE_BASE_GZIP_H
#define CRITLINE_BASE_GZIP_H

#include "base/buffer.h"

/* Replaces the content with its gzip form if that is smaller, and says whether it did. */
bool cl_gzip(cl_buffer *content);

/* The same, up to a quarter smaller and many times slower. */
bool cl_gzip_tightly(cl_buffer *content);

#endif
