/* tokens.h: the words of a query, and what the files that parse one share. */
#ifndef CRITLINE_SELECTION_TOKENS_H
#define CRITLINE_SELECTION_TOKENS_H

#include "selection/pipeline.h"

/* A token of punctuation has its own character as its type. */
enum {
    CL_TOKEN_END = 256,
    CL_TOKEN_WORD,
    CL_TOKEN_REFERENCE,
    CL_TOKEN_ALL,
    CL_TOKEN_STRING,
    CL_TOKEN_NUMBER,
    CL_TOKEN_PIPE
};

typedef struct {
    int type;
    const char *start; /* as it was written */
    int size;
    cl_query_place place;
} cl_token;

/* Start with `at` and `place` at the beginning of a text. After a failure, `token.place` is the
 * place of the mistake. */
typedef struct {
    const char *at;
    cl_query_place place;
    cl_token token;
} cl_lexer;

int cl_lexer_next(cl_lexer *lexer, cl_error *error);

bool cl_token_is(const cl_token *token, const char *word);
bool cl_token_is_literal(const cl_token *token);

/* The caller frees the literal's text, whether or not this succeeds. */
int cl_token_literal(const cl_token *token, cl_literal *literal, cl_error *error);

/* The nearest of the names that were offered. Start with `wanted` alone. */
typedef struct {
    const char *wanted;
    const char *best; /* NULL if none is near */
    size_t distance;
} cl_suggestion;

void cl_suggestion_offer(cl_suggestion *suggestion, const char *name);

/* Checks a step's arguments and inputs against its selector, and compiles its patterns. */
int cl_step_check(cl_pipeline_step *step, cl_error *error);

/* Reads "level", "level:1-10,100" or "1-10". */
int cl_output_parse_level(cl_pipeline *pipeline, const char *text, cl_pipeline_output *output,
                          cl_error *error);

#endif
