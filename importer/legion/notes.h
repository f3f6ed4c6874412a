/* notes.h: what the handlers write down, for describe.c to put into words. */
#ifndef CRITLINE_IMPORTER_LEGION_NOTES_H
#define CRITLINE_IMPORTER_LEGION_NOTES_H

#include "importer/builder/dictionary.h"

/* The variant of an implicit task that stands for a thread which is not the runtime's own. Such a
 * task outlives the application. */
#define LG_OUTSIDE_THREAD "External Thread"

/* The group of the processor that late releases invent for such threads, and give no kind. */
#define LG_OUTSIDE_GROUP "External"

static inline bool lg_is_outside_thread(const char *variant)
{
    return variant && strcmp(variant, LG_OUTSIDE_THREAD) == 0;
}

/* The dictionary's tables, with their keys. A name's note is one of these and its keys. */
typedef enum {
    LG_TASK = 1,           /* task; a note adds the variant */
    LG_VARIANT,            /* task, variant */
    LG_META_TASK,          /* kind */
    LG_MESSAGE,            /* kind */
    LG_MAPPER_CALL,        /* kind */
    LG_RUNTIME_CALL,       /* kind */
    LG_OPERATION_KIND,     /* kind */
    LG_MAPPER,             /* mapper, processor */
    LG_PROVENANCE,         /* id */
    LG_PROVENANCE_DETAILS, /* id; the text is JSON */
    LG_BACKTRACE,          /* id */
    LG_TEXT,               /* hash */
    LG_MEMORY,             /* id; the number is its kind + 1 */
    LG_FIELD_SPACE,        /* id */
    LG_FIELD,              /* field space, field */
    LG_REGION,             /* index space, tree; a note adds the field space */
    LG_TREE,               /* tree: the name of its first named region */
    LG_INDEX_SPACE,        /* id */
    LG_BOUNDS,             /* index space; the number counts its pieces */
    LG_POINTS,             /* index space; the number counts its points */
    LG_INSTANCE,           /* uid; the number is its interval */
    LG_INSTANCE_SPACE,     /* uid; the number is its first field space */
} lg_table;

/* A note of attributes is a series of entries, each one of these and then its values. The entries
 * of one list must be next to each other. */
typedef enum {
    LG_NOTE_TASK = 1,   /* task, variant */
    LG_NOTE_MAPPER,     /* mapper, processor */
    LG_NOTE_IMPLICIT,   /* task, variant */
    LG_NOTE_BACKTRACE,  /* id */
    LG_NOTE_PROVENANCE, /* id */
    LG_NOTE_OPERATION,  /* kind */
    LG_NOTE_LAUNCHED,   /* task */
    LG_NOTE_SIZE,       /* bytes */
    LG_NOTE_HOPS,       /* count */
    LG_NOTE_COLLECTIVE, /* kind */
    LG_NOTE_REDUCTION,  /* operator */
    LG_NOTE_SOURCE,     /* memory */
    LG_NOTE_TARGET,     /* memory */
    LG_NOTE_INSTANCE,   /* instance id */
    LG_NOTE_DEFERRED,   /* unused */
    LG_NOTE_REUSES,     /* uid */
    LG_NOTE_DOMAIN,     /* index space */
    LG_NOTE_PIECES,     /* index space */
    LG_NOTE_NUMBER,     /* name's hash, value */
    LG_NOTE_STRING,     /* name's hash, text's hash */
    LG_NOTE_TRANSFER,   /* list: source uid and field, target uid and field, whether indirect */
    LG_NOTE_REGION,     /* list: index space, field space, tree */
    LG_NOTE_FIELD,      /* list: field space, field, relation + 1 or 0, alignment */
    LG_NOTE_DIMENSION,  /* list: kind */
    LG_NOTE_USE,        /* list: requirement, uid, field, mode + 1 or 0 */
    LG_NOTE_COUNT
} lg_note;

void lg_describe_name(const cl_glossary *glossary, const uint64_t *note, size_t count,
                      cl_buffer *out);
void lg_describe_attributes(const cl_glossary *glossary, const uint64_t *note, size_t count,
                            cl_buffer *out);

/* `kind` is LG_MEMORY's number: 0 if unknown. */
const char *lg_memory_kind_name(int64_t kind);

/* Appends "n0 System 1". */
void lg_add_memory_name(cl_buffer *out, uint64_t id, int64_t kind);

#endif
