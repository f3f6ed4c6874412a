/* lines.h: source lines as text. A line is "FILE:LINE", or any other label that a user gave.
 * These read the ways in which languages and tools spell a place in a program. */
#ifndef CRITLINE_ANALYSIS_SOURCES_LINES_H
#define CRITLINE_ANALYSIS_SOURCES_LINES_H

#include <stdbool.h>

#include "base/error.h"
#include "base/intern.h"
#include "base/map.h"

/* Whether a line ends with `wanted`, from the start of a file's or folder's name on. So
 * "heat.py:11" fits "app/heat.py:11", but not "preheat.py:11". */
bool cl_line_matches(const char *line, const char *wanted, size_t wanted_size);

/* Fails for a line that the run lacks, and suggests the nearest that it has. Those are the texts
 * whose numbers are the keys of `lines`. */
int cl_refuse_line(const cl_intern *texts, const cl_map *lines, const char *wanted,
                   cl_error *error);

/* Appends the line in a name such as "app/net.py(12): forward", "forward (app/net.py:12)" or
 * "app/net.py:12", and returns whether it did. The frames of Python's own library, of PyTorch and
 * of installed packages give none, since their users cannot change them. */
bool cl_line_of_frame(cl_buffer *out, const char *name, size_t size);

/* The same for the first such frame in a list that is parted by semicolons, innermost first. */
bool cl_line_of_stack(cl_buffer *out, const char *stack);

/* Whether it is the name of a part of a neural network, such as "nn.Module: Linear_0". */
bool cl_name_is_module(const char *name);

#endif
