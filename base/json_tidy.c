#include "base/json_tidy.h"

#include <stdlib.h>

#include "base/encoding.h"

enum { MOST_EXPONENT = 1000 };

static const char *pass_string(const char *at)
{
    for (at++; *at != '"'; at++)
        at += *at == '\\';
    return at + 1;
}

/* Finds the comma or brace that follows a member's value. */
static const char *pass_value(const char *at)
{
    size_t depth = 0;
    while (depth || (*at != ',' && *at != '}')) {
        depth += *at == '{' || *at == '[';
        depth -= *at == '}' || *at == ']';
        at = *at == '"' ? pass_string(at) : at + 1;
    }
    return at;
}

bool cl_tidy_next_member(cl_tidy *object, cl_tidy *key, cl_tidy *value)
{
    if (object->size <= 2)
        return false;
    const char *start = object->bytes + 1;
    const char *colon = pass_string(start);
    const char *end = pass_value(colon + 1);
    *key = cl_tidy_unquoted((cl_tidy){start, (size_t)(colon - start)});
    *value = (cl_tidy){colon + 1, (size_t)(end - colon - 1)};
    *object = (cl_tidy){end, object->size - (size_t)(end - object->bytes)};
    return true;
}

cl_tidy cl_tidy_member(cl_tidy object, const char *key)
{
    cl_tidy name;
    cl_tidy value;
    size_t size = strlen(key);
    bool is_object = cl_tidy_is_object(object);
    while (is_object && cl_tidy_next_member(&object, &name, &value)) {
        if (name.size == size && memcmp(name.bytes, key, size) == 0)
            return value;
    }
    return (cl_tidy){"", 0};
}

static uint32_t escaped_unit(const char *escape)
{
    char digits[5] = {0};
    memcpy(digits, escape + 2, 4);
    return (uint32_t)strtoul(digits, NULL, 16);
}

/* Returns the size of the escape. */
static size_t add_escaped(cl_buffer *out, const char *escape)
{
    static const char letters[] = "bfnrt";
    static const char controls[] = "\b\f\n\r\t";
    if (escape[1] != 'u') {
        const char *letter = strchr(letters, escape[1]);
        cl_buffer_add(out, letter ? &controls[letter - letters] : escape + 1, 1);
        return 2;
    }
    uint32_t code = escaped_unit(escape);
    bool is_pair = cl_is_high_surrogate(code);
    if (is_pair)
        code = cl_join_surrogates(code, escaped_unit(escape + 6));
    uint8_t bytes[4];
    cl_buffer_add(out, bytes, cl_put_utf8(bytes, code));
    return is_pair ? 12 : 6;
}

void cl_tidy_add_text(cl_buffer *out, cl_tidy content)
{
    for (size_t at = 0; at < content.size;) {
        const char *from = content.bytes + at;
        const char *escape = memchr(from, '\\', content.size - at);
        size_t plain = escape ? (size_t)(escape - from) : content.size - at;
        cl_buffer_add(out, from, plain);
        at += plain + (escape ? add_escaped(out, escape) : 0);
    }
}

static const char *pass_digits(const char *at, const char *end)
{
    while (at < end && *at >= '0' && *at <= '9')
        at++;
    return at;
}

static bool read_exponent(const char *at, const char *end, int64_t *exponent)
{
    *exponent = 0;
    if (at == end)
        return true;
    if ((*at != 'e' && *at != 'E') || ++at == end)
        return false;
    bool negative = *at == '-';
    at += negative || *at == '+';
    if (at == end || pass_digits(at, end) != end)
        return false;
    for (; at < end && *exponent < MOST_EXPONENT; at++)
        *exponent = *exponent * 10 + (*at - '0');
    *exponent = negative ? -*exponent : *exponent;
    return true;
}

bool cl_tidy_decimal(cl_tidy json, int shift, int64_t *value)
{
    json = cl_tidy_unquoted(json);
    if (!json.size)
        return false;
    bool negative = *json.bytes == '-';
    const char *end = json.bytes + json.size;
    const char *at = json.bytes + negative;
    const char *point = pass_digits(at, end);
    const char *last = point < end && *point == '.' ? pass_digits(point + 1, end) : point;
    int64_t exponent;
    if (point == at || !read_exponent(last, end, &exponent))
        return false;

    int64_t wanted = point - at + exponent + shift; /* digits of the result */
    int64_t sum = 0;
    for (; wanted > 0; wanted--) {
        at += at == point && at < last;
        int digit = at < last ? *at++ - '0' : 0;
        if (sum >= INT64_MAX / 10)
            return false;
        sum = sum * 10 + digit;
    }
    at += at == point && at < last;
    sum += wanted == 0 && at < last && *at >= '5';
    *value = negative ? -sum : sum;
    return true;
}
