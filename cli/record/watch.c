#include "cli/record/watch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "recorder/layout.h"
#include "recorder/ranks.h"

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* Returns a descriptor, or -1 unless the log has its header. */
static int open_log(const cl_watch *watch, unsigned node, cl_rec_header *header)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, CL_REC_LOG_NAME, watch->folder, node);
    int fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 || (cl_read_at(fd, header, sizeof *header, 0) == 0 &&
                   !memcmp(header->magic, CL_REC_MAGIC, sizeof header->magic)))
        return fd;
    close(fd);
    return -1;
}

static void consider(cl_watch *watch, unsigned node, pid_t child)
{
    cl_rec_header header;
    int fd = cl_map_get(&watch->known, node) ? -1 : open_log(watch, node, &header);
    if (fd < 0)
        return;
    close(fd);
    char host[sizeof header.host] = "";
    gethostname(host, sizeof host - 1);
    bool is_here = !strncmp(host, header.host, sizeof host) && header.pid > 0;
    bool is_wanted = header.rank >= 0 || (is_here && header.pid == child);
    if (cl_map_put(&watch->known, node, 1) == 0 && is_wanted)
        (void)cl_vec_push(&watch->alive, (cl_watched_log){node, is_here ? (pid_t)header.pid : 0});
}

/* Ranks that each run `critline record` share the folder, so each minds only its own log. */
static void find_new_logs(cl_watch *watch, pid_t child)
{
    cl_rec_rank place = cl_rec_own_rank();
    if (place.count > 1) {
        consider(watch, (unsigned)place.rank, child);
        return;
    }
    DIR *listing = opendir(watch->folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *dash = strchr(entry->d_name, '-');
        if (dash)
            consider(watch, (unsigned)strtoul(dash + 1, NULL, 10), child);
    }
    if (listing)
        closedir(listing);
}

/* Returns whether the process has yet to log its end. */
static bool stamp(const cl_watch *watch, cl_watched_log log)
{
    cl_rec_header header;
    int fd = open_log(watch, log.node, &header);
    if (fd < 0)
        return false;
    int64_t now =
        log.pid ? read_clock(CLOCK_MONOTONIC) : read_clock(CLOCK_REALTIME) - header.wall_ahead;
    bool is_stamped =
        !header.end && pwrite(fd, &now, sizeof now, offsetof(cl_rec_header, last_seen)) > 0;
    close(fd);
    return is_stamped;
}

void cl_watch_look(void *context, pid_t child)
{
    cl_watch *watch = context;
    find_new_logs(watch, child);
    size_t kept = 0;
    for (size_t i = 0; i < watch->alive.count; i++) {
        cl_watched_log log = watch->alive.items[i];
        if (!log.pid || ((kill(log.pid, 0) == 0 || errno == EPERM) && stamp(watch, log)))
            watch->alive.items[kept++] = log;
    }
    watch->alive.count = kept;
}

void cl_watch_end_remote_ranks(cl_watch *watch)
{
    find_new_logs(watch, 0);
    for (size_t i = 0; i < watch->alive.count; i++) {
        if (!watch->alive.items[i].pid)
            stamp(watch, watch->alive.items[i]);
    }
}

void cl_watch_free(cl_watch *watch)
{
    cl_map_free(&watch->known);
    cl_vec_free(&watch->alive);
}
