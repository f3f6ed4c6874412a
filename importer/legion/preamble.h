/* preamble.h: the layouts of a binary log's records, as its own first lines declare them. */
#ifndef CRITLINE_IMPORTER_LEGION_PREAMBLE_H
#define CRITLINE_IMPORTER_LEGION_PREAMBLE_H

#include "importer/legion/reader.h"

#define LG_MAGIC "FileType: BinaryLegionProf"

typedef enum { LG_INTEGER, LG_STRING, LG_POINT, LG_RECTANGLE, LG_UUID, LG_SKIPPED } lg_type;

typedef struct {
    uint64_t mask; /* of an integer's bits */
    uint32_t size;
    uint8_t type;
    uint8_t field;
    uint8_t extra; /* its place among the record's extras, from 1, or 0 */
    bool doubtful; /* some writers declare it and do not write it */
} lg_declared;

typedef struct {
    const char *name;
    lg_handler *handle; /* or NULL */
    size_t size;        /* of a record after its id, if `plain` */
    bool plain;         /* every field is a known integer, so the size is fixed */
    bool doubtful;
    const char *unknown_field; /* one that no release known here has, or NULL */
    size_t field_count;
    lg_declared fields[LG_MAX_FIELDS];
    lg_extra extras[LG_MAX_FIELDS];
    lg_record record; /* the latest that was decoded with this layout */
    char line[];      /* the preamble's line, which the names point into */
} lg_layout;

typedef struct {
    CL_VEC(lg_layout *) by_id;
    uint64_t version; /* 0 if the header has none */
} lg_preamble;

/* F_other if no handler reads it. */
lg_field lg_field_named(const char *name);

/* Leaves the stream at the first record. Call lg_preamble_free whether or not this succeeds. */
int lg_preamble_read(cl_stream *stream, lg_preamble *preamble, cl_error *error);
void lg_preamble_free(lg_preamble *preamble);

static inline lg_layout *lg_layout_of(const lg_preamble *preamble, uint32_t id)
{
    return id < preamble->by_id.count ? preamble->by_id.items[id] : NULL;
}

#endif
