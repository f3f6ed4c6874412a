/* run_id.h: the ids that say which run is meant, as CONTENT, CONTENT-PLACE or CONTENT-PLACE-IMPORT.
 * A place's id by itself means whichever run is there now. After a content's, it only chooses among
 * copies. With the import's, the id is *pinned*: it means one profile, and its interval ids. */
#ifndef CRITLINE_SERVER_CATALOG_RUN_ID_H
#define CRITLINE_SERVER_CATALOG_RUN_ID_H

#include "schema/profile.h"

enum { CL_PLACE_DIGITS = 16 };

/* A part that is not given is empty. */
typedef struct {
    cl_content_id content;
    char place[CL_PLACE_DIGITS + 1];
    char import[CL_IMPORT_DIGITS + 1];
} cl_run_id;

typedef struct {
    char text[sizeof(cl_run_id)];
} cl_run_id_text;

/* False for any other text, such as a place's id. */
bool cl_run_id_read(const char *text, cl_run_id *id);

cl_run_id_text cl_run_id_write(const cl_run_id *id);

/* The id of a profile in a place. Edited copies of one import may differ in anything, so with
 * `as_edited` the last part is one that no other file has. */
cl_run_id cl_run_id_at(const char *place, const cl_profile *profile, cl_content_id content,
                       bool as_edited);

bool cl_same_content(const cl_run_id *a, const cl_run_id *b);

#endif
