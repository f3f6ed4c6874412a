#include "base/csv.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/vec.h"

/* Spreadsheets may trim blanks before they look, and some take the full-width signs too. */
static bool could_be_formula(const char *text)
{
    static const char *const signs[] = {"=", "+", "-", "@", "＝", "＋", "－", "＠"};
    if (*text && (unsigned char)*text <= ' ')
        return true;
    for (size_t i = 0; i < CL_COUNT(signs); i++) {
        if (strncmp(text, signs[i], strlen(signs[i])) == 0)
            return true;
    }
    return false;
}

void cl_csv_add_text(cl_buffer *out, const char *text)
{
    cl_csv_add_bytes(out, text, strlen(text));
}

static bool is_plain(const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        unsigned char c = (unsigned char)text[i];
        if (c < ' ' || c > '~' || c == '"' || c == ';')
            return false;
    }
    return !could_be_formula(text);
}

void cl_csv_add_bytes(cl_buffer *out, const char *text, size_t size)
{
    assert(!text[size]);
    if (is_plain(text, size)) {
        cl_buffer_add(out, "\"", 1);
        cl_buffer_add(out, text, size);
        cl_buffer_add(out, "\"", 1);
        return;
    }
    /* Control characters are spelled out, so no cell holds a tab or a line's end. */
    cl_buffer printable = {0};
    for (const char *piece = text; piece <= text + size; piece += strlen(piece) + 1) {
        cl_buffer_add_text(&printable, piece > text ? "\\x00" : "");
        cl_text_add_printable(&printable, piece);
    }
    const char *at = cl_buffer_text(&printable);
    out->failed |= !at;
    cl_buffer_add_text(out, could_be_formula(text) ? "\"'" : "\"");
    for (; at && *at; at++) {
        cl_buffer_add(out, at, 1);
        if (*at == '"')
            cl_buffer_add_text(out, "\"");
        /* A spreadsheet that splits cells at semicolons starts a new cell here, despite our quotes.
         */
        if (*at == ';' && could_be_formula(at + 1 + strspn(at + 1, " \"")))
            cl_buffer_add_text(out, "'");
    }
    cl_buffer_add_text(out, "\"");
    cl_buffer_free(&printable);
}

void cl_csv_add_real(cl_buffer *out, double value)
{
    if (!isfinite(value)) {
        cl_csv_add_text(out, isnan(value) ? "NaN" : value > 0 ? "Inf" : "-Inf");
        return;
    }
    char text[32];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    cl_buffer_add_text(out, text);
}

static void add_value(cl_buffer *out, const json_t *value)
{
    if (json_is_string(value))
        cl_csv_add_text(out, json_string_value(value));
    else if (json_is_integer(value))
        cl_buffer_add_integer(out, json_integer_value(value));
    else if (json_is_boolean(value))
        cl_buffer_add_text(out, json_is_true(value) ? "true" : "false");
}

void cl_csv_add_table(cl_buffer *out, const char *const *keys, const json_t *rows)
{
    for (const char *const *key = keys; *key; key++)
        cl_buffer_printf(out, "%s%s", *key, key[1] ? "," : "\r\n");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        for (const char *const *key = keys; *key; key++) {
            add_value(out, json_object_get(json_array_get(rows, i), *key));
            cl_buffer_add_text(out, key[1] ? "," : "\r\n");
        }
    }
}
