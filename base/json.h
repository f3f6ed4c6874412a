/* json.h: JSON, as jansson trees where it is small and written straight to a buffer where not.
 * A function that makes a tree returns NULL on failure, and json_pack passes a NULL on. */
#ifndef CRITLINE_BASE_JSON_H
#define CRITLINE_BASE_JSON_H

#include <jansson.h>

#include "base/buffer.h"

/* A string with bad bytes replaced, or null for NULL. */
json_t *cl_json_text(const char *text);

/* The tree that a text holds. What does not parse stays a string, and NULL gives null. */
json_t *cl_json_parsed(const char *text);

typedef struct {
    const char *key;
    json_t *value;
} cl_json_member;

/* Moves members, up to one with no key, into an object. If any is NULL, it frees them all. */
json_t *cl_json_extend(json_t *object, const cl_json_member *members);

/* Moves an item to the end of an array. If either is NULL, it frees the other. */
json_t *cl_json_append(json_t *array, json_t *item);

/* These append `before`, such as ",\"name\":", and then a value. */
void cl_json_add_integer(cl_buffer *out, const char *before, int64_t value);
void cl_json_add_text(cl_buffer *out, const char *before, const char *text);

/* Returns 0, or -1 for NULL. */
int cl_json_add_tree(cl_buffer *out, const json_t *tree);

/* Appends a tree and frees it. NULL fails the buffer. */
void cl_json_move_tree(cl_buffer *out, json_t *tree);

/* Appends an object that has members, left open at the start of one more, a list. The caller adds
 * the items and closes both. Returns 0 or -1. */
int cl_json_begin_list(cl_buffer *out, const json_t *object, const char *key);

#endif
