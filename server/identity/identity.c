#include "server/identity/identity.h"

#include "schema/sql.h"
#include "server/identity/likeness.h"

/* Returns 1 if the content is given an older id that is not yet written down, 0 or -1. One that has
 * additions of its own stays as it is. */
static int find_alias(cl_store *store, cl_reader *reader, cl_content_id *content, cl_error *error)
{
    sqlite3_stmt *row = cl_store_query(store, error,
                                       "SELECT older FROM aliases WHERE content = ?1"
                                       " UNION ALL SELECT ?1 FROM revisions WHERE profile = ?1",
                                       "t", content->text);
    int found = cl_store_step(store, row, error);
    if (found > 0)
        (void)cl_content_id_read(cl_sql_text(row, 0), content);
    if (found || !cl_reader_profile(reader)->knows_its_logs)
        return found < 0 ? -1 : 0;
    return cl_likeness_find(store, reader, content, error);
}

static int keep_alias(cl_store *store, const char *content, const char *older, cl_error *error)
{
    sqlite3_stmt *insert =
        cl_store_query(store, error, "REPLACE INTO aliases VALUES (?, ?)", "tt", content, older);
    return cl_store_step(store, insert, error);
}

static int identify(cl_store *store, cl_reader *reader, const cl_place *place,
                    cl_content_id *content, cl_error *error)
{
    const cl_content_id own = *content;
    if (!cl_store_begin(store, false, error))
        return -1;
    int is_new_alias = find_alias(store, reader, content, error);
    int is_due = is_new_alias >= 0 ? cl_adoption_is_due(store, place->id, error) : 0;
    if (cl_store_end(store, is_new_alias < 0 || is_due < 0, error))
        return -1;
    if (!is_new_alias && !is_due)
        return 0;
    if (!cl_store_begin(store, true, error))
        return -1;
    bool failed = (is_new_alias && keep_alias(store, own.text, content->text, error)) ||
                  (is_due && cl_adoption_run(store, reader, content->text, place, error));
    return cl_store_end(store, failed, error);
}

int cl_run_identify(cl_store *store, const cl_profile *profile, const cl_place *place,
                    cl_content_id *content, cl_error *error)
{
    cl_reader *reader = NULL;
    bool failed =
        cl_reader_open(profile, &reader, error) || identify(store, reader, place, content, error);
    cl_reader_close(reader);
    return failed ? -1 : 0;
}
