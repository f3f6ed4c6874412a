/* text_forms.h: the lines of Legion's text logs, which declare no layouts of their own. */
#ifndef CRITLINE_IMPORTER_LEGION_TEXT_FORMS_H
#define CRITLINE_IMPORTER_LEGION_TEXT_FORMS_H

#include <stddef.h>
#include <stdint.h>

/* One way in which some release writes a record. In `fields`, #NAME is hex, $NAME is text, *point
 * and *rem are the coordinates of a point and a rectangle, and any other is decimal. Older releases
 * end the line at a `|`. */
typedef struct {
    const char *tag;
    const char *record; /* the binary form's name for it */
    const char *fields;
    uint64_t since; /* the first log version with it, if the fields alone cannot tell */
} lg_text_form;

/* Of the forms that fit a line, the first is meant. */
extern const lg_text_form lg_text_forms[];
extern const size_t lg_text_form_count;

#endif
