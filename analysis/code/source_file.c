#include "analysis/code/source_file.h"

#include <assert.h>
#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parse.h"

enum { MOST_BYTES = 2 << 20, MOST_LINES = 50000 };

static const char too_large[] = "is too large to show: the limit is 2 MiB and 50,000 lines";
static const char unreadable[] = "cannot be read";

/* Takes ":NUMBER" off the end of a place. False if it does not end so. */
static bool take_number(const char *source, cl_source_place *place)
{
    size_t digits = place->file_length;
    while (digits && source[digits - 1] >= '0' && source[digits - 1] <= '9')
        digits--;
    const char *at = source + digits;
    int64_t number;
    if (digits < 2 || source[digits - 1] != ':' || digits == place->file_length ||
        !cl_scan_integer(&at, &number) || number > INT32_MAX)
        return false;
    *place = (cl_source_place){digits - 1, number};
    return true;
}

cl_source_place cl_source_place_of(const char *source)
{
    cl_source_place place = {.file_length = strlen(source)};
    /* Of two numbers, the last is a column. */
    if (take_number(source, &place))
        take_number(source, &place);
    return place;
}

int cl_source_root_find(const char *given, cl_file_path *root, cl_error *error)
{
    struct stat status;
    if (!realpath(given, root->text) || stat(root->text, &status))
        return cl_fail_errno(error, "--source-root %s", given);
    return S_ISDIR(status.st_mode) ? 0 : cl_fail(error, "--source-root %s: not a folder", given);
}

/* The part of a resolved path that follows the root, or NULL if it is not under that. */
static char *part_under(const char *root, char *resolved)
{
    size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    bool is_under = strncmp(resolved, root, length) == 0 && resolved[length] == '/';
    return is_under ? resolved + length + 1 : NULL;
}

/* The path had no symbolic link when it was resolved. One that has appeared since is not followed.
 * This cuts the path into its parts. */
static int open_under(const char *root, char *path)
{
    int fd = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (char *part; fd >= 0 && (part = strsep(&path, "/"));) {
        int folder = fd;
        int kind = path ? O_DIRECTORY : O_NONBLOCK | O_NOCTTY;
        fd = openat(folder, part, O_RDONLY | O_NOFOLLOW | O_CLOEXEC | kind);
        close(folder);
    }
    return fd;
}

/* The longest tail that is worth trying: it is relative, and has no "..". */
static const char *first_tail(const char *logged)
{
    const char *tail = logged;
    for (const char *part = logged; *part;) {
        size_t length = strcspn(part, "/");
        const char *next = part + length + (part[length] == '/');
        if (length == 2 && strncmp(part, "..", length) == 0)
            tail = next;
        part = next;
    }
    return tail + strspn(tail, "/");
}

/* The compiler's and the system's own files, of which the user's folder holds no copy. Not all of
 * /usr and /opt is such: programs are often built in /usr/src/app or /opt/app. */
static bool is_in_system_folder(const char *logged)
{
    static const char *const folders[] = {
        "/usr/include/",  "/usr/lib",        "/usr/bin/",   "/usr/share/",    "/usr/local/include/",
        "/usr/local/lib", "/usr/local/cuda", "/lib/",       "/lib64/",        "/nix/store/",
        "/opt/conda/",    "/opt/cray/",      "/opt/intel/", "/opt/homebrew/", "/opt/nvidia/",
        "/opt/rh/",       "/opt/rocm",
    };
    for (size_t i = 0; i < CL_COUNT(folders); i++) {
        if (strncmp(logged, folders[i], strlen(folders[i])) == 0)
            return true;
    }
    return false;
}

/* A library's "torch/utils.py" is not the user's own "utils.py". So no tail may start after the
 * place that this gives. */
static const char *last_tail(const char *logged)
{
    static const char mark[] = "-packages/";
    const char *found = strstr(logged, mark);
    if (found)
        return found + strlen(mark);
    return is_in_system_folder(logged) || strstr(logged, "/lib/python") ? logged
                                                                        : logged + strlen(logged);
}

/* The file under the root that a log's path leads to. */
typedef struct {
    cl_file_path resolved;
    char *inside;     /* the part of `resolved` after the root; NULL if there is no such file */
    const char *tail; /* the part of the log's path that led there */
    bool is_guess;    /* folders were dropped, so it may be another file of the same name */
} finding;

