#include "analysis/sql/tokens.h"

#include <sqlite3.h>
#include <string.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_in_word(char c)
{
    bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    return is_letter || is_digit(c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

/* SQLite takes a byte order mark for a blank. */
static const char *skip_blanks(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\n\v\f\r");
        if (strncmp(at, "\xef\xbb\xbf", 3) == 0) {
            at += 3;
        } else if (strncmp(at, "--", 2) == 0) {
            at += strcspn(at, "\n");
        } else if (strncmp(at, "/*", 2) == 0) {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else {
            return at;
        }
    }
}

/* A quote that is doubled stands for itself. */
static const char *skip_quoted(const char *at)
{
    char closing = (char)(*at == '[' ? ']' : *at);
    for (at++; *at; at++) {
        if (*at != closing)
            continue;
        if (closing == ']' || at[1] != closing)
            return at + 1;
        at++;
    }
    return at;
}

static cl_sql_token read_token(const char *start)
{
    cl_sql_token_type type = CL_SQL_SIGN;
    const char *end = start + 1;
    if (strchr("'\"`[", *start)) {
        type = *start == '\'' ? CL_SQL_STRING : CL_SQL_QUOTED;
        end = skip_quoted(start);
    } else if ((*start == 'x' || *start == 'X') && start[1] == '\'') {
        type = CL_SQL_NUMBER;
        end = skip_quoted(start + 1);
    } else if (is_in_word(*start)) {
        type = is_digit(*start) ? CL_SQL_NUMBER : CL_SQL_WORD;
        while (is_in_word(*end) || (type == CL_SQL_NUMBER && *end == '.'))
            end++;
    }
    return (cl_sql_token){type, start, (size_t)(end - start), 0};
}

bool cl_sql_is(const cl_sql_token *token, const char *words)
{
    if (token->type != CL_SQL_WORD && token->type != CL_SQL_SIGN)
        return false;
    while (*words) {
        size_t size = strcspn(words, " ");
        if (size == token->size && sqlite3_strnicmp(words, token->text, (int)size) == 0)
            return true;
        words += size + (words[size] == ' ');
    }
    return false;
}

/* Outside a CASE, END can be a name. */
static int pair_up(cl_sql_tokens *tokens)
{
    CL_VEC(size_t) open = {0};
    bool failed = false;
    for (size_t i = 0; i < tokens->count && !failed; i++) {
        const cl_sql_token *token = &tokens->items[i];
        cl_sql_token *opener = open.count ? &tokens->items[*cl_vec_last(&open)] : NULL;
        if (cl_sql_is(token, "( CASE"))
            failed = cl_vec_push(&open, i) != 0;
        else if (opener && cl_sql_is(token, cl_sql_is(opener, "(") ? ")" : "END"))
            opener->reach = i - open.items[--open.count];
        else
            failed = cl_sql_is(token, ")");
    }
    failed |= open.count > 0;
    cl_vec_free(&open);
    return failed ? -1 : 0;
}

int cl_sql_tokenize(const char *sql, cl_sql_tokens *tokens)
{
    for (const char *at = skip_blanks(sql); *at && *at != ';';) {
        cl_sql_token token = read_token(at);
        if (cl_vec_push(tokens, token))
            return -1;
        at = skip_blanks(at + token.size);
    }
    return pair_up(tokens);
}

bool cl_sql_starts(cl_sql_run run, const char *words)
{
    return run.at < run.end && cl_sql_is(run.at, words);
}

bool cl_sql_take(cl_sql_run *run, const char *words)
{
    bool is_there = cl_sql_starts(*run, words);
    if (is_there)
        run->at++;
    return is_there;
}

const cl_sql_token *cl_sql_take_name(cl_sql_run *run)
{
    bool is_name =
        run->at < run->end && run->at->type != CL_SQL_NUMBER && run->at->type != CL_SQL_SIGN;
    return is_name ? run->at++ : NULL;
}

bool cl_sql_take_brackets(cl_sql_run *run, cl_sql_run *inside)
{
    if (!cl_sql_starts(*run, "(") || run->at + run->at->reach >= run->end)
        return false;
    *inside = (cl_sql_run){run->at + 1, run->at + run->at->reach};
    run->at = inside->end + 1;
    return true;
}

/* These two words begin a clause only in some places: "a IS DISTINCT FROM b" is an expression, and
 * a column may be named "window". */
static bool is_false_clause(const cl_sql_token *token, cl_sql_run run)
{
    if (cl_sql_is(token, "FROM"))
        return token > run.at && cl_sql_is(token - 1, "DISTINCT");
    return cl_sql_is(token, "WINDOW") &&
           !(run.end - token > 3 && cl_sql_is(token + 2, "AS") && cl_sql_is(token + 3, "("));
}

cl_sql_run cl_sql_take_until(cl_sql_run *run, const char *words)
{
    const cl_sql_token *token = run->at;
    while (token < run->end && (!cl_sql_is(token, words) || is_false_clause(token, *run)))
        token += CL_MIN(token->reach + 1, (size_t)(run->end - token));
    cl_sql_run before = {run->at, token};
    run->at = token;
    return before;
}

void cl_sql_unquote(const cl_sql_token *token, char *room)
{
    bool has_quotes = token->type == CL_SQL_QUOTED || token->type == CL_SQL_STRING;
    bool doubles = has_quotes && *token->text != '[';
    for (size_t i = has_quotes; i + has_quotes < token->size; i++) {
        *room++ = token->text[i];
        i += doubles && token->text[i] == *token->text;
    }
    *room = '\0';
}
