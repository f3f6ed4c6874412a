#include <criterion/criterion.h>
#include <errno.h>
#include <string.h>

#include "base/error.h"

Test(error, reads_from_the_file_to_the_cause)
{
    cl_error error;
    errno = ENOENT;
    cr_assert_eq(cl_fail_errno(&error, "cannot open it at byte %d", 7), -1);
    cl_error_prefix(&error, "prof_%d.gz", 0);
    cr_assert_str_eq(error.message,
                     "prof_0.gz: cannot open it at byte 7: No such file or directory");
}

Test(error, a_long_message_is_cut)
{
    cl_error error;
    cl_error_set(&error, "%2000s", "cause");
    cl_error_prefix(&error, "file");
    cr_assert_eq(strlen(error.message), sizeof error.message - 1);
    cr_assert_arr_eq(error.message, "file:  ", 7);
}
