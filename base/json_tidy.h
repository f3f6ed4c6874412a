/* json_tidy.h: reading the tidy JSON that json_scan.h makes. Nothing here checks its syntax. */
#ifndef CRITLINE_BASE_JSON_TIDY_H
#define CRITLINE_BASE_JSON_TIDY_H

#include <string.h>

#include "base/buffer.h"

/* A piece of tidy JSON. One that is absent has no size. */
typedef struct {
    const char *bytes;
    size_t size;
} cl_tidy;

/* Whether a value is a literal text, such as "\"kernel\"". */
#define cl_tidy_is(json, literal) \
    ((json).size == sizeof(literal) - 1 && memcmp((json).bytes, literal, sizeof(literal) - 1) == 0)

static inline bool cl_tidy_is_object(cl_tidy json)
{
    return json.size && *json.bytes == '{';
}

/* A string's content, still escaped; any other value as it is. */
static inline cl_tidy cl_tidy_unquoted(cl_tidy json)
{
    return json.size && *json.bytes == '"' ? (cl_tidy){json.bytes + 1, json.size - 2} : json;
}

/* Takes the first member off `object`, and gives its unquoted key. False if none is left. */
bool cl_tidy_next_member(cl_tidy *object, cl_tidy *key, cl_tidy *value);

/* The key's value. It is absent if `object` is not an object, or lacks the key. */
cl_tidy cl_tidy_member(cl_tidy object, const char *key);

/* Appends the text that an unquoted string stands for. */
void cl_tidy_add_text(cl_buffer *out, cl_tidy content);

/* A number, quoted or not, times 10 to the power `shift`, to the nearest integer. It never passes
 * through a double. False if it is no number or does not fit. */
bool cl_tidy_decimal(cl_tidy json, int shift, int64_t *value);

#endif
