/* format1.h: the traits of a profile of format 1, which has none stored. */
#ifndef CRITLINE_SCHEMA_FORMAT1_H
#define CRITLINE_SCHEMA_FORMAT1_H

#include "schema/profile.h"
#include "schema/sql.h"

/* A query that gives the rows which its table `traits` would have. */
extern const char cl_format1_traits_sql[];

/* Gives a connection to a profile of format 1 the `traits` and `interval_roles` of later ones, as
 * temporary views. It does nothing to other profiles, and never writes to the file. */
int cl_format1_add_views(const cl_profile *profile, sqlite3 *database, cl_error *error);

#endif
