/* Looks for a log in the sub-folders that a search for one run leaves out, so that the user can be
 * told. That is only a remark, so it must cost little in a large tree. */
#include <dirent.h>

#include "base/folders.h"
#include "base/stand_in.h"
#include "importer/runs/search.h"

enum { MOST_DEPTH = 3, MOST_IN_FOLDER = 12, MOST_IN_SEARCH = 64 };

static bool is_log(runs_search *search, const char *path, const struct stat *file)
{
    const runs_facts *facts =
        S_ISREG(file->st_mode) ? runs_examine(search->examined, path, file) : NULL;
    return facts && facts->sort == RUNS_LOG;
}

/* NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH bounds it. */
static bool holds_log(runs_search *search, const char *path, int depth)
{
    int limit = CL_MIN(search->looked_at + MOST_IN_FOLDER, MOST_IN_SEARCH);
    DIR *folder = depth <= MOST_DEPTH && search->looked_at < limit ? opendir(path) : NULL;
    if (!folder)
        return false;
    bool found = false;
    for (struct dirent *entry; !found && search->looked_at < limit && (entry = readdir(folder));) {
        cl_file_path inner = cl_file_path_join(path, entry->d_name);
        struct stat file;
        if (entry->d_name[0] == '.' || stat(inner.text, &file))
            continue;
        search->looked_at++;
        found = S_ISDIR(file.st_mode) ? holds_log(search, inner.text, depth + 1)
                                      : is_log(search, inner.text, &file);
    }
    closedir(folder);
    return found;
}

void runs_note_passed_over(runs_search *search, const char *folder)
{
    if (!search->passed_over && holds_log(search, folder, 1))
        search->passed_over = strdup(cl_shown_path(folder).text);
}
