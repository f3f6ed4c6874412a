/* path_report.h: what `critline path` prints for a person. */
#ifndef CRITLINE_CLI_PATH_REPORT_H
#define CRITLINE_CLI_PATH_REPORT_H

#include "cli/path_listing.h"
#include "cli/question.h"

typedef struct {
    cl_path_view view;
    bool has_chosen_end;
    bool lists_all_steps;
} cl_path_report;

/* The question's answer is the path's summary, and its context a cl_path_report. */
int cl_path_report_print(const cl_question *question, cl_error *error);

#endif
