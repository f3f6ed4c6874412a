/* Zip and tar files, packed streams, and the formats that are only named. Whatever the bytes say,
 * only plain files and folders may be made, all in the scratch folder, and none may be left. */
#include <fts.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "base/stream.h"
#include "importer/containers/containers.h"
#include "importer/containers/foreign.h"
#include "tests/fuzz/harness.h"

enum { TAR_BLOCK = 512, SUM_AT = 148, SUM_SIZE = 8, MAGIC_AT = 257, MOST_CHANGES = 4, WORD = 8 };

/* A changed header would be refused at once, for its checksum. */
static void mend_tar_sums(uint8_t *bytes, size_t size)
{
    for (uint8_t *block = bytes; block + TAR_BLOCK <= bytes + size; block += TAR_BLOCK) {
        if (memcmp(block + MAGIC_AT, "ustar", strlen("ustar")) != 0)
            continue;
        memset(block + SUM_AT, ' ', SUM_SIZE);
        unsigned sum = 0;
        for (size_t i = 0; i < TAR_BLOCK; i++)
            sum += block[i];
        (void)snprintf((char *)block + SUM_AT, SUM_SIZE, "%06o", sum);
    }
}

/* Both formats give offsets and sizes, so most changes are made in place. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t max_size, unsigned seed)
{
    if (size <= WORD || fuzz_pick(&seed, 3) == 0) {
        size = LLVMFuzzerMutate(bytes, size, max_size);
    } else {
        for (size_t left = 1 + fuzz_pick(&seed, MOST_CHANGES); left; left--)
            LLVMFuzzerMutate(bytes + fuzz_pick(&seed, size - WORD), WORD, WORD);
    }
    if (fuzz_pick(&seed, 10))
        mend_tar_sums(bytes, size);
    return size;
}

static void read_through(const char *path)
{
    cl_stream stream;
    cl_error error;
    fuzz_require(!cl_stream_open(&stream, path, NULL, NULL, &error), path, error.message);
    cl_stream_need(&stream, TAR_BLOCK);
    cl_foreign_advice(stream.at, cl_stream_left(&stream));
    while (cl_stream_need(&stream, 1))
        stream.at = stream.end;
    cl_stream_close(&stream);
}

static cl_file_path spill;

/* The fuzzer learns paths, and names members after them. But no input holds its own hash. */
static void make_spill_folder(const uint8_t *bytes, size_t size)
{
    char name[32];
    (void)snprintf(name, sizeof name, "spill-%016" PRIx64, (uint64_t)XXH3_64bits(bytes, size));
    spill = fuzz_path(name);
    fuzz_require(!cl_folder_make(spill.text), spill.text, "cannot make it");
    cl_memory_configure(0, spill.text);
}

static void require_shown(const char *message)
{
    cl_file_path scratch = cl_file_path_join(spill.text, "critline-");
    fuzz_require(!strstr(message, scratch.text), "a scratch path", message);
}

/* Reads each file, and walks on into those that are containers. */
static void walk(cl_containers *set, const char *top)
{
    FTS *tree = fts_open((char *[]){(char *)top, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    fuzz_require(tree, top, "cannot walk it");
    for (FTSENT *item = fts_read(tree); item; item = fts_read(tree)) {
        if (item->fts_info == FTS_D || item->fts_info == FTS_DP)
            continue;
        fuzz_require(item->fts_info == FTS_F, item->fts_path, "neither a file nor a folder");
        cl_file_path content;
        cl_error error;
        int found = cl_containers_open(set, item->fts_path, NULL, &content, &error);
        if (found > 0)
            fts_set(tree, item, FTS_AGAIN);
        else if (found < 0)
            require_shown(error.message);
        else
            read_through(item->fts_path);
    }
    fts_close(tree);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_empty_folder();
    make_spill_folder(bytes, size);
    fuzz_write("input", bytes, size);

    cl_containers *set = cl_containers_new();
    fuzz_require(set, "the set", "no memory");
    cl_file_path content;
    cl_error error;
    int found = cl_containers_open(set, fuzz_path("input").text, NULL, &content, &error);
    if (found > 0) {
        walk(set, content.text);
        const cl_warnings *warnings = cl_containers_warnings(set, content.text);
        for (size_t i = 0; i < warnings->list.count; i++)
            require_shown(warnings->list.items[i].message);
    } else if (found < 0) {
        require_shown(error.message);
    } else {
        read_through(fuzz_path("input").text);
    }
    cl_containers_release(set);
    fuzz_require(remove(spill.text) == 0, spill.text, "something was left in it");
    fuzz_require(cl_folder_size(fuzz_path("").text) == (int64_t)size, "the input's folder",
                 "something was written to it");
    return 0;
}
