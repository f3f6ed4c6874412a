/* What becomes of a profile whose file is replaced, deleted, overwritten or edited. */
#include <criterion/criterion.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "schema/rows.h"
#include "schema/writer.h"
#include "tests/unit/scratch.h"

TestSuite(changes, .fini = scratch_remove, .timeout = 120);

/* Profiles whose hosts are of one length have the same size and the same header. */
static void write_run(const char *name, const char *host)
{
    cl_writer *writer;
    assert_ok(cl_writer_open(scratch_path(name), &writer, &test_error));
    assert_ok(cl_writer_seal(writer, &test_error));
    assert_ok(cl_writer_add_node(writer, &(cl_node_row){.host = host}, &test_error));
    assert_ok(cl_writer_add_node(writer, &(cl_node_row){1, .host = "earlier"}, &test_error));
    assert_ok(cl_writer_publish(writer, "model", 0, &test_error));
    cl_writer_close(writer);
}

static cl_profile *open_run(const char *name)
{
    cl_profile *profile;
    assert_ok(cl_profile_open(scratch_path(name), CL_CLOCK_ALIGNED, &profile, &test_error));
    return profile;
}

static void assert_host(const cl_profile *profile, const char *host)
{
    cl_reader *reader;
    cl_node_source source;
    assert_ok(cl_reader_open(profile, &reader, &test_error));
    assert_ok(cl_node_source_get(reader, &profile->nodes[0], &source, &test_error));
    cr_assert_str_eq(source.host, host);
    cl_reader_close(reader);
    assert_ok(cl_profile_check_unchanged(profile, &test_error));
}

/* As `cp` does, it keeps the inode. It also keeps the time of the file that it overwrites. */
static void copy_over(const char *from, const char *to)
{
    static char bytes[1 << 20];
    int source = open(scratch_path(from), O_RDONLY);
    ssize_t size = read(source, bytes, sizeof bytes);
    int target = open(scratch_path(to), O_WRONLY | O_CREAT, 0600);
    struct stat before;
    cr_assert(size > 0 && size < (ssize_t)sizeof bytes && !fstat(target, &before));
    cr_assert(!cl_write_at(target, bytes, (size_t)size, 0) && !ftruncate(target, size));
    cr_assert(!futimens(target, (struct timespec[]){before.st_atim, before.st_mtim}));
    close(source);
    close(target);
}

static sqlite3 *begin_edit(const char *name, const char *sql)
{
    sqlite3 *database;
    cr_assert(!sqlite3_open(scratch_path(name), &database));
    cr_assert(!sqlite3_exec(database, sql, NULL, NULL, NULL), "%s", sqlite3_errmsg(database));
    return database;
}

static void edit(const char *name, const char *sql)
{
    sqlite3_close(begin_edit(name, sql));
}

static bool warns(const cl_profile *profile, const char *code)
{
    for (size_t i = 0; i < profile->warning_count; i++) {
        if (strcmp(profile->warnings[i].code, code) == 0)
            return true;
    }
    return false;
}

static void assert_changed(const cl_profile *profile)
{
    cl_reader *reader;
    assert_fails(cl_profile_check_unchanged(profile, &test_error), "run.db: the file was changed");
    cr_assert_eq(test_error.code, CL_PROFILE_CHANGED);
    cr_assert_eq(cl_reader_open(profile, &reader, &test_error), -1);
    cr_assert_eq(test_error.code, CL_PROFILE_CHANGED);
}

Test(changes, a_replaced_or_deleted_profile_reads_as_it_was)
{
    write_run("run.db", "first");
    cl_profile *profile = open_run("run.db");
    cr_assert(cl_profile_has_its_name(profile));
    write_run("run.db", "other");
    assert_host(profile, "first");
    cr_assert_not(cl_profile_has_its_name(profile));
    cr_assert(!unlink(scratch_path("run.db")));
    assert_host(profile, "first");
    cr_assert_not(cl_profile_has_its_name(profile));
    cl_profile_close(profile);
}

Test(changes, an_overwritten_profile_fails_for_good_even_if_its_size_and_time_are_kept)
{
    write_run("run.db", "first");
    write_run("other.db", "other");
    copy_over("run.db", "saved.db");
    cl_profile *profile = open_run("run.db");
    copy_over("other.db", "run.db");
    assert_changed(profile);
    copy_over("saved.db", "run.db"); /* its readers may still hold pages of the other */
    assert_changed(profile);
    cl_profile_close(profile);
}

