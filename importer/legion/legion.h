/* legion.h: Legion Prof logs, as the importer sees them. */
#ifndef CRITLINE_IMPORTER_LEGION_LEGION_H
#define CRITLINE_IMPORTER_LEGION_LEGION_H

#include "importer/formats.h"

extern const cl_format cl_legion_binary_format;
extern const cl_format cl_legion_text_format;
extern const cl_supplement_format cl_legion_spy_format;

#endif
