/* signature.h: the parts of a mangled C++ name. Any other name stays whole.
 * `cl_signature signature = {0};` may read one name after another. */
#ifndef CRITLINE_SELECTION_SIGNATURE_H
#define CRITLINE_SELECTION_SIGNATURE_H

#include "base/buffer.h"

/* The texts last until the next reading, and no longer than the symbol. */
typedef struct {
    const char *whole;      /* "int ns::f<int>(char, long)" */
    const char *name;       /* "ns::f" */
    const char *parameters; /* one after another, each with its NUL; NULL if they are not known */
    size_t parameter_count;
    char *demangled;
    cl_buffer parts;
} cl_signature;

/* Returns 0, or -1 if there is no memory. */
int cl_signature_read(cl_signature *signature, const char *symbol);
void cl_signature_free(cl_signature *signature);

/* Without the C++ library, mangled names stay whole too. */
bool cl_can_demangle(void);

#endif
