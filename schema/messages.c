#include "schema/messages.h"

#include <assert.h>
#include <string.h>

#include "schema/reader.h"

static const char *const sort_names[CL_SIDE_SORTS] = {"send", "receive", "collective"};

const char *cl_side_sort_name(cl_side_sort sort)
{
    assert(sort < CL_SIDE_SORTS);
    return sort_names[sort];
}

static cl_side_sort sort_named(const char *name)
{
    cl_side_sort sort = 0;
    while (sort < CL_SIDE_SORTS && strcmp(name, sort_names[sort]) != 0)
        sort++;
    return sort;
}

/* CL_UNSTATED for null, and for a number that is out of range. */
static int64_t stated(sqlite3_stmt *row, int column, int64_t most)
{
    int64_t value = sqlite3_column_int64(row, column);
    bool is_stated = sqlite3_column_type(row, column) == SQLITE_INTEGER;
    return is_stated && value >= 0 && value <= most ? value : CL_UNSTATED;
}

static bool is_interval(const cl_profile *profile, int64_t id)
{
    const cl_node *node = id > 0 ? cl_profile_node(profile, cl_id_node(id)) : NULL;
    return node && cl_id_index(id) && cl_id_index(id) <= node->tracked_count;
}

static bool has_table(cl_reader *reader, const char *name)
{
    return sqlite3_table_column_metadata(reader->database, NULL, name, NULL, NULL, NULL, NULL, NULL,
                                         NULL) == SQLITE_OK;
}

bool cl_has_messages(cl_reader *reader)
{
    return has_table(reader, "messages");
}

bool cl_has_first_come(cl_reader *reader)
{
    return has_table(reader, "first_come");
}

#define ROWS_SQL(certain, join)                                                             \
    "SELECT interval_id, done_id, communicator, size, peer, tag, absent, sort, " certain    \
    " FROM messages" join " WHERE interval_id BETWEEN ?1 AND ?2 AND (NOT ?3 OR absent > 0)" \
    " ORDER BY interval_id, position"

static cl_first_come first_come_in(sqlite3_stmt *row, int column)
{
    if (sqlite3_column_type(row, column) == SQLITE_NULL)
        return CL_NOT_FIRST_COME;
    return sqlite3_column_int(row, column) ? CL_FIRST_COME : CL_MAYBE_FIRST_COME;
}

static int visit_rows(cl_reader *reader, int64_t first_id, int64_t last_id, bool only_absent,
                      cl_message_visitor *visit, void *context, cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(reader);
    if (!cl_has_messages(reader))
        return 0;
    const char *sql =
        cl_has_first_come(reader)
            ? ROWS_SQL("certain", " LEFT JOIN first_come USING (interval_id, position)")
            : ROWS_SQL("NULL", "");
    sqlite3_stmt *row = cl_reader_statement(reader, sql, error);
    if (!row)
        return -1;
    sqlite3_bind_int64(row, 1, first_id);
    sqlite3_bind_int64(row, 2, last_id);
    sqlite3_bind_int(row, 3, only_absent);
    int found;
    while ((found = cl_reader_step(reader, row, error)) > 0) {
        cl_message_row message = {
            .interval_id = sqlite3_column_int64(row, 0),
            .done_id = sqlite3_column_int64(row, 1),
            .communicator = sqlite3_column_int64(row, 2),
            .size = stated(row, 3, CL_LARGEST_MESSAGE),
            .peer = (int32_t)stated(row, 4, CL_MAX_NODES - 1),
            .tag = (int32_t)stated(row, 5, INT32_MAX),
            .absent = (uint32_t)CL_MAX(stated(row, 6, INT32_MAX), 0),
            .sort = sort_named(cl_sql_text(row, 7)),
            .first_come = first_come_in(row, 8),
        };
        if (message.sort == CL_SIDE_SORTS || !is_interval(profile, message.interval_id) ||
            (message.done_id && !is_interval(profile, message.done_id)))
            return cl_fail_damaged(error, profile->path);
        cl_visit verdict = visit(context, &message);
        if (verdict != CL_CONTINUE)
            return verdict == CL_STOP ? 0 : -1;
    }
    return found;
}

int cl_messages_visit(cl_reader *reader, int64_t first_id, int64_t last_id,
                      cl_message_visitor *visit, void *context, cl_error *error)
{
    return visit_rows(reader, first_id, last_id, false, visit, context, error);
}

int cl_absences_visit(cl_reader *reader, cl_message_visitor *visit, void *context, cl_error *error)
{
    return visit_rows(reader, 0, INT64_MAX, true, visit, context, error);
}
