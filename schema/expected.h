/* expected.h: whether a file's tables and views are those of a profile.
 * A view is code, which runs whenever it is read, so a file from anywhere must have just ours.
 * What a user has added beside them is allowed, since nothing here reads it. */
#ifndef CRITLINE_SCHEMA_EXPECTED_H
#define CRITLINE_SCHEMA_EXPECTED_H

#include "schema/profile.h"

int cl_schema_check(cl_reader *reader, cl_error *error);

#endif
