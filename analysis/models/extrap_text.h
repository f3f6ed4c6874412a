/* extrap_text.h: Extra-P's text format, with one parameter. */
#ifndef CRITLINE_ANALYSIS_MODELS_EXTRAP_TEXT_H
#define CRITLINE_ANALYSIS_MODELS_EXTRAP_TEXT_H

#include "analysis/models/experiment.h"

/* Whether it is a regular file that, comments aside, starts with one of the format's words. */
bool cl_is_extrap_text(const char *path);

/* Adds the values of the experiment's metric or, if it has none, of the file's first. */
int cl_extrap_text_read(cl_experiment *experiment, const char *path, cl_error *error);

#endif
