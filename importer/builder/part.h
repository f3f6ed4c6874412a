/* part.h: one node's share of a profile, as a format's reader feeds it.
 * Anything may come in any order, and refer to what comes later or is in another log. Things are
 * numbered from 1, and 0 is none. When memory runs out, functions return 0 and set `failed`. */
#ifndef CRITLINE_IMPORTER_BUILDER_PART_H
#define CRITLINE_IMPORTER_BUILDER_PART_H

#include "base/map.h"
#include "base/sort.h"
#include "base/workers.h"
#include "importer/builder/dictionary.h"
#include "importer/builder/sides.h"
#include "importer/warnings.h"
#include "schema/rows.h"
#include "schema/traits.h"

/* A log refers to items and events by ids that hold across the run. A key is the part's small
 * number for such an id, and can be made before anything is known about it. */
typedef uint32_t cl_key;

typedef enum {
    CL_TRACK_NODE,
    CL_TRACK_GROUP,
    CL_TRACK_PROCESSOR,
    CL_TRACK_DEVICE,
    CL_TRACK_MEMORY,
    CL_TRACK_CHANNEL,
    CL_TRACK_PARTITIONING,
    CL_TRACK_COUNTER, /* it has samples and no items; its group holds only counters */
    CL_TRACK_KIND_COUNT
} cl_track_kind;

const char *cl_track_kind_name(cl_track_kind kind);

/* The kind with this name, or CL_TRACK_KIND_COUNT. */
cl_track_kind cl_track_kind_named(const char *name);

typedef struct {
    cl_track_kind kind;
    uint32_t group; /* these three are texts of the part */
    uint32_t name;
    uint32_t details;  /* JSON, or 0 */
    uint64_t order[4]; /* tracks are shown in this order; those of a group share the first */
    int64_t capacity;  /* of a memory, if known */
    uint32_t samples;  /* set by the builder: its place in the part's `samples`, plus 1 */
    bool serial;       /* it runs one thing at a time */
    bool keep_empty;   /* it is shown even with no items */

    /* The indexes in the ids of the track and of its group. If they are 0, the builder numbers the
     * tracks in order. */
    uint32_t index;
    uint32_t group_index;
} cl_track;

/* Sums of live bytes must fit in 64 bits, whatever a damaged log claims. */
#define CL_MAX_ITEM_BYTES (INT64_C(1) << 44)

/* What many items have in common. Styles are compared as bytes, so this has no padding. */
typedef struct {
    int64_t bytes; /* that it holds in a memory, at most CL_MAX_ITEM_BYTES */
    cl_kind kind;
    uint32_t track;
    uint32_t name;
    uint32_t attributes;
} cl_style;

/* What becomes an interval once the builder has given it a place. */
typedef struct {
    int64_t start;
    int64_t stop;
    uint64_t operation;
    uint32_t style : 30;
    uint32_t nested : 1;
    uint32_t has_causes : 1;
    union {
        uint32_t launch; /* of a top-level item: its place in `launches`, or 0 */

        /* A nested item has each of these in turn. */
        cl_key owner_key; /* as the format gives it */
        uint32_t owner;   /* after cl_find_owners: the number of its top-level item */
        uint32_t depth;   /* while its track is laid out: 1 if it is directly in its owner */
        uint32_t parent;  /* after cl_lay_out: the index of the innermost item around it */
    };
} cl_item;

typedef struct {
    int64_t created; /* either may be CL_NO_TIME */
    int64_t ready;
    cl_key creator;
    cl_key precondition;
} cl_launch;

/* A further edge into an item: from an event if it is a precondition, else from an item at `at`. */
typedef struct {
    int64_t at;
    uint32_t item;
    cl_key from;
    cl_edge_kind kind;
} cl_cause;

#define CL_EVENT_SORTS(X)           \
    X(MERGE, "merge")               \
    X(TRIGGER, "trigger")           \
    X(POISON, "poison")             \
    X(ARRIVAL, "barrier arrival")   \
    X(RESERVATION, "reservation")   \
    X(ALLOCATION, "instance ready") \
    X(QUEUE, "completion queue")    \
    X(BARRIER, "barrier")           \
    X(JOIN, "join")                 \
    X(EXTERNAL, "external event")

/* A queue needs any one of its inputs, and the other sorts need all. A barrier may be made in
 * several logs, and needs the inputs of all of them. An external event happens at its time, for no
 * known cause. A join, like a barrier, has no time of its own: it happens when its inputs have. */
