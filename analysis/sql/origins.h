/* origins.h: which columns of a query hold intervals' ids, going by where their values come from.
 * SQLite can name a column's origin only in some builds, and then for just one side of a UNION. So
 * this follows the text, through aliases, joins, sub-queries, views and CTEs, down to the stored
 * columns. A column counts only if every value that it can have is such an id or null. Whatever is
 * not understood does not count. */
#ifndef CRITLINE_ANALYSIS_SQL_ORIGINS_H
#define CRITLINE_ANALYSIS_SQL_ORIGINS_H

#include <sqlite3.h>
#include <stdbool.h>

/* Sets a flag for each column of a prepared statement. It reads no row, and so runs no pass. */
void cl_find_interval_columns(sqlite3_stmt *statement, bool *has_ids);

#endif
