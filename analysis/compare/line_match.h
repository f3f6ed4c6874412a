/* line_match.h: which source line of run B is which of run A, though the file was edited between
 * them, or built in another folder. Add both runs' lines, match them, and then ask for their keys.
 * `cl_line_match match = {0};` has no lines. */
#ifndef CRITLINE_ANALYSIS_COMPARE_LINE_MATCH_H
#define CRITLINE_ANALYSIS_COMPARE_LINE_MATCH_H

#include "base/intern.h"

typedef struct {
    const char *source;
    const char *file; /* where it starts in `source`, after the folders that do not count */
    size_t file_length;
    int64_t line;
    const char *name; /* of its costliest work */
    int64_t weight;   /* that cost */
    double cost;      /* of all its work */
    double share;     /* of the cost of all its run's lines */
    uint32_t key;
} cl_known_line;

typedef struct {
    cl_intern sources[2];
    CL_VEC(cl_known_line) lines[2]; /* numbered as the sources are */
    uint32_t key_count;
    CL_VEC(bool) is_wanted; /* by key, from 0; empty if all are */
} cl_line_match;

/* Notes that a line of run 0 or 1 did work of some name. The texts must outlive the match. These
 * two return 0, or -1 if there is no memory. */
int cl_line_match_add(cl_line_match *match, size_t run, const char *source, const char *name,
                      int64_t weight);
int cl_line_match_settle(cl_line_match *match);

/* A number from 1 that only matching lines share. The line must have been added. */
uint32_t cl_line_match_key(const cl_line_match *match, size_t run, const char *source);

/* Narrows the wanted lines to those that end with `wanted` in either run, and what they match. */
int cl_line_match_want(cl_line_match *match, const char *wanted);

/* For NULL, which is no line, it says whether the lines have not been narrowed. */
bool cl_line_match_is_wanted(const cl_line_match *match, size_t run, const char *source);

void cl_line_match_free(cl_line_match *match);

#endif
