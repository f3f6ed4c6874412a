#include "tests/unit/scratch.h"

#include <criterion/criterion.h>
#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

cl_error test_error;

static char folder[PATH_MAX / 2];

const char *scratch_folder(void)
{
    if (!folder[0]) {
        const char *parent = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/critline-unit-XXXXXX", parent ? parent : "/tmp");
        cr_assert(mkdtemp(folder));
    }
    return folder;
}

const char *scratch_path(const char *name)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", scratch_folder(), name);
    return path;
}

const char *scratch_write(const char *name, const void *bytes, size_t size)
{
    const char *path = scratch_path(name);
    unlink(path); /* ext4 flushes a file that is truncated and rewritten */
    FILE *file = fopen(path, "wb");
    check(file && fwrite(bytes, 1, size, file) == size && !fclose(file), "cannot write %s", path);
    return path;
}

size_t scratch_file_count(void)
{
    size_t count = 0;
    DIR *listing = opendir(scratch_folder());
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, ".."))
            continue;
        count++;
    }
    if (listing)
        closedir(listing);
    return count;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

void scratch_remove(void)
{
    if (!folder[0])
        return;
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    folder[0] = 0;
}

void limit_file_size(size_t size)
{
    signal(SIGXFSZ, SIG_IGN);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, size}), 0);
}
