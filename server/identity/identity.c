#include "server/identity/identity.h"

#include "base/vec.h"
#include "schema/sql.h"
#include "server/identity/likeness.h"

/* Returns 1 if there is an alias to write down, or rows to move to it; 0 or -1. A content that has
 * additions of its own, and no alias yet, stays as it is. */
static int find_alias(cl_store *store, cl_reader *reader, cl_content_id *content, cl_error *error)
{
    if (!cl_store_begin(store, false, error))
        return -1;
    sqlite3_stmt *row = cl_store_query(store, error,
                                       "SELECT (SELECT older FROM aliases WHERE content = ?1),"
                                       " ?1 IN (SELECT profile FROM revisions)",
                                       "t", content->text);
    int found = cl_store_step(store, row, error);
    bool has_alias = found > 0 && sqlite3_column_type(row, 0) != SQLITE_NULL &&
                     cl_content_id_read(cl_sql_text(row, 0), content);
    bool has_additions = found > 0 && sqlite3_column_int(row, 1);
    if (cl_store_end(store, found < 0, error))
        return -1;
    if (has_alias || has_additions)
        return has_alias && has_additions;
    return cl_likeness_find(store, reader, content, error);
}

/* Another daemon may have gone on adding under the run's own id. */
static int keep_alias(cl_store *store, const char *own, const char *older, cl_error *error)
{
    static const char *const changes[] = {
        "REPLACE INTO aliases VALUES (?2, ?1)",
        "UPDATE notes SET profile = ?1 WHERE profile = ?2",
        "UPDATE shares SET profile = ?1 WHERE profile = ?2",
        ("UPDATE views SET profile = ?1, name = " CL_SQL_FREE_VIEW_NAME " WHERE profile = ?2"),
        ("INSERT INTO revisions SELECT ?1, revision FROM revisions WHERE profile = ?2"
         " ON CONFLICT (profile) DO UPDATE SET revision = revision + excluded.revision"),
        "DELETE FROM revisions WHERE profile = ?2",
    };
    for (size_t i = 0; i < CL_COUNT(changes); i++) {
        if (cl_store_step(store, cl_store_query(store, error, changes[i], "tt", older, own), error))
            return -1;
    }
    return 0;
}

static int tell_withheld(cl_store *store, const cl_tenancy *tenancy, cl_error *error)
{
    int count = tenancy->tell ? cl_adoption_is_due(store, tenancy->place, error) : 0;
    if (count > 0) {
        cl_error news;
        cl_error_set(&news,
                     "%s: links, notes or views from release 0.1 may be of another run, and are "
                     "withheld (%d); confirm them under Share and Notes",
                     tenancy->name, count);
        tenancy->tell(&news);
    }
    return CL_MIN(count, 0);
}

static int identify(cl_store *store, cl_reader *reader, const cl_tenancy *tenancy,
                    cl_content_id *content, cl_error *error)
{
    const cl_content_id own = *content;
    int is_aliased = tenancy->keeps_own_id ? 0 : find_alias(store, reader, content, error);
    int is_due = is_aliased < 0 ? -1 : cl_adoption_is_due(store, tenancy->place, error);
    if (is_due < 0 || (!is_aliased && !is_due))
        return is_due;
    if ((is_due && cl_likeness_keep(store, reader, content->text, error)) ||
        !cl_store_begin(store, true, error))
        return -1;
    bool failed = (is_aliased && keep_alias(store, own.text, content->text, error)) ||
                  (is_due && cl_adoption_run(store, reader, content->text, tenancy, error));
    return cl_store_end(store, failed, error) ? -1 : tell_withheld(store, tenancy, error);
}

int cl_run_identify(cl_store *store, const cl_profile *profile, const cl_tenancy *tenancy,
                    cl_content_id *content, cl_error *error)
{
    cl_reader *reader = NULL;
    bool failed =
        cl_reader_open(profile, &reader, error) || identify(store, reader, tenancy, content, error);
    cl_reader_close(reader);
    return failed ? -1 : 0;
}
