/* json_pull.h: JSON read value by value, from text that ends with a NUL.
 * The first mistake is kept in `problem`, and after it every list seems to end. */
#ifndef CRITLINE_SELECTION_JSON_PULL_H
#define CRITLINE_SELECTION_JSON_PULL_H

#include "base/buffer.h"

typedef struct {
    const char *at;
    const char *problem;
    cl_buffer string;
    bool is_first; /* a list has just been entered */
} cl_json_pull;

void cl_pull_fail(cl_json_pull *in, const char *problem);

/* The first character of the next value; NUL at the end, and after a mistake. */
char cl_pull_peek(cl_json_pull *in);

/* Enters the next value if it starts with `bracket`, and otherwise skips it. */
bool cl_pull_enter(cl_json_pull *in, char bracket);

/* Whether the array has another item. */
bool cl_pull_item(cl_json_pull *in);

/* The object's next key, or NULL at its end. Like a string, it lasts until the next is read. */
const char *cl_pull_key(cl_json_pull *in);

const char *cl_pull_string(cl_json_pull *in);

/* A number or a boolean; NAN after skipping anything else. */
double cl_pull_number(cl_json_pull *in);

void cl_pull_skip(cl_json_pull *in);

#endif
