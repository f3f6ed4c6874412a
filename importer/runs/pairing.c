/* What ties the traces of two ranks besides their times: their names, their folders, and their
 * places among the captures of their ranks. Hosts whose clocks differ spoil none of these. */
#include <stdlib.h>

#include "importer/runs/file_names.h"
#include "importer/runs/search.h"

bool runs_names_pair(const runs_file *a, const runs_file *b)
{
    return a->name_pattern && a->name_pattern == b->name_pattern;
}

bool runs_names_conflict(const runs_file *a, const runs_file *b)
{
    return !runs_names_pair(a, b) && cl_rank_in_name(cl_file_name(runs_path(a))) >= 0 &&
           cl_rank_in_name(cl_file_name(runs_path(b))) >= 0;
}

bool runs_folders_pair(const runs_search *search, const runs_file *a, const runs_file *b)
{
    const char *path = cl_intern_get(&search->folders, a->folder);
    const char *other = cl_intern_get(&search->folders, b->folder);
    while (*path && *path == *other) {
        path++;
        other++;
    }
    return strcmp(strchrnul(path, '/'), strchrnul(other, '/')) == 0;
}

bool runs_captures_pair(const runs_file *a, const runs_file *b)
{
    const runs_capture *one = &a->capture;
    const runs_capture *other = &b->capture;
    if (!one->span || one->count != other->count || one->place != other->place)
        return false;
    int64_t tolerance = CL_MIN(one->span / 10, RUNS_START_SPREAD);
    return llabs(one->span - other->span) <= tolerance &&
           llabs(one->since_first - other->since_first) <= tolerance;
}

size_t runs_count_captures(runs_file *const *logs, size_t count)
{
    assert(count);
    size_t same = 1;
    while (same < count && logs[same]->folder == logs[0]->folder &&
           logs[same]->rank == logs[0]->rank)
        same++;
    return same;
}

void runs_number_captures(runs_file *const *logs, size_t count)
{
    assert(count);
    int64_t first = runs_shared_start(logs[0]);
    int64_t span = first ? runs_shared_start(logs[count - 1]) - first : 0;
    for (size_t i = 0; i < count; i++)
        logs[i]->capture = (runs_capture){i, count, runs_shared_start(logs[i]) - first, span};
}
