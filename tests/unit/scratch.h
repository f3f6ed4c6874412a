/* scratch.h: a folder for one test's files. Use `TestSuite(name, .fini = scratch_remove);`. */
#ifndef CRITLINE_TESTS_UNIT_SCRATCH_H
#define CRITLINE_TESTS_UNIT_SCRATCH_H

#include <stddef.h>

#include "base/error.h"

/* Holds the message of a call that `assert_ok` or `assert_fails` is given. */
extern cl_error test_error;

#define assert_ok(call) cr_assert((call) == 0, "%s: %s", #call, test_error.message)
#define assert_fails(call, text) \
    cr_assert((call) == -1 && strstr(test_error.message, text), "%s: %s", #call, test_error.message)

/* As cr_assert, for inner loops: each assertion that passes costs a message to the runner. */
#define check(condition, ...)            \
    do {                                 \
        if (!(condition))                \
            cr_assert_fail(__VA_ARGS__); \
    } while (0)

const char *scratch_folder(void);

/* Valid until the next call. */
const char *scratch_path(const char *name);

/* Returns the file's scratch_path. */
const char *scratch_write(const char *name, const void *bytes, size_t size);

size_t scratch_file_count(void);
void scratch_remove(void);

/* Makes writes past `size` bytes of any file fail, as they would on a full disk. */
void limit_file_size(size_t size);

#endif
