/* libgomp.h: GCC's OpenMP runtime has no tool interface, but LLVM's can stand in for it. */
#ifndef CRITLINE_CLI_RECORD_LIBGOMP_H
#define CRITLINE_CLI_RECORD_LIBGOMP_H

#include "base/folders.h"

#include <stdbool.h>

/* LLVM's runtime, or the empty path. */
cl_file_path cl_find_libomp(void);

/* Whether the program, which is looked for as a shell would, uses libgomp and is known to work on
 * this libomp. */
bool cl_libomp_can_stand_in(const char *libomp, const char *program);

#endif
