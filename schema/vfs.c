#include "schema/vfs.h"

#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/vec.h"

#define VFS_NAME "critline"

typedef struct {
    sqlite3_file base;
    int fd;
} open_file;

/* Ours is the system's with another way to open. */
static sqlite3_vfs *system_vfs;
static sqlite3_vfs own_vfs;

static int leave_open(sqlite3_file *file)
{
    (void)file;
    return SQLITE_OK;
}

/* A short read is an error, as the file was whole when it was opened. */
static int read_bytes(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset)
{
    int fd = ((open_file *)file)->fd;
    return cl_read_at(fd, bytes, (size_t)size, offset) ? SQLITE_IOERR_READ : SQLITE_OK;
}

static int measure(sqlite3_file *file, sqlite3_int64 *size)
{
    struct stat status;
    if (fstat(((open_file *)file)->fd, &status))
        return SQLITE_IOERR_FSTAT;
    *size = status.st_size;
    return SQLITE_OK;
}

static int skip_lock(sqlite3_file *file, int level)
{
    (void)file;
    (void)level;
    return SQLITE_OK;
}

static int decline_control(sqlite3_file *file, int operation, void *argument)
{
    (void)file;
    (void)operation;
    (void)argument;
    return SQLITE_NOTFOUND;
}

static int describe_device(sqlite3_file *file)
{
    (void)file;
    return SQLITE_IOCAP_IMMUTABLE;
}

/* SQLite never writes, syncs or journals an immutable file, so those methods are left out. */
static const sqlite3_io_methods reading = {
    .iVersion = 1,
    .xClose = leave_open,
    .xRead = read_bytes,
    .xFileSize = measure,
    .xLock = skip_lock,
    .xUnlock = skip_lock,
    .xFileControl = decline_control,
    .xDeviceCharacteristics = describe_device,
};

/* SQLite looks for a header in a new file, and expects zeros in its place. */
static int read_new(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset)
{
    if (read_bytes(file, bytes, size, offset) == SQLITE_OK)
        return SQLITE_OK;
    memset(bytes, 0, (size_t)size);
    return SQLITE_IOERR_SHORT_READ;
}

static int write_bytes(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset)
{
    int fd = ((open_file *)file)->fd;
    return cl_write_at(fd, bytes, (size_t)size, offset) ? SQLITE_IOERR : SQLITE_OK;
}

static int cut(sqlite3_file *file, sqlite3_int64 size)
{
    return ftruncate(((open_file *)file)->fd, size) ? SQLITE_IOERR : SQLITE_OK;
}

static int describe_new_device(sqlite3_file *file)
{
    (void)file;
    return SQLITE_IOCAP_POWERSAFE_OVERWRITE;
}

/* For cl_vfs_create, which turns off syncing and the journal. */
static const sqlite3_io_methods writing = {
    .iVersion = 1,
    .xClose = leave_open,
    .xRead = read_new,
    .xWrite = write_bytes,
    .xTruncate = cut,
    .xFileSize = measure,
    .xLock = skip_lock,
    .xUnlock = skip_lock,
    .xFileControl = decline_control,
    .xDeviceCharacteristics = describe_new_device,
};

/* The temporary files of a large sort are the system's to open. */
static int open_any(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *granted)
{
    (void)vfs;
    int fd = flags & SQLITE_OPEN_MAIN_DB ? (int)sqlite3_uri_int64(name, "fd", -1) : -1;
    if (fd < 0)
        return system_vfs->xOpen(system_vfs, name, file, flags, granted);
    bool writes = flags & SQLITE_OPEN_READWRITE;
    *(open_file *)file = (open_file){{writes ? &writing : &reading}, fd};
    if (granted)
        *granted = writes ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
    return SQLITE_OK;
}

/* If this fails, so does opening, for want of a VFS of that name. */
static void register_vfs(void)
{
    system_vfs = sqlite3_vfs_find(NULL);
    if (!system_vfs)
        return;
    own_vfs = *system_vfs;
    own_vfs.zName = VFS_NAME;
    own_vfs.szOsFile = CL_MAX(own_vfs.szOsFile, (int)sizeof(open_file));
    own_vfs.xOpen = open_any;
    sqlite3_vfs_register(&own_vfs, 0);
}

static int open_descriptor(int fd, int mode, sqlite3 **database)
{
    assert(fd >= 0);
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_vfs);
    char uri[64];
    (void)snprintf(uri, sizeof uri, "file:/profile?immutable=%d&fd=%d",
                   mode == SQLITE_OPEN_READONLY, fd);
    return sqlite3_open_v2(uri, database, mode | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, VFS_NAME);
}

int cl_vfs_open(int fd, sqlite3 **database)
{
    return open_descriptor(fd, SQLITE_OPEN_READONLY, database);
}

int cl_vfs_create(int fd, sqlite3 **database)
{
    int status = open_descriptor(fd, SQLITE_OPEN_READWRITE, database);
    if (status)
        return status;
    return sqlite3_exec(*database, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", NULL,
                        NULL, NULL);
}
