/* libgomp.h: GCC's OpenMP runtime has no tool interface, but LLVM's can stand in for it. */
#ifndef CRITLINE_CLI_RECORD_LIBGOMP_H
#define CRITLINE_CLI_RECORD_LIBGOMP_H

#include <stdbool.h>

#include "base/folders.h"

/* Whether it is mpirun or the like. */
bool cl_is_launcher(const char *program);

/* LLVM's runtime, or the empty path. */
cl_file_path cl_find_libomp(void);

/* The word of the command that names its program, if that uses libgomp and is known to work on this
 * libomp; else NULL. If the command is an MPI launcher, that goes for all the programs it starts.
 */
const char *cl_libomp_stands_in_for(const char *libomp, const char *const *command);

#endif
