/* options.h: a command line, checked against a list of options.
 * Parsing checks every value, so reading one afterwards cannot fail. Options and operands may be
 * mixed, `--` ends the options, and the last of a repeated option stands. Names cannot be
 * shortened, so that a new option breaks no script. */
#ifndef CRITLINE_CLI_OPTIONS_H
#define CRITLINE_CLI_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/vec.h"

typedef enum {
    CL_OPTION_FLAG,     /* takes no value */
    CL_OPTION_TEXT,     /* any but the empty one */
    CL_OPTION_INTEGER,  /* from `least` to `most` */
    CL_OPTION_NUMBERS,  /* whole and not negative: "0,2,5" */
    CL_OPTION_SIZE,     /* bytes, at least `least`: "512M", "1.5GiB" */
    CL_OPTION_DURATION, /* nanoseconds: "1.5s" */
    CL_OPTION_CHOICE,   /* one of the words in `value`: "aligned|raw"; its number is its place */
} cl_option_type;

typedef struct {
    const char *name; /* without the dashes */
    char letter;      /* or 0 */
    cl_option_type type;
    const char *value; /* what stands for the value in the help */
    int64_t least;
    int64_t most;
    const char *help;
} cl_option;

typedef struct {
    const cl_option *option;
    const char *text;
    int64_t number;
} cl_setting;

/* Its texts point into argv. */
typedef struct {
    CL_VEC(cl_setting) settings; /* in the order given */
    CL_VEC(const char *) operands;
    bool wants_help; /* parsing stopped at -h or --help */
} cl_arguments;

/* `options` and `words` end with NULL. Free the arguments whether or not this succeeds. */
int cl_arguments_parse(const cl_option *const *options, char **words, cl_arguments *arguments,
                       cl_error *error);
void cl_arguments_free(cl_arguments *arguments);

bool cl_option_given(const cl_arguments *arguments, const cl_option *option);
const char *cl_option_text(const cl_arguments *arguments, const cl_option *option,
                           const char *otherwise);
int64_t cl_option_number(const cl_arguments *arguments, const cl_option *option, int64_t otherwise);

typedef CL_VEC(int64_t) cl_numbers;

/* Empty if the option is not given. Free the list whether or not this succeeds. */
int cl_option_numbers(const cl_arguments *arguments, const cl_option *option, cl_numbers *numbers,
                      cl_error *error);

#endif
