/* What has become of a run, and a library's earlier versions. */
#include <sys/stat.h>

#include "server/api/routes.h"
#include "server/http/json.h"
#include "server/identity/view_ids.h"
#include "server/library/preview.h"
#include "server/library/versions.h"
#include "server/sharing/shares.h"

static const cl_option version_option = {
    .key = "version", .type = CL_OPTION_TEXT, .help = "an earlier version's id"};

static const cl_option view_option = {
    .key = "view",
    .type = CL_OPTION_TEXT,
    .help = "a view of this import, to give back with the ids of the latest",
};

static json_t *pinned_id_of(const cl_entry *entry)
{
    bool is_ready = entry && entry->state == CL_ENTRY_READY;
    return is_ready ? json_string(cl_run_id_write(&entry->run).text) : json_null();
}

/* The other run that is now in this one's place, or null. One that is being imported may be the
 * same, so it is not told yet. */
static json_t *describe_newer(const cl_request *request, const cl_run_id *run)
{
    cl_entry *entry =
        request->role == CL_ROLE_GUEST ? NULL : cl_catalog_find(request->catalog, run->place);
    json_t *newer = json_null();
    if (entry && entry->state == CL_ENTRY_READY && !cl_same_content(&entry->run, run))
        newer = json_pack("{so so}", "id", pinned_id_of(entry), "name",
                          cl_json_text(cl_request_entry_name(request, entry)));
    cl_entry_release(entry);
    return newer;
}

static const char *standing(const cl_request *request, const cl_run_id *run, const cl_entry *entry)
{
    if (!entry || entry->state != CL_ENTRY_READY)
        return "gone";
    if (request->role == CL_ROLE_GUEST || cl_catalog_lists(request->catalog, run))
        return "current";
    cl_entry *successor = cl_catalog_find(request->catalog, run->place);
    bool is_undecided = successor && successor->state == CL_ENTRY_IMPORTING;
    cl_entry_release(successor);
    return is_undecided ? "current" : "earlier";
}

static int open_reader(cl_request *request, cl_entry *entry, cl_reader **reader)
{
    const cl_profile *profile = cl_entry_open(request->catalog, entry, &request->error);
    return profile ? cl_reader_open(profile, reader, &request->error) : -1;
}

/* Adds to the answer, which it takes over. */
static json_t *carry_view(cl_request *request, const char *view, cl_entry *latest, json_t *answer)
{
    cl_error *error = &request->error;
    cl_reader *from = NULL;
    cl_reader *to = NULL;
    cl_buffer anchors = {0};
    cl_buffer carried = {0};
    int has_lost = -1;
    if (!open_reader(request, request->entry, &from) && !open_reader(request, latest, &to) &&
        !cl_view_anchor(from, view, &anchors, error))
        has_lost = cl_view_carry_over(to, view, cl_buffer_text(&anchors), &carried, error);
    const cl_json_member members[] = {
        {"view", has_lost < 0 ? NULL : cl_json_text(cl_buffer_text(&carried))},
        {"ids_lost", json_boolean(has_lost)},
        {0},
    };
    cl_reader_close(from);
    cl_reader_close(to);
    cl_buffer_free(&anchors);
    cl_buffer_free(&carried);
    return cl_json_extend(answer, members);
}

static int get_version(cl_request *request)
{
    cl_catalog *catalog = request->catalog;
    const char *id = cl_request_text(request, "profile");
    cl_run_id run;
    bool names_content = cl_run_id_read(id, &run);
    if (!names_content && !cl_open_if_allowed(request, id, &request->entry))
        return -1;
    if (names_content)
        request->entry = cl_catalog_find(catalog, id);
    cl_entry *entry = request->entry;
    bool is_there = entry && entry->state == CL_ENTRY_READY;
    if (is_there && !*run.place)
        run = entry->run;
    else if (is_there)
        run.content = entry->run.content;
    if (is_there && catalog->library)
        cl_versions_watch(catalog->library, entry);

    cl_run_id any_import = run;
    *any_import.import = '\0';
    cl_run_id_text latest_id = cl_run_id_write(&any_import);
    cl_entry *latest =
        cl_catalog_find(catalog, cl_may_see(request, latest_id.text) ? latest_id.text : id);
    json_t *answer =
        json_pack("{ss ss so so so}", "content_id", run.content.text, "state",
                  standing(request, &run, entry), "pinned_id", pinned_id_of(entry), "latest_import",
                  pinned_id_of(latest), "newer", describe_newer(request, &run));
    const char *view = cl_option_text(&request->arguments, &view_option, NULL);
    if (view && is_there && latest && latest->state == CL_ENTRY_READY)
        answer = carry_view(request, view, latest, answer);
    cl_entry_release(latest);
    return cl_json_answer(request, answer);
}

