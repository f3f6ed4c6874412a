/* Names runs. A lone file is named after itself, and a run of several after its folder. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/stand_in.h"
#include "importer/runs/file_names.h"
#include "importer/runs/search.h"

/* How many folders a title may gain to tell it from another. */
enum { MOST_FOLDERS = 4 };

/* What the names of a run's logs start with, in whole words: "before" of before_rank0.json. */
static size_t common_stem_length(const cl_run *run)
{
    const char *name = cl_file_name(run->key);
    size_t stem = cl_stem_length(name);
    size_t length = stem;
    for (size_t i = 0; i < run->log_count; i++) {
        const char *other = cl_file_name(run->files.items[i]);
        size_t same = 0;
        while (same < length && name[same] == other[same])
            same++;
        length = same;
    }
    if (length == stem)
        return stem;
    while (length && (isalnum((unsigned char)name[length - 1]) || name[length - 1] & 0x80))
        length--;
    while (length && strchr("_-. ", name[length - 1]))
        length--;
    return cl_stem_says_nothing(name, length) ? stem : length;
}

/* The end of a folder's full path, with up to `count` of its parts. */
static const char *last_folders(const char *folder, int count, cl_file_path *full)
{
    if (!realpath(folder, full->text))
        (void)snprintf(full->text, sizeof full->text, "%s", folder);
    cl_stand_in_rename(full->text, sizeof full->text);
    const char *start = full->text + strlen(full->text);
    for (int found = 0; start > full->text; start--) {
        if (start[-1] == '/' && ++found == count)
            break;
    }
    return start + (*start == '/');
}

/* A second copy of a log does not count. */
static bool has_several_logs(const cl_run *run)
{
    return run->log_count > 1 && (!run->logs || run->logs->logs.count > 1);
}

/* Each level is longer than the one before, and the last is the whole path. */
static char *make_title(const cl_run *run, int level)
{
    if (level > MOST_FOLDERS)
        return strdup(cl_shown_path(run->key).text);
    const char *name = cl_file_name(run->key);
    size_t length = run->is_profile ? strlen(name) : common_stem_length(run);
    bool says_nothing = !run->is_profile && cl_stem_says_nothing(name, length);
    bool is_folder = !run->is_profile && run->is_alone && (has_several_logs(run) || says_nothing);
    int folder_count = level + (is_folder || says_nothing);
    cl_file_path full;
    const char *folders = folder_count ? last_folders(run->folder, folder_count, &full) : "";
    if (is_folder && *folders)
        return strdup(folders);
    char *title;
    if (asprintf(&title, "%s%s%.*s", folders, *folders ? "/" : "", (int)length, name) < 0)
        return NULL;
    return title;
}

/* Gives a longer title to each run that shares its own. Returns how many did, or -1. */
static int64_t lengthen_repeats(cl_runs *runs, int level)
{
    cl_intern titles = {0};
    cl_intern keys = {0};
    cl_map counts = {0};
    int64_t repeats = 0;
    for (size_t i = 0; i < runs->list.count && repeats == 0; i++) {
        const cl_run *run = &runs->list.items[i];
        if (cl_intern_find(&keys, run->key, strlen(run->key)))
            continue; /* it was named twice */
        uint32_t number =
            cl_intern_add_text(&keys, run->key) ? cl_intern_add_text(&titles, run->name) : 0;
        if (!number || cl_map_put(&counts, number, cl_map_get(&counts, number) + 1))
            repeats = -1;
    }
    for (size_t i = 0; i < runs->list.count && repeats >= 0; i++) {
        cl_run *run = &runs->list.items[i];
        if (cl_map_get(&counts, cl_intern_find(&titles, run->name, strlen(run->name))) < 2)
            continue;
        free(run->name);
        run->name = make_title(run, level);
        repeats = run->name ? repeats + 1 : -1;
    }
    cl_intern_free(&titles);
    cl_intern_free(&keys);
    cl_map_free(&counts);
    return repeats;
}

/* Runs in one folder that are titled alike differ only in the rest of their files' names. */
static int tell_neighbours_apart(cl_runs *runs)
{
    for (size_t i = 0; i < runs->list.count; i++) {
        cl_run *run = &runs->list.items[i];
        if (strcmp(run->name, cl_shown_path(run->key).text) == 0 && !run->is_alone &&
            !run->is_profile) {
            char *name = strdup(cl_file_name(run->key));
            if (!name)
                return -1;
            free(run->name);
            run->name = name;
        }
    }
    return lengthen_repeats(runs, MOST_FOLDERS + 1) < 0 ? -1 : 0;
}

int runs_give_titles(cl_runs *runs)
{
    for (size_t i = 0; i < runs->list.count; i++) {
        if (!(runs->list.items[i].name = make_title(&runs->list.items[i], 0)))
            return -1;
    }
    int64_t repeats = 1;
    for (int level = 1; level <= MOST_FOLDERS + 1 && repeats > 0; level++)
        repeats = lengthen_repeats(runs, level);
    return repeats > 0 ? tell_neighbours_apart(runs) : (int)repeats;
}
