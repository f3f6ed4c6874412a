/* devices.h: finds the call that launched each of a node's kernels, for importer/gpu to link.
 * Start with `otf2_devices devices = {.part = part};`. When memory runs out, the part's `failed` is
 * set. */
#ifndef CRITLINE_IMPORTER_OTF2_DEVICES_H
#define CRITLINE_IMPORTER_OTF2_DEVICES_H

#include "importer/otf2/archive.h"

/* A call to a GPU's runtime, or a kernel. */
typedef struct {
    int64_t start;
    int64_t correlation;
    uint64_t site; /* Score-P's id of the line that launches it, or 0 */
    uint32_t item;
    uint32_t location;
    gpu_call_sort sort; /* of a call */
    bool is_launch_guessed;
} otf2_gpu_span;

typedef CL_VEC(otf2_gpu_span) otf2_gpu_spans;

typedef struct {
    cl_part *part;
    otf2_gpu_spans calls;
    otf2_gpu_spans kernels;
    cl_map parents; /* the calls that hold other regions, by item */
    cl_map keys;    /* by item */
} otf2_devices;

/* `number` is a location, and `items` has the item of each of its spans. */
void otf2_note_gpu_spans(otf2_devices *devices, const otf2_archive *archive, uint32_t number,
                         const uint32_t *items);

/* Call this once all of the node's locations are noted. It frees `devices`. */
void otf2_link_devices(otf2_devices *devices, const otf2_archive *archive);

#endif
