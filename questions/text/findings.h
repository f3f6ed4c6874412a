/* findings.h: a report's findings and its typical iteration, on stdout. */
#ifndef CRITLINE_QUESTIONS_TEXT_FINDINGS_H
#define CRITLINE_QUESTIONS_TEXT_FINDINGS_H

#include "base/error.h"
#include "base/json.h"

/* An indented paragraph, broken at spaces. */
void cl_print_wrapped(const char *label, const char *text);

/* The same, with no indent. */
void cl_print_paragraph(const char *text);

/* A finding's first line alone, and all of it. */
void cl_print_title(const json_t *finding, size_t number);
void cl_print_finding(const json_t *finding, size_t number, size_t most_evidence);

/* The findings of one group, under a heading if there are any. */
void cl_print_findings(const json_t *report, const char *group, const char *heading);

/* The report must have a "steady". This prints that, and then the time around the loop. */
int cl_print_steady(const json_t *report, cl_error *error);

#endif
