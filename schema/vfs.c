#include "schema/vfs.h"

#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>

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
static const sqlite3_io_methods methods = {
    .iVersion = 1,
    .xClose = leave_open,
    .xRead = read_bytes,
    .xFileSize = measure,
    .xLock = skip_lock,
    .xUnlock = skip_lock,
    .xFileControl = decline_control,
    .xDeviceCharacteristics = describe_device,
};

/* The temporary files of a large sort are the system's to open. */
static int open_any(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *granted)
{
    (void)vfs;
    int fd = flags & SQLITE_OPEN_MAIN_DB ? (int)sqlite3_uri_int64(name, "fd", -1) : -1;
    if (fd < 0)
        return system_vfs->xOpen(system_vfs, name, file, flags, granted);
    *(open_file *)file = (open_file){{&methods}, fd};
    if (granted)
        *granted = SQLITE_OPEN_READONLY;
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

int cl_vfs_open(int fd, sqlite3 **database)
{
    assert(fd >= 0);
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_vfs);
    char uri[64];
    (void)snprintf(uri, sizeof uri, "file:/profile?immutable=1&fd=%d", fd);
    return sqlite3_open_v2(uri, database,
                           SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, VFS_NAME);
}