static json_t *describe_version(const cl_request *request, const cl_version *version)
{
    cl_run_id_text id = cl_run_id_write(&version->run);
    cl_entry *entry = cl_catalog_find(request->catalog, id.text);
    struct stat file;
    bool is_kept = entry && entry->state == CL_ENTRY_READY && !stat(cl_entry_file(entry), &file);
    json_t *preview =
        is_kept && entry->preview.node_count ? cl_preview_json(&entry->preview) : json_null();
    cl_entry_release(entry);
    const char *state = version->is_dropped ? "dropped" : "lost";
    return json_pack("{ss ss so ss sI sI sI sI sI so so}", "id", id.text, "content_id",
                     version->run.content.text, "name", cl_json_text(version->name), "state",
                     is_kept ? "kept" : state, "size", (json_int_t)(is_kept ? file.st_size : 0),
                     "modified", (json_int_t)version->modified, "note_count",
                     (json_int_t)version->note_count, "view_count", (json_int_t)version->view_count,
                     "link_count", (json_int_t)version->link_count, "newer",
                     describe_newer(request, &version->run), "preview", preview);
}

static int read_versions(cl_request *request, cl_versions *versions)
{
    return cl_request_require_library(request)
               ? -1
               : cl_versions_read(request->catalog->library, versions, &request->error);
}

static void write_versions(cl_request *request, const cl_bookmark *from, const cl_versions *all)
{
    const cl_library *library = request->catalog->library;
    json_t *head = json_pack("{sI sI}", "used", (json_int_t)cl_versions_used(library), "quota",
                             (json_int_t)cl_versions_quota(library));
    cl_list list = cl_list_begin(&request->body, head, "versions", &request->route->paging, from);
    request->body.failed |= !head;
    json_decref(head);
    for (size_t age = 0; age < all->count; age++) {
        const cl_version *version = &all->items[all->count - 1 - age];
        if (!cl_catalog_lists(request->catalog, &version->run) &&
            cl_list_offer(&list, 0, (int64_t)age + 1))
            cl_json_move_tree(&request->body, describe_version(request, version));
    }
    cl_list_end(&list);
}

static int get_versions(cl_request *request)
{
    cl_versions versions = {0};
    cl_bookmark from;
    bool failed = cl_request_bookmark(request, &from) || read_versions(request, &versions);
    if (!failed)
        write_versions(request, &from, &versions);
    cl_versions_free(&versions);
    return failed ? -1 : 0;
}

static int delete_version(cl_request *request)
{
    const char *id = cl_request_text(request, "version");
    cl_versions versions = {0};
    cl_run_id run;
    int status = read_versions(request, &versions);
    bool may_exist = cl_run_id_read(id, &run) && !cl_catalog_lists(request->catalog, &run);
    bool exists = false;
    for (size_t i = 0; i < versions.count && may_exist; i++)
        exists |= cl_same_content(&versions.items[i].run, &run);
    cl_versions_free(&versions);
    if (!status && !exists)
        return cl_refuse(request, CL_NOT_FOUND, "there is no earlier version '%s'", id);
    if (status || cl_versions_forget(request->catalog->library, &run, &request->error))
        return -1;
    return cl_json_answer(request, json_pack("{ss}", "id", id));
}

const cl_route cl_version_routes[] = {
    {
        .method = "GET",
        .path = CL_PROFILE_PATH "/version",
        .operation = "getVersion",
        .summary = "say whether a run is still served, and whether a newer one has its place",
        .notes = "`state` is `current`, `earlier` or `gone`, and then `pinned_id` is null. "
                 "`latest_import` is the pinned id of the run's newest import. A library keeps the "
                 "run for a day after this is asked. See [runs and versions](versions.md).",
        .options = CL_OPTIONS(&view_option),
        .gives = "{content_id state: string, pinned_id latest_import: string?, newer: Newer {id "
                 "name: string}?, view?: string, ids_lost?: boolean}",
        .handle = get_version,
        .opens_no_profile = true,
    },
    {
        .method = "GET",
        .path = "/versions",
        .operation = "listVersions",
        .summary = "list a library's earlier versions, the newest first",
        .notes = "`state` is `kept`, `dropped` (for the quota) or `lost`. Sizes are in bytes.",
        .paging = {1000, 1000, CL_BY_ID, .least = 1},
        .gives = "{used quota: integer, versions: [Version {id content_id name state: string, size "
                 "modified note_count view_count link_count: integer, newer: Newer?, preview: "
                 "Preview?}], "
                 "next: string?}",
        .handle = get_versions,
    },
    {
        .method = "DELETE",
        .path = "/versions/{version}",
        .operation = "deleteVersion",
        .summary = "delete an earlier version, and revoke its links",
        .options = CL_OPTIONS(&version_option),
        .gives = "{id: string}",
        .handle = delete_version,
    },
    {0},
};
