/* cache.h: profiles imported from logs, kept for the next time.
 * Each entry is a folder, run-KEY, with the profile, whatever is made from it, and a lock file. The
 * lock file says which logs these were, and its date is that of the last use. Processes share a
 * cache: one imports while the others wait, and an entry that any of them holds is never deleted.
 * Nothing else in the cache's folder is touched. */
#ifndef CRITLINE_CLI_INPUT_CACHE_H
#define CRITLINE_CLI_INPUT_CACHE_H

#include <time.h>

#include "base/folders.h"
#include "base/progress.h"
#include "questions/core/options.h"

extern const cl_option cl_cache_dir_option, cl_cache_size_option;

#define CL_CACHE_OPTIONS &cl_cache_dir_option, &cl_cache_size_option

typedef struct {
    cl_file_path folder;
    int64_t cap;
} cl_cache;

/* Which cache the options mean. It need not exist yet. */
int cl_cache_locate(const cl_arguments *arguments, cl_cache *cache, cl_error *error);

/* An entry that this process is using. Zero is one that is not held. */
typedef struct {
    bool held;
    int lock;
    cl_file_path folder;
    cl_file_path profile; /* which may not exist yet */
} cl_cache_hold;

/* Holds the entry, making it if need be, and waits for the turn to fill it. Until cl_cache_share,
 * other processes wait here. Cancelling `progress` ends the wait. */
int cl_cache_acquire(const cl_cache *cache, uint64_t key, cl_progress *progress,
                     cl_cache_hold *hold, cl_error *error);

/* Clears out what the entry had, and notes the logs that it is about to be filled from. */
int cl_cache_reset(const cl_cache_hold *hold, const char *source, cl_error *error);

void cl_cache_share(const cl_cache_hold *hold);
void cl_cache_release(cl_cache_hold *hold);

typedef struct {
    char name[32];
    char source[512];
    int64_t size;
    struct timespec used;
    bool complete; /* it has a profile */
    bool held;
} cl_cache_entry;

typedef CL_VEC(cl_cache_entry) cl_cache_entries;

cl_file_path cl_cache_profile(const cl_cache *cache, const cl_cache_entry *entry);

/* The least recently used comes first. Free the list whether or not this succeeds. */
int cl_cache_list(const cl_cache *cache, cl_cache_entries *entries, cl_error *error);

typedef struct {
    int64_t deleted; /* profiles */
    int64_t freed;   /* bytes */
    int64_t spared;  /* entries that would have gone, but are held */
} cl_cache_trimming;

/* Deletes entries, the least recently used first, until the rest fit the cap. */
int cl_cache_trim(const cl_cache *cache, cl_cache_trimming *done, cl_error *error);

#endif
