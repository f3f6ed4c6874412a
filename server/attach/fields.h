/* fields.h: what the viewer shows of an item when it is hovered, clicked or searched. */
#ifndef CRITLINE_SERVER_ATTACH_FIELDS_H
#define CRITLINE_SERVER_ATTACH_FIELDS_H

#include "analysis/graph/gates.h"
#include "analysis/path/steps.h"
#include "analysis/sources/subjects.h"
#include "server/attach/outline.h"

enum { CL_KEPT_DESCRIPTIONS = 64 };

/* It must not move once it is open. The members are private to fields.c. */
typedef struct {
    cl_outline *outline;
    cl_error *error;
    cl_graph graph;
    cl_names names;
    cl_subjects subjects;
    cl_gate gate;

    cl_buffer fields; /* of the item that is being described */
    size_t field_count;
    cl_buffer list; /* the values of the field that is being written */
    size_t list_count;
    size_t unlisted_count;
    cl_buffer text;
    cl_intern seen; /* the keys or ids that the list has had */

    bool is_for_search;
    cl_map described; /* for a search: the ids that have had their fields */

    /* An interval has a piece after each one inside it, and all of them get the same bytes. */
    struct {
        int64_t id;
        cl_buffer bytes;
    } kept[CL_KEPT_DESCRIPTIONS];
} cl_describer;

/* Close it whether or not this succeeds. `progress` may be NULL. */
int cl_describer_open(cl_describer *describer, cl_outline *outline, bool is_for_search,
                      cl_progress *progress, cl_error *error);
void cl_describer_close(cl_describer *describer);

/* Each appends one item of a meta tile. An interval's uid is its id. Times are shown ones. */
int cl_describe_interval(cl_describer *describer, int64_t id, cl_buffer *out);
int cl_describe_merged(cl_describer *describer, int64_t uid, int64_t node, const cl_segment *merged,
                       cl_buffer *out);
int cl_describe_step(cl_describer *describer, int64_t uid, const cl_step *step, cl_buffer *out);

void cl_wire_field_schema(cl_buffer *out);

#endif
