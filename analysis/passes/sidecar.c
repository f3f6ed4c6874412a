#include "analysis/passes/sidecar.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/folders.h"
#include "base/memory.h"

#define VARIANT_MARK "@"
enum { MOST_VARIANTS = 8, LOCK_PAUSE_NS = 5000000, UNUSED_SECONDS_KEPT = 7 * 24 * 3600 };

static bool CL_PRINTF(2, 3) make_path(char *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    errno = ENAMETOOLONG;
    return length > 0 && length < PATH_MAX;
}

/* Nothing says when a profile is gone for good, so its private results go once they lie unused. */
static void delete_unused_folders(const char *own)
{
    DIR *folders = opendir(own);
    if (!folders)
        return;
    for (const struct dirent *entry; (entry = readdir(folders));) {
        cl_file_path path = cl_file_path_join(own, entry->d_name);
        struct stat status;
        cl_error ignored;
        if (entry->d_name[0] != '.' && !lstat(path.text, &status) && S_ISDIR(status.st_mode) &&
            status.st_mtime < time(NULL) - UNUSED_SECONDS_KEPT &&
            !cl_folder_empty(path.text, "", &ignored))
            rmdir(path.text);
    }
    closedir(folders);
}

/* The folder above is shared, so another user could have put this one there. */
static bool name_private_folder(const cl_profile *profile, bool to_write, cl_sidecar *sidecar)
{
    char own[PATH_MAX];
    struct stat status;
    if (!make_path(own, "%s/critline-results-%ju", cl_memory_spill_folder(),
                   (uintmax_t)geteuid()) ||
        (to_write && mkdir(own, 0700) && errno != EEXIST) || lstat(own, &status))
        return false;
    errno = EACCES;
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || status.st_mode & 077 ||
        !make_path(sidecar->folder, "%s/%s" CL_SIDECAR_SUFFIX, own, profile->content_key))
        return false;
    utimensat(AT_FDCWD, sidecar->folder, NULL, 0); /* marks it as used, if it is there */
    if (to_write)
        delete_unused_folders(own);
    return true;
}

static bool can_write_beside(const cl_profile *profile)
{
    char folder[PATH_MAX];
    if (!cl_profile_has_its_name(profile) ||
        !make_path(folder, "%s" CL_SIDECAR_SUFFIX, profile->path))
        return false;
    return !access(folder, W_OK | X_OK) ||
           (errno == ENOENT && !access(dirname(folder), W_OK | X_OK));
}

bool cl_sidecar_name(const cl_profile *profile, const char *pass, uint64_t variant,
                     cl_sidecar_place place, bool to_write, cl_sidecar *sidecar)
{
    /* The folder beside a name that was deleted or taken is no longer this profile's to fill. */
    if (place == CL_SIDECAR_BESIDE && to_write && !cl_profile_has_its_name(profile))
        return false;
    /* A user may open the results beside a profile, so a copy's private ones do not stand in. */
    if (place == CL_SIDECAR_PRIVATE && !to_write && can_write_beside(profile))
        return false;
    bool named = place == CL_SIDECAR_BESIDE
                     ? make_path(sidecar->folder, "%s" CL_SIDECAR_SUFFIX, profile->path)
                     : name_private_folder(profile, to_write, sidecar);
    if (!named)
        return false;
    if (to_write &&
        ((mkdir(sidecar->folder, 0777) && errno != EEXIST) || access(sidecar->folder, W_OK | X_OK)))
        return false;
    const char *clock = profile->clock == CL_CLOCK_RAW ? ".raw" : "";
    if (!variant)
        return make_path(sidecar->path, "%s/%s%s.db", sidecar->folder, pass, clock);
    return make_path(sidecar->path, "%s/%s" VARIANT_MARK "%" PRIu64 "%s.db", sidecar->folder, pass,
                     variant, clock);
}

/* Threads are kept apart by this list, since some cluster file systems have no locks. */
static cl_pass_lock *held_locks;
static pthread_mutex_t held_locks_mutex = PTHREAD_MUTEX_INITIALIZER;

static bool try_to_hold(cl_pass_lock *lock)
{
    pthread_mutex_lock(&held_locks_mutex);
    cl_pass_lock **end = &held_locks;
    while (*end && strcmp((*end)->path, lock->path) != 0)
        end = &(*end)->next;
    bool is_free = !*end;
    if (is_free)
        *end = lock;
    pthread_mutex_unlock(&held_locks_mutex);
    return is_free;
}

/* False after a cancel. */
static bool pause_for_lock(const cl_progress *progress)
{
    nanosleep(&(struct timespec){.tv_nsec = LOCK_PAUSE_NS}, NULL);
    return !cl_progress_cancelled(progress);
}

void cl_sidecar_lock(const cl_sidecar *sidecar, const char *pass, const cl_progress *progress,
                     cl_pass_lock *lock)
{
    *lock = (cl_pass_lock){.fd = -1};
    bool has_name = make_path(lock->path, "%s/.%s.lock", sidecar->folder, pass);
    while (!try_to_hold(lock)) {
        if (!pause_for_lock(progress))
            return;
    }
    if (has_name)
        lock->fd = open(lock->path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    while (lock->fd >= 0 && flock(lock->fd, LOCK_EX | LOCK_NB)) {
        if (errno != EWOULDBLOCK || !pause_for_lock(progress))
            return;
    }
}

void cl_sidecar_unlock(cl_pass_lock *lock)
{
    if (lock->fd >= 0)
        close(lock->fd);
    pthread_mutex_lock(&held_locks_mutex);
    cl_pass_lock **link = &held_locks;
    while (*link && *link != lock)
        link = &(*link)->next;
    if (*link)
        *link = lock->next;
    pthread_mutex_unlock(&held_locks_mutex);
}

static bool is_variant_of(const char *name, const char *pass)
{
    size_t length = strlen(pass);
    const char *dot = strrchr(name, '.');
    return strncmp(name, pass, length) == 0 && name[length] == *VARIANT_MARK && dot &&
           strcmp(dot, ".db") == 0;
}

void cl_sidecar_prune(const cl_sidecar *sidecar, const char *pass)
{
    DIR *folder = opendir(sidecar->folder);
    if (!folder)
        return;
    char oldest[NAME_MAX + 1] = "";
    int64_t oldest_time = INT64_MAX;
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat status;
        if (!is_variant_of(entry->d_name, pass) ||
            fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW))
            continue;
        count++;
        int64_t time = (int64_t)status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1000000;
        if (time < oldest_time) {
            oldest_time = time;
            (void)snprintf(oldest, sizeof oldest, "%s", entry->d_name);
        }
    }
    if (count >= MOST_VARIANTS)
        unlinkat(dirfd(folder), oldest, 0);
    closedir(folder);
}
