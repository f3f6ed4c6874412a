/* formats.h: what a profile can be written as. A new format is a file and a row in formats.c. */
#ifndef CRITLINE_EXPORT_FORMATS_H
#define CRITLINE_EXPORT_FORMATS_H

#include "base/buffer.h"
#include "importer/cut/cut.h"

typedef struct {
    cl_cut_options cut;
    const json_t *annotations; /* the source's {"notes", "views"}, if it is an object */
} cl_export_options;

/* Writes the part of `source` that the options choose at `path`, or nothing. */
typedef int cl_exporter(cl_reader *source, const cl_export_options *options, const char *path,
                        cl_progress *progress, cl_error *error);

typedef struct {
    const char *name;
    const char *suffix; /* of a file, which then needs no --format; NULL for a folder */
    cl_exporter *write;
    bool has_viewer; /* and so shows notes */
} cl_export_format;

/* Ends with a row of zeros. */
extern const cl_export_format cl_export_formats[];

/* Whether `path` is a file that starts with `opening`. */
bool cl_export_starts_with(const char *path, const char *opening);

/* Fails if something is at `path` that is neither an empty file nor, as `is_ours` says, `what`. */
int cl_export_check_replaceable(const char *path, bool is_ours, const char *what, cl_error *error);

cl_exporter cl_export_chrome;
cl_exporter cl_export_html;
cl_exporter cl_export_site;
cl_exporter cl_export_zip;

/* The bytes of the site in a folder, without the user's own files there. */
int64_t cl_export_site_size(const char *path);

#endif
