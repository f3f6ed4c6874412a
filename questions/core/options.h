/* options.h: the parameters of a command or a route, and the values that were given for them.
 * One option can be both a flag and a parameter of the API, so the two cannot drift apart.
 * Every value is checked as it is added, so reading one afterwards cannot fail. */
#ifndef CRITLINE_QUESTIONS_CORE_OPTIONS_H
#define CRITLINE_QUESTIONS_CORE_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/vec.h"

typedef enum {
    CL_OPTION_FLAG, /* takes no value */
    CL_OPTION_TEXT,
    CL_OPTION_INTEGER,  /* from `least` to `most` */
    CL_OPTION_NUMBERS,  /* whole and not negative: "0,2,5" */
    CL_OPTION_SIZE,     /* bytes, at least `least`: "512M", "1.5GiB" */
    CL_OPTION_DURATION, /* "1.5s" on a command line, and whole nanoseconds in the API */
    CL_OPTION_CHOICE,   /* one of the words in `value`: "aligned|raw"; its number is its place */
    CL_OPTION_INTERVAL, /* an interval's id or, on a command line, its name too */
} cl_option_type;

typedef enum { CL_NO_OPERAND, CL_FIRST_OPERAND, CL_LAST_OPERAND } cl_operand_place;

typedef struct {
    const char *name;         /* on a command line, without the dashes; NULL if it is no flag */
    char letter;              /* its short flag, or 0 */
    cl_operand_place operand; /* where a command line has it, if it is not a flag */
    const char *operand_noun; /* for the message when it is missing there */
    const char *key;          /* in a route's query, or as {key} in its path; or NULL */
    cl_option_type type;
    const char *value; /* what stands for the value in the help */
    int64_t least;
    int64_t most;
    bool repeats;  /* every value counts, up to `most` of them in a request */
    bool required; /* in a request */
    int (*check)(const char *text, cl_error *error); /* a further test of a value, or NULL */
    const char *help;
} cl_option;

/* A list of options that ends with NULL, for use outside functions. */
#define CL_OPTIONS(...) ((const cl_option *const[]){__VA_ARGS__, NULL})

typedef struct {
    const cl_option *option;
    const char *text;
    int64_t number;
} cl_setting;

/* `cl_arguments none = {0};` has no values. Its texts are not copied. */
typedef struct {
    CL_VEC(cl_setting) settings; /* in the order given */
    CL_VEC(const char *) operands;
    bool is_command; /* it was typed on a command line, not sent to a route */
} cl_arguments;

/* Checks a value and adds it. `text` is NULL if none was given. A bad one is a CL_WRONG_USAGE. */
int cl_arguments_add(cl_arguments *arguments, const cl_option *option, const char *text,
                     cl_error *error);
void cl_arguments_free(cl_arguments *arguments);

/* NULL if no option of the list has this key. The list may be NULL. */
const cl_option *cl_option_with_key(const cl_option *const *options, const char *key);

/* Of several values for an option, the last one counts. */
bool cl_option_given(const cl_arguments *arguments, const cl_option *option);
const char *cl_option_text(const cl_arguments *arguments, const cl_option *option,
                           const char *otherwise);
int64_t cl_option_number(const cl_arguments *arguments, const cl_option *option, int64_t otherwise);

/* Gives each value of an option in turn, and then NULL. `place` starts at 0. */
const char *cl_option_next(const cl_arguments *arguments, const cl_option *option, size_t *place);

typedef CL_VEC(int64_t) cl_numbers;

/* The numbers in rising order, each once. Free the list whether or not this succeeds. */
int cl_option_numbers(const cl_arguments *arguments, const cl_option *option, cl_numbers *numbers,
                      cl_error *error);

#endif
