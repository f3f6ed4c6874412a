/* symbols.h: a recorded process's addresses as function, file and line.
 * The files are read where the log says that they were, when an address in them is first asked for.
 * Without them, or without libdw, a function is called "FILE+0xOFFSET". */
#ifndef CRITLINE_IMPORTER_RECORDING_SYMBOLS_H
#define CRITLINE_IMPORTER_RECORDING_SYMBOLS_H

#include "base/intern.h"
#include "importer/openmp/events.h"
#include "recorder/layout.h"

/* Set `warnings` and zero the rest. */
typedef struct {
    cl_warnings *warnings;
    cl_intern modules;                      /* each a cl_rec_module and its path */
    CL_VEC(struct cl_symbol_file *) opened; /* by a module's number less 1; NULL until needed */
    cl_buffer function;                     /* of the latest answer */
} cl_symbols;

/* `bytes` hold a cl_rec_module and a path. Returns 0, or -1 if there is no memory. */
int cl_symbols_add_module(cl_symbols *symbols, const void *bytes, size_t size);

/* As `locate` in cl_omp_process; the context is the cl_symbols. */
void cl_symbols_locate(void *context, uint64_t code, bool is_return, cl_omp_place *place);

void cl_symbols_free(cl_symbols *symbols);

#endif
