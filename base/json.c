#include "base/json.h"

#include <string.h>

#include "base/text.h"

json_t *cl_json_text(const char *text)
{
    if (!text)
        return json_null();
    cl_buffer valid = {0};
    cl_text_add_utf8(&valid, text, strlen(text));
    json_t *string = json_string(cl_buffer_text(&valid));
    cl_buffer_free(&valid);
    return string;
}

json_t *cl_json_parsed(const char *text)
{
    json_t *tree = text ? json_loads(text, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL) : NULL;
    return tree ? tree : cl_json_text(text);
}

json_t *cl_json_extend(json_t *object, const cl_json_member *members)
{
    for (; members->key; members++) {
        if (json_object_set_new(object, members->key, members->value)) {
            json_decref(object);
            object = NULL;
        }
    }
    return object;
}

json_t *cl_json_append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static int add_piece(const char *text, size_t size, void *out)
{
    cl_buffer_add(out, text, size);
    return 0;
}

void cl_json_add_integer(cl_buffer *out, const char *before, int64_t value)
{
    cl_buffer_add_text(out, before);
    cl_buffer_add_integer(out, value);
}

void cl_json_add_text(cl_buffer *out, const char *before, const char *text)
{
    cl_buffer_add_text(out, before);
    if (text)
        cl_text_add_json(out, text);
    else
        cl_buffer_add_text(out, "null");
}

int cl_json_add_tree(cl_buffer *out, const json_t *tree)
{
    return tree ? json_dump_callback(tree, add_piece, out, JSON_COMPACT | JSON_ENCODE_ANY) : -1;
}

void cl_json_move_tree(cl_buffer *out, json_t *tree)
{
    out->failed |= cl_json_add_tree(out, tree) != 0;
    json_decref(tree);
}

int cl_json_begin_list(cl_buffer *out, const json_t *object, const char *key)
{
    if (!json_object_size(object) || cl_json_add_tree(out, object) || out->failed)
        return -1;
    out->size--; /* the closing brace */
    cl_json_add_text(out, ",", key);
    cl_buffer_add_text(out, ":[");
    return 0;
}
