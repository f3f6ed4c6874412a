/* library.h: the OTF2 library, kept quiet and given only files that it can take. */
#ifndef CRITLINE_IMPORTER_OTF2_LIBRARY_H
#define CRITLINE_IMPORTER_OTF2_LIBRARY_H

#include <otf2/otf2.h>

#include "importer/otf2/archive.h"

typedef OTF2_ErrorCode otf2_job(OTF2_Reader *reader, void *context);

/* Whether a file of the archive lacks the mark that ends a whole one. */
bool otf2_is_cut(const char *path);

/* Runs a job on a reader of the global definitions or, given a location, of its files. */
int otf2_with_reader(const otf2_archive *archive, const otf2_location *location, otf2_job *job,
                     void *context, cl_error *error);

#endif
