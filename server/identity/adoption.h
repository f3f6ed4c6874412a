/* adoption.h: before format 4, the daemon's database kept notes, views and links under the id of a
 * place, whichever run was there. They pass to a run's content once that is served from the place,
 * unless they can be told to be of another run. */
#ifndef CRITLINE_SERVER_IDENTITY_ADOPTION_H
#define CRITLINE_SERVER_IDENTITY_ADOPTION_H

#include "schema/profile.h"
#include "server/store/store.h"

/* Times are seconds since 1970. */
typedef struct {
    const char *id;
    int64_t written;   /* when the run's files last were; what is older may be of another run */
    int64_t copied;    /* when all files there got new dates, which then tell nothing; or 0 */
    bool is_last_word; /* the run that a link was made for will not come there later */
} cl_place;

/* Inside a transaction: returns 1 if anything is stored under the place's id, 0 or -1. */
int cl_adoption_is_due(cl_store *store, const char *place, cl_error *error);

/* Inside a transaction that writes. */
int cl_adoption_run(cl_store *store, cl_reader *reader, const char *content, const cl_place *place,
                    cl_error *error);

#endif
