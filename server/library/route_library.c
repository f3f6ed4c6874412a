/* Changes to a library: uploads, new names and deletions. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "server/api/routes.h"
#include "server/http/body.h"
#include "server/http/json.h"
#include "server/library/library.h"

enum { MAX_NAME = 200, MAX_FILES = 8192, FORM_BUFFER = 64 * 1024 };

typedef struct {
    cl_file_path draft;
    struct MHD_PostProcessor *form; /* NULL if the body is one bare file */
    int file;                       /* the one being written, or -1 */
    int64_t file_size;
    size_t file_count;
    char first_name[MAX_NAME + 1];
    char last_name[MAX_NAME + 1];
} upload;

static int require_library(cl_request *request)
{
    if (request->catalog->library)
        return 0;
    return cl_refuse(request, CL_NOT_FOUND, "this server was not started with --library");
}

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

static int finish_file(cl_request *request, upload *coming)
{
    if (coming->file < 0)
        return 0;
    int result = fsync(coming->file) ? cl_fail_errno(&request->error, "cannot keep the upload") : 0;
    close(coming->file);
    coming->file = -1;
    return result;
}

/* The last part of what the client calls the file, in characters that mean nothing to anybody. */
static void make_file_name(const char *given, char name[MAX_NAME + 1])
{
    const char *slash = strrchr(given, '/');
    const char *last = slash ? slash + 1 : given;
    (void)snprintf(name, MAX_NAME + 1, "%s", *last ? last : "upload");
    for (char *at = name; *at; at++) {
        if (!isalnum((unsigned char)*at) && (at == name || !strchr(".-", *at)))
            *at = '_';
    }
}

static int start_file(cl_request *request, upload *coming, const char *name)
{
    if (finish_file(request, coming))
        return -1;
    if (coming->file_count == MAX_FILES)
        return cl_refuse(request, CL_TOO_LARGE, "an upload may have %d files at most", MAX_FILES);
    if (coming->file_count++ == 0)
        memcpy(coming->first_name, name, strlen(name) + 1);
    memcpy(coming->last_name, name, strlen(name) + 1);
    coming->file_size = 0;
    coming->file = open(cl_file_path_join(coming->draft.text, name).text,
                        O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (coming->file < 0 && errno == EEXIST)
        return cl_refuse(request, CL_BAD_PARAMETER,
                         "two files are named %s: upload one run at a time", name);
    return coming->file < 0 ? cl_fail_errno(&request->error, "cannot keep the upload") : 0;
}

static int write_piece(cl_request *request, upload *coming, const char *piece, size_t size)
{
    if (cl_write_at(coming->file, piece, size, coming->file_size))
        return cl_fail_errno(&request->error, "cannot keep the upload");
    coming->file_size += (int64_t)size;
    return 0;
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
    if (offset == 0) {
        char name[MAX_NAME + 1];
        make_file_name(file_name, name);
        /* A file's first piece may be empty. */
        bool goes_on = coming->file_size == 0 && strcmp(name, coming->last_name) == 0;
        if (!goes_on && start_file(request, coming, name))
            return MHD_NO;
    }
    return write_piece(request, coming, piece, size) ? MHD_NO : MHD_YES;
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
    if (require_library(request) || (name && check_name(request, name)) ||
        check_size(request, cl_body_length(request)))
        return -1;
    if (cl_library_is_busy(request->catalog->library))
        return cl_refuse(request, CL_NOT_READY,
                         "too many uploads wait for their import: try later");
    upload *coming = calloc(1, sizeof *coming);
    if (!coming)
        return cl_fail_memory(&request->error);
    coming->file = -1;
    request->received = coming;
    if (cl_library_draft(request->catalog->library, &coming->draft, &request->error))
        return -1;
    const char *type = cl_request_header(request, MHD_HTTP_HEADER_CONTENT_TYPE);
    if (!type || strncasecmp(type, form_type, strlen(form_type)) != 0)
        return start_file(request, coming, "upload");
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
        return write_piece(request, coming, piece, size);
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
    if (coming->file >= 0)
        close(coming->file);
    if (*coming->draft.text)
        cl_library_discard(coming->draft.text);
    free(coming);
}

static const cl_receiver receiver = {begin_upload, take_upload, end_upload};

static int post_upload(cl_request *request)
{
    upload *coming = request->received;
    if (!close_form(coming))
        return refuse_form(request);
    if (!coming->file_count || !request->input_size)
        return cl_refuse(request, CL_BAD_PARAMETER, "the upload holds no file");
    const char *name = cl_request_text(request, "name");
    cl_library_id id;
    if (finish_file(request, coming) ||
        cl_library_adopt(request->catalog->library, &coming->draft,
                         name ? name : coming->first_name, &id, &request->error))
        return -1;
    return cl_json_answer(request, json_pack("{ss}", "id", id.text));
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
    json_t *input = require_library(request) ? NULL : cl_json_input(request);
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

static int delete_entry(cl_request *request)
{
    if (require_library(request))
        return -1;
    return answer_change(request,
                         cl_library_delete(request->catalog->library,
                                           cl_request_text(request, "entry"), &request->error));
}

static const cl_option name_option = {
    .key = "name", .type = CL_OPTION_TEXT, .help = "what to call it"};
static const cl_option entry_option = {
    .key = "entry", .type = CL_OPTION_TEXT, .help = "a profile's id"};

const cl_route cl_library_routes[] = {
    {
        .method = "POST",
        .path = "/library",
        .operation = "upload",
        .summary = "upload a profile or a log as the body, or a run's logs as multipart/form-data",
        .options = CL_OPTIONS(&name_option),
        .gives = "{id: string}",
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
