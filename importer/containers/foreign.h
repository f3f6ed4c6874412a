/* foreign.h: formats that people hand over and critline cannot read, with what to do about each. */
#ifndef CRITLINE_IMPORTER_CONTAINERS_FOREIGN_H
#define CRITLINE_IMPORTER_CONTAINERS_FOREIGN_H

#include <stddef.h>
#include <stdint.h>

/* For a file that starts so, after unpacking: a message that names its format and says how to
 * convert it, but does not name the file. NULL if the format is none of these. */
const char *cl_foreign_advice(const uint8_t *bytes, size_t size);

/* The same for a file whose content tells nothing, such as a later part of a split zip file. */
const char *cl_foreign_advice_by_name(const char *path);

#endif
