#include "server/exporting/scratch.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"

#define PREFIX "critline-download-"

/* Another daemon may have made a folder and not yet locked it. */
enum { LEAST_AGE_SECONDS = 5 };

static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void remove_if_abandoned(const char *path)
{
    int folder = open_folder(path);
    if (folder < 0)
        return;
    struct stat status;
    cl_error ignored;
    if (!fstat(folder, &status) && status.st_uid == geteuid() &&
        status.st_mtime < time(NULL) - LEAST_AGE_SECONDS && !flock(folder, LOCK_EX | LOCK_NB))
        cl_folder_remove(path, &ignored);
    close(folder);
}

static void remove_abandoned(const char *parent)
{
    DIR *listing = opendir(parent);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (strncmp(entry->d_name, PREFIX, strlen(PREFIX)) == 0)
            remove_if_abandoned(cl_file_path_join(parent, entry->d_name).text);
    }
    closedir(listing);
}

int cl_export_scratch_make(cl_export_scratch *scratch, cl_error *error)
{
    cl_file_path parent;
    if (!realpath(cl_memory_spill_folder(), parent.text))
        return cl_fail_errno(error, "%s: cannot write", cl_memory_spill_folder());
    remove_abandoned(parent.text);
    scratch->path = cl_file_path_join(parent.text, PREFIX "XXXXXX");
    if (!mkdtemp(scratch->path.text))
        return cl_fail_errno(error, "%s: cannot write", parent.text);
    /* Where a file system has no locks, no folder counts as abandoned. */
    scratch->lock = open_folder(scratch->path.text);
    if (scratch->lock >= 0)
        (void)flock(scratch->lock, LOCK_EX | LOCK_NB);
    return 0;
}

void cl_export_scratch_remove(cl_export_scratch *scratch)
{
    cl_error ignored;
    cl_folder_remove(scratch->path.text, &ignored);
    if (scratch->lock >= 0)
        close(scratch->lock);
}
