/* id_columns.h: the stored columns that hold intervals' ids. */
#ifndef CRITLINE_ANALYSIS_SQL_ID_COLUMNS_H
#define CRITLINE_ANALYSIS_SQL_ID_COLUMNS_H

#include <stdbool.h>

/* For a table in the profile's file. Nothing is known of one that a user has added. */
bool cl_profile_column_has_ids(const char *table, const char *column);

/* For a table of the passes' results, by the name that a query knows it by. */
bool cl_result_column_has_ids(const char *table, const char *column);

#endif
