#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"

enum {
    LARGE = 256 << 10,
    HUGE_PAGE = 2 << 20,
    PAGE = 64 << 10,      /* a multiple of every base page size in use */
    KEPT_OPEN = 16 << 20, /* smaller spilled blocks grow by copying, to spare descriptors */
    TRIM_PERIOD_NS = 1000000,
};

typedef struct spilled_block {
    void *address;
    size_t size;
    int fd; /* or -1 */
    struct spilled_block *next;
} spilled_block;

static atomic_size_t cap;
static const char *folder;
static atomic_size_t anonymous_size;
static _Thread_local int spill_errno;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the next two */
static spilled_block *spilled;
static bool trimming;

/* The `position`th number in a small system file, or 0. */
static size_t number_in(const char *path, int position)
{
    char text[128];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    ssize_t size = read(fd, text, sizeof text - 1);
    close(fd);
    text[size > 0 ? size : 0] = '\0';
    char *at = text;
    size_t number = 0;
    for (int i = 0; i <= position; i++)
        number = strtoull(at, &at, 10);
    return number;
}

/* Batch schedulers limit a job through a control group, at any level above the process's own. */
static size_t control_group_limit(void)
{
    char group[PATH_MAX] = "";
    FILE *list = fopen("/proc/self/cgroup", "re");
    while (list && fgets(group, sizeof group, list) && strncmp(group, "0::", 3) != 0)
        group[0] = '\0';
    if (list)
        (void)fclose(list);
    group[strcspn(group, "\n")] = '\0';

    size_t least = SIZE_MAX;
    for (char *end = strchr(group, '\0'); end && group[0]; end = strrchr(group, '/')) {
        char path[PATH_MAX + 32];
        *end = '\0';
        (void)snprintf(path, sizeof path, "/sys/fs/cgroup%s/memory.max", group + 3);
        size_t limit = number_in(path, 0);
        if (limit && limit < least)
            least = limit;
    }
    return least;
}

void cl_memory_configure(size_t new_cap, const char *spill_folder)
{
    cap = new_cap;
    folder = spill_folder;
}

size_t cl_memory_cap(void)
{
    if (!cap) {
        size_t machine = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
        size_t group = control_group_limit();
        cap = (group < machine ? group : machine) / 2;
    }
    return cap;
}

const char *cl_memory_spill_folder(void)
{
    const char *chosen = folder ? folder : getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/var/tmp";
}

int cl_memory_spill_errno(void)
{
    return spill_errno;
}

int cl_memory_spill_file(void)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/critline-XXXXXX", cl_memory_spill_folder());
    if (length < 0 || (size_t)length >= sizeof path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    return fd;
}

/* Runs on a thread, and drops the pages of spilled blocks while the process is over its cap.
 * That loses nothing: the file's cache holds them, and the kernel is free to write that out. */
static void *trim(void *unused)
{
    (void)unused;
    for (;;) {
        size_t resident = number_in("/proc/self/statm", 1) * (size_t)sysconf(_SC_PAGESIZE);
        pthread_mutex_lock(&lock);
        if (resident > cl_memory_cap() / 4 * 3) {
            for (spilled_block *block = spilled; block; block = block->next)
                madvise(block->address, block->size, MADV_DONTNEED);
        }
        bool again = spilled != NULL;
        trimming = again;
        pthread_mutex_unlock(&lock);
        if (!again)
            return NULL;
        nanosleep(&(struct timespec){.tv_nsec = TRIM_PERIOD_NS}, NULL);
    }
}

static size_t mapped_size(size_t size)
{
    size_t unit = size >= HUGE_PAGE ? HUGE_PAGE : PAGE;
    return (size + unit - 1) / unit * unit;
}

/* Takes the block off the list, so that the trimmer leaves it alone. NULL if it is not spilled. */
static spilled_block *take_spilled(const void *address)
{
    pthread_mutex_lock(&lock);
    spilled_block **link = &spilled;
    while (*link && (*link)->address != address)
        link = &(*link)->next;
    spilled_block *block = *link;
    if (block)
        *link = block->next;
    pthread_mutex_unlock(&lock);
    return block;
}

