#include "importer/openmp/text_line.h"

#include <ctype.h>
#include <string.h>

static size_t size_of(omp_span span)
{
    return (size_t)(span.end - span.at);
}

static const char *find(omp_span span, const char *text)
{
    return span.at < span.end ? memmem(span.at, size_of(span), text, strlen(text)) : NULL;
}

bool omp_span_is(omp_span span, const char *text)
{
    return size_of(span) == strlen(text) && find(span, text);
}

bool omp_span_has(omp_span span, const char *text)
{
    return find(span, text) != NULL;
}

static bool drop_prefix(omp_span *span, const char *text)
{
    size_t size = strlen(text);
    bool has = size_of(*span) >= size && memcmp(span->at, text, size) == 0;
    span->at += has ? size : 0;
    return has;
}

static bool drop_suffix(omp_span *span, const char *text)
{
    size_t size = strlen(text);
    bool has = size_of(*span) >= size && memcmp(span->end - size, text, size) == 0;
    span->end -= has ? size : 0;
    return has;
}

static omp_span trimmed(omp_span span)
{
    while (span.at < span.end && isspace((unsigned char)*span.at))
        span.at++;
    while (span.at < span.end && isspace((unsigned char)span.end[-1]))
        span.end--;
    return span;
}

/* Returns what comes before the separator, or everything, and leaves what comes after. */
static omp_span take_until(omp_span *span, char separator)
{
    const char *found = span->at < span->end ? memchr(span->at, separator, size_of(*span)) : NULL;
    omp_span taken = {span->at, found ? found : span->end};
    span->at = found ? found + 1 : span->end;
    return taken;
}

uint64_t omp_span_number(omp_span span)
{
    if (span.at == span.end)
        return 0;
    bool negative = drop_prefix(&span, "-");
    unsigned base = drop_prefix(&span, "0x") ? 16 : 10;
    uint64_t number = 0;
    for (; span.at < span.end; span.at++) {
        int letter = tolower((unsigned char)*span.at);
        unsigned digit = (unsigned)(isdigit(letter) ? letter - '0' : letter - 'a' + 10);
        if (!isxdigit(letter) || digit >= base)
            break;
        if (__builtin_mul_overflow(number, base, &number) ||
            __builtin_add_overflow(number, digit, &number))
            return INT64_MAX;
    }
    return negative ? 0 - number : number;
}

uint8_t omp_span_place(omp_span span, const char *words)
{
    omp_span list = {words, words + strlen(words)};
    for (uint8_t place = 1; list.at < list.end && span.at < span.end; place++) {
        omp_span word = take_until(&list, ' ');
        if (size_of(word) == size_of(span) && memcmp(word.at, span.at, size_of(span)) == 0)
            return place;
    }
    return 0;
}

bool omp_next_field(omp_span *fields, omp_span *key, omp_span *value)
{
    if (fields->at == fields->end)
        return false;
    omp_span field = take_until(fields, '|');
    *key = trimmed(take_until(&field, '='));
    drop_suffix(key, "->value");
    *value = trimmed(take_until(&field, '('));
    return true;
}

omp_span omp_field(const omp_line *line, const char *keys)
{
    omp_span fields = line->fields;
    for (omp_span key, value; omp_next_field(&fields, &key, &value);) {
        if (omp_span_place(key, keys))
            return value;
    }
    return (omp_span){fields.end, fields.end};
}

/* The program's own output may come before it on the line, and hold brackets. */
bool omp_line_parse(omp_span text, omp_line *line)
{
    const char *mark = find(text, "][callback_");
    bool thread_first = mark != NULL;
    if (!mark && !(mark = find(text, "_cb] tid")))
        return false;
    const char *open = memrchr(text.at, '[', (size_t)(mark - text.at));
    if (!open)
        return false;
    line->fields = (omp_span){open + 1, text.end};
    line->name = take_until(&line->fields, ']');
    omp_span thread = line->name;
    if (thread_first) {
        drop_prefix(&line->fields, "[callback_");
        line->name = take_until(&line->fields, ']');
    } else {
        thread = omp_field(line, "tid");
    }
    drop_suffix(&line->name, "_cb");
    drop_suffix(&line->name, "_emi");
    line->thread = (int64_t)omp_span_number(trimmed(thread));
    return true;
}
