/* probe.h: what an export's small tables say of its place in a run. See formats.h. */
#ifndef CRITLINE_IMPORTER_NSIGHT_PROBE_H
#define CRITLINE_IMPORTER_NSIGHT_PROBE_H

#include "importer/formats.h"

/* A packed file would have to be unpacked whole, so its header is left partial. */
int nsight_probe(const char *path, cl_log_header *header, cl_error *error);

void nsight_probe_packed(const char *path, bool only_if_quick, cl_log_header *header);

#endif