static void list_spilled(spilled_block *block)
{
    pthread_t thread;
    pthread_mutex_lock(&lock);
    block->next = spilled;
    spilled = block;
    if (!trimming && pthread_create(&thread, NULL, trim, NULL) == 0) {
        pthread_detach(thread);
        trimming = true;
    }
    pthread_mutex_unlock(&lock);
}

/* The disk space is claimed first, because a store into a hole on a full disk is a signal. */
static void *map_file(int fd, size_t size)
{
    spill_errno = posix_fallocate(fd, 0, (off_t)size);
    if (spill_errno)
        return NULL;
    void *address = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return address == MAP_FAILED ? NULL : address;
}

static void *spill(void *old, size_t old_size, size_t size)
{
    spilled_block *block = malloc(sizeof *block);
    if (!block)
        return NULL;
    *block = (spilled_block){.fd = cl_memory_spill_file(), .size = size};
    if (block->fd >= 0 && cl_write_at(block->fd, old, old_size, 0) == 0)
        block->address = map_file(block->fd, size);
    else
        spill_errno = errno;
    void *address = block->address;
    if (block->fd >= 0 && (!address || size < KEPT_OPEN)) {
        close(block->fd);
        block->fd = -1;
    }
    if (!address) {
        free(block);
        return NULL;
    }
    cl_block_free(old, old_size);
    list_spilled(block);
    return address;
}

static void *grow_spilled(spilled_block *block, size_t old_size, size_t size)
{
    if (block->fd < 0) {
        list_spilled(block);
        return spill(block->address, old_size, size);
    }
    void *address = map_file(block->fd, size);
    if (address) {
        munmap(block->address, block->size);
        block->address = address;
        block->size = size;
    }
    list_spilled(block);
    return address;
}

/* Aligned, so that huge pages can back it and move with it. */
static char *map_aligned(size_t size)
{
    char *wide =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (wide == MAP_FAILED)
        return NULL;
    size_t lead = (HUGE_PAGE - (uintptr_t)wide % HUGE_PAGE) % HUGE_PAGE;
    if (lead)
        munmap(wide, lead);
    munmap(wide + lead + size, HUGE_PAGE - lead);
    return wide + lead;
}

static void *grow_anonymous(void *old, size_t old_size, size_t size)
{
    char *address = map_aligned(size);
    if (!address)
        return NULL;
    anonymous_size += size;
#ifndef __SANITIZE_THREAD__ /* which cannot follow a mapping that moves */
    size_t old_mapped = mapped_size(old_size);
    if (old_size >= HUGE_PAGE &&
        mremap(old, old_mapped, size, MREMAP_MAYMOVE | MREMAP_FIXED, address) != MAP_FAILED) {
        anonymous_size -= old_mapped;
        return address;
    }
#endif
    if (size >= HUGE_PAGE)
        madvise(address, size, MADV_HUGEPAGE);
    if (old_size)
        memcpy(address, old, old_size);
    cl_block_free(old, old_size);
    return address;
}

void *cl_block_grow(void *block, size_t old_size, size_t new_size)
{
    spill_errno = 0;
    if (new_size < LARGE) {
        char *grown = realloc(block, new_size ? new_size : 1);
        if (grown)
            memset(grown + old_size, 0, new_size - old_size);
        return grown;
    }
    if (new_size > SIZE_MAX / 2)
        return NULL;
    size_t size = mapped_size(new_size);
    size_t old_mapped = old_size < LARGE ? 0 : mapped_size(old_size);
    if (size == old_mapped)
        return block;
    spilled_block *on_disk = old_mapped ? take_spilled(block) : NULL;
    if (on_disk)
        return grow_spilled(on_disk, old_size, size);

    /* The other half of the cap is for small blocks, stacks and the spilled pages in use. */
    bool fits = anonymous_size + size - old_mapped <= cl_memory_cap() / 2;
    void *grown = fits ? grow_anonymous(block, old_size, size) : NULL;
    return grown ? grown : spill(block, old_size, size);
}

void cl_block_free(void *block, size_t size)
{
    if (size < LARGE || !block) {
        free(block);
        return;
    }
    spilled_block *on_disk = take_spilled(block);
    munmap(block, mapped_size(size));
    if (!on_disk)
        anonymous_size -= mapped_size(size);
    else if (on_disk->fd >= 0)
        close(on_disk->fd);
    free(on_disk);
}
