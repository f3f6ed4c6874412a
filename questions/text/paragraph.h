/* paragraph.h: sentences on stdout, broken at spaces to fit a screen. Text from a log is safe. */
#ifndef CRITLINE_QUESTIONS_TEXT_PARAGRAPH_H
#define CRITLINE_QUESTIONS_TEXT_PARAGRAPH_H

#include "base/text.h"

enum { CL_SCREEN_WIDTH = 100 };

/* `label` begins the first line, and the others are indented to match. Returns the number of lines,
 * and prints none of them if `only_counts`. */
size_t cl_wrap_text(const char *label, const char *text, bool only_counts);

/* With no label. If there is no memory, it says so in the text's place. */
void cl_print_paragraph(const char *format, ...) CL_PRINTF(1, 2);

/* As much of a name as `width` columns hold, with "…" if that is not all. */
typedef struct {
    char text[4 * CL_SCREEN_WIDTH + 1];
} cl_clipped_name;

cl_clipped_name cl_clip_name(const char *name, size_t width);

#endif
