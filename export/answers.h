/* answers.h: what the server would answer about a profile, for a page that has no server. */
#ifndef CRITLINE_EXPORT_ANSWERS_H
#define CRITLINE_EXPORT_ANSWERS_H

#include "base/buffer.h"
#include "base/progress.h"

/* Appends a line for each answer: its route under the profile, a tab, and its JSON. */
int cl_add_answers(const char *profile_path, const char *name, cl_buffer *out,
                   cl_progress *progress, cl_error *error);

#endif
