/* vfs.h: lets SQLite read or write a file through a descriptor that is already open.
 * SQLite otherwise opens a name, which may by then be gone, or belong to another file. */
#ifndef CRITLINE_SCHEMA_VFS_H
#define CRITLINE_SCHEMA_VFS_H

#include <sqlite3.h>

/* As sqlite3_open_v2, read-only and without locks. The descriptor must outlast the connection. */
int cl_vfs_open(int fd, sqlite3 **database);

/* The same for writing to an empty file, with no journal and no syncing. Close the connection
 * whether or not this succeeds. After SQLITE_IOERR, errno says why a write failed. */
int cl_vfs_create(int fd, sqlite3 **database);

#endif
