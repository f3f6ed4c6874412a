#include "export/formats.h"

#include <assert.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

static int export_profile(cl_reader *source, const cl_export_options *options, const char *path,
                          cl_progress *progress, cl_error *error)
{
    return cl_cut_profile(source, &options->cut, path, progress, error);
}

const cl_export_format cl_export_formats[] = {
    {"site", NULL, cl_export_site, true},         {"zip", ".zip", cl_export_zip, true},
    {"html", ".html", cl_export_html, true},      {"db", ".db", export_profile, false},
    {"chrome", ".json", cl_export_chrome, false}, {0},
};

bool cl_export_starts_with(const char *path, const char *opening)
{
    char start[512];
    size_t size = strlen(opening);
    assert(size <= sizeof start);
    struct stat status;
    int fd =
        !stat(path, &status) && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    bool matches = cl_read_at(fd, start, size, 0) == 0 && memcmp(start, opening, size) == 0;
    close(fd);
    return matches;
}

/* `-o prof_0.gz prof_1.gz` is an easy slip, and the log may be the only copy. */
int cl_export_check_replaceable(const char *path, bool is_ours, const char *what, cl_error *error)
{
    struct stat status;
    if (is_ours || stat(path, &status) || (S_ISREG(status.st_mode) && status.st_size == 0))
        return 0;
    return cl_fail(error, "%s: exists and is not %s, so it is left alone", path, what);
}
