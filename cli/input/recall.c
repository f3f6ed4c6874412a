#include "cli/input/recall.h"

#include <dirent.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/file.h"
#include "base/stand_in.h"
#include "base/text.h"
#include "cli/input/trim.h"
#include "importer/containers/containers.h"

enum { MOST_RUNS = 1 << 16 };

static uint64_t add_text(uint64_t key, const char *text)
{
    return XXH3_64bits_withSeed(text, strlen(text), key);
}

uint64_t cl_request_key(const cl_arguments *arguments, const char *const *paths, size_t count,
                        cl_appetite appetite, uint64_t seed)
{
    const int settings[] = {appetite, cl_option_given(arguments, &cl_one_run_option),
                            cl_option_given(arguments, &cl_separate_runs_option)};
    uint64_t key = XXH3_64bits_withSeed(settings, sizeof settings, seed);
    key = add_text(key, cl_option_text(arguments, &cl_run_option, ""));
    key = add_text(key, cl_option_text(arguments, &cl_trim_nodes_option, ""));
    for (size_t i = 0; i < count; i++) {
        size_t length = cl_container_prefix(paths[i]);
        if (!length && (cl_is_pipe(paths[i]) || !cl_is_container(paths[i])))
            return 0;
        cl_file_path container;
        (void)snprintf(container.text, length ? length + 1 : sizeof container.text, "%s", paths[i]);
        key = add_text(key ^ cl_file_stamp(container.text), paths[i]);
    }
    return key | 1;
}

static cl_file_path note_path(const char *entry, uint64_t request)
{
    cl_short_text name;
    (void)snprintf(name.text, sizeof name.text, "request-%016" PRIx64, request);
    return cl_file_path_join(entry, name.text);
}

/* The keys of a note, with their types. */
#define NOTE_FORM "{s:I, s:I, s:s, s:s, s:s, s:s, s:s, s:I, s:b, s:I, s:I, s:b, s:s}"

void cl_note_run(const cl_cache_hold *hold, uint64_t request, const cl_runs *runs, size_t index,
                 const cl_run_digest *digest)
{
    const cl_run *run = &runs->list.items[index];
    json_t *note = json_pack(
        NOTE_FORM, "index", (json_int_t)index, "runs", (json_int_t)runs->list.count, "parting",
        runs->parting ? runs->parting : "", "name", run->name, "key", cl_shown_path(run->key).text,
        "folder", cl_shown_path(run->folder).text, "why", run->why, "logs",
        (json_int_t)run->log_count, "judged", run->is_judged, "identity",
        (json_int_t)digest->identity, "entry", (json_int_t)digest->cache_key, "by_node",
        digest->is_by_node, "passed_over", runs->passed_over ? runs->passed_over : "");
    if (note)
        (void)json_dump_file(note, note_path(hold->folder.text, request).text, JSON_COMPACT);
    json_decref(note);
}

/* False if the note is damaged, or disagrees with an earlier one. */
static bool take_note(json_t *note, cl_runs *runs, cl_run_digests *digests)
{
    json_int_t index, count, log_count, identity, entry;
    const char *parting, *name, *key, *folder, *why, *passed_over;
    int is_judged, is_by_node;
    if (json_unpack(note, NOTE_FORM, "index", &index, "runs", &count, "parting", &parting, "name",
                    &name, "key", &key, "folder", &folder, "why", &why, "logs", &log_count,
                    "judged", &is_judged, "identity", &identity, "entry", &entry, "by_node",
                    &is_by_node, "passed_over", &passed_over))
        return false;
    if (index < 0 || index >= count || count > MOST_RUNS ||
        (runs->list.count && runs->list.count != (size_t)count) ||
        cl_vec_resize(&runs->list, (size_t)count) || cl_vec_resize(digests, (size_t)count))
        return false;
    cl_run *run = &runs->list.items[index];
    if (run->name)
        return false;
    *run = (cl_run){.name = strdup(name),
                    .key = strdup(key),
                    .folder = strdup(folder),
                    .why = strdup(why),
                    .log_count = (size_t)log_count,
                    .is_judged = is_judged};
    digests->items[index] = (cl_run_digest){(uint64_t)identity, (uint64_t)entry, is_by_node};
    if (*parting && !runs->parting)
        runs->parting = strdup(parting);
    if (*passed_over && !runs->passed_over)
        runs->passed_over = strdup(passed_over);
    return run->name && run->key && run->folder && run->why;
}

bool cl_recall_runs(const cl_cache *cache, uint64_t request, cl_runs *runs, cl_run_digests *digests)
{
    *runs = (cl_runs){0};
    *digests = (cl_run_digests){0};
    DIR *folder = opendir(cache->folder.text);
    if (!folder)
        return false;
    size_t found = 0;
    bool is_sound = true;
    for (struct dirent *item; is_sound && (item = readdir(folder));) {
        cl_file_path entry = cl_file_path_join(cache->folder.text, item->d_name);
        json_t *note = json_load_file(note_path(entry.text, request).text, 0, NULL);
        if (note) {
            is_sound = take_note(note, runs, digests);
            found++;
        }
        json_decref(note);
    }
    closedir(folder);
    return is_sound && found && found == runs->list.count;
}
