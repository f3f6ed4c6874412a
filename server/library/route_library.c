/* Changes to a library: uploads, new names, other groupings and deletions. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "server/api/routes.h"
#include "server/http/body.h"
#include "server/http/json.h"
#include "server/library/library.h"
#include "server/library/upload_tree.h"

enum { MAX_NAME = 200, FORM_BUFFER = 64 * 1024 };

typedef struct {
    cl_upload whole;
    cl_upload_tree tree;
    struct MHD_PostProcessor *form; /* NULL if the body is one bare file */
} upload;

static const cl_option name_option = {
    .key = "name",
    .type = CL_OPTION_TEXT,
    .help = "what to call it (default: after its file or folder)",
};
static const cl_option grouping_option = {
    .key = "grouping",
    .type = CL_OPTION_CHOICE,
    .value = CL_LIBRARY_GROUPINGS,
    .help = "tell its runs apart by content, make one run of all its logs, or one of each "
            "(default: auto)",
};
static const cl_option entry_option = {
    .key = "entry", .type = CL_OPTION_TEXT, .help = "a profile's id"};

static int check_name(cl_request *request, const char *name)
{
    bool is_sound = name && name[strspn(name, " ")] && strlen(name) <= MAX_NAME;
    for (const char *at = name; is_sound && *at; at++)
        is_sound = !iscntrl((unsigned char)*at);
    if (is_sound)
        return 0;
    return cl_refuse(request, CL_BAD_PARAMETER, "'name' must be one line of 1 to %d bytes",
                     MAX_NAME);
}

static int check_size(cl_request *request, int64_t size)
{
    int64_t limit = cl_library_upload_limit(request->catalog->library);
    if (size <= limit)
        return 0;
    return cl_refuse(request, CL_TOO_LARGE, "an upload may have %lld bytes at most (--max-upload)",
                     (long long)limit);
}

static enum MHD_Result take_form_piece(void *context, enum MHD_ValueKind kind, const char *key,
                                       const char *file_name, const char *type,
                                       const char *encoding, const char *piece, uint64_t offset,
                                       size_t size)
{
    (void)kind;
    (void)key;
    (void)type;
    (void)encoding;
    cl_request *request = context;
    upload *coming = request->received;
    if (!file_name)
        return MHD_YES;
    if (offset == 0 && cl_upload_tree_start(&coming->tree, file_name, &request->error))
        return MHD_NO;
    return cl_upload_tree_write(&coming->tree, piece, size, &request->error) ? MHD_NO : MHD_YES;
}

static int refuse_form(cl_request *request)
{
    if (*request->error.message)
        return -1;
    return cl_refuse(request, CL_BAD_PARAMETER, "the body is not a whole multipart form");
}

static int begin_upload(cl_request *request)
{
    static const char form_type[] = "multipart/form-data";
    const char *name = cl_request_text(request, "name");
    if (cl_request_require_library(request) || (name && check_name(request, name)) ||
        check_size(request, cl_body_length(request)))
        return -1;
    if (cl_library_is_busy(request->catalog->library))
        return cl_refuse(request, CL_NOT_READY,
                         "too many uploads wait for their import: try later");
    upload *coming = calloc(1, sizeof *coming);
    if (!coming)
        return cl_fail_memory(&request->error);
    request->received = coming;
    coming->whole.name = name;
    coming->whole.grouping = (cl_library_grouping)cl_option_number(
        &request->arguments, &grouping_option, CL_LIBRARY_AUTO);
    if (cl_library_draft(request->catalog->library, &coming->whole.draft, &request->error) ||
        cl_upload_tree_open(&coming->tree, coming->whole.draft.text, &request->error))
        return -1;
    const char *type = cl_request_header(request, MHD_HTTP_HEADER_CONTENT_TYPE);
    if (!type || strncasecmp(type, form_type, strlen(form_type)) != 0)
        return cl_upload_tree_start(&coming->tree, "upload", &request->error);
    coming->form =
        MHD_create_post_processor(request->connection, FORM_BUFFER, take_form_piece, request);
    return coming->form ? 0 : refuse_form(request);
}

static int take_upload(cl_request *request, const char *piece, size_t size)
{
    upload *coming = request->received;
    if (check_size(request, request->input_size))
        return -1;
    if (!coming->form)
        return cl_upload_tree_write(&coming->tree, piece, size, &request->error);
    return MHD_post_process(coming->form, piece, size) == MHD_YES ? 0 : refuse_form(request);
}

/* Returns whether the form, if there is one, came to its proper end. */
static bool close_form(upload *coming)
{
    bool is_whole = !coming->form || MHD_destroy_post_processor(coming->form) == MHD_YES;
    coming->form = NULL;
    return is_whole;
}

