/* The child's standard input is the file, and its standard output a socket. On that it gets the
 * path, and sends a cl_error, whose message is empty if the file is sound. */
#include "server/library/vetting.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "schema/sql.h"
#include "server/library/library.h"
#include "server/library/preview.h"
#include "server/library/sources.h"

/* The daemon opens a profile again and again, so that must be cheap whatever its size. */
enum { OPENING_SECONDS = 5, OPENING_BYTES = 64 << 20 };
enum { CHECKING_SECONDS = 10, CHECKING_BYTES = 256 << 20, LEAST_BYTES_PER_SECOND = 1 << 20 };
enum { UNUSED_SECONDS_KEPT = 30 * 24 * 3600 };

/* The child's side. */

/* The time is the processor's, so that a busy machine or a slow disk fails no sound file. */
static void limit_work(int64_t seconds, int64_t bytes)
{
    (void)signal(SIGPROF, SIG_DFL);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
    sqlite3_hard_heap_limit64(bytes);
}

static int check_pages(const cl_profile *profile, cl_error *error)
{
    sqlite3 *database = NULL;
    sqlite3_stmt *row = NULL;
    int status = cl_profile_connect(profile, &database, error);
    if (!status && (sqlite3_prepare_v2(database, "PRAGMA quick_check(1)", -1, &row, NULL) ||
                    sqlite3_step(row) != SQLITE_ROW))
        status = cl_sql_fail(profile, database, error);
    if (!status && strcmp(cl_sql_text(row, 0), "ok") != 0) {
        /* A line that names the database may come before the fault. */
        const char *line_end = strrchr(cl_sql_text(row, 0), '\n');
        status = cl_fail_as(error, CL_DAMAGED, "%s: the profile is damaged: %s", profile->path,
                            line_end ? line_end + 1 : cl_sql_text(row, 0));
    }
    sqlite3_finalize(row);
    sqlite3_close(database);
    return status;
}

static int check_file(const char *path, cl_error *error)
{
    struct stat file;
    if (fstat(STDIN_FILENO, &file))
        return cl_fail_errno(error, "%s: cannot read", path);
    cl_profile *profile = NULL;
    limit_work(OPENING_SECONDS, OPENING_BYTES);
    if (cl_profile_open_descriptor(STDIN_FILENO, path, CL_CLOCK_ALIGNED, &profile, error))
        return -1;
    limit_work(CHECKING_SECONDS + file.st_size / LEAST_BYTES_PER_SECOND, CHECKING_BYTES);
    cl_preview preview;
    bool failed = check_pages(profile, error) || cl_preview_read(profile, &preview, error);
    failed |= cl_profile_check_unchanged(profile, error) != 0;
    cl_profile_close(profile);
    return failed ? -1 : 0;
}

int cl_vetting_main(void)
{
    cl_file_path path;
    if (cl_process_receive(STDOUT_FILENO, &path, sizeof path, NULL))
        return EXIT_FAILURE;
    cl_error verdict = {0};
    if (!check_file(path.text, &verdict))
        verdict = (cl_error){0};
    /* It is about to be killed, so nothing more runs. */
    _exit(cl_process_send(STDOUT_FILENO, &verdict, sizeof verdict) ? EXIT_FAILURE : EXIT_SUCCESS);
}

/* The daemon's side. */

/* Only the daemon writes in the library's home. The hard link of an earlier version changes a
 * file's status there, and nothing else. */
static uint64_t state_of(const cl_vetting *vetting, const char *path, struct stat file)
{
    if (cl_path_below(path, cl_file_path_join(vetting->library_root, CL_LIBRARY_HOME).text))
        file.st_ctim = (struct timespec){0};
    return cl_file_state_stamp(&file, 0);
}

/* An empty file stands for a pass. */
static cl_file_path pass_of(const cl_vetting *vetting, uint64_t state)
{
    char name[64];
    (void)snprintf(name, sizeof name, CL_LIBRARY_VETTED "/%016" PRIx64, state);
    return cl_file_path_join(vetting->library_root, name);
}

