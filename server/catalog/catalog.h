/* catalog.h: the profiles that a server offers, each with its state and a pool of readers.
 * Any thread may call any function but cl_catalog_free. An entry starts as `importing` and changes
 * to `ready` or `failed`; a ready one fails if another run is written over its file. It lives while
 * it is in its catalog or somebody holds it. */
#ifndef CRITLINE_SERVER_CATALOG_CATALOG_H
#define CRITLINE_SERVER_CATALOG_CATALOG_H

#include "base/progress.h"
#include "base/vec.h"
#include "server/catalog/run_id.h"
#include "server/library/vetting.h"

typedef enum { CL_ENTRY_IMPORTING, CL_ENTRY_READY, CL_ENTRY_FAILED } cl_entry_state;

enum { CL_THUMBNAIL_BINS = 48 };

/* Where an entry of a library comes from. */
typedef struct {
    const char *path; /* within the library; NULL for an upload */
    int64_t size;
    int64_t modified; /* seconds since 1970 */
    const char *why;  /* its logs are one run, and no others; NULL where that goes without saying */
    const char *grouping;       /* a string literal: how its logs were grouped */
    const char *other_grouping; /* a string literal: how they may be; or NULL */
    bool is_kept; /* it is on no list, and its id is a pinned one: see server/library/versions.h */
} cl_entry_source;

/* What a list shows of a profile without opening it. */
typedef struct {
    int64_t duration;
    int64_t interval_count;
    int64_t node_count;
    uint8_t busy[CL_THUMBNAIL_BINS]; /* per cent */
} cl_preview;

typedef struct cl_entry {
    char *id;                   /* of its place */
    cl_run_id run;              /* set before it is ready; not to be read while it is importing */
    _Atomic(const char *) name; /* each name lasts as long as the entry */
    int64_t serial;             /* counts up in the order of adding */
    cl_entry_source source;     /* zero outside a library */
    _Atomic(cl_entry_state) state;
    _Atomic bool is_edited;         /* as its profile was when last opened */
    _Atomic bool is_leaving;        /* it is about to be taken out of a library */
    _Atomic bool awaits_copy;       /* it is leaving, and stays until its file has been copied */
    _Atomic bool wants_check;       /* its file has changed since it was vetted */
    _Atomic int64_t watched_at;     /* when a library last noted that a page shows it */
    cl_progress progress;           /* of its import */
    cl_profile *profile;            /* private: ask cl_entry_open */
    cl_preview preview;             /* once ready, in a library */
    cl_vetting vetting;             /* zero unless its file is foreign to its library */
    cl_error failure;               /* once failed */
    struct cl_entry_inside *inside; /* private */
    struct cl_entry *next;          /* may be followed only where nothing adds or removes */
} cl_entry;

/* `cl_catalog catalog = {0};` is an empty one. */
typedef struct {
    cl_entry *first;
    cl_entry *last;
    int64_t added;
    struct cl_library *library; /* what fills it, or NULL */
} cl_catalog;

typedef CL_VEC(cl_entry *) cl_entries;

/* Copies its arguments; `source` may be NULL. The result is not held, and is NULL if there is no
 * memory. It hides an older entry with its id from cl_catalog_find. */
cl_entry *cl_catalog_add(cl_catalog *catalog, const char *id, const char *name,
                         const cl_entry_source *source);
void cl_catalog_remove(cl_catalog *catalog, cl_entry *entry);

bool cl_catalog_has(const cl_catalog *catalog, const char *id);

/* Whether cl_catalog_find would give this entry. */
bool cl_catalog_leads_to(const cl_catalog *catalog, const char *id, const cl_entry *entry);

/* Whether a ready entry that is no kept one has the run's content. */
bool cl_catalog_lists(const cl_catalog *catalog, const cl_run_id *run);

/* Holds the entry until cl_entry_release. NULL if there is none. The id is a place's or a run's. */
cl_entry *cl_catalog_find(const cl_catalog *catalog, const char *id);

/* The same, among the kept entries. */
cl_entry *cl_catalog_find_kept(const cl_catalog *catalog, const char *id);

/* Holds every entry until cl_entries_release. Returns 0, or -1 if there is no memory. */
int cl_catalog_list(const cl_catalog *catalog, cl_entries *entries);
void cl_entries_release(cl_entries *entries);

/* Closes the profiles opened on demand that nobody has asked for lately. */
void cl_catalog_close_idle(cl_catalog *catalog);

/* Closes the profiles too. Nothing may be held. */
void cl_catalog_free(cl_catalog *catalog);

/* Holds once more what the caller holds already. */
void cl_entry_hold(cl_entry *entry);

/* Accepts NULL. */
void cl_entry_release(cl_entry *entry);

int cl_entry_rename(cl_entry *entry, const char *name, cl_error *error);

/* Says which run it is. Call it before either of the next two. */
void cl_entry_identify(cl_entry *entry, const cl_profile *profile, cl_content_id content);

/* On success the entry takes over the profile, and has a first reader of it. */
int cl_entry_set_ready(cl_entry *entry, cl_profile *profile, cl_error *error);

/* Makes it ready with a file that is open only while it is in use. */
int cl_entry_set_file(cl_entry *entry, const char *path, cl_clock clock, cl_error *error);
const char *cl_entry_file(const cl_entry *entry);

void cl_entry_set_failed(cl_entry *entry, const cl_error *failure);

/* The profile of a ready entry, valid while the caller holds the entry. NULL on failure. If its
 * file must be vetted again, this asks the library for that, and waits a moment. */
const cl_profile *cl_entry_open(cl_catalog *catalog, cl_entry *entry, cl_error *error);

/* The same, for a caller that cannot wait: such a file fails at once. */
const cl_profile *cl_entry_open_now(cl_catalog *catalog, cl_entry *entry, cl_error *error);

/* Lends an idle reader of the profile that cl_entry_open gave, or a new one. It fails if the file
 * was written to. */
int cl_entry_borrow_reader(cl_entry *entry, const cl_profile *profile, cl_reader **reader,
                           cl_error *error);
void cl_entry_return_reader(cl_entry *entry, cl_reader *reader);

#endif
