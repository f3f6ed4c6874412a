/* text.h: logs that tools print from OMPT callbacks, a line for each. */
#ifndef CRITLINE_IMPORTER_OPENMP_TEXT_H
#define CRITLINE_IMPORTER_OPENMP_TEXT_H

#include "importer/formats.h"

extern const cl_format cl_omp_text_format;

#endif
