/* otf2.h: OTF2 archives, as Score-P and EZTrace write them. See docs/otf2.md. */
#ifndef CRITLINE_IMPORTER_OTF2_OTF2_H
#define CRITLINE_IMPORTER_OTF2_OTF2_H

#include "importer/formats.h"

extern const cl_format cl_otf2_format;

#endif
