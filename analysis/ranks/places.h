/* places.h: where in a program some time went that is in no range, function or call.
 * An MPI program with no marks has all its work there. Its calls have lines, so such time is known
 * by the call that follows it. */
#ifndef CRITLINE_ANALYSIS_RANKS_PLACES_H
#define CRITLINE_ANALYSIS_RANKS_PLACES_H

#include "analysis/sources/subjects.h"

#define CL_PLACE_PREFIX "the code before "

/* The name is such as "the code before MPI_Send", and the line is that interval's. */
cl_subject cl_place_before(cl_subjects *subjects, cl_vertex_slot slot);

/* For a stretch of an interval's own time that ends at `stop`. It is the interval's subject,
 * unless that is only the thread or its `main`. */
cl_subject cl_place_of(cl_subjects *subjects, cl_vertex_slot slot, int64_t stop);

/* The call that follows such a stretch, or 0 if the interval is more than a thread. */
cl_vertex_slot cl_call_after(cl_subjects *subjects, cl_vertex_slot slot, int64_t stop);

/* Whether the subject is the code before a call. It has that call's line, but is not its work. */
bool cl_is_place(const cl_names *names, cl_subject subject);

#endif
