/* runtime.h: what ompt.c learns of the OpenMP runtime, for runtime.c to explain missing events. */
#ifndef CRITLINE_RECORDER_RUNTIME_H
#define CRITLINE_RECORDER_RUNTIME_H

#include <stdbool.h>

extern bool rec_tool_started;
extern bool rec_devices_refused;

#endif
