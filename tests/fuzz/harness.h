/* harness.h: what fuzz targets share. A target is a file here that defines LLVMFuzzerTestOneInput,
 * and a row in targets.js. Whatever goes wrong aborts, so that libFuzzer keeps the input. */
#ifndef CRITLINE_TESTS_FUZZ_HARNESS_H
#define CRITLINE_TESTS_FUZZ_HARNESS_H

#include "schema/profile.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

void fuzz_require(bool holds, const char *what, const char *detail);

/* The bytes with a NUL after them. The caller frees it. */
char *fuzz_text(const uint8_t *bytes, size_t size);

/* Imports the bytes as a log, or as several if lines `--next log--` part them. NULL if they are
 * refused. The files are in $FUZZ_SCRATCH, and replace those of the call before. */
cl_profile *fuzz_import(const uint8_t *bytes, size_t size);

#endif