static bool has_passed(const cl_vetting *vetting, uint64_t state)
{
    return utimensat(AT_FDCWD, pass_of(vetting, state).text, NULL, AT_SYMLINK_NOFOLLOW) == 0 ||
           vetting->passed == state;
}

/* Returns a descriptor, or -1. */
static int open_file(const cl_vetting *vetting, const char *path, uint64_t *state, cl_error *error)
{
    struct stat file;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd >= 0 && fstat(fd, &file) == 0) {
        *state = state_of(vetting, path, file);
        return fd;
    }
    bool lacks_room = errno == EMFILE || errno == ENFILE || errno == ENOMEM;
    cl_error_set_errno(error, "%s: cannot read", path);
    if (lacks_room)
        error->code = CL_BUSY;
    if (fd >= 0)
        close(fd);
    return -1;
}

int cl_open_vetted(const cl_vetting *vetting, const char *path, cl_clock clock,
                   cl_profile **profile, cl_error *error)
{
    if (!vetting->library_root)
        return cl_profile_open(path, clock, profile, error);
    *profile = NULL;
    uint64_t state;
    int fd = open_file(vetting, path, &state, error);
    if (fd < 0)
        return -1;
    if (has_passed(vetting, state))
        return cl_profile_open_descriptor(fd, path, clock, profile, error);
    close(fd);
    return cl_fail_as(error, CL_BUSY, "%s: it has changed, and is being checked", path);
}

static int ask_child(int fd, const char *path, const cl_progress *progress, cl_error *error)
{
    cl_process child;
    if (cl_process_start(CL_VETTING_WORD, fd, &child))
        return cl_fail_as(error, CL_BUSY, "%s: cannot start its check: %s", path, strerror(errno));
    cl_file_path named = {""};
    (void)snprintf(named.text, sizeof named.text, "%s", path);
    bool is_silent = cl_process_send(child.socket, &named, sizeof named) ||
                     cl_process_receive_error(child.socket, error, progress);
    int ended_by = cl_process_end(&child);
    if (!is_silent)
        return *error->message ? -1 : 0;
    if (cl_progress_check(progress, error))
        return -1;
    if (ended_by == SIGPROF)
        return cl_fail_as(error, CL_DAMAGED,
                          "%s: reading it takes more work than its size can explain", path);
    bool has_crashed = ended_by == SIGSEGV || ended_by == SIGBUS || ended_by == SIGABRT ||
                       ended_by == SIGFPE || ended_by == SIGILL;
    return cl_fail_as(error, has_crashed ? CL_DAMAGED : CL_BUSY,
                      "%s: its check ended with no verdict%s%s", path, ended_by ? ": " : "",
                      ended_by ? strsignal(ended_by) : "");
}

int cl_vet(cl_vetting *vetting, const char *path, const cl_progress *progress, cl_error *error)
{
    uint64_t state;
    int fd = open_file(vetting, path, &state, error);
    if (fd < 0)
        return -1;
    int status = has_passed(vetting, state) ? 0 : ask_child(fd, path, progress, error);
    close(fd);
    if (status)
        return -1;
    vetting->passed = state;
    int pass = open(pass_of(vetting, state).text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (pass >= 0)
        close(pass);
    return 0;
}

void cl_vetting_sweep(const char *library_root)
{
    DIR *passes = opendir(cl_file_path_join(library_root, CL_LIBRARY_VETTED).text);
    if (!passes)
        return;
    time_t oldest_kept = time(NULL) - UNUSED_SECONDS_KEPT;
    for (const struct dirent *entry; (entry = readdir(passes));) {
        struct stat pass;
        if (!fstatat(dirfd(passes), entry->d_name, &pass, AT_SYMLINK_NOFOLLOW) &&
            S_ISREG(pass.st_mode) && pass.st_mtime < oldest_kept)
            unlinkat(dirfd(passes), entry->d_name, 0);
    }
    closedir(passes);
}
