#include "server/library/earlier.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>

static bool ends_with(const char *text, const char *end)
{
    size_t length = strlen(text);
    return length >= strlen(end) && strcmp(text + length - strlen(end), end) == 0;
}

bool cl_earlier_was_log(const char *path)
{
    static const char usual[] = "prof_";
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    if (ends_with(name, ".gz"))
        return !ends_with(name, ".tar.gz");
    return ends_with(name, ".prof") || (strncmp(name, usual, strlen(usual)) == 0 &&
                                        (!strchr(name, '.') || ends_with(name, ".log")));
}

cl_stamp cl_earlier_stamp(const char *root, const char *folder)
{
    cl_stamp stamp = {0};
    DIR *listing = opendir(cl_file_path_join(root, folder).text);
    if (!listing)
        return stamp;
    bool is_upload = cl_path_below(folder, CL_LIBRARY_UPLOADS) != NULL;
    for (struct dirent *item = readdir(listing); item; item = readdir(listing)) {
        const char *name = item->d_name;
        struct stat file;
        if (*name == '.' || (!is_upload && !cl_earlier_was_log(name)) ||
            fstatat(dirfd(listing), name, &file, AT_SYMLINK_NOFOLLOW) || !S_ISREG(file.st_mode))
            continue;
        cl_file_path path = cl_file_path_join(folder, name);
        cl_stamp_add(&stamp, strcmp(folder, ".") == 0 ? name : path.text, &file);
    }
    closedir(listing);
    return stamp;
}
