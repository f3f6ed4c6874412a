#include <criterion/criterion.h>

#ifdef HAVE_LIBARCHIVE

#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/stand_in.h"
#include "importer/containers/containers.h"
#include "importer/containers/extract.h"
#include "tests/unit/logs.h"

enum { BLOCK = 512 };

static cl_buffer tar;
static cl_containers *set;
static cl_file_path spill;
static cl_file_path content;

static void set_up(void)
{
    spill = cl_file_path_join(scratch_folder(), "spill");
    cr_assert_eq(mkdir(spill.text, 0700), 0);
    cl_memory_configure(0, spill.text);
}

static void clean_up(void)
{
    cl_containers_release(set);
    cl_buffer_free(&tar);
    scratch_remove();
}

TestSuite(containers, .init = set_up, .fini = clean_up, .timeout = 120);

static void add_zeros(size_t size)
{
    memset(cl_buffer_room(&tar, size + 1), 0, size);
    tar.size += size;
}

static void add_member(char type, const char *name, const char *link, const void *bytes,
                       size_t size)
{
    char header[BLOCK] = {0};
    (void)snprintf(header, 100, "%s", name);
    (void)snprintf(header + 124, 12, "%011o", (unsigned)size);
    memset(header + 148, ' ', 8);
    header[156] = type;
    (void)snprintf(header + 157, 100, "%s", link);
    (void)snprintf(header + 257, 8, "ustar  ");
    unsigned sum = 0;
    for (size_t i = 0; i < BLOCK; i++)
        sum += (uint8_t)header[i];
    (void)snprintf(header + 148, 8, "%06o", sum);
    cl_buffer_add(&tar, header, BLOCK);
    cl_buffer_add(&tar, bytes, size);
    add_zeros((BLOCK - size % BLOCK) % BLOCK);
}

static void add_file(const char *name, const char *text)
{
    add_member('0', name, "", text, strlen(text));
}

static void add_end(void)
{
    add_zeros((size_t)2 * BLOCK);
}

static int open_path(const char *path)
{
    return cl_containers_open(set, path, NULL, &content, &test_error);
}

static int open_start_of_tar(size_t size)
{
    cl_containers_release(set);
    set = cl_containers_new();
    return open_path(scratch_write("run.tar", tar.bytes, size));
}

static int open_tar(void)
{
    add_end();
    return open_start_of_tar(tar.size);
}

static const char *text_of(const char *name)
{
    static char text[2 * BLOCK];
    FILE *file = fopen(cl_file_path_join(content.text, name).text, "re");
    if (!file)
        return "absent";
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    (void)fclose(file);
    return text;
}

static const char *warned(void)
{
    return warnings_text(cl_containers_warnings(set, content.text));
}

Test(containers, no_name_leads_out_of_the_scratch_folder)
{
    cl_file_path absolute = cl_file_path_join(scratch_folder(), "absolute");
    add_file("../../../above", "1");
    add_file("a/../../../../beside", "2");
    add_file(absolute.text, "3");
    add_member('2', "link", scratch_folder(), "", 0);
    add_file("link/through", "4");
    add_member('1', "hard", "../../../run.tar", "", 0);
    add_member('3', "device", "", "", 0);
    add_member('6', "fifo", "", "", 0);
    add_file("..", "5");
    cr_assert_eq(open_tar(), 1, "%s", test_error.message);
    cr_assert_str_eq(text_of("above"), "1");
    cr_assert_str_eq(text_of("a/beside"), "2");
    cr_assert_str_eq(text_of(absolute.text), "3");
    cr_assert_str_eq(text_of("link/through"), "4");
    cr_assert_str_eq(text_of("hard"), "");
    cr_assert_str_eq(text_of("device"), "absent");
    cr_assert_str_eq(warned(), "skipped_member 4 ");
    cl_containers_release(set);
    set = NULL;
    cr_assert_eq(rmdir(spill.text), 0, "the scratch folder is not empty");
    cr_assert_eq(scratch_file_count(), 1);
}

