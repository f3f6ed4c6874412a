/* export_notes.h: the notes and named views that go into an exported site or page. */
#ifndef CRITLINE_CLI_EXPORT_NOTES_H
#define CRITLINE_CLI_EXPORT_NOTES_H

#include "questions/core/question.h"

extern const cl_option cl_notes_database_option, cl_notes_of_option, cl_with_notes_option,
    cl_no_notes_option;
#define CL_EXPORT_NOTES_OPTIONS \
    &cl_notes_database_option, &cl_notes_of_option, &cl_with_notes_option, &cl_no_notes_option

/* The first option that asks for notes, or NULL. */
const cl_option *cl_option_for_notes(const cl_arguments *arguments);

/* Refuses to give notes to a format that shows none. */
int cl_export_notes_check(const cl_arguments *arguments, bool has_viewer, cl_error *error);

/* {"notes", "views"} as the options choose, less those outside the scope; or JSON's null for none.
 * NULL on failure, which is only a warning unless an option asked for them. */
json_t *cl_export_notes_read(const cl_ask *ask, cl_error *error);

#endif