#define CL_EVENT_SORT_CONSTANT(name, text) CL_EVENT_##name,
typedef enum { CL_EVENT_SORTS(CL_EVENT_SORT_CONSTANT) CL_EVENT_SORT_COUNT } cl_event_sort;

typedef struct {
    int64_t at;   /* when it was asked for, on its actor's clock */
    cl_key actor; /* the item that asked */
    cl_key input;
    uint32_t more : 28; /* where the list of its further inputs starts in `inputs`, or 0 */
    uint32_t sort : 4;
    uint32_t index : 30; /* of its interval, or 0 if it is folded into edges */
    uint32_t used : 1;   /* something here waits for it */
    uint32_t kept : 1;   /* it must not be folded away */
} cl_event;

typedef struct {
    cl_key key;
    uint32_t next;
} cl_event_input;

/* A row of `operations`. Its interval is filled in by the builder. */
typedef struct {
    uint64_t operation;
    uint64_t parent;
    uint64_t launch; /* the index launch that it is a part of, or a slice of that launch */
    uint32_t attributes;
    uint32_t interval;
} cl_operation;

/* Ids are mostly consecutive, so keys are handed out in blocks of neighbouring ids. Each key has a
 * slot, which holds what it stands for: a tag in the low bits, and a number above them. */
enum { CL_BLOCK_SHIFT = 5, CL_BLOCK_KEYS = 1 << CL_BLOCK_SHIFT, CL_SLOT_SHIFT = 2 };
typedef enum { CL_SLOT_EMPTY, CL_SLOT_ITEM, CL_SLOT_EVENT, CL_SLOT_WANTED } cl_slot_tag;
#define CL_PRIVATE_BLOCK UINT64_MAX

typedef CL_VEC(uint32_t) cl_indexes;
typedef CL_VEC(cl_edge) cl_edges;
typedef CL_VEC(cl_operation_row) cl_operation_rows;

/* What a source gives that is laid out and linked already, as a profile is. It adds its items with
 * cl_part_add_ready_made, and uses no keys. All ids here are final. */
typedef struct {
    cl_indexes previous;          /* of each item */
    CL_VEC(cl_interval) events;   /* their indexes follow the items' */
    cl_edges edges;               /* into this node, in order of effect */
    cl_operation_rows operations; /* in any order, each once */
    int64_t samples_stop;         /* the last sample of a counter holds until then */
} cl_ready_made;

/* What the run's further logs say (formats.h). Only the format looks inside. */
typedef struct cl_supplements cl_supplements;

typedef struct {
    int64_t node;
    int64_t origin;     /* stored times count from this, the earliest origin of the run's logs */
    int64_t own_origin; /* this and the next are as in this log's cl_log_header */
    int64_t own_base;
    struct cl_writer *writer; /* for a format that writes all its attributes itself */
    cl_workers *workers;
    bool outer_first; /* of two items with the same span, the one added first is outer */
    char *source;     /* the log's path */
    uint32_t host;    /* a text, or 0 */
    uint32_t details; /* a text of JSON, or 0 */
    const cl_supplements *supplements; /* or NULL; valid while the log is read */
    int64_t offset;                    /* of its clock, if the nodes have been aligned */
    bool knows_offset;
    bool is_ready_made; /* see cl_ready_made */
    bool failed;
    cl_warnings warnings;
    cl_traits traits; /* the run has those of all its parts */
    cl_dictionary dictionary;
    cl_intern texts;
    cl_intern names; /* this and the next hold notes: see cl_part_name */
    cl_intern attributes;
    cl_intern style_numbers;
    CL_VEC(cl_style) styles; /* this and the next six leave their first place unused */
    CL_VEC(cl_track) tracks;
    CL_VEC(cl_item) items;
    CL_VEC(cl_launch) launches;
    CL_VEC(cl_event) events;
    CL_VEC(cl_event_input) inputs;
    CL_VEC(uint64_t) blocks; /* the id of each block of keys, less its low bits */
    CL_VEC(uint32_t) slots;
    cl_map block_numbers;
    cl_key next_private_key;
    CL_VEC(cl_pairs) samples; /* of each counter (schema/counters.h) */
    CL_VEC(cl_cause) causes;
    /* (item, the key of an item or a join): what waits for the first waits for the second too.
     * An item has one companion at most. */
    cl_pairs companions;
    CL_VEC(cl_operation) operations; /* in rising order as signed numbers, each once */

    /* (an index launch, a number that the same launch of every other shard has), sorted. */
    cl_pairs shard_launches;
    cl_sides sides;

    /* Their ids are item numbers until cl_lay_out. A ready-made part gives final ids, in order. */
    cl_message_rows messages;
    cl_ready_made ready_made;
} cl_part;

