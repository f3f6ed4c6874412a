/* changes.h: noticing that a profile's file was written to, before it was opened or since.
 * critline never does that, but `sqlite3` and `cp` do. Reading a whole profile to hash it would
 * take too long, so this goes by what the file system and SQLite's header say. */
#ifndef CRITLINE_SCHEMA_CHANGES_H
#define CRITLINE_SCHEMA_CHANGES_H

#include <sys/stat.h>

#include "schema/btree/cursor.h"
#include "schema/profile.h"

/* What tells one content of a file from the next. */
typedef struct {
    struct stat status;
    uint8_t header[CL_HEADER_SIZE];
    uint8_t profile_row[128]; /* the end of page 2, which holds the stored fingerprint */
} cl_file_state;

/* Returns 0, or -1 with errno set. */
int cl_file_state_read(const cl_page_file *pages, cl_file_state *state);

/* Warns of any edit, and sets `fingerprint` and `content_key`. It is the last step of opening a
 * profile. */
int cl_notice_edits(cl_profile *profile, cl_reader *reader, cl_error *error);

#endif