Test(containers, the_last_of_a_name_wins_and_a_hard_link_is_a_copy)
{
    add_file("log", "first");
    add_member('1', "copy", "log", "", 0);
    add_file("./log", "last");
    add_file("log/below a file", "lost");
    add_file("__MACOSX/log", "litter");
    add_file("._log", "litter");
    cr_assert_eq(open_tar(), 1);
    cr_assert_str_eq(text_of("log"), "last");
    cr_assert_str_eq(text_of("copy"), "first");
    cr_assert_eq(cl_folder_size(content.text), 9);
    cr_assert_str_eq(warned(), "repeated_member 1 skipped_member 1 ");
}

Test(containers, every_cut_is_told_and_keeps_what_precedes_it)
{
    add_file("a", "whole");
    add_file("b", "0123456789");
    add_end();
    assert_fails(open_start_of_tar(BLOCK), "the tar file is cut off");
    const size_t cuts[] = {BLOCK + 5, 2 * BLOCK, 2 * BLOCK + 9, 3 * BLOCK + 4, 4 * BLOCK};
    const char *const kept[] = {"absent", "absent", "absent", "0123", "0123456789"};
    for (size_t i = 0; i < CL_COUNT(cuts); i++) {
        cr_assert_eq(open_start_of_tar(cuts[i]), 1, "%zu: %s", cuts[i], test_error.message);
        cr_assert_str_eq(text_of("a"), "whole");
        cr_assert_str_eq(text_of("b"), kept[i]);
        cr_assert_str_eq(warned(), "damaged_container 1 ", "cut at %zu", cuts[i]);
    }
    cr_assert_eq(open_start_of_tar(tar.size), 1);
    cr_assert_str_eq(warned(), "");
}

Test(containers, a_bad_header_costs_only_its_member)
{
    add_file("a", "1");
    add_file("b", "2");
    add_file("c", "3");
    tar.bytes[(size_t)2 * BLOCK] ^= 1;
    cr_assert_eq(open_tar(), 1);
    cr_assert_str_eq(text_of("a"), "1");
    cr_assert_str_eq(text_of("c"), "3");
    cr_assert_str_eq(warned(), "damaged_container 1 ");
}

Test(containers, a_path_leads_through_three_containers_and_no_more)
{
    add_file("log", "deep");
    for (int level = 0; level < 3; level++) {
        add_end();
        cl_buffer inner = tar;
        tar = (cl_buffer){0};
        add_member('0', "in.tar", "", inner.bytes, inner.size);
        cl_buffer_free(&inner);
    }
    cr_assert_eq(open_tar(), 1);
    cr_assert_eq(open_path(scratch_path("run.tar/in.tar/in.tar")), 1);
    cr_assert_str_eq(cl_shown_path(content.text).text, scratch_path("run.tar/in.tar/in.tar"));
    assert_fails(open_path(scratch_path("run.tar/in.tar/in.tar/in.tar/log")), "only 3 deep");
    assert_fails(open_path(scratch_path("run.tar/none")), "no such file");
    assert_fails(open_path(scratch_path("run.tar/../../..")), "'..'");
}

/* Each link is a few hundred bytes of tar, and a whole copy when unpacked. */
Test(containers, the_ratio_holds_for_all_members_together)
{
    static uint8_t bytes[64 << 10];
    for (int is_packed = 0; is_packed < 2; is_packed++) {
        bytes[0] = is_packed ? 0x1f : 0; /* with the next, the mark of gzip */
        bytes[1] = 0x8b;
        tar.size = 0;
        add_member('0', "log", "", bytes, sizeof bytes);
        for (int i = 0; i < (is_packed ? 60 : 600); i++) {
            char name[16];
            (void)snprintf(name, sizeof name, "%d", i);
            add_member('1', name, "log", "", 0);
        }
        assert_fails(open_tar(), "over 100 times its size");
        cr_assert_eq(test_error.code, CL_TOO_LARGE);
        cr_assert_eq(cl_folder_size(spill.text), 0);
    }
}

