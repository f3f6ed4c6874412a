#include "export/formats.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/vec.h"

const cl_export_format cl_export_formats[] = {
    {"db", ".db", cl_cut_profile},
    {"html", ".html", cl_export_html},
    {"chrome", ".json", cl_export_chrome},
    {0},
};

/* `-o prof_0.gz prof_1.gz` is an easy slip, and the log may be the only copy. */
int cl_export_check_replaceable(const char *path, const char *opening, const char *what,
                                cl_error *error)
{
    struct stat status;
    if (stat(path, &status) || (S_ISREG(status.st_mode) && status.st_size == 0))
        return 0;
    char start[64];
    size_t size = CL_MIN(strlen(opening), sizeof start);
    int fd = S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    bool is_ours =
        fd >= 0 && cl_read_at(fd, start, size, 0) == 0 && memcmp(start, opening, size) == 0;
    if (fd >= 0)
        close(fd);
    return is_ours ? 0
                   : cl_fail(error, "%s: exists and is not %s, so it is left alone", path, what);
}
