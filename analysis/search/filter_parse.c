/* The text of a query, read into terms. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "analysis/search/filter_terms.h"
#include "schema/duration.h"

#define SPACES " \t\r\n"
#define DIGITS "0123456789"
#define KEY_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

typedef struct {
    const char *text;
    const char *at;
    const char *value; /* where the current term's value starts */
    cl_error *error;
} parser;

/* In characters, from 1. */
static size_t column_of(const parser *in, const char *place)
{
    size_t column = 1;
    for (const char *at = in->text; at < place; at++)
        column += (*at & 0xc0) != 0x80;
    return column;
}

#define fail_at(in, place, ...)                                                    \
    (cl_error_set((in)->error, __VA_ARGS__), (in)->error->code = CL_BAD_PARAMETER, \
     cl_error_prefix((in)->error, "column %zu of the query", column_of(in, place)), -1)

const char *cl_filter_number(const char *text, long double *number)
{
    const char *digits = text + (*text == '-');
    if (!strspn(digits, DIGITS))
        return NULL;
    char *rest;
    *number = strtold(text, &rest);
    return rest;
}

/* Reads the key and its sign, if the term has them. The "::" of a C++ name is no sign. */
static int read_key(parser *in, cl_filter_term *term)
{
    static const struct {
        const char *text;
        cl_test test;
    } signs[] = {{"<=", CL_TEST_AT_MOST}, {">=", CL_TEST_AT_LEAST}, {"!=", CL_TEST_EQUALS},
                 {"==", CL_TEST_EQUALS},  {"<", CL_TEST_LESS},      {">", CL_TEST_MORE},
                 {"=", CL_TEST_EQUALS},   {":", CL_TEST_CONTAINS}};
    size_t size = strspn(in->at, KEY_CHARACTERS);
    const char *sign = in->at + size;
    if (strncmp(sign, "::", 2) == 0)
        return 0;
    for (size_t i = 0; i < CL_COUNT(signs); i++) {
        if (strncmp(sign, signs[i].text, strlen(signs[i].text)) != 0)
            continue;
        if (!size)
            return fail_at(in, sign, "'%s' needs a key before it, with no space between",
                           signs[i].text);
        term->key = strndup(in->at, size);
        term->test = signs[i].test;
        term->negated ^= *sign == '!';
        in->at = sign + strlen(signs[i].text);
        return term->key ? 0 : cl_fail_memory(in->error);
    }
    return 0;
}

/* Reads a value between quotes or slashes. Between quotes a backslash escapes a quote or another
 * backslash. A regex keeps all its backslashes. */
static int read_enclosed(parser *in, char *out)
{
    char mark = *in->at++;
    for (; *in->at != mark; in->at++) {
        if (*in->at == '\\' && in->at[1]) {
            if (mark == '/' || (in->at[1] != mark && in->at[1] != '\\'))
                *out++ = '\\';
            in->at++;
        }
        if (!*in->at)
            return fail_at(in, in->value, "this %c is never closed", mark);
        *out++ = *in->at;
    }
    in->at++;
    return 0;
}

static int compile_regex(parser *in, cl_filter_term *term)
{
    uint32_t options = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF;
    if (*in->at == 'i') {
        options |= PCRE2_CASELESS;
        in->at++;
    }
    int code;
    PCRE2_SIZE offset;
    term->test = CL_TEST_REGEX;
    term->regex =
        pcre2_compile((PCRE2_SPTR)term->text, PCRE2_ZERO_TERMINATED, options, &code, &offset, NULL);
    if (term->regex)
        return 0;
    PCRE2_UCHAR message[256] = "";
    pcre2_get_error_message(code, message, sizeof message);
    return fail_at(in, in->value + 1 + offset, "bad regex: %s", (const char *)message);
}

static int read_value(parser *in, cl_filter_term *term)
{
    in->value = in->at;
    term->text = calloc(strlen(in->at) + 1, 1);
    if (!term->text)
        return cl_fail_memory(in->error);
    bool is_regex = *in->at == '/' && term->test == CL_TEST_CONTAINS;
    if (*in->at != '"' && !is_regex) {
        size_t size = strcspn(in->at, SPACES);
        memcpy(term->text, in->at, size);
        in->at += size;
        return size ? 0 : fail_at(in, in->at, "a value must follow, with no space before it");
    }
    if (read_enclosed(in, term->text) || (is_regex && compile_regex(in, term)))
        return -1;
    if (strcspn(in->at, SPACES))
        return fail_at(in, in->at, "a space must follow the closing %c%s", *in->value,
                       is_regex ? "; put a path in quotes" : "");
    return 0;
}

static int refuse_kind(parser *in, const char *name)
{
    cl_buffer kinds = {0};
    for (cl_kind kind = CL_KIND_EVENT + 1; kind < CL_KIND_COUNT; kind++)
        cl_buffer_printf(&kinds, "%s%s", kinds.size ? ", " : "", cl_kind_name(kind));
    const char *list = cl_buffer_text(&kinds);
    int status = fail_at(in, in->value, "'%.64s' is none of the kinds: %s", name, list ? list : "");
    cl_buffer_free(&kinds);
    return status;
}

