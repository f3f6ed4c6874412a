/* parser.h: what the parsing of statements (parse.c) and of expressions (expression.c) share. */
#ifndef CRITLINE_SELECTION_PARSER_H
#define CRITLINE_SELECTION_PARSER_H

#include "selection/tokens.h"

typedef struct {
    cl_pipeline *pipeline;
    const cl_pipeline_options *options;
    cl_lexer lexer;
    cl_intern names;            /* of definitions */
    CL_VEC(size_t) definitions; /* the step of each name */
    cl_error *error;
} cl_query_parser;

#define cl_parser_fail(in, place, ...)                             \
    ((void)cl_fail_as((in)->error, CL_BAD_PARAMETER, __VA_ARGS__), \
     cl_pipeline_blame((in)->pipeline, place, (in)->error), -1)

int cl_parser_advance(cl_query_parser *in);

/* Fails, saying what was expected in place of the current token. */
int cl_parser_unexpected(cl_query_parser *in, const char *expected);

/* Reads one expression, and gives its last step. */
int cl_parse_expression(cl_query_parser *in, size_t *step);

void cl_step_free(cl_pipeline_step *step);

#endif
