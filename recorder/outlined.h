/* outlined.h: how the library of outlined.c reaches the recorder. */
#ifndef CRITLINE_RECORDER_OUTLINED_H
#define CRITLINE_RECORDER_OUTLINED_H

#include "recorder/log.h"

typedef void rec_outlined(void *data);

/* The next region or task that this thread starts has this function as its body. */
REC_EXPORT void critline_note_outlined(rec_outlined *body);

#endif
