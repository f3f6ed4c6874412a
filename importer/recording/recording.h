/* recording.h: the logs of `critline record`. Their layout is in recorder/layout.h. */
#ifndef CRITLINE_IMPORTER_RECORDING_RECORDING_H
#define CRITLINE_IMPORTER_RECORDING_RECORDING_H

#include "importer/formats.h"
#include "recorder/layout.h"

/* Says what the header's `troubles` kept from being recorded, and what to do about it. */
void cl_recording_explain(const cl_rec_header *header, cl_warnings *warnings);

#endif
