/* foreign.h: formats that people hand over and critline cannot read, with what to do about each. */
#ifndef CRITLINE_IMPORTER_CONTAINERS_FOREIGN_H
#define CRITLINE_IMPORTER_CONTAINERS_FOREIGN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *advice; /* it names the format and says how to convert it, but not the file */
    bool is_trace;      /* else it is a way of packing files, and may hold anything */
} cl_foreign_format;

/* The format of a file that starts so, after unpacking, or NULL. */
const cl_foreign_format *cl_foreign_sniff(const uint8_t *bytes, size_t size);

#endif
