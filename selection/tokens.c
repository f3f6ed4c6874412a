#include "selection/tokens.h"

#include <ctype.h>
#include <stdlib.h>

#include "schema/duration.h"

enum { LONGEST_COMPARED = 64 };

static void advance(cl_lexer *lexer, size_t size)
{
    for (; size; size--, lexer->at++) {
        if (*lexer->at == '\n' || (*lexer->at == '\r' && lexer->at[1] != '\n')) {
            lexer->place.line++;
            lexer->place.column = 1;
        } else if ((*lexer->at & 0xc0) != 0x80) {
            lexer->place.column++;
        }
    }
}

static size_t word_size(const char *text)
{
    size_t size = 0;
    while (isalnum((unsigned char)text[size]) || text[size] == '_')
        size++;
    return size;
}

/* The size includes the number's exponent or unit. */
static size_t number_size(const char *text)
{
    size_t size = 1 + strspn(text + 1, "0123456789.");
    if (tolower((unsigned char)text[size]) == 'e' &&
        (text[size + 1] == '-' || text[size + 1] == '+'))
        size += 2;
    return size + word_size(text + size);
}

/* The size includes the quotes. It is 0 if the string does not end on its line. */
static size_t string_size(const char *text)
{
    size_t size = 1;
    while (text[size] && text[size] != '"' && text[size] != '\n')
        size += text[size] == '\\' && text[size + 1] ? 2 : 1;
    return text[size] == '"' ? size + 1 : 0;
}

static int classify(const char *at, size_t *size, cl_error *error)
{
    *size = 2;
    if (at[0] == '%' && at[1] == '%')
        return CL_TOKEN_ALL;
    if (at[0] == '|' && at[1] == '>')
        return CL_TOKEN_PIPE;
    if (*at == '%') {
        *size = 1 + word_size(at + 1);
        return *size > 1 ? CL_TOKEN_REFERENCE
                         : cl_fail_as(error, CL_BAD_PARAMETER, "expected %%NAME, or %%%% for all");
    }
    if (*at == '"') {
        *size = string_size(at);
        return *size ? CL_TOKEN_STRING
                     : cl_fail_as(error, CL_BAD_PARAMETER, "this string has no closing quote");
    }
    if (isdigit((unsigned char)at[*at == '-'])) {
        *size = number_size(at);
        return CL_TOKEN_NUMBER;
    }
    if (isalpha((unsigned char)*at)) {
        *size = word_size(at);
        return CL_TOKEN_WORD;
    }
    *size = *at != '\0';
    if (strchr("()[],=!|&-", *at))
        return *at ? *at : CL_TOKEN_END;
    if (strchr("<>'", *at))
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "unexpected %c: comparisons and patterns go in double quotes", *at);
    return cl_fail_as(error, CL_BAD_PARAMETER, "unexpected character '%c'",
                      isprint((unsigned char)*at) ? *at : '?');
}

int cl_lexer_next(cl_lexer *lexer, cl_error *error)
{
    while (*lexer->at == '#' || isspace((unsigned char)*lexer->at))
        advance(lexer, *lexer->at == '#' ? strcspn(lexer->at, "\r\n") : 1);
    size_t size;
    int type = classify(lexer->at, &size, error);
    lexer->token = (cl_token){type, lexer->at, (int)size, lexer->place};
    if (type < 0)
        return -1;
    advance(lexer, size);
    return 0;
}

bool cl_token_is(const cl_token *token, const char *word)
{
    return (size_t)token->size == strlen(word) && !memcmp(token->start, word, strlen(word));
}

bool cl_token_is_literal(const cl_token *token)
{
    return token->type == CL_TOKEN_STRING || token->type == CL_TOKEN_NUMBER ||
           cl_token_is(token, "true") || cl_token_is(token, "false");
}

/* Only \\ and \" are escapes. Any other backslash is kept, since patterns need it. */
static void unquote(char *text)
{
    char *out = text;
    for (const char *at = text + 1; *at != '"'; at++) {
        at += *at == '\\' && (at[1] == '\\' || at[1] == '"');
        *out++ = *at;
    }
    *out = '\0';
}

int cl_token_literal(const cl_token *token, cl_literal *literal, cl_error *error)
{
    assert(cl_token_is_literal(token));
    *literal = (cl_literal){.text = strndup(token->start, (size_t)token->size)};
    if (!literal->text)
        return cl_fail_memory(error);
    if (token->type == CL_TOKEN_STRING) {
        unquote(literal->text);
        return 0;
    }
    if (token->type == CL_TOKEN_WORD) {
        literal->type = CL_LITERAL_BOOLEAN;
        literal->number = cl_token_is(token, "true");
        return 0;
    }
    char *end;
    int64_t ns;
    literal->type = CL_LITERAL_NUMBER;
    literal->number = strtod(literal->text, &end);
    if (!*end && isfinite(literal->number))
        return 0;
    if (!cl_duration_parse(literal->text, &ns))
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "%s is neither a number nor a time such as 1.5ms", literal->text);
    literal->number = (double)ns;
    return 0;
}

static size_t edit_distance(const char *first, const char *second)
{
    size_t length = strnlen(second, LONGEST_COMPARED);
    size_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; first[i] && i < LONGEST_COMPARED; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (first[i] != second[j - 1]);
            size_t skipped = CL_MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = CL_MIN(replaced, skipped);
        }
    }
    return row[length];
}

void cl_suggestion_offer(cl_suggestion *suggestion, const char *name)
{
    size_t distance = edit_distance(suggestion->wanted, name);
    bool is_near =
        distance <= 1 + strlen(suggestion->wanted) / 3 || strstr(name, suggestion->wanted);
    if (is_near && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = name;
        suggestion->distance = distance;
    }
}
