#include "server/library/upload_tree.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "server/library/library.h"

enum { MAX_FILES = 8192, MAX_FOLDERS = 8192, MAX_PATH = 1024, MAX_DEPTH = 32, DELETE = 0x7f };

static int add_folder(cl_upload_tree *tree, const char *path, cl_error *error)
{
    if (cl_intern_find(&tree->folders, path, strlen(path)))
        return 0;
    if (cl_intern_count(&tree->folders) > MAX_FOLDERS)
        return cl_fail_as(error, CL_TOO_LARGE, "an upload may have %d folders at most",
                          MAX_FOLDERS);
    if (mkdir(path, S_IRWXU) == 0)
        return cl_intern_add_text(&tree->folders, path) ? 0 : cl_fail_memory(error);
    if (errno == EEXIST)
        return cl_fail_as(error, CL_BAD_PARAMETER, "%s lies in what is a file", tree->last.text);
    return cl_fail_errno(error, "cannot keep the upload");
}

int cl_upload_tree_open(cl_upload_tree *tree, const char *draft, cl_error *error)
{
    tree->root = cl_file_path_join(draft, CL_UPLOADED_FILES);
    return add_folder(tree, tree->root.text, error);
}

/* A dot at the start would hide the file from the search, or make its name "..". */
static size_t copy_part(char *to, const char *part, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        unsigned char letter = (unsigned char)part[i];
        bool is_odd = letter < ' ' || letter == DELETE || (i == 0 && letter == '.');
        to[i] = (char)(is_odd ? '_' : letter);
    }
    return length;
}

/* Folders named "", "." or ".." are left out. */
static int make_safe(const char *given, cl_file_path *safe, cl_error *error)
{
    static const char unnamed[] = "upload";
    bool fits = strlen(given) <= MAX_PATH;
    size_t used = 0;
    int depth = 0;
    for (const char *part = given; fits;) {
        size_t length = strcspn(part, "/");
        fits = length <= NAME_MAX && depth <= MAX_DEPTH;
        if (fits && !part[length]) {
            const char *name = length ? part : unnamed;
            used += copy_part(safe->text + used, name, strlen(name));
            safe->text[used] = '\0';
            return 0;
        }
        if (length > 2 || strspn(part, ".") < length) {
            used += copy_part(safe->text + used, part, length);
            safe->text[used++] = '/';
            depth++;
        }
        part += length + 1;
    }
    return cl_fail_as(error, CL_BAD_PARAMETER,
                      "a file's path may have %d bytes, %d folders, and %d bytes in one name",
                      MAX_PATH, MAX_DEPTH, NAME_MAX);
}

static int finish_file(cl_upload_tree *tree, cl_error *error)
{
    if (!tree->is_writing)
        return 0;
    int result = fsync(tree->file) ? cl_fail_errno(error, "cannot keep the upload") : 0;
    close(tree->file);
    tree->is_writing = false;
    return result;
}

static int create_last(cl_upload_tree *tree, cl_error *error)
{
    cl_file_path path = cl_file_path_join(tree->root.text, tree->last.text);
    if (!*path.text)
        return cl_fail_as(error, CL_BAD_PARAMETER, "the path %s is too long", tree->last.text);
    for (char *at = path.text + strlen(tree->root.text); (at = strchr(at + 1, '/')); *at = '/') {
        *at = '\0';
        if (add_folder(tree, path.text, error))
            return -1;
    }
    tree->file = open(path.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    tree->is_writing = tree->file >= 0;
    if (tree->file < 0 && errno == EEXIST)
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "two files are named %s: put their folders before their names",
                          tree->last.text);
    return tree->file < 0 ? cl_fail_errno(error, "cannot keep the upload") : 0;
}

int cl_upload_tree_start(cl_upload_tree *tree, const char *given, cl_error *error)
{
    cl_file_path safe;
    if (make_safe(given, &safe, error))
        return -1;
    if (tree->is_writing && tree->file_size == 0 && strcmp(safe.text, tree->last.text) == 0)
        return 0;
    if (finish_file(tree, error))
        return -1;
    if (tree->file_count++ == MAX_FILES)
        return cl_fail_as(error, CL_TOO_LARGE,
                          "an upload may have %d files at most: send a zip or tar of them",
                          MAX_FILES);
    tree->last = safe;
    tree->file_size = 0;
    return create_last(tree, error);
}

int cl_upload_tree_write(cl_upload_tree *tree, const char *piece, size_t size, cl_error *error)
{
    if (!tree->is_writing)
        return cl_fail_as(error, CL_BAD_PARAMETER, "the body is not a whole multipart form");
    if (cl_write_at(tree->file, piece, size, tree->file_size))
        return cl_fail_errno(error, "cannot keep the upload");
    tree->file_size += (int64_t)size;
    return 0;
}

int cl_upload_tree_finish(cl_upload_tree *tree, cl_error *error)
{
    if (finish_file(tree, error))
        return -1;
    for (uint32_t i = 1; i <= cl_intern_count(&tree->folders); i++)
        cl_library_sync_folder(cl_intern_get(&tree->folders, i));
    return 0;
}

void cl_upload_tree_close(cl_upload_tree *tree)
{
    if (tree->is_writing)
        close(tree->file);
    tree->is_writing = false;
    cl_intern_free(&tree->folders);
}