static int read_kinds(parser *in, cl_filter_term *term)
{
    if (term->test != CL_TEST_CONTAINS && term->test != CL_TEST_EQUALS)
        return fail_at(in, in->value, "name the kinds, as in kind:task,copy");
    for (char *rest = term->text, *name; (name = strsep(&rest, ","));) {
        cl_kind kind = cl_kind_named(name);
        if (kind == CL_KIND_COUNT || kind == CL_KIND_EVENT)
            return refuse_kind(in, name);
        term->kinds |= UINT64_C(1) << kind;
    }
    return 0;
}

static int check_tracks(parser *in, const cl_filter_term *term)
{
    bool is_list = term->test == CL_TEST_CONTAINS || term->test == CL_TEST_EQUALS;
    if (is_list && strspn(term->text, DIGITS) && !term->text[strspn(term->text, DIGITS ",")])
        return 0;
    return fail_at(in, in->value, "list the ids of tracks, as in track:3,4");
}

/* A bare number, a size or a time. */
static bool read_quantity(const char *text, long double *number)
{
    static const struct {
        const char *name;
        long double size;
    } units[] = {{"", 1},      {"B", 1},        {"kB", 1e3},     {"MB", 1e6},     {"GB", 1e9},
                 {"TB", 1e12}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}};
    const char *unit = cl_filter_number(text, number);
    for (size_t i = 0; unit && i < CL_COUNT(units); i++) {
        if (strcasecmp(unit, units[i].name) == 0) {
            *number *= units[i].size;
            return true;
        }
    }
    int64_t ns;
    if (!cl_duration_parse(text, &ns))
        return false;
    *number = ns;
    return true;
}

static int read_number(parser *in, cl_filter_term *term)
{
    bool is_time = term->field >= CL_FIELD_DURATION && term->field <= CL_FIELD_STOP;
    bool may_be_text = term->field == CL_FIELD_NAME || term->field == CL_FIELD_METADATA;
    if (!may_be_text && term->test == CL_TEST_CONTAINS)
        term->test = CL_TEST_EQUALS;
    if (is_time) {
        int64_t ns;
        if (term->regex || !cl_duration_parse(term->text, &ns))
            return fail_at(in, in->value, "%s needs a time with its unit, such as 250ns or 1.5ms",
                           term->key);
        term->number = ns;
        return 0;
    }
    term->is_number =
        !term->regex && term->field != CL_FIELD_NAME && read_quantity(term->text, &term->number);
    if (term->is_number || (may_be_text && term->test <= CL_TEST_EQUALS))
        return 0;
    if (term->field == CL_FIELD_NAME)
        return fail_at(in, in->value, "a name is no number: use name:part or name=whole");
    return fail_at(in, in->value, "%s needs a number here; to look for a name, put it in quotes",
                   term->key ? term->key : "any");
}

static void choose_field(cl_filter_term *term)
{
    static const char *const keys[] = {
        [CL_FIELD_KIND] = "kind",   [CL_FIELD_NODE] = "node", [CL_FIELD_DURATION] = "duration",
        [CL_FIELD_START] = "start", [CL_FIELD_STOP] = "stop", [CL_FIELD_NAME] = "name",
        [CL_FIELD_TRACK] = "track",
    };
    term->field = CL_FIELD_NAME;
    if (!term->key)
        return;
    for (term->field = 0; term->field < CL_COUNT(keys); term->field++) {
        if (strcmp(term->key, keys[term->field]) == 0)
            return;
    }
    term->field = cl_pass_of_fact(term->key) ? CL_FIELD_FACT : CL_FIELD_METADATA;
    if (strcmp(term->key, "any") == 0) {
        free(term->key);
        term->key = NULL;
    }
}

static int read_term(parser *in, cl_filter_term *term)
{
    term->column = column_of(in, in->at);
    term->negated = *in->at == '-';
    in->at += term->negated;
    if (read_key(in, term) || read_value(in, term))
        return -1;
    choose_field(term);
    if (term->field == CL_FIELD_TRACK)
        return check_tracks(in, term);
    return term->field == CL_FIELD_KIND ? read_kinds(in, term) : read_number(in, term);
}

int cl_filter_parse(const char *text, cl_filter **filter, cl_error *error)
{
    cl_filter *made = *filter = calloc(1, sizeof *made);
    if (!made)
        return cl_fail_memory(error);
    if (strlen(text) > CL_MAX_QUERY_SIZE)
        return cl_fail_as(error, CL_BAD_PARAMETER, "a query may have at most %d bytes",
                          CL_MAX_QUERY_SIZE);
    parser in = {.text = text, .at = text, .error = error};
    for (in.at += strspn(in.at, SPACES); *in.at; in.at += strspn(in.at, SPACES)) {
        if (made->count == CL_MAX_TERMS)
            return fail_at(&in, in.at, "there may be at most %d terms", CL_MAX_TERMS);
        cl_term_set bit = UINT32_C(1) << made->count;
        cl_filter_term *term = &made->terms[made->count++];
        if (read_term(&in, term))
            return -1;
        made->of_field[term->field] |= bit;
        made->negated |= term->negated ? bit : 0;
    }
    return 0;
}
