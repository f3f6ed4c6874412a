/* view_ids.h: the ids of intervals and tracks in a view, which is a fragment of the viewer's URL.
 */
#ifndef CRITLINE_SERVER_IDENTITY_VIEW_IDS_H
#define CRITLINE_SERVER_IDENTITY_VIEW_IDS_H

#include "schema/profile.h"

/* Appends the anchors of its ids, and the import that they are of, as JSON text. */
int cl_view_anchor(cl_reader *reader, const char *view, cl_buffer *anchors, cl_error *error);

/* Appends the view with the ids of the reader's profile. Those that it does not have are left out.
 * Returns 1 if any was, 0 or -1. `anchors` may be damaged. */
int cl_view_carry_over(cl_reader *reader, const char *view, const char *anchors, cl_buffer *out,
                       cl_error *error);

#endif
