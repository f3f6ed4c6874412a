#include "schema/sqlite_header.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "schema/btree/format.h"
#include "schema/tables.h"

static const char magic[] = "SQLite format 3";

bool cl_sqlite_header_read(const char *path, uint8_t *header)
{
    memset(header, 0, CL_SQLITE_HEADER_SIZE);

    /* To open a FIFO and close it again would end the program that writes to it. */
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return false;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    ssize_t size = pread(fd, header, CL_SQLITE_HEADER_SIZE, 0);
    close(fd);
    return size >= (ssize_t)sizeof magic && memcmp(header, magic, sizeof magic) == 0;
}

bool cl_sqlite_is_foreign(const uint8_t *bytes, size_t size)
{
    return size >= CL_SQLITE_HEADER_SIZE && memcmp(bytes, magic, sizeof magic) == 0 &&
           cl_get32(bytes + CL_HEADER_APPLICATION_ID) != CL_APPLICATION_ID;
}

/* The size follows the magic, in two bytes. The largest does not fit there, and is written as 1. */
int64_t cl_sqlite_page_size(const uint8_t *header)
{
    int64_t size = header[sizeof magic] << 8 | header[sizeof magic + 1];
    return size == 1 ? 1 << 16 : size;
}
