#include "cli/input/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

#define ENTRY_PREFIX "run-"
#define LOCK_NAME "lock"
#define PROFILE_NAME "profile.db"
#define DEFAULT_CAP (INT64_C(4) << 30)

enum { KEY_DIGITS = 16, RETRY_MS = 20 };

/* The bytes of the lock file. Every user of an entry has a shared lock on the first, and deleting
 * needs an exclusive one. Whoever fills the entry locks the second. */
enum { USE_BYTE, FILL_BYTE };

const cl_option cl_cache_dir_option = {
    .name = "cache-dir",
    .type = CL_OPTION_TEXT,
    .value = "DIR",
    .help = "where imported logs are kept (default: $XDG_CACHE_HOME/critline, or "
            "~/.cache/critline)",
};

const cl_option cl_cache_size_option = {
    .name = "cache-size",
    .type = CL_OPTION_SIZE,
    .value = "SIZE",
    .help = "how much the cache may hold; the least recently used profiles go first (default: 4G)",
};

int cl_cache_locate(const cl_arguments *arguments, cl_cache *cache, cl_error *error)
{
    const char *chosen = cl_option_text(arguments, &cl_cache_dir_option, NULL);
    const char *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    cache->cap = cl_option_number(arguments, &cl_cache_size_option, DEFAULT_CAP);
    if (chosen && strlen(chosen) >= sizeof cache->folder.text)
        return cl_fail(error, "the name of the cache's folder is too long");
    if (chosen)
        memcpy(cache->folder.text, chosen, strlen(chosen) + 1);
    else if (caches && caches[0] == '/')
        cache->folder = cl_file_path_join(caches, "critline");
    else
        cache->folder = cl_file_path_join(home ? home : "", ".cache/critline");
    if (!cache->folder.text[0])
        return cl_fail(error, "there is no home folder for the cache: name one with --cache-dir");
    return 0;
}

static struct flock byte_lock(int byte, short type)
{
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
}

/* False if another has the byte. A file system without locks, as Lustre may be, refuses nobody. */
static bool try_lock(int lock, int byte, short type)
{
    struct flock wanted = byte_lock(byte, type);
    return fcntl(lock, F_OFD_SETLK, &wanted) == 0 || (errno != EAGAIN && errno != EACCES);
}

/* Opens an entry's lock file and takes its USE_BYTE. Returns the descriptor, or -1 with errno set:
 * EAGAIN if another process is in the way, or has just deleted the entry. */
