#include "server/library/version_rows.h"

#include <stdlib.h>

#include "schema/sql.h"
#include "server/library/shelf.h"

static int take_row(sqlite3_stmt *row, cl_versions *versions, cl_error *error)
{
    cl_version version = {
        .modified = sqlite3_column_int64(row, 2),
        .note_count = sqlite3_column_int64(row, 3),
        .view_count = sqlite3_column_int64(row, 4),
        .link_count = sqlite3_column_int64(row, 5),
        .is_watched = sqlite3_column_int(row, 6),
        .is_dropped = sqlite3_column_int(row, 7),
        .is_bound = sqlite3_column_int(row, 8),
    };
    /* Its id names a file, so a row with any other is passed over. */
    if (!cl_run_id_read(cl_sql_text(row, 0), &version.run) || !*version.run.import)
        return 0;
    version.name = strdup(cl_sql_text(row, 1));
    if (version.name && !cl_vec_push(versions, version))
        return 0;
    free(version.name);
    return cl_fail_memory(error);
}

int cl_versions_read(const cl_library *library, cl_versions *versions, cl_error *error)
{
    static const char sql[] = "SELECT content || '-' || place || '-' || import, name, modified,"
                              " (SELECT count(*) FROM notes WHERE profile = content),"
                              " (SELECT count(*) FROM views WHERE profile = content),"
                              " (SELECT count(*) FROM shares WHERE profile = content"
                              "  AND (expires ISNULL OR expires > " CL_SQL_NOW ")),"
                              " watched > " CL_SQL_NOW " - 24 * 60 * 60, is_dropped,"
                              " import IN (SELECT shares.import FROM shares WHERE profile = content"
                              "  AND (expires ISNULL OR expires > " CL_SQL_NOW "))"
                              " FROM versions WHERE library = ? ORDER BY id";
    cl_store *store = library->options.store;
    if (!cl_store_begin(store, false, error))
        return -1;
    sqlite3_stmt *row = cl_store_query(store, error, sql, "t", library->root);
    int found = cl_store_step(store, row, error);
    while (found > 0)
        found = take_row(row, versions, error) ? -1 : cl_store_step(store, row, error);
    return cl_store_end(store, found, error);
}

void cl_versions_free(cl_versions *versions)
{
    for (size_t i = 0; i < versions->count; i++)
        free(versions->items[i].name);
    cl_vec_free(versions);
}

int cl_version_write(const cl_library *library, const cl_run_id *run, const char *name,
                     int64_t modified, cl_error *error)
{
    cl_store *store = library->options.store;
    if (!cl_store_begin(store, true, error))
        return -1;
    sqlite3_stmt *change = cl_store_query(
        store, error,
        "INSERT INTO versions(content, import, place, name, modified, library)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (library, content, import)"
        " DO UPDATE SET place = ?3, name = ?4, modified = ?5",
        "ttttit", run->content.text, run->import, run->place, name, modified, library->root);
    return cl_store_end(store, cl_store_step(store, change, error), error);
}

int cl_version_change(const cl_library *library, const char *sql, const cl_run_id *run,
                      cl_error *error)
{
    cl_store *store = library->options.store;
    if (!cl_store_begin(store, true, error))
        return -1;
    sqlite3_stmt *change =
        cl_store_query(store, error, sql, "ttt", run->content.text, run->import, library->root);
    return cl_store_end(store, cl_store_step(store, change, error), error);
}

cl_file_path cl_version_path(const char *root, const cl_run_id *run)
{
    char name[96];
    (void)snprintf(name, sizeof name, CL_LIBRARY_KEPT "/%s-%s.db", run->content.text, run->import);
    return cl_file_path_join(root, name);
}
