#include "base/csv.h"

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
    /* Control characters are spelled out, so no cell holds a tab or a line's end. */
    cl_buffer printable = {0};
    cl_text_add_printable(&printable, text);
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