static int lock_entry(const char *folder, short type)
{
    cl_file_path path = cl_file_path_join(folder, LOCK_NAME);
    int lock = open(path.text, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (lock < 0) {
        if (errno == ENOENT && path.text[0])
            errno = EAGAIN;
        return -1;
    }
    struct stat opened;
    struct stat named;
    if (try_lock(lock, USE_BYTE, type) && fstat(lock, &opened) == 0 &&
        stat(path.text, &named) == 0 && opened.st_ino == named.st_ino)
        return lock;
    close(lock);
    errno = EAGAIN;
    return -1;
}

/* Returns 1 once the entry is held and it is this process's turn, 0 to try again, or -1. */
static int try_acquire(cl_cache_hold *hold)
{
    if (!hold->held) {
        if (mkdir(hold->folder.text, 0700) && errno != EEXIST)
            return -1;
        hold->lock = lock_entry(hold->folder.text, F_RDLCK);
        if (hold->lock < 0)
            return errno == EAGAIN ? 0 : -1;
        hold->held = true;
    }
    return try_lock(hold->lock, FILL_BYTE, F_WRLCK);
}

int cl_cache_acquire(const cl_cache *cache, uint64_t key, cl_progress *progress,
                     cl_cache_hold *hold, cl_error *error)
{
    char name[sizeof ENTRY_PREFIX + KEY_DIGITS];
    (void)snprintf(name, sizeof name, ENTRY_PREFIX "%0*" PRIx64, KEY_DIGITS, key);
    hold->folder = cl_file_path_join(cache->folder.text, name);
    hold->profile = cl_file_path_join(hold->folder.text, PROFILE_NAME);

    int acquired = cl_folder_make(cache->folder.text);
    while (acquired == 0 && (acquired = try_acquire(hold)) == 0) {
        if (cl_progress_check(progress, error))
            return -1;
        cl_progress_stage(progress, "waiting for another critline");
        poll(NULL, 0, RETRY_MS);
    }
    if (acquired < 0)
        return cl_fail_errno(error, "%s: cannot write to the cache (name another with --cache-dir)",
                             cache->folder.text);
    futimens(hold->lock, NULL);
    return 0;
}

int cl_cache_reset(const cl_cache_hold *hold, const char *source, cl_error *error)
{
    if (cl_folder_empty(hold->folder.text, LOCK_NAME, error))
        return -1;
    if (ftruncate(hold->lock, 0) || cl_write_at(hold->lock, source, strlen(source), 0))
        return cl_fail_errno(error, "%s: cannot write", hold->folder.text);
    return 0;
}

void cl_cache_share(const cl_cache_hold *hold)
{
    try_lock(hold->lock, FILL_BYTE, F_UNLCK);
}

void cl_cache_release(cl_cache_hold *hold)
{
    if (hold->held) {
        futimens(hold->lock, NULL);
        close(hold->lock);
    }
    hold->held = false;
}

static bool is_entry_name(const char *name)
{
    size_t prefix = strlen(ENTRY_PREFIX);
    return strlen(name) == prefix + KEY_DIGITS && strncmp(name, ENTRY_PREFIX, prefix) == 0 &&
           strspn(name + prefix, "0123456789abcdef") == KEY_DIGITS;
}

static void read_lock(const char *folder, cl_cache_entry *entry)
{
    int lock = open(cl_file_path_join(folder, LOCK_NAME).text, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (lock < 0)
        return;
    struct stat file;
    if (fstat(lock, &file) == 0)
        entry->used = file.st_mtim;
    ssize_t length = read(lock, entry->source, sizeof entry->source - 1);
    entry->source[CL_MAX(length, 0)] = '\0';
    struct flock other = byte_lock(USE_BYTE, F_WRLCK);
    entry->held = fcntl(lock, F_OFD_GETLK, &other) == 0 && other.l_type != F_UNLCK;
    close(lock);
}

/* False for anything that is not an entry. */
static bool read_entry(const cl_cache *cache, const char *name, cl_cache_entry *entry)
{
    cl_file_path folder = cl_file_path_join(cache->folder.text, name);
    struct stat file;
    if (!is_entry_name(name) || lstat(folder.text, &file) || !S_ISDIR(file.st_mode))
        return false;
    *entry = (cl_cache_entry){
        .size = cl_folder_size(folder.text),
        .used = file.st_mtim,
        .complete = access(cl_file_path_join(folder.text, PROFILE_NAME).text, F_OK) == 0,
    };
    memcpy(entry->name, name, strlen(ENTRY_PREFIX) + KEY_DIGITS);
    read_lock(folder.text, entry);
    return true;
}

cl_file_path cl_cache_profile(const cl_cache *cache, const cl_cache_entry *entry)
{
    return cl_file_path_join(cl_file_path_join(cache->folder.text, entry->name).text, PROFILE_NAME);
}

static int compare_use(const void *left, const void *right)
{
    struct timespec a = ((const cl_cache_entry *)left)->used;
    struct timespec b = ((const cl_cache_entry *)right)->used;
    if (a.tv_sec != b.tv_sec)
        return a.tv_sec < b.tv_sec ? -1 : 1;
    return (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
}

int cl_cache_list(const cl_cache *cache, cl_cache_entries *entries, cl_error *error)
{
    *entries = (cl_cache_entries){0};
    DIR *folder = opendir(cache->folder.text);
    if (!folder)
        return errno == ENOENT ? 0 : cl_fail_errno(error, "%s: cannot read", cache->folder.text);
    int result = 0;
    for (struct dirent *item = readdir(folder); item && !result; item = readdir(folder)) {
        cl_cache_entry entry;
        if (read_entry(cache, item->d_name, &entry) && cl_vec_push(entries, entry))
            result = cl_fail_memory(error);
    }
    closedir(folder);
    if (entries->count)
        qsort(entries->items, entries->count, sizeof *entries->items, compare_use);
    return result;
}

/* The lock file goes last: once it has, another process may begin the entry afresh. */
static int delete_entry(const cl_cache *cache, const cl_cache_entry *entry, cl_cache_trimming *done,
                        cl_error *error)
{
    cl_file_path folder = cl_file_path_join(cache->folder.text, entry->name);
    int lock = lock_entry(folder.text, F_WRLCK);
    if (lock < 0) {
        done->spared++;
        return errno == EAGAIN ? 0 : cl_fail_errno(error, "%s: cannot delete", folder.text);
    }
    int result = cl_folder_empty(folder.text, LOCK_NAME, error);
    if (result == 0) {
        unlink(cl_file_path_join(folder.text, LOCK_NAME).text);
        done->deleted += entry->complete;
        done->freed += entry->size;
    }
    close(lock);
    rmdir(folder.text);
    return result;
}

/* Whether an entry should go before all others: a killed import left it, or it is over the cap by
 * itself. */
static bool is_hopeless(const cl_cache *cache, const cl_cache_entry *entry)
{
    return !entry->complete || entry->size > cache->cap;
}

int cl_cache_trim(const cl_cache *cache, cl_cache_trimming *done, cl_error *error)
{
    *done = (cl_cache_trimming){0};
    cl_cache_entries entries;
    int result = cl_cache_list(cache, &entries, error);
    int64_t total = 0;
    for (size_t i = 0; i < entries.count && !result; i++) {
        total += entries.items[i].size;
        if (is_hopeless(cache, &entries.items[i]))
            result = delete_entry(cache, &entries.items[i], done, error);
    }
    for (size_t i = 0; i < entries.count && !result && total - done->freed > cache->cap; i++) {
        if (!is_hopeless(cache, &entries.items[i]))
            result = delete_entry(cache, &entries.items[i], done, error);
    }
    cl_vec_free(&entries);
    return result;
}
