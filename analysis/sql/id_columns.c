#include "analysis/sql/id_columns.h"

#include <sqlite3.h>
#include <string.h>

#include "analysis/passes/passes.h"
#include "base/text.h"

/* `first_id` of `lanes` begins a range of ids. Release 0.1 did not link it, and its answers stand.
 */
bool cl_profile_column_has_ids(const char *table, const char *column)
{
    static const char *const known[][2] = {
        {"intervals", "id parent_id previous_id"},
        {"dependencies", "from_id to_id"},
        {"operations", "interval_id"},
        {"facts", "interval_id"},
        {"messages", "interval_id done_id"},
        {"first_come", "interval_id"},
    };
    for (size_t i = 0; i < CL_COUNT(known); i++) {
        if (sqlite3_stricmp(table, known[i][0]) == 0)
            return cl_name_number(known[i][1], column) != 0;
    }
    return false;
}

static bool is_table_of_a_pass(const char *name)
{
    for (const cl_pass *const *pass = cl_passes; *pass; pass++) {
        for (size_t i = 0; i < CL_MAX_PASS_TABLES && (*pass)->tables[i]; i++) {
            if (sqlite3_stricmp(name, (*pass)->tables[i]->name) == 0)
                return true;
        }
    }
    return sqlite3_strlike("pass%\\_facts", name, '\\') == 0;
}

/* The passes name their columns by one rule, and a test holds every table to it. */
bool cl_result_column_has_ids(const char *table, const char *column)
{
    return is_table_of_a_pass(table) &&
           (cl_ends_with(column, "interval_id") || cl_name_number("about_id wait_id", column));
}
