/* phrases.h: the small parts of a SELECT that can be told from its tokens alone. */
#ifndef CRITLINE_ANALYSIS_SQL_PHRASES_H
#define CRITLINE_ANALYSIS_SQL_PHRASES_H

#include "analysis/sql/tokens.h"

bool cl_sql_is_empty(cl_sql_run run);

/* Takes the first item of a list, and its comma. */
cl_sql_run cl_sql_take_item(cl_sql_run *list);

/* Takes off what changes neither the value of an expression nor the name of its column. */
cl_sql_run cl_sql_unwrap(cl_sql_run run);

/* Takes the alias off the end of a result column, or gives NULL. */
const cl_sql_token *cl_sql_take_alias(cl_sql_run *run);

/* A bit for each argument that the function may return. The last bit stands for all later ones. */
unsigned cl_sql_returned_arguments(const cl_sql_token *function);

/* Takes the words before JOIN off the end of the table before, and tells if NATURAL is one. */
bool cl_sql_take_join_words(cl_sql_run *run);

#endif
