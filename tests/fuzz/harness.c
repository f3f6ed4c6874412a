#include "tests/fuzz/harness.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "importer/import.h"

#define SEPARATOR "\n--next log--\n"

enum { MAX_LOGS = 4, OPEN_FOLDERS = 4 };

/* SQLite is not instrumented, and under ASan its many small blocks would take most of the time.
 * So they come from glibc, each after a word with its size. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)

static void *resize_block(void *block, int size)
{
    int64_t *head =
        __libc_realloc(block ? (int64_t *)block - 1 : NULL, sizeof *head + (size_t)size);
    if (!head)
        return NULL;
    *head = size;
    return head + 1;
}

static void *new_block(int size)
{
    return resize_block(NULL, size);
}

static void free_block(void *block)
{
    __libc_free((int64_t *)block - 1);
}

static int block_size(void *block)
{
    return (int)((int64_t *)block)[-1];
}

static int round_size(int size)
{
    return (size + 7) & ~7;
}

static int start_blocks(void *unused)
{
    (void)unused;
    return SQLITE_OK;
}

__attribute__((constructor)) static void spare_sqlite(void)
{
    sqlite3_mem_methods methods = {new_block,  free_block,   resize_block, block_size,
                                   round_size, start_blocks, NULL,         NULL};
    fuzz_require(!sqlite3_config(SQLITE_CONFIG_MALLOC, &methods), "SQLite's memory", "too late");
}

void fuzz_require(bool holds, const char *what, const char *detail)
{
    if (holds)
        return;
    (void)fprintf(stderr, "failed: %s: %s\n", what, detail);
    abort();
}

char *fuzz_text(const uint8_t *bytes, size_t size)
{
    char *text = strndup((const char *)bytes, size);
    fuzz_require(text, "copying the input", "no memory");
    return text;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    return place->level ? remove(path) : 0;
}

static void write_log(const char *folder, int number, const uint8_t *bytes, size_t size)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/prof_%d.gz", folder, number);
    FILE *file = fopen(path, "wbe");
    bool written = file && fwrite(bytes, 1, size, file) == size;
    written = file && fclose(file) == 0 && written;
    fuzz_require(written, path, "cannot write");
}

static void write_logs(const char *folder, const uint8_t *bytes, size_t size)
{
    const uint8_t *end = bytes + size;
    int number = 0;
    for (; number < MAX_LOGS - 1; number++) {
        const uint8_t *cut = memmem(bytes, (size_t)(end - bytes), SEPARATOR, strlen(SEPARATOR));
        if (!cut)
            break;
        write_log(folder, number, bytes, (size_t)(cut - bytes));
        bytes = cut + strlen(SEPARATOR);
    }
    write_log(folder, number, bytes, (size_t)(end - bytes));
}

/* A folder of the harness's own, so that emptying it harms nothing else. */
static const char *empty_folder(void)
{
    static char folder[PATH_MAX / 2];
    if (!*folder) {
        const char *scratch = getenv("FUZZ_SCRATCH"); // NOLINT(concurrency-mt-unsafe): one thread
        fuzz_require(scratch, "FUZZ_SCRATCH", "not set; use tests/fuzz/run.js");
        (void)snprintf(folder, sizeof folder, "%s/logs-XXXXXX", scratch);
        fuzz_require(mkdtemp(folder), folder, "cannot make it");
    }
    // NOLINTNEXTLINE(concurrency-mt-unsafe): one thread
    int status = nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    fuzz_require(!status, folder, "cannot empty it");
    return folder;
}

cl_profile *fuzz_import(const uint8_t *bytes, size_t size)
{
    const char *folder = empty_folder();
    write_logs(folder, bytes, size);
    cl_error error = {0};
    cl_inputs *inputs;
    if (cl_inputs_find(&folder, 1, &inputs, &error))
        return NULL;

    char output[PATH_MAX];
    (void)snprintf(output, sizeof output, "%s/profile.db", folder);
    int status = cl_import(inputs, output, &(cl_import_options){.jobs = 1}, &error);
    cl_inputs_free(inputs);
    if (status && strstr(error.message, "no real log"))
        return NULL;
    fuzz_require(!status, "damage past a log's start is only a warning", error.message);

    cl_profile *profile;
    status = cl_profile_open(output, CL_CLOCK_ALIGNED, &profile, &error);
    fuzz_require(!status, "opening the profile", error.message);
    return profile;
}
