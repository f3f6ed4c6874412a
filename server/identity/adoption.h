/* adoption.h: before format 4, the daemon's database kept notes, views and links under the id of a
 * place, whichever run was there. They pass to a run's content once that is served from the place.
 * What may be of another run is *withheld*: it stays under the place's id until the owner decides.
 * See docs/versions.md. */
#ifndef CRITLINE_SERVER_IDENTITY_ADOPTION_H
#define CRITLINE_SERVER_IDENTITY_ADOPTION_H

#include "schema/profile.h"
#include "server/store/store.h"

/* A run's stay in a place. */
typedef struct {
    const char *place; /* its id */
    const char *name;
    int64_t since;     /* it has been there at least from then on, in seconds since 1970 */
    bool keeps_own_id; /* a copy is being served under that, so this one must be too */
    void (*tell)(const cl_error *news); /* of what is withheld; or NULL */
} cl_tenancy;

/* When a file was last written, moved or touched. For one in a container, when that was. */
int64_t cl_date_of_change(const char *path);

/* Returns how many things are stored under the place's id, or -1. */
int cl_adoption_is_due(cl_store *store, const char *place, cl_error *error);

/* These need a transaction that writes. */
int cl_adoption_run(cl_store *store, cl_reader *reader, const char *content,
                    const cl_tenancy *tenancy, cl_error *error);

/* Gives the run one withheld row of the table `notes`, `views` or `shares`, on the owner's word. */
int cl_adoption_confirm(cl_store *store, cl_reader *reader, const char *content,
                        const cl_tenancy *tenancy, const char *table, int64_t id, cl_error *error);

/* For an UPDATE of views: a name that is free under the profile ?1. */
#define CL_SQL_FREE_VIEW_NAME \
    "iif(name IN (SELECT name FROM views WHERE profile = ?1), name || ' (' || id || ')', name)"

#endif
