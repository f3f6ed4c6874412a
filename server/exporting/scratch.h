/* scratch.h: the folder in which one export is made, for the user alone, where memory spills to.
 * It is locked while it is in use. One that a killed daemon left is removed by the next export. */
#ifndef CRITLINE_SERVER_EXPORTING_SCRATCH_H
#define CRITLINE_SERVER_EXPORTING_SCRATCH_H

#include "base/folders.h"

typedef struct {
    cl_file_path path; /* absolute */
    int lock;
} cl_export_scratch;

/* One that was made must be removed. */
int cl_export_scratch_make(cl_export_scratch *scratch, cl_error *error);
void cl_export_scratch_remove(cl_export_scratch *scratch);

#endif
