#include "analysis/sources/lines.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/vec.h"

/* A piece of a text. It does not end with a NUL. */
typedef struct {
    const char *start;
    size_t size;
} piece;

static bool is_separator(char letter)
{
    return letter == '/' || letter == '\\';
}

bool cl_line_matches(const char *line, const char *wanted, size_t wanted_size)
{
    size_t size = strlen(line);
    if (!wanted_size || wanted_size > size)
        return false;
    const char *tail = line + size - wanted_size;
    return memcmp(tail, wanted, wanted_size) == 0 &&
           (tail == line || is_separator(tail[-1]) || is_separator(*tail));
}

/* The file's name without its folders. `number` gets the line's number, or 0. */
static piece short_file_of(const char *line, uint32_t *number)
{
    const char *colon = strrchr(line, ':');
    bool has_number = colon && isdigit((unsigned char)colon[1]);
    *number = has_number ? (uint32_t)strtoul(colon + 1, NULL, 10) : 0;
    const char *end = has_number ? colon : line + strlen(line);
    const char *start = end;
    while (start > line && !is_separator(start[-1]))
        start--;
    return (piece){start, (size_t)(end - start)};
}

/* The likeness of the files' names counts first, and then the distance between the numbers. */
static uint64_t distance(const char *line, const char *wanted)
{
    uint32_t number, wanted_number;
    piece file = short_file_of(line, &number);
    piece wanted_file = short_file_of(wanted, &wanted_number);
    size_t shared = 0;
    while (shared < CL_MIN(file.size, wanted_file.size) &&
           file.start[shared] == wanted_file.start[shared])
        shared++;
    uint64_t unlike = 2 * (wanted_file.size - shared) + (file.size != shared);
    return unlike << 32 | (CL_MAX(number, wanted_number) - CL_MIN(number, wanted_number));
}

int cl_refuse_line(const cl_intern *texts, const cl_map *lines, const char *wanted, cl_error *error)
{
    const char *nearest = NULL;
    for (uint32_t number = 1; number <= cl_intern_count(texts); number++) {
        const char *line = cl_intern_get(texts, number);
        if (cl_map_get(lines, number) &&
            (!nearest || distance(line, wanted) < distance(nearest, wanted)))
            nearest = line;
    }
    if (!nearest)
        return cl_fail_as(error, CL_BAD_PARAMETER, "\"source:%s\": the logs give no source lines",
                          wanted);
    return cl_fail_as(error, CL_BAD_PARAMETER,
                      "nothing in the run comes from \"%s\"; did you mean \"source:%s\"?", wanted,
                      nearest);
}

static bool holds(piece text, const char *part)
{
    return memmem(text.start, text.size, part, strlen(part)) != NULL;
}

/* Profilers cut the import path off a file's name, so a library is known by what is left. */
static bool is_library_module(piece module)
{
    static const char known[] =
        " torch torchvision torchaudio functorch triton numpy typing_extensions"
        " _collections_abc _weakrefset abc argparse ast asyncio bisect codecs collections"
        " concurrent contextlib contextvars copy copyreg ctypes dataclasses datetime dis encodings"
        " enum fnmatch functools genericpath glob gzip heapq importlib inspect json linecache"
        " logging multiprocessing os pathlib pickle posixpath queue random re runpy selectors"
        " shutil signal socket subprocess tempfile threading tokenize traceback types typing"
        " unittest uuid warnings weakref ";
    for (const char *word = known + 1; *word; word = strchr(word, ' ') + 1) {
        if (strncmp(word, module.start, module.size) == 0 && word[module.size] == ' ')
            return true;
    }
    return false;
}

static bool is_library(piece file)
{
    if (file.start[0] == '<')
        return !holds(file, "<ipython-input");
    if (holds(file, "site-packages") || holds(file, "dist-packages") ||
        holds(file, "/lib/python") || holds(file, "/lib64/python") ||
        holds(file, "/torchinductor_"))
        return true;
    piece module = {file.start, 0};
    while (module.size < file.size && !strchr("/\\. ", file.start[module.size]))
        module.size++;
    return holds(file, ".py") && is_library_module(module);
}

/* Takes the digits off the end of a text. */
static piece take_number(piece *text)
{
    size_t size = text->size;
    while (text->size && isdigit((unsigned char)text->start[text->size - 1]))
        text->size--;
    return (piece){text->start + text->size, size - text->size};
}

static bool take_last(piece *text, char letter)
{
    bool has = text->size && text->start[text->size - 1] == letter;
    text->size -= has;
    return has;
}

/* Whether it ends like a file's name, and not like "host.example.org" or "10.0.0.1". */
static bool has_source_suffix(piece file)
{
    static const char *const suffixes[] = {".py", ".rg",  ".c", ".cc",  ".cpp", ".cxx", ".cu",
                                           ".h",  ".hpp", ".f", ".f90", ".jl",  ".js",  ".rs"};
    for (size_t i = 0; i < CL_COUNT(suffixes); i++) {
        size_t size = strlen(suffixes[i]);
        if (file.size > size && strncasecmp(file.start + file.size - size, suffixes[i], size) == 0)
            return true;
    }
    return false;
}

/* "FILE(LINE): FUNCTION" */
static bool split_file_first(piece name, piece *file, piece *number)
{
    const char *close = memmem(name.start, name.size, "): ", 3);
    if (!close)
        return false;
    *file = (piece){name.start, (size_t)(close - name.start)};
    *number = take_number(file);
    return number->size && take_last(file, '(') && file->size &&
           (file->start[0] == '<' || has_source_suffix(*file));
}

/* "FUNCTION (FILE:LINE)", or "FILE:LINE" alone. */
static bool split_file_last(piece name, piece *file, piece *number)
{
    *file = name;
    if (take_last(file, ')')) {
        const char *open = memmem(file->start, file->size, " (", 2);
        if (!open)
            return false;
        *file = (piece){open + 2, file->size - (size_t)(open + 2 - file->start)};
    } else if (holds(name, " ")) {
        return false;
    }
    *number = take_number(file);
    return number->size && take_last(file, ':') && has_source_suffix(*file);
}

bool cl_line_of_frame(cl_buffer *out, const char *name, size_t size)
{
    piece whole = {name, size};
    piece file, number;
    if (!split_file_first(whole, &file, &number) && !split_file_last(whole, &file, &number))
        return false;
    if (is_library(file))
        return false;
    cl_buffer_add(out, file.start, file.size);
    cl_buffer_add_text(out, ":");
    cl_buffer_add(out, number.start, number.size);
    return true;
}

bool cl_line_of_stack(cl_buffer *out, const char *stack)
{
    while (*stack) {
        size_t size = strcspn(stack, ";");
        if (cl_line_of_frame(out, stack, size))
            return true;
        stack += size + (stack[size] == ';');
    }
    return false;
}

bool cl_name_is_module(const char *name)
{
    static const char prefix[] = "nn.Module: ";
    return strncmp(name, prefix, sizeof prefix - 1) == 0;
}
