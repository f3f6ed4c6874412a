#include "importer/runs/drafts.h"

static bool is_as_one(const runs_search *search)
{
    cl_grouping grouping = search->options->grouping;
    return grouping == CL_GROUP_AS_ONE || grouping == CL_GROUP_BY_FORCE;
}

/* Lists a draft once. Folders are numbered from 1, so 0 stands for the list of unnested drafts. */
static int list_draft(runs_drafts *all, uint32_t folder, size_t number)
{
    uint64_t key = (uint64_t)folder << 32 | number;
    if (cl_map_get(&all->listed, key))
        return 0;
    runs_draft_numbers *numbers = folder ? &all->by_folder.items[folder] : &all->unnested;
    return cl_map_put(&all->listed, key, 1) || cl_vec_push(numbers, number);
}

static int add_to_draft(runs_drafts *all, size_t number, runs_file *file)
{
    file->run = number + 1;
    if (cl_vec_push(&all->drafts.items[number].files, file))
        return -1;
    if (file->facts->sort != RUNS_LOG)
        return 0;
    return list_draft(all, file->folder, number) ||
           (!file->is_nested && list_draft(all, 0, number));
}

static int begin_draft(runs_drafts *all, runs_file *first)
{
    first->run = all->drafts.count + 1;
    return cl_vec_push(&all->drafts, (runs_draft){.first = first});
}

/* A run is often profiled by its own runtime and by a system profiler at once, into one folder. A
 * caller that can use only one run gets the runtime's logs, with a warning of the others. */
static size_t draft_beside_bundle(const runs_drafts *all, const runs_file *bundle)
{
    const runs_draft_numbers *near = &all->by_folder.items[bundle->folder];
    const runs_file *other = near->count == 1 ? all->drafts.items[near->items[0]].first : NULL;
    bool gives_way = all->search->options->wants_one && other && !runs_header(other)->movable &&
                     all->search->options->grouping == CL_GROUP_BY_CONTENT;
    return gives_way ? other->run : 0;
}

static int draft_log(runs_drafts *all, runs_file *log)
{
    runs_file *first = log->first;
    if (!first->run && is_as_one(all->search)) {
        for (size_t i = 0; i < all->drafts.count; i++) {
            runs_draft *only = &all->drafts.items[i];
            if (only->first->facts->sort != RUNS_LOG)
                continue;
            first->run = i + 1;
            only->stranger = only->stranger ? only->stranger : first;
        }
    }
    if (!first->run && log->facts->log.format->bundle)
        first->run = draft_beside_bundle(all, log);
    if (!first->run && begin_draft(all, first))
        return -1;
    return add_to_draft(all, first->run - 1, log);
}

/* The runs that a file may go with: those in its folder or, if it has none, those that were named.
 */
static const runs_draft_numbers *drafts_near(const runs_drafts *all, const runs_file *file)
{
    const runs_draft_numbers *beside = &all->by_folder.items[file->folder];
    return file->is_nested || (beside->count && !file->is_folder) ? beside : &all->unnested;
}

/* A log that is cut in its header may seem to be of any node, so it cannot be grouped. */
static int draft_cut_log(runs_drafts *all, runs_file *log)
{
    const runs_draft_numbers *near = drafts_near(all, log);
    bool is_apart = all->search->options->grouping == CL_GROUP_APART;
    bool is_beside = near != &all->unnested || all->search->options->wants_one || log->is_named;
    for (size_t i = 0; i < near->count && is_beside && !is_apart; i++) {
        const cl_format *format = all->drafts.items[near->items[i]].first->facts->log.format;
        if (is_as_one(all->search) || strcmp(format->name, log->facts->log.format->name) == 0)
            return add_to_draft(all, near->items[i], log);
    }
    log->first = log;
    log->size = 1;
    return draft_log(all, log);
}

/* A supplement's reader checks which run it is of, so each that might use it gets it. Of an
 * unreadable file nothing tells the run, unless there is only one. */
static int attach(runs_drafts *all, runs_file *file)
{
    const runs_draft_numbers *near = drafts_near(all, file);
    bool is_stray = near == &all->unnested && !file->is_named && !all->search->options->wants_one;
    bool supplements = file->facts->sort == RUNS_SUPPLEMENT;
    for (size_t i = 0; i < near->count; i++) {
        const cl_format *format = all->drafts.items[near->items[i]].first->facts->log.format;
        bool fits = (near->count == 1 && (supplements || !is_stray)) ||
                    (supplements && cl_format_takes_supplements(format));
        if (fits && add_to_draft(all, near->items[i], file))
            return -1;
    }
    return 0;
}

/* Logs come first, as the other files follow them. */
typedef enum { WHOLE_LOGS, BUNDLES, CUT_LOGS, OTHER_FILES, STAGE_COUNT } stage;

static stage stage_of(const runs_file *file)
{
    if (file->facts->sort != RUNS_LOG)
        return OTHER_FILES;
    if (runs_header(file)->cut)
        return CUT_LOGS;
    return file->facts->log.format->bundle ? BUNDLES : WHOLE_LOGS;
}

static int draft_file(runs_drafts *all, runs_file *file)
{
    if (file->facts->sort == RUNS_PROFILE)
        return begin_draft(all, file) || add_to_draft(all, file->run - 1, file);
    if (file->facts->sort != RUNS_LOG)
        return attach(all, file);
    return runs_header(file)->cut ? draft_cut_log(all, file) : draft_log(all, file);
}

int runs_make_drafts(runs_drafts *all)
{
    runs_search *search = all->search;
    if (cl_vec_resize(&all->by_folder, (size_t)cl_intern_count(&search->folders) + 1))
        return -1;
    for (stage now = 0; now < STAGE_COUNT; now++) {
        for (size_t i = 0; i < search->files.count; i++) {
            if (stage_of(&search->files.items[i]) == now &&
                draft_file(all, &search->files.items[i]))
                return -1;
        }
    }
    return 0;
}

void runs_free_drafts(runs_drafts *all)
{
    for (size_t i = 0; i < all->drafts.count; i++)
        cl_vec_free(&all->drafts.items[i].files);
    for (size_t i = 0; i < all->by_folder.count; i++)
        cl_vec_free(&all->by_folder.items[i]);
    cl_vec_free(&all->drafts);
    cl_vec_free(&all->by_folder);
    cl_vec_free(&all->unnested);
    cl_map_free(&all->listed);
}
