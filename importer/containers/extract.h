/* extract.h: one zip or tar file, read with libarchive. */
#ifndef CRITLINE_IMPORTER_CONTAINERS_EXTRACT_H
#define CRITLINE_IMPORTER_CONTAINERS_EXTRACT_H

#include "importer/containers/tree.h"

enum { CONTAINER_SNIFF_SIZE = 512 };

/* Whether a file that starts so, after unpacking, is a zip or a tar file. */
bool container_sniff(const uint8_t *bytes, size_t size);

/* Writes the members into `folder`, which must exist. Damage is a warning, and what precedes it is
 * kept; it is a failure only if nothing does. Error messages do not name the container. */
int container_extract(unpacking *job, const char *path, const char *folder, cl_error *error);

#endif
