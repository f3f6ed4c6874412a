/* vfs.h: lets SQLite read or write a file through a descriptor that is already open.
 * SQLite otherwise opens a name, which may by then be gone, or belong to another file. */
#ifndef CRITLINE_SCHEMA_VFS_H
#define CRITLINE_SCHEMA_VFS_H

#include <sqlite3.h>

/* As sqlite3_open_v2, read-only and without locks. The descriptor must outlast the connection. */
int cl_vfs_open(int fd, sqlite3 **database);

/* Writes a database into an empty file, as sqlite3_serialize would give it: before 3.36, SQLite is
 * mostly built without that. Returns SQLite's status. After SQLITE_IOERR, errno says why. */
int cl_vfs_save(sqlite3 *database, int fd);

#endif
