/* harness.h: what fuzz targets share. A target is a file here that defines LLVMFuzzerTestOneInput,
 * and a row in targets.js. Whatever goes wrong aborts, so that libFuzzer keeps the input. */
#ifndef CRITLINE_TESTS_FUZZ_HARNESS_H
#define CRITLINE_TESTS_FUZZ_HARNESS_H

#include "base/folders.h"
#include "schema/profile.h"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t max_size, unsigned seed);
// NOLINTEND(readability-identifier-naming)

/* A random number below `limit`. */
size_t fuzz_pick(unsigned *seed, size_t limit);

void fuzz_require(bool holds, const char *what, const char *detail);

/* The bytes with a NUL after them. The caller frees it. */
char *fuzz_text(const uint8_t *bytes, size_t size);

/* Files in a folder under $FUZZ_SCRATCH. Empty it first. */
void fuzz_empty_folder(void);
cl_file_path fuzz_path(const char *name);
void fuzz_write(const char *name, const uint8_t *bytes, size_t size);

bool fuzz_is_database(const uint8_t *bytes, size_t size);
size_t fuzz_mutate_database(uint8_t *bytes, size_t size, size_t max_size, unsigned seed);

/* Imports the bytes as a log, or as several if lines `--next log--` part them. After the anchor of
 * an OTF2 archive come its definitions, and then each location's files, each after a line such as
 * `7.evt`. NULL if they are
 * refused. It empties that folder, and leaves its files there. */
cl_profile *fuzz_import(const uint8_t *bytes, size_t size);

#endif