static void end_upload(cl_request *request)
{
    upload *coming = request->received;
    if (!coming)
        return;
    close_form(coming);
    cl_upload_tree_close(&coming->tree);
    if (*coming->whole.draft.text)
        cl_library_discard(coming->whole.draft.text);
    free(coming);
}

static const cl_receiver receiver = {begin_upload, take_upload, end_upload};

static int answer_ids(cl_request *request, const cl_library_ids *ids)
{
    json_t *list = json_array();
    for (size_t i = 0; i < ids->count; i++)
        list = cl_json_append(list, json_string(ids->items[i].text));
    return cl_json_answer(request, json_pack("{ss so}", "id", ids->items[0].text, "ids", list));
}

static int post_upload(cl_request *request)
{
    upload *coming = request->received;
    if (!close_form(coming))
        return refuse_form(request);
    if (!coming->tree.file_count || !request->input_size)
        return cl_refuse(request, CL_BAD_PARAMETER, "the upload holds no file");
    cl_library_ids ids = {0};
    bool failed =
        cl_upload_tree_finish(&coming->tree, &request->error) ||
        cl_library_adopt(request->catalog->library, &coming->whole, &ids, &request->error) ||
        answer_ids(request, &ids);
    cl_vec_free(&ids);
    return failed ? -1 : 0;
}

static int answer_change(cl_request *request, int found)
{
    const char *id = cl_request_text(request, "entry");
    if (found == 0)
        return cl_refuse(request, CL_NOT_FOUND, "there is no profile '%s'", id);
    return found < 0 ? -1 : cl_json_answer(request, json_pack("{ss}", "id", id));
}

static int patch_entry(cl_request *request)
{
    json_t *input = cl_request_require_library(request) ? NULL : cl_json_input(request);
    if (!input)
        return -1;
    const char *name = json_string_value(json_object_get(input, "name"));
    int found = check_name(request, name)
                    ? -1
                    : cl_library_rename(request->catalog->library,
                                        cl_request_text(request, "entry"), name, &request->error);
    json_decref(input);
    return answer_change(request, found);
}

static int read_grouping(cl_request *request, const json_t *input, cl_library_grouping *grouping)
{
    const char *name = json_string_value(json_object_get(input, "grouping"));
    for (*grouping = CL_LIBRARY_AUTO; name && *grouping <= CL_LIBRARY_SEPARATE; ++*grouping) {
        if (strcmp(name, cl_library_grouping_name(*grouping)) == 0)
            return 0;
    }
    return cl_refuse(request, CL_BAD_PARAMETER, "'grouping' must be one of " CL_LIBRARY_GROUPINGS);
}

static int post_grouping(cl_request *request)
{
    json_t *input = cl_request_require_library(request) ? NULL : cl_json_input(request);
    if (!input)
        return -1;
    cl_library_grouping grouping;
    int found =
        read_grouping(request, input, &grouping)
            ? -1
            : cl_library_regroup(request->catalog->library, cl_request_text(request, "entry"),
                                 grouping, &request->error);
    json_decref(input);
    return answer_change(request, found);
}

static int delete_entry(cl_request *request)
{
    if (cl_request_require_library(request))
        return -1;
    return answer_change(request,
                         cl_library_delete(request->catalog->library,
                                           cl_request_text(request, "entry"), &request->error));
}

const cl_route cl_library_routes[] = {
    {
        .method = "POST",
        .path = "/library",
        .operation = "upload",
        .summary = "upload one file as the body, or several as multipart/form-data",
        .notes = "A file's name may be a relative path, which keeps a folder's tree. `ids` has an "
                 "entry for each run, profile and unreadable input, and `id` is the first of them.",
        .options = CL_OPTIONS(&name_option, &grouping_option),
        .gives = "{id: string, ids: [string]}",
        .creates = true,
        .handle = post_upload,
        .receiver = &receiver,
    },
    {
        .method = "PATCH",
        .path = "/library/{entry}",
        .operation = "renameEntry",
        .summary = "rename a profile of the library",
        .options = CL_OPTIONS(&entry_option),
        .takes = "{name: string}",
        .gives = "{id: string}",
        .handle = patch_entry,
    },
    {
        .method = "POST",
        .path = "/library/{entry}/grouping",
        .operation = "regroupEntry",
        .summary = "join or split the runs in an entry's folder",
        .notes = "`grouping` is `one`, `separate`, or `auto` to undo either. The entry must have a "
                 "`grouping.other`. Other entries take its place.",
        .options = CL_OPTIONS(&entry_option),
        .takes = "{grouping: string}",
        .gives = "{id: string}",
        .handle = post_grouping,
    },
    {
        .method = "DELETE",
        .path = "/library/{entry}",
        .operation = "deleteEntry",
        .summary = "take a profile out of the library",
        .options = CL_OPTIONS(&entry_option),
        .gives = "{id: string}",
        .handle = delete_entry,
    },
    {0},
};
