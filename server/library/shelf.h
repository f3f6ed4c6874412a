/* shelf.h: the inside of a library: what it knows of each source, and how that follows the disk.
 * Every function needs the library's lock. */
#ifndef CRITLINE_SERVER_LIBRARY_SHELF_H
#define CRITLINE_SERVER_LIBRARY_SHELF_H

#include <pthread.h>

#include "server/library/survey.h"

typedef enum {
    CL_ITEM_SETTLING, /* it may still be being written */
    CL_ITEM_QUEUED,
    CL_ITEM_IMPORTING,
    CL_ITEM_DONE, /* ready, failed or deleted */
} cl_shelf_item_phase;

typedef struct {
    cl_source source;
    cl_shelf_item_phase phase;
    int64_t seen_at; /* when this version first was, in monotonic ms */
    bool has_settled;
    int64_t pause_ms; /* after a failure that was not its own, and when that is over */
    int64_t retry_at;
    cl_entry *entry; /* NULL if it is deleted */
} cl_shelf_item;

typedef CL_VEC(cl_shelf_item) cl_shelf_items;

struct cl_library {
    cl_library_options options;
    char root[PATH_MAX];
    cl_catalog *catalog;
    int lock_file;
    pthread_t threads[3];
    size_t thread_count;
    cl_progress stop;         /* cancelled when the daemon stops */
    cl_surveyor surveyor;     /* of the folder; for the thread that polls */
    pthread_mutex_t adopting; /* so that one upload is unpacked at a time; taken before `lock` */

    pthread_mutex_t keeping; /* for earlier versions; taken after `lock` */
    _Atomic bool keeping_has_failed;
    int64_t over_quota_since;       /* in seconds since 1970, or 0 */
    _Atomic int64_t copy_failed_at; /* the same */
    _Atomic int64_t kept_size;

    pthread_mutex_t lock; /* for the rest. Requests that only read never take it */
    pthread_cond_t changed;
    cl_shelf_items items; /* in order of id */
    cl_entries lingering; /* those that await a copy, and have no item */
    cl_buffer listing;    /* of the folder, at the last poll */
    bool is_outdated;     /* the items may not be those of the listings */
    bool wants_poll;      /* at once */
    uint64_t polls_begun, polls_ended;
    cl_file_path regrouped; /* the scope of the choice that a poll is awaited for, or empty */
    bool has_looked;
    bool stopping;
};

/* Looks through the folder, without the lock meanwhile, and follows what has changed. */
int cl_shelf_poll(cl_library *library, cl_error *error);

/* Brings the items and the catalog in line with the listings of the folder and its packages. */
int cl_shelf_refresh(cl_library *library, cl_error *error);

/* NULL if there is none, or it is deleted. */
cl_shelf_item *cl_shelf_find(const cl_library *library, const char *id);

/* Where a run's profile is, once it is imported. */
cl_file_path cl_shelf_imported(const cl_library *library, const cl_source *run);

/* The same, or the source's own file if it is a profile. */
cl_file_path cl_shelf_profile_of(const cl_library *library, const cl_source *source);

/* Makes the item ready with this profile, or says why it cannot be. */
int cl_shelf_offer(const cl_library *library, cl_shelf_item *item, const char *path,
                   cl_error *error);

/* Makes it a failed entry. After CL_BUSY, it is tried again later instead. */
void cl_shelf_give_up(const cl_library *library, cl_shelf_item *item, cl_error *failure);

/* Takes the item out of the catalog, and ends its import. */
void cl_shelf_withdraw(cl_library *library, cl_shelf_item *item);

/* Lets go of the lock meanwhile. Makes the copies that were left for later, and then takes the
 * lingering entries out of the catalog. */
void cl_shelf_finish_copies(cl_library *library);

/* Deletes the imported profiles, with their results, that no item stands for. */
void cl_shelf_sweep(cl_library *library);

#endif
