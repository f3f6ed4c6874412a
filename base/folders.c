#include "base/folders.h"

#include <errno.h>
#include <fts.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

cl_file_path cl_file_path_join(const char *folder, const char *name)
{
    cl_file_path path;
    int length = snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
    if (!*folder || length < 0 || length >= (int)sizeof path.text)
        path.text[0] = '\0';
    return path;
}

int cl_is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

int cl_folder_make(const char *path)
{
    cl_file_path partial = cl_file_path_join(path, "");
    if (!partial.text[0]) {
        errno = ENAMETOOLONG;
        return -1;
    }
    for (char *slash = strchr(partial.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        struct stat existing;
        *slash = '\0';
        if (stat(partial.text, &existing) && mkdir(partial.text, 0700) && errno != EEXIST)
            return -1;
        *slash = '/';
    }
    return 0;
}

static FTS *open_tree(const char *path)
{
    return fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
}

int64_t cl_folder_size(const char *path)
{
    FTS *tree = open_tree(path);
    if (!tree)
        return 0;
    int64_t size = 0;
    for (FTSENT *item = fts_read(tree); item; item = fts_read(tree)) {
        if (item->fts_info == FTS_F)
            size += item->fts_statp->st_size;
    }
    fts_close(tree);
    return size;
}

int cl_folder_empty(const char *path, const char *spared, cl_error *error)
{
    FTS *tree = open_tree(path);
    if (!tree)
        return cl_fail_errno(error, "%s: cannot read", path);
    int result = 0;
    for (FTSENT *item = fts_read(tree); item && !result; item = fts_read(tree)) {
        /* A folder comes twice: as FTS_D before its content, and again after it. */
        bool stays = item->fts_level == FTS_ROOTLEVEL || item->fts_info == FTS_D ||
                     (item->fts_level == 1 && strcmp(item->fts_name, spared) == 0);
        if (!stays && remove(item->fts_path) && errno != ENOENT)
            result = cl_fail_errno(error, "%s: cannot delete", item->fts_path);
    }
    fts_close(tree);
    return result;
}

int cl_folder_remove(const char *path, cl_error *error)
{
    if (unlink(path) == 0 || errno == ENOENT)
        return 0;
    if (cl_folder_empty(path, "", error))
        return -1;
    return rmdir(path) ? cl_fail_errno(error, "%s: cannot delete", path) : 0;
}

int cl_folder_make_temporary(cl_file_path *folder, cl_error *error)
{
    const char *parent = getenv("TMPDIR");
    *folder = cl_file_path_join(parent && *parent ? parent : "/tmp", "critline-XXXXXX");
    return mkdtemp(folder->text) ? 0 : cl_fail_errno(error, "%s: cannot create", folder->text);
}

cl_file_path cl_own_folder(void)
{
    cl_file_path own;
    if (!realpath("/proc/self/exe", own.text))
        return (cl_file_path){""};
    *strrchr(own.text, '/') = '\0';
    return own;
}