Test(changes, so_does_one_that_is_edited_or_emptied)
{
    write_run("run.db", "first");
    cl_profile *profile = open_run("run.db");
    edit("run.db", "UPDATE nodes SET host = 'other'");
    assert_changed(profile);
    cl_profile_close(profile);

    profile = open_run("run.db");
    cr_assert(!truncate(scratch_path("run.db"), 0));
    assert_changed(profile);
    cl_profile_close(profile);
}

Test(changes, a_copy_is_not_an_edit)
{
    write_run("run.db", "first");
    copy_over("run.db", "copy.db");
    cl_profile *profile = open_run("run.db");
    cl_profile *copy = open_run("copy.db");
    cr_assert_eq(profile->warning_count + copy->warning_count, 0);
    cr_assert_str_eq(copy->fingerprint, profile->stored_fingerprint);
    cl_profile_close(profile);
    cl_profile_close(copy);
}

static cl_profile *open_edited(const char *name)
{
    cl_profile *profile = open_run(name);
    cr_assert(warns(profile, "edited") && profile->warning_count == 1, "%s", name);
    cr_assert_str_neq(profile->fingerprint, profile->stored_fingerprint);
    cr_assert_str_eq(profile->content_key, profile->fingerprint);
    return profile;
}

Test(changes, each_edit_warns_and_has_a_fingerprint_of_its_own)
{
    static const char *const edits[] = {
        "UPDATE nodes SET host = 'one'",
        "UPDATE nodes SET host = 'two'",
        "DELETE FROM nodes WHERE node = 1",
        "PRAGMA journal_mode = WAL; UPDATE nodes SET host = 'one'",
        "PRAGMA journal_mode = WAL; UPDATE nodes SET host = 'two'",
        "PRAGMA journal_mode = PERSIST; UPDATE nodes SET host = 'one'",
        "CREATE INDEX i ON nodes(host,offset_ns,start_ns,stop_ns,interval_count,tracked_count)",
        "ANALYZE",
        "CREATE TABLE mine(note UNIQUE)",
        "PRAGMA page_size = 512; VACUUM",
    };
    cl_profile *edited[CL_COUNT(edits)];
    write_run("run.db", "first");
    for (size_t i = 0; i < CL_COUNT(edits); i++) {
        char name[16];
        snprintf(name, sizeof name, "%zu.db", i);
        copy_over("run.db", name);
        edit(name, edits[i]);
        edited[i] = open_edited(name);
        cr_assert_str_eq(edited[i]->stored_fingerprint, edited[0]->stored_fingerprint);
        for (size_t j = 0; j < i; j++)
            cr_assert_str_neq(edited[i]->fingerprint, edited[j]->fingerprint, "%s", edits[i]);

        cl_profile *again = open_edited(name);
        cr_assert_str_eq(again->fingerprint, edited[i]->fingerprint);
        cl_profile_close(again);
    }
    for (size_t i = 0; i < CL_COUNT(edits); i++)
        cl_profile_close(edited[i]);
}

Test(changes, no_way_of_copying_hides_an_edit)
{
    write_run("run.db", "first");
    sqlite3 *source = begin_edit("run.db", "CREATE TABLE mine(note UNIQUE); DELETE FROM nodes");
    char *vacuum = sqlite3_mprintf("VACUUM INTO %Q", scratch_path("vacuumed.db"));
    edit("run.db", vacuum);
    sqlite3_free(vacuum);
    sqlite3 *target = begin_edit("backup.db", "");
    sqlite3_backup *backup = sqlite3_backup_init(target, "main", source, "main");
    cr_assert_eq(sqlite3_backup_step(backup, -1), SQLITE_DONE);
    sqlite3_backup_finish(backup);
    sqlite3_close(target);
    sqlite3_close(source);
    copy_over("run.db", "copy.db");

    cl_profile_close(open_edited("vacuumed.db"));
    cl_profile_close(open_edited("backup.db"));
    cl_profile_close(open_edited("copy.db"));
}

Test(changes, an_edit_that_is_under_way_is_told_of)
{
    static const char *const edits[] = {
        "PRAGMA journal_mode = WAL; UPDATE nodes SET host = 'other'",
        "PRAGMA synchronous = OFF; BEGIN; UPDATE nodes SET host = 'other'",
    };
    for (size_t i = 0; i < CL_COUNT(edits); i++) {
        write_run("run.db", "first");
        sqlite3 *editor = begin_edit("run.db", edits[i]);
        cl_profile *profile = open_run("run.db");
        cr_assert(warns(profile, "unfinished_edit"), "%s", edits[i]);
        cr_assert_str_neq(profile->content_key, profile->stored_fingerprint);
        assert_host(profile, "first");
        cl_profile_close(profile);
        sqlite3_close(editor);
    }
}
