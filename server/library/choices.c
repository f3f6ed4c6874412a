#include "server/library/choices.h"

#include "schema/sql.h"

int cl_choice_keep(cl_store *store, const char *scope, cl_library_grouping grouping,
                   cl_error *error)
{
    if (!cl_store_begin(store, true, error))
        return -1;
    sqlite3_stmt *change =
        grouping == CL_LIBRARY_AUTO
            ? cl_store_query(store, error, "DELETE FROM groupings WHERE scope = ?", "t", scope)
            : cl_store_query(store, error, "REPLACE INTO groupings VALUES (?, ?)", "ti", scope,
                             (int64_t)(grouping == CL_LIBRARY_ONE));
    return cl_store_end(store, cl_store_step(store, change, error), error);
}

int cl_choices_read(cl_store *store, const char *package, cl_buffer *choices, cl_error *error)
{
    if (!cl_store_begin(store, false, error))
        return -1;
    /* '0' comes right after '/', so the range holds the paths below the package. */
    sqlite3_stmt *row = cl_store_query(
        store, error,
        "SELECT scope, is_one, count(*) OVER () FROM groupings WHERE ?1 ISNULL OR scope = ?1"
        " OR scope > ?1 || '/' AND scope < ?1 || '0' ORDER BY scope",
        "t", package);
    int found = cl_store_step(store, row, error);
    cl_field_add_number(choices, found > 0 ? sqlite3_column_int64(row, 2) : 0);
    for (; found > 0; found = cl_store_step(store, row, error)) {
        cl_field_add(choices, cl_sql_text(row, 0));
        cl_field_add_number(choices,
                            sqlite3_column_int(row, 1) ? CL_LIBRARY_ONE : CL_LIBRARY_SEPARATE);
    }
    return cl_store_end(store, found == 0 && choices->failed ? cl_fail_memory(error) : found,
                        error);
}
