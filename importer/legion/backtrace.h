/* backtrace.h: the backtrace of a wait, made readable. */
#ifndef CRITLINE_IMPORTER_LEGION_BACKTRACE_H
#define CRITLINE_IMPORTER_LEGION_BACKTRACE_H

#include "base/buffer.h"

/* Appends it without colour codes or parameters, and with the user's frames before those of the
 * runtime and the system. Each of the two keeps its order. */
void lg_add_backtrace(cl_buffer *out, const char *logged);

#endif
