/* sqlite_header.h: what the first bytes of an SQLite file say. Profiles are such files, and so are
 * some logs. */
#ifndef CRITLINE_SCHEMA_SQLITE_HEADER_H
#define CRITLINE_SCHEMA_SQLITE_HEADER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CL_SQLITE_HEADER_SIZE = 100 };

/* Whether the file is a database. What a short one lacks of its header is read as zeros. */
bool cl_sqlite_header_read(const char *path, uint8_t *header);

/* Whether a file that starts so is a database, but not a profile. */
bool cl_sqlite_is_foreign(const uint8_t *bytes, size_t size);

int64_t cl_sqlite_page_size(const uint8_t *header);

#endif
