/* metadata.h: what a log says about an interval, as keys and values.
 * Attributes are one stored object, which many intervals or operations may share. An interval's
 * metadata is its own attributes, then its times and ids, then its operation's attributes.
 * A look-up returns 1 if it found the value, 0 if there is none, or -1. */
#ifndef CRITLINE_SCHEMA_METADATA_H
#define CRITLINE_SCHEMA_METADATA_H

#include "base/json.h"
#include "schema/rows.h"

typedef enum {
    CL_DATUM_NULL,
    CL_DATUM_BOOLEAN,
    CL_DATUM_INTEGER,
    CL_DATUM_REAL,
    CL_DATUM_TEXT,
    CL_DATUM_JSON, /* a list or an object */
} cl_datum_type;

/* A key and its value. The texts last until the reader's next call of the function that gave it. */
typedef struct {
    const char *key;
    cl_datum_type type;
    const char *text; /* of any type: "null", "true", "12", "[1,2]" */
    int64_t integer;  /* this and the next are the value as a number; true is 1 */
    double real;
} cl_datum;

typedef cl_visit cl_datum_visitor(void *context, int64_t owner_id, const cl_datum *datum);

json_t *cl_datum_json(const cl_datum *datum);

static inline int64_t cl_attributes_id(const cl_interval *interval)
{
    return cl_id(cl_id_node(interval->id), interval->attributes);
}

/* The stored JSON, unchecked, or "" if there is no such row. It lasts until the reader's next call
 * of this function. NULL on failure. */
const char *cl_attributes_text(cl_reader *reader, int64_t id, cl_error *error);

/* Moves `*id` to that of the first attributes after it. Those of a cut have holes between them. */
int cl_attributes_next(cl_reader *reader, int64_t *id, cl_error *error);

/* The well-formed JSON without the member at `path` (such as "$.cat"), or "", and that member if it
 * is a text, or NULL. They last until the reader's next call of this function. Returns 0 or -1. */
int cl_attributes_split(cl_reader *reader, int64_t id, const char *path, const char **rest,
                        const char **value, cl_error *error);

/* A value that is not found is left as a null. */
int cl_attribute_get(cl_reader *reader, int64_t id, const char *key, cl_datum *datum,
                     cl_error *error);
int cl_attributes_visit(cl_reader *reader, int64_t id, cl_datum_visitor *visit, void *context,
                        cl_error *error);

/* Whether the stored JSON of any attributes holds the text. It may read them all. */
int cl_attributes_mention(cl_reader *reader, const char *text, cl_error *error);

/* Every interval in whose own attributes the key is true. It reads no interval of a node that has
 * no such attributes. A visitor may use the reader. */
int cl_marked_visit(cl_reader *reader, const char *key, cl_interval_visitor *visit, void *context,
                    cl_error *error);

/* The same as for attributes, by an interval's id. Where a key comes twice, the first stands. */
int cl_metadata_get(cl_reader *reader, int64_t id, const char *key, cl_datum *datum,
                    cl_error *error);
int cl_metadata_visit(cl_reader *reader, int64_t id, cl_datum_visitor *visit, void *context,
                      cl_error *error);

/* The key's value in every interval that has it. This reads the whole profile. */
int cl_metadata_visit_key(cl_reader *reader, const char *key, cl_datum_visitor *visit,
                          void *context, cl_error *error);

#endif
