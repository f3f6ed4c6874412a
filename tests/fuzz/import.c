/* Logs of any format, through the reader and the builder to the path and the findings. */
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "analysis/passes/results.h"
#include "base/intern.h"
#include "tests/fuzz/harness.h"

enum { WORD = 8, MOST_CHANGES = 12, ALWAYS_CHECKED = 50, ONE_IN = 16 };

/* A word that ends as this one does is likely an id or a time of the same sort. */
static void copy_similar_word(uint8_t *bytes, size_t starts, size_t to, unsigned *seed)
{
    size_t first = fuzz_pick(seed, starts);
    for (size_t i = 0; i < starts; i++) {
        const uint8_t *from = bytes + (first + i) % starts;
        if (memcmp(from + WORD / 2, bytes + to + WORD / 2, WORD / 2) == 0) {
            memmove(bytes + to, from, WORD);
            return;
        }
    }
}

/* The recorder pads its chunks with zeros, where a change would seldom matter. */
static size_t pick_used_word(const uint8_t *bytes, size_t starts, unsigned *seed)
{
    static const uint8_t zeros[WORD];
    size_t at = fuzz_pick(seed, starts);
    for (int tries = 0; tries < WORD && !memcmp(bytes + at, zeros, WORD); tries++)
        at = fuzz_pick(seed, starts);
    return at;
}

/* Inserting a byte garbles the rest of a binary log, so most changes are made in place, and after
 * the blank line that ends a preamble. An import is slow, so several are made at once. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t max_size, unsigned seed)
{
    if (fuzz_is_database(bytes, size))
        return fuzz_mutate_database(bytes, size, max_size, seed);
    uint8_t *blank = memmem(bytes, size, "\n\n", 2);
    uint8_t *body = blank ? blank + 2 : bytes;
    size_t body_size = size - (size_t)(body - bytes);
    if (body_size < WORD || fuzz_pick(&seed, 3) == 0)
        return LLVMFuzzerMutate(bytes, size, max_size);
    size_t starts = body_size - WORD + 1;
    for (size_t left = 1 + fuzz_pick(&seed, MOST_CHANGES); left; left--) {
        size_t at = pick_used_word(body, starts, &seed);
        if (fuzz_pick(&seed, 3))
            copy_similar_word(body, starts, at, &seed);
        else
            LLVMFuzzerMutate(body + at, WORD, WORD);
    }
    return size;
}

/* The query is that of tests/support/soundness.js. */
static void require_sound(const cl_profile *profile)
{
    const char *sql = getenv("FUZZ_FAULTS_SQL"); // NOLINT(concurrency-mt-unsafe): one thread
    fuzz_require(sql, "FUZZ_FAULTS_SQL", "not set; use tests/fuzz/run.js");
    sqlite3 *database;
    sqlite3_stmt *faults = NULL;
    bool answered = sqlite3_open_v2(profile->path, &database, SQLITE_OPEN_READONLY, NULL) == 0 &&
                    sqlite3_prepare_v2(database, sql, -1, &faults, NULL) == SQLITE_OK &&
                    sqlite3_step(faults) == SQLITE_ROW;
    fuzz_require(answered, "checking the profile", sqlite3_errmsg(database));
    for (int i = 0; i < sqlite3_column_count(faults); i++)
        fuzz_require(!sqlite3_column_int64(faults, i), "soundness", sqlite3_column_name(faults, i));
    sqlite3_finalize(faults);
    sqlite3_close(database);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    cl_profile *profile = fuzz_import(bytes, size);
    if (!profile)
        return 0;

    /* On all but small profiles, the check costs several times as much as the rest. */
    if (profile->interval_count <= ALWAYS_CHECKED || XXH3_64bits(bytes, size) % ONE_IN == 0)
        require_sound(profile);

    /* The findings need the path. */
    cl_error error = {0};
    json_t *findings = cl_document_get(profile, "findings", NULL, &error);
    fuzz_require(findings, "the findings", error.message);
    json_decref(findings);
    cl_profile_close(profile);
    return 0;
}
