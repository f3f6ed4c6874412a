/* surveyor.h: a process that finds the runs in a library's folder, or in one container or upload,
 * by the importer's rule. Telling what a file is means unpacking it, or handing it to SQLite or
 * OTF2, and no file should be able to harm the daemon. It remembers what it has read, so asking
 * again about the same folder reads only what has changed. This is its own side; survey.h has the
 * daemon's.
 *
 * It runs in the library's folder. Its standard input is a socket, on which each request is
 * answered with a listing (sources.h). A request has these fields:
 *
 *     a cl_survey_subject, and the path to survey
 *     a folder for copies of the profiles that lie in containers, and the scratch folder or ""
 *     the number of choices, and the scope and the cl_library_grouping of each
 *     to the end: the path and the version of each file that has crashed a surveyor
 *
 * Its standard output is a file, at whose start it keeps the path that it has last turned to. */
#ifndef CRITLINE_SERVER_LIBRARY_SURVEYOR_H
#define CRITLINE_SERVER_LIBRARY_SURVEYOR_H

/* `critline` becomes a surveyor if this is its first argument. */
#define CL_SURVEYOR_WORD "--survey-for-a-library"

typedef enum {
    CL_SURVEY_TREE, /* containers are listed, and not opened */
    CL_SURVEY_FILE,
    CL_SURVEY_UPLOAD,     /* a folder, whose entries count as named by the user */
    CL_SURVEY_OLD_UPLOAD, /* the same, from release 0.1, for which an upload was one run */
} cl_survey_subject;

/* Answers requests until the daemon hangs up. Returns an exit status. */
int cl_surveyor_main(void);

#endif
