/* report.h: Nsight Systems' own files, which only its exporter can read. */
#ifndef CRITLINE_IMPORTER_NSIGHT_REPORT_H
#define CRITLINE_IMPORTER_NSIGHT_REPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* By its name, or by how it starts. */
bool nsight_is_report(const char *path, const uint8_t *bytes, size_t size);

/* Whether its export lies beside it, under the name that `nsys export` gives one. */
bool nsight_report_is_exported(const char *path);

/* Sets a message that gives the command, but does not begin with the path. */
void nsight_advise_export(const char *path, cl_error *error);

#endif
