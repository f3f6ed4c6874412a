#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/folders.h"
#include "tests/unit/scratch.h"

TestSuite(file, .fini = scratch_remove);

static void assert_holds(const char *name, const char *expected)
{
    char text[16] = {0};
    int fd = open(scratch_path(name), O_RDONLY);
    cr_assert_geq(read(fd, text, sizeof text - 1), 0);
    cr_assert_str_eq(text, expected);
    close(fd);
}

Test(file, reading_past_the_end_fails)
{
    char text[4];
    int fd = open(scratch_write("short", "abcdef", 6), O_RDONLY);
    cr_assert(cl_read_at(fd, text, 4, 2) == 0 && !memcmp(text, "cdef", 4));
    errno = EINTR;
    cr_assert(cl_read_at(fd, text, 4, 3) == -1 && errno == ENODATA);
    close(fd);
}

Test(file, a_draft_replaces_the_old_file_only_when_published)
{
    cl_draft draft;
    assert_ok(cl_draft_open(&draft, scratch_write("out", "old", 3), &test_error));
    cr_assert_eq(cl_write_at(draft.fd, "new", 3, 0), 0);
    assert_holds("out", "old");
    assert_ok(cl_draft_publish(&draft, &test_error));
    cl_draft_close(&draft);
    assert_holds("out", "new");
    cr_assert_eq(scratch_file_count(), 1);
}

Test(file, an_abandoned_draft_leaves_nothing_even_if_it_had_a_name)
{
    cl_draft draft;
    cr_assert_eq(chdir(scratch_folder()), 0);
    assert_ok(cl_draft_open(&draft, "file:relative", &test_error));
    assert_ok(cl_draft_name(&draft, &test_error));
    cr_assert_eq(access(draft.temporary, F_OK), 0);
    cl_draft_close(&draft);
    cr_assert_eq(scratch_file_count(), 0);
}

Test(file, a_draft_in_a_missing_folder_names_the_file_and_the_cause)
{
    cl_draft draft;
    assert_fails(cl_draft_open(&draft, scratch_path("none/out"), &test_error),
                 "none/out: cannot write: No such file");
    cl_draft_close(&draft);
}

Test(file, a_tree_is_removed_without_following_its_links)
{
    const cl_buffer content = {.bytes = (uint8_t *)"kept", .size = 4};
    cl_file_path tree = cl_file_path_join(scratch_path("tree"), "below");
    cr_assert_eq(cl_folder_make(tree.text), 0);
    cr_assert_eq(cl_folder_make(scratch_path("outside")), 0);
    assert_ok(cl_file_write(scratch_path("outside/file"), &content, &test_error));
    cr_assert_eq(symlink("../../outside", cl_file_path_join(tree.text, "link").text), 0);

    assert_ok(cl_folder_remove(scratch_path("tree"), &test_error));
    cr_assert_neq(access(scratch_path("tree"), F_OK), 0);
    assert_ok(cl_folder_remove(scratch_path("tree"), &test_error));
    assert_holds("outside/file", "kept");
}
