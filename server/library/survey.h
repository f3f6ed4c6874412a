/* survey.h: the daemon's side of a surveyor (surveyor.h). */
#ifndef CRITLINE_SERVER_LIBRARY_SURVEY_H
#define CRITLINE_SERVER_LIBRARY_SURVEY_H

#include "base/process.h"
#include "server/library/sources.h"
#include "server/library/surveyor.h"

/* `cl_surveyor surveyor = {0};` is one that has not been started. One thread uses it at a time, and
 * its process is killed when the thread that started it ends. */
typedef struct {
    cl_process process;
    int note;          /* the file in which it says what it is reading */
    cl_buffer harmful; /* fields of a request: the files that have crashed it */
} cl_surveyor;

typedef struct {
    cl_survey_subject subject;
    const char *path;
    const char *copies;          /* a folder for the profiles that lie in containers, or NULL */
    const cl_buffer *choices;    /* from cl_choices_read, or NULL */
    const cl_progress *progress; /* cancelling it fails the survey; may be NULL */
} cl_survey;

/* Replaces the listing's content. In a tree, a file that crashes the surveyor is listed as
 * unreadable, and costs no other its place. */
int cl_surveyor_ask(cl_surveyor *surveyor, const cl_library_options *options,
                    const cl_survey *survey, cl_buffer *listing, cl_error *error);

void cl_surveyor_free(cl_surveyor *surveyor);

#endif
