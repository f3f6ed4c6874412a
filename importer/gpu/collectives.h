/* collectives.h: kernels that communicate with other ranks, for any format. */
#ifndef CRITLINE_IMPORTER_GPU_COLLECTIVES_H
#define CRITLINE_IMPORTER_GPU_COLLECTIVES_H

#include "importer/ranks/ranks.h"

/* Whether a kernel is NCCL's or a like library's. It searches the name, so ask once for each. */
bool gpu_is_collective(const char *kernel_name);

/* What the name of such a kernel says of its side. The group is left unnamed, and a reader that
 * knows more fills that in: `members` with the job's size, or the group itself. */
cl_side gpu_side_of_kernel(const char *kernel_name);

/* The communicator of a group that the log names, by an id or a hash. */
int64_t gpu_named_group(uint64_t id);

/* Adds the side of a kernel, which waits for the others from its start. The reader must also set
 * the part's `sides.is_window`, if its log may be one, and its rank. */
void gpu_add_side(cl_part *part, uint32_t kernel, cl_side side);

/* For a log that has such kernels, and does not say how many ranks its job had. */
void gpu_declare_unknown_job(cl_part *part);

/* Gives the role of communication to those kernels, and to copies between devices. */
void gpu_declare_communication(cl_part *part);

#endif
