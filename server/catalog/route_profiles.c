/* The list of profiles. */
#include <stdlib.h>
#include <string.h>

#include "base/private_paths.h"
#include "base/sort.h"
#include "server/api/routes.h"
#include "server/http/json.h"
#include "server/library/library.h"
#include "server/library/preview.h"
#include "server/sharing/shares.h"

static const cl_option words_option = {
    .key = "q",
    .type = CL_OPTION_TEXT,
    .help = "a part of the name or the path, in any case",
};
static const cl_option id_option = {
    .key = "id",
    .type = CL_OPTION_TEXT,
    .help = "only the profile with this id",
};

static json_t *describe_message(const cl_request *request, const char *message)
{
    return cl_request_hides_paths(request) ? cl_json_without_folders(message)
                                           : cl_json_text(message);
}

static json_t *describe_entry(const cl_request *request, const cl_entry *entry)
{
    json_t *name = cl_json_text(cl_shown_name(request, entry));
    cl_entry_state state = entry->state;
    if (state == CL_ENTRY_READY)
        return json_pack("{ss so ss ss ss}", "id", entry->id, "name", name, "state", "ready",
                         "content_id", entry->run.content.text, "pinned_id",
                         cl_run_id_write(&entry->run).text);
    if (state == CL_ENTRY_FAILED)
        return json_pack("{ss so ss so}", "id", entry->id, "name", name, "state", "failed", "error",
                         describe_message(request, entry->failure.message));
    const char *stage = entry->progress.stage;
    json_t *progress = json_pack("{ss sf}", "stage", stage ? stage : "waiting", "fraction",
                                 cl_progress_fraction(&entry->progress));
    return json_pack("{ss so ss so}", "id", entry->id, "name", name, "state", "importing",
                     "progress", progress);
}

static json_t *describe_grouping(const cl_request *request, const cl_entry_source *source)
{
    return json_pack("{ss so ss?}", "chosen", source->grouping, "why",
                     source->why ? describe_message(request, source->why) : json_null(), "other",
                     source->other_grouping);
}

static json_t *describe_in_library(const cl_request *request, const cl_entry *entry)
{
    bool is_ready = entry->state == CL_ENTRY_READY;
    const cl_json_member members[] = {
        {"path", entry->source.path ? cl_json_text(entry->source.path) : json_null()},
        {"size", json_integer(entry->source.size)},
        {"modified", json_integer(entry->source.modified)},
        {"preview", is_ready ? cl_preview_json(&entry->preview) : json_null()},
        {"grouping", describe_grouping(request, &entry->source)},
        {0},
    };
    return cl_json_extend(describe_entry(request, entry), members);
}

/* The list has the newest first, and a cursor needs keys that rise and are not negative. */
static int64_t age_of(const cl_entry *entry)
{
    return CL_MAX_TIME - CL_MAX(CL_MIN(entry->source.modified, CL_MAX_TIME), -CL_MAX_TIME);
}

static int compare_entries(const void *left, const void *right)
{
    const cl_entry *a = *(cl_entry *const *)left;
    const cl_entry *b = *(cl_entry *const *)right;
    return age_of(a) != age_of(b) ? CL_COMPARE(age_of(a), age_of(b))
                                  : CL_COMPARE(a->serial, b->serial);
}

static bool is_asked_for(const cl_request *request, const cl_entry *entry, bool shows_paths)
{
    const char *id = cl_option_text(&request->arguments, &id_option, NULL);
    const char *words = cl_option_text(&request->arguments, &words_option, "");
    bool is_listed = request->role == CL_ROLE_GUEST ? cl_is_shared_entry(request, entry)
                                                    : !entry->source.is_kept && !entry->awaits_copy;
    if (id ? !cl_catalog_leads_to(request->catalog, id, entry) || !cl_may_see(request, id)
           : !is_listed)
        return false;
    return strcasestr(cl_shown_name(request, entry), words) ||
           (shows_paths && entry->source.path && strcasestr(entry->source.path, words));
}

static void write_page(cl_request *request, const cl_bookmark *from, const cl_entries *entries)
{
    const cl_library *library = request->role == CL_ROLE_GUEST ? NULL : request->catalog->library;
    json_int_t total = 0;
    for (size_t i = 0; i < entries->count; i++)
        total += is_asked_for(request, entries->items[i], library != NULL);
    json_t *limits =
        library ? json_pack("{sI}", "upload_limit", (json_int_t)cl_library_upload_limit(library))
                : json_null();
    json_t *head = json_pack("{sI ss so}", "total", total, "role", cl_request_role_name(request),
                             "library", limits);
    cl_buffer *out = &request->body;
    cl_list list = cl_list_begin(out, head, "profiles", &request->route->paging, from);
    out->failed |= !head;
    json_decref(head);

    for (size_t i = 0; i < entries->count; i++) {
        const cl_entry *entry = entries->items[i];
        if (is_asked_for(request, entry, library != NULL) &&
            cl_list_offer(&list, age_of(entry), entry->serial))
            cl_json_move_tree(out, library && !entry->source.is_kept
                                       ? describe_in_library(request, entry)
                                       : describe_entry(request, entry));
    }
    cl_list_end(&list);
}

static int get_profiles(cl_request *request)
{
    cl_bookmark from;
    if (cl_request_bookmark(request, &from))
        return -1;
    cl_entries entries = {0};
    int status = cl_catalog_list(request->catalog, &entries) ? cl_fail_memory(&request->error) : 0;
    if (entries.count)
        qsort(entries.items, entries.count, sizeof(cl_entry *), compare_entries);
    write_page(request, &from, &entries);
    cl_entries_release(&entries);
    return status;
}

const cl_route cl_catalog_routes[] = {
    {
        .method = "GET",
        .path = "/profiles",
        .operation = "listProfiles",
        .summary = "list the profiles that are served, the newest first",
        .notes = "`state` is `importing`, `ready` or `failed`. `id` means whichever run is in the "
                 "entry's place; `content_id` and `pinned_id` mean [this one](versions.md#ids). In "
                 "[a library](library.md), an entry has more members.",
        .options = CL_OPTIONS(&words_option, &id_option),
        .paging = {200, 1000, CL_BY_GROUP_AND_POSITION, .least = 1},
        .gives = "{profiles: [ListedEntry {...Entry {id name state: string, error? content_id? "
                 "pinned_id?: string, "
                 "progress?: {stage: string?, fraction: number}}, path?: string?, size? modified?: "
                 "integer, preview?: Preview {duration_ns interval_count node_count: integer, "
                 "busy_percent: [integer]}?, grouping?: Grouping {chosen: string, why other: "
                 "string?}}], "
                 "total: integer, role: string, library: Library {upload_limit: "
                 "integer}?, next: string?}",
        .handle = get_profiles,
        .for_guests = true,
    },
    {0},
};
