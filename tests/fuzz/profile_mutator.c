/* The seeds of the profile fuzzer may be logs. Each becomes its profile before it is changed. */
#include <sqlite3.h>
#include <string.h>

#include "tests/fuzz/harness.h"

/* Replaces a log by its profile, in small pages as in profile-seeds.js. Returns the new size. */
static size_t import_in_place(uint8_t *bytes, size_t size, size_t max_size)
{
    cl_profile *profile = fuzz_import(bytes, size);
    if (!profile)
        return size;
    sqlite3 *database;
    bool is_shrunk = !sqlite3_open(profile->path, &database) &&
                     !sqlite3_exec(database, "PRAGMA page_size = 512; VACUUM", NULL, NULL, NULL);
    fuzz_require(is_shrunk, "shrinking a seed", sqlite3_errmsg(database));
    sqlite3_int64 new_size;
    uint8_t *content = sqlite3_serialize(database, "main", &new_size, 0);
    if (content && (size_t)new_size <= max_size) {
        size = (size_t)new_size;
        memcpy(bytes, content, size);
    }
    sqlite3_free(content);
    sqlite3_close(database);
    cl_profile_close(profile);
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t max_size, unsigned seed)
{
    if (!fuzz_is_database(bytes, size))
        size = import_in_place(bytes, size, max_size);
    return fuzz_mutate_database(bytes, size, max_size, seed);
}