/* Call cl_part_free whether or not this succeeds. Returns 0 or -1. */
int cl_part_init(cl_part *part, int64_t node, const char *source);
void cl_part_free(cl_part *part);

static inline void cl_part_declare(cl_part *part, const cl_trait *traits, size_t count)
{
    part->failed |= cl_traits_add(&part->traits, traits, count) != 0;
}

uint32_t cl_part_text(cl_part *part, const char *text);

/* A note is a few 64-bit words that only the format understands, and that it turns into text once
 * all logs are read. Its first word must not be 0. An empty note of attributes gives 0. */
uint32_t cl_part_name(cl_part *part, const uint64_t *note, size_t count);
uint32_t cl_part_attributes(cl_part *part, const uint64_t *note, size_t count);
uint32_t cl_part_plain_name(cl_part *part, const char *text);

void cl_part_describe(cl_part *part, cl_term term, cl_meaning meaning);

/* An empty track, to be filled in through `tracks` before the reader returns. */
uint32_t cl_part_track(cl_part *part);
uint32_t cl_part_style(cl_part *part, cl_style style);

/* Gives a counter track its value from `time` on. Samples may come in any order. Of several at one
 * time the last counts, and one that is not finite is left out. */
void cl_part_add_sample(cl_part *part, uint32_t track, int64_t time, double value);

/* A key that has no id, so that no other log can refer to it. */
cl_key cl_part_private_key(cl_part *part);
cl_key cl_part_new_key(cl_part *part, uint64_t id);

/* 0 if the id has no key yet. */
static inline cl_key cl_part_known_key(const cl_part *part, uint64_t id)
{
    uint32_t block = cl_map_get(&part->block_numbers, id >> CL_BLOCK_SHIFT);
    return block ? block << CL_BLOCK_SHIFT | (uint32_t)(id % CL_BLOCK_KEYS) : 0;
}

static inline cl_key cl_part_key(cl_part *part, uint64_t id)
{
    if (!id)
        return 0;
    cl_key key = cl_part_known_key(part, id);
    return key ? key : cl_part_new_key(part, id);
}

static inline uint32_t cl_slot(cl_slot_tag tag, uint32_t number)
{
    return number << CL_SLOT_SHIFT | tag;
}

/* The number in a key's slot if it has this tag, else 0. */
static inline uint32_t cl_part_slot(const cl_part *part, cl_key key, cl_slot_tag tag)
{
    uint32_t slot = part->slots.items[key];
    return slot % (1U << CL_SLOT_SHIFT) == tag ? slot >> CL_SLOT_SHIFT : 0;
}

static inline const cl_style *cl_item_style(const cl_part *part, const cl_item *item)
{
    return &part->styles.items[item->style];
}

/* Times are within CL_MAX_TIME, and `start` is not after `stop`. `launch` may be NULL. */
uint32_t cl_part_add(cl_part *part, uint32_t style, int64_t start, int64_t stop, uint64_t operation,
                     const cl_launch *launch);

/* An item inside the top-level one that has the key `owner`. With no key, its owner is whatever
 * runs on its style's track when it starts. */
uint32_t cl_part_add_nested(cl_part *part, uint32_t style, int64_t start, int64_t stop,
                            uint64_t operation, cl_key owner);

/* Adds the item that is to get the next index, with the times, operation, parent and previous of
 * `interval`. They come by track and then by row, each after its parent and within it, and after
 * the end of the sibling before it. */
uint32_t cl_part_add_ready_made(cl_part *part, uint32_t style, const cl_interval *interval);

/* Makes the key stand for the item. Whatever waits for the key then waits for the item's end. False
 * if another item has the key already. */
bool cl_part_define(cl_part *part, cl_key key, uint32_t item);

void cl_part_add_cause(cl_part *part, cl_cause cause);

/* The key's event: a new one, or the one of this sort that it has already. 0 if the key stands for
 * something else. */
uint32_t cl_part_event(cl_part *part, cl_key key, cl_event_sort sort, cl_key actor, int64_t at);
void cl_part_add_input(cl_part *part, uint32_t event, cl_key input);

#endif
