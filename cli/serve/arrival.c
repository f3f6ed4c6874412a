#include "cli/serve/arrival.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/sort.h"
#include "server/identity/likeness.h"

/* Each pair has a date, the latest first, and a place among the entries. */
static int list_imports_of_path(const cl_input *input, const cl_cache_entries *entries,
                                cl_pairs *imports)
{
    const char *source = NULL;
    for (size_t i = 0; i < entries->count; i++) {
        if (strcmp(cl_cache_profile(&input->cache, &entries->items[i]).text,
                   input->hold.profile.text) == 0)
            source = entries->items[i].source;
    }
    for (size_t i = 0; i < entries->count && source; i++) {
        struct stat file;
        if (strcmp(entries->items[i].source, source) == 0 &&
            stat(cl_cache_profile(&input->cache, &entries->items[i]).text, &file) == 0 &&
            cl_vec_push(imports, (cl_pair){-file.st_mtime, (int64_t)i}))
            return -1;
    }
    return cl_sort_pairs(imports->items, imports->count);
}

int64_t cl_input_arrival(const cl_input *input)
{
    int64_t since = input->changed;
    cl_cache_entries entries = {0};
    cl_pairs imports = {0};
    cl_error ignored;
    bool is_same = since && !cl_cache_list(&input->cache, &entries, &ignored) &&
                   !list_imports_of_path(input, &entries, &imports);
    for (size_t i = 0; i < imports.count && is_same; i++) {
        cl_file_path path = cl_cache_profile(&input->cache, &entries.items[imports.items[i].value]);
        cl_profile *older = NULL;
        is_same = !cl_profile_open(path.text, input->profile->clock, &older, &ignored) &&
                  (strcmp(older->content_id.text, input->profile->content_id.text) == 0 ||
                   cl_likeness_is_shared(older, input->profile, &ignored) > 0);
        if (is_same)
            since = CL_MIN(since, -imports.items[i].key);
        cl_profile_close(older);
    }
    cl_vec_free(&imports);
    cl_vec_free(&entries);
    return since;
}
