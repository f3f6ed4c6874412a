/* formats.h: what a profile can be written as. A new format is a file and a row in formats.c. */
#ifndef CRITLINE_EXPORT_FORMATS_H
#define CRITLINE_EXPORT_FORMATS_H

#include "base/buffer.h"
#include "importer/cut/cut.h"

/* Writes the part of `source` that the options choose at `path`, or nothing. */
typedef int cl_exporter(cl_reader *source, const cl_cut_options *options, const char *path,
                        cl_progress *progress, cl_error *error);

typedef struct {
    const char *name;
    const char *suffix; /* of a file, which then needs no --format */
    cl_exporter *write;
} cl_export_format;

/* Ends with a row of zeros. */
extern const cl_export_format cl_export_formats[];

/* Fails if a file is there that does not start with `opening`, and so is not `what`. */
int cl_export_check_replaceable(const char *path, const char *opening, const char *what,
                                cl_error *error);

cl_exporter cl_export_chrome;
cl_exporter cl_export_html;

/* Appends a line for each answer that a page needs: its route, a tab and its JSON. */
int cl_add_answers(cl_reader *reader, const char *name, cl_buffer *out, cl_progress *progress,
                   cl_error *error);

#endif
