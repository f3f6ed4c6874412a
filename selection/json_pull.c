#include "selection/json_pull.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"

void cl_pull_fail(cl_json_pull *in, const char *problem)
{
    if (!in->problem)
        in->problem = *in->at ? problem : "the file ends too soon";
}

char cl_pull_peek(cl_json_pull *in)
{
    if (in->problem)
        return '\0';
    while (*in->at == ' ' || *in->at == '\n' || *in->at == '\t' || *in->at == '\r')
        in->at++;
    return *in->at;
}

static bool take(cl_json_pull *in, char wanted)
{
    bool is_there = cl_pull_peek(in) == wanted;
    in->at += is_there;
    return is_there;
}

bool cl_pull_enter(cl_json_pull *in, char bracket)
{
    in->is_first = take(in, bracket);
    if (!in->is_first)
        cl_pull_skip(in);
    return in->is_first;
}

static bool has_more(cl_json_pull *in, char closer)
{
    bool is_first = in->is_first;
    in->is_first = false;
    if (take(in, closer))
        return false;
    if (!is_first && !take(in, ','))
        cl_pull_fail(in, "expected a comma");
    return !in->problem;
}

bool cl_pull_item(cl_json_pull *in)
{
    return has_more(in, ']');
}

const char *cl_pull_key(cl_json_pull *in)
{
    if (!has_more(in, '}'))
        return NULL;
    const char *key = cl_pull_string(in);
    if (!take(in, ':'))
        cl_pull_fail(in, "expected a colon");
    return in->problem ? NULL : key;
}

/* Escapes are rare enough to leave to jansson. */
static void add_escaped(cl_json_pull *in, const char *quote)
{
    json_t *value = json_loadb(quote, (size_t)(in->at - quote), JSON_DECODE_ANY, NULL);
    if (value)
        cl_buffer_add_text(&in->string, json_string_value(value));
    else
        cl_pull_fail(in, "a bad escape in a string");
    json_decref(value);
}

const char *cl_pull_string(cl_json_pull *in)
{
    if (!take(in, '"')) {
        cl_pull_fail(in, "expected a string");
        return "";
    }
    const char *start = in->at;
    bool has_escape = false;
    for (in->at += strcspn(in->at, "\"\\"); *in->at == '\\' && in->at[1];) {
        has_escape = true;
        in->at += 2 + strcspn(in->at + 2, "\"\\");
    }
    in->string.size = 0;
    if (!take(in, '"'))
        cl_pull_fail(in, "a string does not end");
    else if (has_escape)
        add_escaped(in, start - 1);
    else
        cl_buffer_add(&in->string, start, (size_t)(in->at - 1 - start));
    const char *text = cl_buffer_text(&in->string);
    if (!text)
        cl_pull_fail(in, "out of memory");
    return text ? text : "";
}

static double read_scalar(cl_json_pull *in)
{
    static const struct {
        const char *text;
        double value;
    } words[] = {{"true", 1}, {"false", 0}, {"null", NAN}};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        size_t size = strlen(words[i].text);
        if (*in->at == *words[i].text && !strncmp(in->at, words[i].text, size)) {
            in->at += size;
            return words[i].value;
        }
    }
    char *end;
    double value = strtod(in->at, &end);
    if (end == in->at)
        cl_pull_fail(in, "expected a value");
    in->at = end;
    return value;
}

double cl_pull_number(cl_json_pull *in)
{
    if (!strchr("\"[{", cl_pull_peek(in)))
        return read_scalar(in);
    cl_pull_skip(in);
    return NAN;
}

void cl_pull_skip(cl_json_pull *in)
{
    size_t depth = 0;
    do {
        char next = cl_pull_peek(in);
        if (next == '"') {
            cl_pull_string(in);
        } else if (next == '{' || next == '[' || (depth && next && strchr("}],:", next))) {
            depth += next == '{' || next == '[';
            depth -= next == '}' || next == ']';
            in->at++;
        } else if (!in->problem) {
            read_scalar(in);
        }
    } while (depth && !in->problem);
}
