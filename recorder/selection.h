/* selection.h: the rules of a selection, turned into addresses. This happens in the program, once
 * for each module, because only there is it known what a launcher or a script ends up loading. */
#ifndef CRITLINE_RECORDER_SELECTION_H
#define CRITLINE_RECORDER_SELECTION_H

#include "recorder/layout.h"

/* A bit for each address of the module, set where a selected function starts. NULL if there is no
 * selection. */
const uint8_t *rec_select_functions(const char *path, const cl_rec_module *place);

#endif
