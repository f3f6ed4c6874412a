#include "importer/nsight/report.h"

#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/vec.h"

/* The length of the path without a report's ending. */
static size_t stem_length(const char *path)
{
    static const char *const endings[] = {".nsys-rep", ".qdrep"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < CL_COUNT(endings); i++) {
        if (strcmp(dot, endings[i]) == 0)
            return (size_t)(dot - path);
    }
    return strlen(path);
}

bool nsight_is_report(const char *path, const uint8_t *bytes, size_t size)
{
    static const char magic[] = "NVIDIA Tegra Profiler Report";
    return path[stem_length(path)] ||
           (size >= strlen(magic) && memcmp(bytes, magic, strlen(magic)) == 0);
}

bool nsight_report_is_exported(const char *path)
{
    static const char *const endings[] = {".sqlite", ".sqlite.gz", ".sqlite.zst"};
    cl_buffer name = {0};
    bool exists = false;
    for (size_t i = 0; i < CL_COUNT(endings) && !exists; i++) {
        name.size = 0;
        cl_buffer_printf(&name, "%.*s%s", (int)stem_length(path), path, endings[i]);
        exists = cl_buffer_text(&name) && access(cl_buffer_text(&name), F_OK) == 0;
    }
    cl_buffer_free(&name);
    return exists;
}

/* The command will be pasted into a shell, where a name must stay one word and do nothing. */
static void add_word(cl_buffer *out, const char *path, size_t length, const char *ending)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/";
    const char *quote = strspn(path, plain) < length ? "'" : "";
    cl_buffer_printf(out, " %s%s", quote, *path == '-' ? "./" : "");
    cl_text_add_in_quotes(out, path, length);
    cl_buffer_printf(out, "%s%s", ending, quote);
}

void nsight_advise_export(const char *path, cl_error *error)
{
    cl_buffer words = {0};
    add_word(&words, path, stem_length(path), ".sqlite");
    add_word(&words, path, strlen(path), "");
    if (cl_buffer_text(&words))
        cl_error_set(error,
                     "a report of Nsight Systems must be exported first; run `nsys export --type "
                     "sqlite --output%s` for each, and give the .sqlite files",
                     cl_buffer_text(&words));
    else
        cl_error_set_memory(error);
    cl_buffer_free(&words);
}
