#include "tests/fuzz/harness.h"

#include <limits.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "importer/inputs.h"
#include "importer/runs/runs.h"

#define SEPARATOR "\n--next log--\n"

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

size_t fuzz_pick(unsigned *seed, size_t limit)
{
    return (size_t)rand_r(seed) % limit;
}

/* The harness makes a folder of its own, so that emptying it harms nothing else. */
static char folder[PATH_MAX / 2];

void fuzz_empty_folder(void)
{
    if (!*folder) {
        const char *scratch = getenv("FUZZ_SCRATCH"); // NOLINT(concurrency-mt-unsafe): one thread
        fuzz_require(scratch, "FUZZ_SCRATCH", "not set; use tests/fuzz/run.js");
        (void)snprintf(folder, sizeof folder, "%s/files-XXXXXX", scratch);
        fuzz_require(mkdtemp(folder), folder, "cannot make it");
    }
    cl_error error;
    fuzz_require(!cl_folder_empty(folder, "", &error), folder, "cannot empty it");
}

cl_file_path fuzz_path(const char *name)
{
    return cl_file_path_join(folder, name);
}

void fuzz_write(const char *name, const uint8_t *bytes, size_t size)
{
    FILE *file = fopen(fuzz_path(name).text, "wbe");
    bool written = file && fwrite(bytes, 1, size, file) == size;
    written = file && fclose(file) == 0 && written;
    fuzz_require(written, name, "cannot write");
}

bool fuzz_is_database(const uint8_t *bytes, size_t size)
{
    static const char magic[] = "SQLite format 3";
    return size >= sizeof magic && !memcmp(bytes, magic, sizeof magic);
}

typedef struct {
    const uint8_t *bytes;
    size_t size;
} piece;

/* Takes what precedes the next separator, or else all that is left. */
static piece take_piece(piece *rest)
{
    const uint8_t *cut = memmem(rest->bytes, rest->size, SEPARATOR, strlen(SEPARATOR));
    piece taken = {rest->bytes, cut ? (size_t)(cut - rest->bytes) : rest->size};
    size_t used = taken.size + (cut ? strlen(SEPARATOR) : 0);
    *rest = (piece){rest->bytes + used, rest->size - used};
    return taken;
}

static void write_piece(const char *name, piece content)
{
    fuzz_write(name, content.bytes, content.size);
}

static void write_logs(piece rest)
{
    static const char *const names[] = {"prof_0.gz", "prof_1.gz", "prof_2.gz", "prof_3.gz"};
    for (size_t i = 0; i < CL_COUNT(names) && rest.size; i++)
        write_piece(names[i], take_piece(&rest));
}

static bool is_otf2(const uint8_t *bytes, size_t size)
{
    return size > 6 && bytes[0] == 3 && !memcmp(bytes + 2, "OTF2", 4);
}

static void write_otf2(piece rest)
{
    write_piece("traces.otf2", take_piece(&rest));
    write_piece("traces.def", take_piece(&rest));
    fuzz_require(!cl_folder_make(fuzz_path("traces").text), "traces", "cannot make it");
    while (rest.size) {
        piece file = take_piece(&rest);
        char *line = fuzz_text(file.bytes, CL_MIN(file.size, (size_t)32));
        size_t length = strspn(line, "0123456789.defvt");
        if (line[0] != '.' && length && line[length] == '\n') {
            line[length] = '\0';
            write_piece(cl_file_path_join("traces", line).text,
                        (piece){file.bytes + length + 1, file.size - length - 1});
        }
        free(line);
    }
}

/* An archive or a database is first opened by the import, which may find that it has no start. */
static bool is_fair_refusal(const cl_inputs *inputs, const cl_error *error)
{
    if (error->code == CL_TOO_LARGE || strstr(error->message, "no timings could"))
        return true;
    const cl_format *format = inputs->logs.items[0].format;
    bool blames_input = error->code == CL_DAMAGED || error->code == CL_NOT_FOUND ||
                        strstr(error->message, "but not a critline profile");
    return (format->archive || format->bundle) && blames_input && strstr(error->message, folder);
}

/* It searches as `import --one-run` does. NULL if that finds no logs, or they clash. */
static cl_inputs *find_logs(void)
{
    const cl_run_search search = {.grouping = CL_GROUP_AS_ONE, .wants_one = true};
    cl_runs runs;
    cl_error error;
    cl_inputs *inputs = NULL;
    bool is_found = !cl_runs_find(&(const char *){folder}, 1, &search, &runs, &error) &&
                    runs.list.count == 1 && !runs.list.items->is_profile &&
                    !cl_run_take_logs(runs.list.items, &inputs, &error);
    cl_runs_free(&runs);
    return is_found ? inputs : NULL;
}

cl_profile *fuzz_import(const uint8_t *bytes, size_t size)
{
    fuzz_empty_folder();
    if (is_otf2(bytes, size))
        write_otf2((piece){bytes, size});
    else
        write_logs((piece){bytes, size});
    cl_error error = {0};
    cl_inputs *inputs = find_logs();
    if (!inputs)
        return NULL;

    cl_file_path output = fuzz_path("profile.db");
    int status = cl_import(inputs, output.text, &(cl_import_options){.jobs = 1}, &error);
    bool is_refused = status && is_fair_refusal(inputs, &error);
    cl_inputs_free(inputs);
    if (is_refused)
        return NULL;
    fuzz_require(!status, "damage past a log's start is only a warning", error.message);

    cl_profile *profile;
    status = cl_profile_open(output.text, CL_CLOCK_ALIGNED, &profile, &error);
    fuzz_require(!status, "opening the profile", error.message);
    return profile;
}
