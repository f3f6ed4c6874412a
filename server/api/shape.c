#include "server/api/shape.h"

#include <ctype.h>
#include <stdio.h>

#include "base/parse.h"

enum { WORD_SIZE = 64 };

typedef struct {
    const char *at;
    json_t *named;
} parser;

static bool accept_text(parser *from, const char *text)
{
    from->at += strspn(from->at, " ");
    return cl_scan_text(&from->at, text);
}

static bool accept_word(parser *from, char word[WORD_SIZE])
{
    from->at += strspn(from->at, " ");
    int length = 0;
    while (isalnum((unsigned char)from->at[length]) || from->at[length] == '_')
        length++;
    (void)snprintf(word, WORD_SIZE, "%.*s", length, from->at);
    from->at += length;
    return length > 0;
}

/* Frees the schema unless `is_sound`. */
static json_t *checked(json_t *schema, bool is_sound)
{
    if (is_sound)
        return schema;
    json_decref(schema);
    return NULL;
}

/* NOLINTBEGIN(misc-no-recursion): shapes are compiled in, and shallow. */
static json_t *parse_shape(parser *from);

/* "...Other", or "key key?: shape". */
static bool parse_member(parser *from, json_t *object)
{
    if (accept_text(from, "..."))
        return json_object_set_new(object, "allOf", json_pack("[o]", parse_shape(from))) == 0;

    /* The keys come before their shape, so they are read again once it is known. */
    parser keys = *from;
    from->at += strcspn(from->at, ":");
    json_t *shape = accept_text(from, ":") ? parse_shape(from) : NULL;
    bool is_sound = shape != NULL;
    char key[WORD_SIZE];
    while (is_sound && accept_word(&keys, key)) {
        is_sound =
            json_object_set(json_object_get(object, "properties"), key, shape) == 0 &&
            (accept_text(&keys, "?") ||
             json_array_append_new(json_object_get(object, "required"), json_string(key)) == 0);
    }
    json_decref(shape);
    return is_sound && accept_text(&keys, ":");
}

/* After the opening brace. */
static json_t *parse_object(parser *from)
{
    json_t *object = json_pack("{s:s, s:{}, s:[]}", "type", "object", "properties", "required");
    bool is_sound;
    do {
        is_sound = parse_member(from, object);
    } while (is_sound && accept_text(from, ","));
    return checked(object, is_sound && accept_text(from, "}"));
}

static json_t *parse_named(parser *from)
{
    char name[WORD_SIZE];
    if (!accept_word(from, name))
        return NULL;
    if (!isupper((unsigned char)*name))
        return strcmp(name, "any") == 0 ? json_object() : json_pack("{s:s}", "type", name);
    if (accept_text(from, "{") && (json_object_get(from->named, name) ||
                                   json_object_set_new(from->named, name, parse_object(from))))
        return NULL;
    return json_pack("{s:s+}", "$ref", "#/components/schemas/", name);
}

static json_t *parse_shape(parser *from)
{
    json_t *schema;
    if (accept_text(from, "[")) {
        schema = json_pack("{s:s, s:o}", "type", "array", "items", parse_shape(from));
        schema = checked(schema, accept_text(from, "]"));
    } else {
        schema = accept_text(from, "{") ? parse_object(from) : parse_named(from);
    }
    if (accept_text(from, "?"))
        return json_pack("{s:[o, {s:s}]}", "anyOf", schema, "type", "null");
    return schema;
}
/* NOLINTEND(misc-no-recursion) */

json_t *cl_shape_schema(const char *shape, json_t *named)
{
    parser from = {shape, named};
    json_t *schema = parse_shape(&from);
    return checked(schema, !*from.at);
}
