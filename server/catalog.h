/* catalog.h: the profiles that a server offers, each with its state and a pool of readers.
 * Any thread may call any function but cl_catalog_free. An entry starts as `importing`, changes
 * once, to `ready` or `failed`, and lives as long as its catalog. */
#ifndef CRITLINE_SERVER_CATALOG_H
#define CRITLINE_SERVER_CATALOG_H

#include "base/progress.h"
#include "schema/profile.h"

typedef enum { CL_ENTRY_IMPORTING, CL_ENTRY_READY, CL_ENTRY_FAILED } cl_entry_state;

typedef struct cl_entry {
    char *id;
    char *name;
    _Atomic(cl_entry_state) state;
    cl_progress progress;            /* of its import */
    cl_profile *profile;             /* once ready */
    cl_error failure;                /* once failed */
    struct cl_reader_pool *pool;     /* private */
    _Atomic(struct cl_entry *) next; /* in the order of adding */
} cl_entry;

/* `cl_catalog catalog = {0};` is an empty one. */
typedef struct {
    _Atomic(cl_entry *) first;
} cl_catalog;

/* Copies both texts. NULL if there is no memory. */
cl_entry *cl_catalog_add(cl_catalog *catalog, const char *id, const char *name);

/* NULL if there is none. */
cl_entry *cl_catalog_find(const cl_catalog *catalog, const char *id);

/* Closes the profiles too. Every reader must have been returned. */
void cl_catalog_free(cl_catalog *catalog);

/* On success the entry takes over the profile, and has a first reader of it. */
int cl_entry_set_ready(cl_entry *entry, cl_profile *profile, cl_error *error);
void cl_entry_set_failed(cl_entry *entry, const cl_error *failure);

/* Lends an idle reader of a ready entry, or a new one. It waits for another borrower only if no
 * more can be opened, as when the file has been replaced or deleted. So borrow one at a time. */
cl_reader *cl_entry_borrow_reader(cl_entry *entry);
void cl_entry_return_reader(cl_entry *entry, cl_reader *reader);

#endif
