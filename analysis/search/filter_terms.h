/* filter_terms.h: the inside of a filter, for the files that parse and match one. */
#ifndef CRITLINE_ANALYSIS_SEARCH_FILTER_TERMS_H
#define CRITLINE_ANALYSIS_SEARCH_FILTER_TERMS_H

#define PCRE2_CODE_UNIT_WIDTH 8
#include <assert.h>
#include <pcre2.h>

#include "analysis/passes/results.h"
#include "analysis/search/filter.h"

enum { CL_MAX_TERMS = 32, CL_MAX_QUERY_SIZE = 4096 };

/* One bit for each term, by its place in the filter. */
typedef uint32_t cl_term_set;

/* Takes the first term out of a set that has one, and gives its place. */
static inline int cl_take_term(cl_term_set *set)
{
    assert(*set);
    int place = __builtin_ctz(*set);
    *set &= *set - 1;
    return place;
}

/* What a term looks at, from the cheapest to test to the costliest. */
typedef enum {
    CL_FIELD_KIND,
    CL_FIELD_TRACK,
    CL_FIELD_NODE,
    CL_FIELD_DURATION,
    CL_FIELD_START,
    CL_FIELD_STOP,
    CL_FIELD_NAME,
    CL_FIELD_FACT,
    CL_FIELD_METADATA,
    CL_FIELD_COUNT
} cl_field;

typedef enum {
    CL_TEST_CONTAINS,
    CL_TEST_REGEX,
    CL_TEST_EQUALS,
    CL_TEST_LESS,
    CL_TEST_AT_MOST,
    CL_TEST_MORE,
    CL_TEST_AT_LEAST,
} cl_test;

typedef struct {
    cl_field field;
    cl_test test;
    bool negated;
    size_t column;
    char *key; /* NULL for a bare word, and for `any` */
    char *text;
    bool is_number;
    long double number; /* wide enough for a log's 64-bit ids */
    uint64_t kinds;     /* a bit for each */
    cl_map tracks;      /* once bound */
    pcre2_code *regex;
} cl_filter_term;

struct cl_filter {
    cl_filter_term terms[CL_MAX_TERMS];
    size_t count;
    cl_term_set of_field[CL_FIELD_COUNT];
    cl_term_set negated;
    const cl_intern *kept_names; /* NULL keeps all */
    const cl_progress *progress;
    _Atomic cl_term_set asked; /* the terms on metadata, once they have tested an interval */
    _Atomic cl_term_set known; /* those whose key a tested interval had */
};

/* Reads a decimal number from the start of a text. Gives what follows it, or NULL. */
const char *cl_filter_number(const char *text, long double *number);

#endif