Test(containers, containers_share_what_is_allowed_beyond_the_ratio)
{
    static uint8_t bytes[64 << 10] = {0x1f, 0x8b}; /* as gzip, it counts as ten times its size */
    add_member('0', "log", "", bytes, sizeof bytes);
    for (char name[] = "A"; *name < 'A' + 40; ++*name)
        add_member('1', name, "log", "", 0);
    cr_assert_eq(open_tar(), 1, "%s", test_error.message);
    assert_fails(open_path(scratch_write("second.tar", tar.bytes, tar.size)),
                 "like a container before it");
    tar.size = 0;
    add_file("log", "honest");
    add_end();
    cr_assert_eq(open_path(scratch_write("third.tar", tar.bytes, tar.size)), 1);
}

Test(containers, many_need_no_more_descriptors_than_one)
{
    add_file("log", "text");
    cr_assert_eq(open_tar(), 1);
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}), 0);
    for (int i = 0; i < 80; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "%d.tar", i);
        cr_assert_eq(open_path(scratch_write(name, tar.bytes, tar.size)), 1, "%s", name);
        cr_assert_str_eq(cl_shown_path(content.text).text, scratch_path(name));
    }
    cl_containers_release(set);
    set = NULL;
    cr_assert_eq(rmdir(spill.text), 0, "the scratch folder is not empty");
}

Test(containers, tar_files_joined_end_to_end_are_all_read)
{
    add_file("a", "1");
    add_end();
    add_file("b", "2");
    cr_assert_eq(open_tar(), 1);
    cr_assert_str_eq(text_of("a"), "1");
    cr_assert_str_eq(text_of("b"), "2");
    cr_assert_str_eq(warned(), "");
}

Test(containers, a_data_set_is_given_up_unless_it_is_named)
{
    for (int has_log = 0; has_log < 2; has_log++) {
        tar.size = 0;
        add_file("first.json", has_log ? "[{\"ph\":\"X\",\"ts\":1}]" : "[{\"label\":1}]");
        for (int i = 0; i < 2000; i++)
            add_member('5', "folder", "", "", 0);
        add_end();
        set = set ? set : cl_containers_new();
        const char *path = scratch_write(has_log ? "run.tar" : "data.tar", tar.bytes, tar.size);
        int found = cl_containers_open_found(set, path, NULL, &content, &test_error);
        if (has_log)
            cr_assert_eq(found, 1, "%s", test_error.message);
        else
            assert_fails(found, "name it to have it all searched");
        cr_assert_eq(open_path(path), 1);
    }
}

Test(containers, members_and_their_bytes_are_limited_and_a_cancel_stops_them)
{
    add_file("a/b/c", "12345");
    add_end();
    const char *path = scratch_write("run.tar", tar.bytes, tar.size);
    cl_warnings warnings = {0};
    cl_progress progress = {0};
    unpacking_totals totals = {.names = 200000 - 2};
    unpacking job = unpacking_begin(spill.text, &totals, &progress, &warnings);
    assert_fails(container_extract(&job, path, spill.text, &test_error), "over 200000 files");
    totals = (unpacking_totals){.room = 4};
    job = unpacking_begin(spill.text, &totals, &progress, &warnings);
    assert_fails(container_extract(&job, path, spill.text, &test_error), "--tmpdir");
    totals = (unpacking_totals){0};
    job = unpacking_begin(spill.text, &totals, &progress, &warnings);
    progress.cancelled = true;
    assert_fails(container_extract(&job, path, spill.text, &test_error), "cancelled");
    cl_warnings_free(&warnings);
}

Test(containers, messages_name_the_container_and_not_the_scratch_folder)
{
    add_file("log", "text");
    cr_assert_eq(open_tar(), 1);
    cl_error_set(&test_error, "%s/log and %s/other", content.text, content.text);
    char expected[256];
    (void)snprintf(expected, sizeof expected, "%s/run.tar/log and %s/run.tar/other",
                   scratch_folder(), scratch_folder());
    cr_assert_str_eq(test_error.message, expected);
}

#endif
