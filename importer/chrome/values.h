/* values.h: reading the tidy JSON that scan.h makes. */
#ifndef CRITLINE_IMPORTER_CHROME_VALUES_H
#define CRITLINE_IMPORTER_CHROME_VALUES_H

#include <string.h>

#include "base/buffer.h"

/* A piece of tidy JSON. One that is absent has no size. */
typedef struct {
    const char *bytes;
    size_t size;
} chrome_json;

/* Whether a value is a literal text, such as "\"kernel\"". */
#define chrome_is(json, literal) \
    ((json).size == sizeof(literal) - 1 && memcmp((json).bytes, literal, sizeof(literal) - 1) == 0)

static inline bool chrome_is_object(chrome_json json)
{
    return json.size && *json.bytes == '{';
}

/* A string's content, still escaped; any other value as it is. */
static inline chrome_json chrome_unquoted(chrome_json json)
{
    return json.size && *json.bytes == '"' ? (chrome_json){json.bytes + 1, json.size - 2} : json;
}

/* Steps through an object, which it consumes. The key is unquoted. False after the last. */
bool chrome_next_member(chrome_json *object, chrome_json *key, chrome_json *value);

/* Absent if `object` is none, or lacks the key. */
chrome_json chrome_member(chrome_json object, const char *key);

/* Appends the text that an unquoted string stands for. */
void chrome_add_text(cl_buffer *out, chrome_json content);

/* A number, quoted or not, times 10 to the power `shift`, to the nearest integer. It never passes
 * through a double. False if it is no number or does not fit. */
bool chrome_decimal(chrome_json json, int shift, int64_t *value);

/* Returns how many bytes it wrote: at most 4. */
size_t chrome_put_utf8(uint8_t *out, uint32_t code);

static inline bool chrome_is_high_surrogate(uint32_t unit)
{
    return unit >= 0xd800 && unit < 0xdc00;
}

static inline uint32_t chrome_join_surrogates(uint32_t high, uint32_t low)
{
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

#endif
