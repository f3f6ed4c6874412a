/* outline.h: a profile's tracks as the viewer's entries, which are always node, kind and slot.
 * Node 0 is the whole machine: its kind 0 has the critical path, and with several nodes the others
 * plot each name of a group over all of them. The profile's nodes follow. A group is a kind, and so
 * is a counter, since only a kind can have a plot. A node is laid out when it is first asked for.
 */
#ifndef CRITLINE_SERVER_ATTACH_OUTLINE_H
#define CRITLINE_SERVER_ATTACH_OUTLINE_H

#include "base/intern.h"
#include "schema/tracks.h"
#include "server/attach/wire.h"

enum { CL_MACHINE_NODE = 0, CL_PATH_KIND = 0, CL_PLOT_SLOT = -1 };

typedef struct {
    int64_t node;
    int64_t kind;
    int64_t slot;
} cl_place;

static inline bool cl_place_is_path(cl_place place)
{
    return place.node == CL_MACHINE_NODE && place.kind == CL_PATH_KIND && place.slot == 0;
}

void cl_wire_place(cl_buffer *out, cl_place place);

typedef struct {
    int64_t track_id; /* of a group or a counter */
    size_t first_slot;
    size_t slot_count;
} cl_outline_kind;

typedef struct {
    int64_t track_id;
    size_t kind;
} cl_outline_slot;

typedef struct {
    bool is_laid_out;
    CL_VEC(cl_outline_kind) kinds;
    CL_VEC(cl_outline_slot) slots;
} cl_outline_node;

/* Start with `{reader}`. */
typedef struct {
    cl_reader *reader;
    CL_VEC(cl_outline_node) nodes; /* as in the profile */
    cl_map slots;                  /* by a track's id: its place in its node's `slots`, from 1 */
} cl_outline;

void cl_outline_free(cl_outline *outline);

/* `node` counts from 1, as a place's does. NULL on failure. */
const cl_outline_node *cl_outline_node_at(cl_outline *outline, int64_t node, cl_error *error);

/* The track of a slot or a plot on one of the profile's nodes. Any other place is CL_NOT_FOUND. */
int cl_outline_track_at(cl_outline *outline, cl_place place, cl_track_row *track, cl_error *error);

/* Returns 1, 0 if the track is no slot, or -1. */
int cl_outline_place_of(cl_outline *outline, int64_t track_id, cl_place *place, cl_error *error);

/* Adds the names of the machine's plots, so that each one's number is that of its kind. */
int cl_outline_machine_plots(cl_reader *reader, cl_intern *names, cl_error *error);

int cl_refuse_place(cl_place place, cl_error *error);

#endif