static void find_file(const char *root, const char *logged, finding *found)
{
    *found = (finding){0};
    if (strlen(logged) >= sizeof found->resolved.text)
        return;
    char *resolved = found->resolved.text;
    const char *first = first_tail(logged);
    const char *last = last_tail(logged);
    for (const char *tail = first; *tail;) {
        struct stat status;
        bool exists = realpath(cl_file_path_join(root, tail).text, resolved) != NULL;
        char *inside = exists ? part_under(root, resolved) : NULL;
        bool is_guess = inside && tail != first && strcmp(resolved, logged) != 0;
        if (inside && (!is_guess || tail <= last) && stat(resolved, &status) == 0 &&
            S_ISREG(status.st_mode)) {
            found->inside = inside;
            found->tail = tail;
            found->is_guess = is_guess;
            return;
        }
        tail += strcspn(tail, "/");
        tail += strspn(tail, "/");
    }
}

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Whether another of the log's files leads to the same one, and fits it at least as well. */
static bool has_rival(const char *root, const char *logged, const cl_intern *all_logged,
                      const finding *found)
{
    for (uint32_t number = 1; number <= cl_intern_count(all_logged); number++) {
        const char *other = cl_intern_get(all_logged, number);
        if (strcmp(other, logged) == 0 || strcmp(last_part(other), last_part(logged)) != 0)
            continue;
        finding rival;
        find_file(root, other, &rival);
        if (rival.inside && strcmp(rival.inside, found->inside) == 0 &&
            strlen(rival.tail) >= strlen(found->tail))
            return true;
    }
    return false;
}

static bool is_program_text(const char *path)
{
    static const char *const suffixes[] = {
        "c",   "c++", "cc",  "chpl",  "cjs",   "cl",  "cpp", "cppm", "cs",   "cu",  "cuh",
        "cxx", "f",   "f03", "f08",   "f77",   "f90", "f95", "for",  "fpp",  "ftn", "go",
        "h",   "h++", "hh",  "hip",   "hpp",   "hxx", "inl", "ipp",  "java", "jl",  "js",
        "jsx", "kt",  "lua", "m",     "mjs",   "mm",  "pxd", "py",   "pyx",  "r",   "rb",
        "rg",  "rs",  "s",   "scala", "swift", "t",   "tcc", "tpp",  "ts",   "tsx", "zig",
    };
    const char *dot = strrchr(last_part(path), '.');
    for (size_t i = 0; dot && i < CL_COUNT(suffixes); i++) {
        if (strcasecmp(dot + 1, suffixes[i]) == 0)
            return true;
    }
    return false;
}

/* Why the file must not be shown, or NULL. A log can name any file, and a project's folder holds
 * secrets as well as code. The resolved path is judged, so a symbolic link changes nothing. */
static const char *refusal(const char *root, const char *logged, const cl_intern *all_logged,
                           const finding *found)
{
    if (!found->inside)
        return "is not under the source root";
    if (found->inside[0] == '.' || strstr(found->inside, "/."))
        return "is hidden, or in a hidden folder, and so is not shown";
    if (!is_program_text(found->inside))
        return "is not named like a source file, and so is not shown";
    if (found->is_guess && has_rival(root, logged, all_logged, found))
        return "cannot be told from another file of that name in the log";
    return NULL;
}

/* These two give the file's problem, or NULL. A lack of memory is left in its text. */
static const char *read_text(int fd, cl_buffer *text)
{
    struct stat status;
    if (fstat(fd, &status) || !S_ISREG(status.st_mode))
        return unreadable;
    if (status.st_size > MOST_BYTES)
        return too_large;
    size_t size = (size_t)status.st_size;
    uint8_t *room = cl_buffer_room(text, size + 1);
    if (!room || cl_read_at(fd, room, size, 0))
        return unreadable;
    text->size = size;
    return memchr(room, '\0', size) ? "is not a text file" : NULL;
}

static const char *split_lines(cl_source_file *file)
{
    char *rest = cl_buffer_text(&file->text) ? (char *)file->text.bytes : NULL;
    while (rest && *rest) {
        if (file->lines.count == MOST_LINES)
            return too_large;
        char *line = strsep(&rest, "\n");
        size_t length = strlen(line);
        if (length && line[length - 1] == '\r')
            line[length - 1] = '\0';
        file->text.failed |= cl_vec_push(&file->lines, line) != 0;
    }
    return NULL;
}

int cl_source_file_read(const char *root, const char *logged, const cl_intern *all_logged,
                        cl_source_file *file, cl_error *error)
{
    assert(root[0] == '/');
    finding found;
    find_file(root, logged, &found);
    *file = (cl_source_file){.problem = refusal(root, logged, all_logged, &found)};
    if (file->problem)
        return 0;
    file->path = found.tail;
    int fd = open_under(root, found.inside);
    file->problem = fd < 0 ? unreadable : read_text(fd, &file->text);
    if (fd >= 0)
        close(fd);
    if (!file->problem)
        file->problem = split_lines(file);
    if (file->problem)
        file->lines.count = 0;
    return file->text.failed ? cl_fail_memory(error) : 0;
}

void cl_source_file_free(cl_source_file *file)
{
    cl_buffer_free(&file->text);
    cl_vec_free(&file->lines);
}
