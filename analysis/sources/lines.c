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

/* `list` has a space before and after each word. */
static bool is_among(piece word, const char *list)
{
    for (const char *at = list + 1; *at; at = strchr(at, ' ') + 1) {
        if (strncmp(at, word.start, word.size) == 0 && at[word.size] == ' ')
            return true;
    }
    return false;
}

/* Python's own modules whose names users also give to theirs. Each has its public functions. */
static const struct {
    const char *module;
    const char *functions;
} common_names[] = {
    {" queue ", " empty full get get_nowait join put put_nowait qsize shutdown task_done "},
    {" types ", " coroutine get_original_bases new_class prepare_class resolve_bases wrapped "},
    {" signal ", " getsignal pthread_sigmask signal sigpending sigwait valid_signals "},
    {" copy ", " copy deepcopy replace "},
    {" random ", " betavariate binomialvariate choice choices expovariate gammavariate gauss"
                 " getrandbits getstate lognormvariate normalvariate paretovariate randbytes"
                 " randint random randrange sample seed setstate shuffle triangular uniform"
                 " vonmisesvariate weibullvariate "},
};

static bool is_library_module(piece module, piece function)
{
    for (size_t i = 0; i < CL_COUNT(common_names); i++) {
        if (is_among(module, common_names[i].module))
            return (function.size && function.start[0] == '_') ||
                   is_among(function, " <genexpr> <listcomp> <lambda> ") ||
                   is_among(function, common_names[i].functions);
    }
    return is_among(module,
                    " typing_extensions _collections_abc _weakrefset abc argparse ast bisect codecs"
                    " contextlib contextvars copyreg dataclasses datetime dis enum fnmatch"
                    " functools genericpath glob gzip heapq inspect linecache os pathlib pickle"
                    " posixpath re runpy selectors shutil socket subprocess tempfile threading"
                    " tokenize traceback typing uuid warnings weakref ");
}

/* `module` is the first part of the path below the package, without its suffix. */
static bool is_library_package(piece package, piece module)
{
    if (is_among(package, " logging "))
        return is_among(module, " __init__ config handlers ");
    if (is_among(package, " json "))
        return is_among(module, " __init__ decoder encoder scanner ");
    if (is_among(package, " collections "))
        return is_among(module, " __init__ abc ");
    return is_among(package, " torch torchvision torchaudio functorch triton numpy asyncio"
                             " concurrent ctypes encodings importlib multiprocessing pathlib re"
                             " unittest ");
}

/* Up to the first separator or dot. */
static piece first_name(piece path)
{
    piece name = {path.start, 0};
    while (name.size < path.size && !strchr("/\\.", path.start[name.size]))
        name.size++;
    return name;
}

static bool is_library(piece file, piece function)
{
    if (file.start[0] == '<')
        return !holds(file, "<ipython-input");
    if (holds(file, "site-packages") || holds(file, "dist-packages") ||
        holds(file, "/lib/python") || holds(file, "/lib64/python") ||
        holds(file, "/torchinductor_"))
        return true;
    if (!holds(file, ".py"))
        return false;
    /* Profilers cut the import path off a file's name, so a library is known by what is left. */
    piece top = first_name(file);
    if (!is_separator(file.start[top.size]))
        return is_library_module(top, function);
    piece below = {file.start + top.size + 1, file.size - top.size - 1};
    return is_library_package(top, first_name(below));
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
static bool split_file_first(piece name, piece *file, piece *number, piece *function)
{
    const char *close = memmem(name.start, name.size, "): ", 3);
    if (!close)
        return false;
    *file = (piece){name.start, (size_t)(close - name.start)};
    *function = (piece){close + 3, name.size - file->size - 3};
    *number = take_number(file);
    return number->size && take_last(file, '(') && file->size &&
           (file->start[0] == '<' || has_source_suffix(*file));
}

/* "FUNCTION (FILE:LINE)", or "FILE:LINE" alone. */
static bool split_file_last(piece name, piece *file, piece *number, piece *function)
{
    *file = name;
    *function = (piece){name.start, 0};
    if (take_last(file, ')')) {
        const char *open = memmem(file->start, file->size, " (", 2);
        if (!open)
            return false;
        function->size = (size_t)(open - name.start);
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
    piece file, number, function;
    if (!split_file_first(whole, &file, &number, &function) &&
        !split_file_last(whole, &file, &number, &function))
        return false;
    if (is_library(file, function))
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
