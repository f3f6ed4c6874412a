/* reader.h: the state of one log's import, and the handlers that turn records into its part.
 * Records that need later ones wait in lists, which the lg_finish functions empty. */
#ifndef CRITLINE_IMPORTER_LEGION_READER_H
#define CRITLINE_IMPORTER_LEGION_READER_H

#include "base/stream.h"
#include "importer/builder/part.h"
#include "importer/legion/notes.h"
#include "importer/legion/record.h"

typedef CL_VEC(uint64_t) lg_words;

/* An item's four times, mended so that they are possible and in this order. */
typedef struct {
    int64_t created;
    int64_t ready;
    int64_t start;
    int64_t stop;
} lg_times;

typedef enum {
    LG_PLACE_PROCESSOR,
    LG_PLACE_DEVICE,
    LG_PLACE_MEMORY,
    LG_PLACE_COPY,
    LG_PLACE_FILL,
    LG_PLACE_GATHER,
    LG_PLACE_SCATTER,
    LG_PLACE_GATHER_SCATTER,
    LG_PLACE_PARTITIONING,
    LG_PLACE_EFFECTS,
    LG_PLACE_REQUESTS,
} lg_place_sort;

/* What a track stands for. */
typedef struct {
    uint64_t sort;
    uint64_t first; /* a processor, a memory, or a channel's source */
    uint64_t second;
} lg_place;

typedef struct {
    uint64_t kind;
    uint64_t capacity;
    bool described;
} lg_place_details;

typedef struct {
    uint64_t key[3];
    uint32_t tag;
    uint32_t style;
} lg_cached_style;

typedef struct {
    int64_t start;
    int64_t ready;
    int64_t end;
    uint64_t operation;
    cl_key event;
    bool of_task;
    uint32_t extras; /* a number in `extra_notes`, or 0 */
} lg_wait;

typedef struct {
    uint32_t item;
    cl_key owner;
    cl_key event;
    uint32_t extras;
} lg_blocked;

typedef struct {
    lg_times times;
    uint64_t operation, size, fevent, source, target;
    uint64_t domain; /* the logged id of the index space that it covers, or 0 */
    cl_key creator, critical;
    uint32_t collective, hops;
    uint32_t extras;    /* a number in `extra_notes`, or 0 */
    uint32_t reduction; /* its operator, 1 if that is not logged, or 0 for a plain copy */
    bool is_fill;
} lg_transfer;

typedef struct {
    uint64_t fevent, source, target, source_instance, target_instance;
    uint32_t source_field, target_field, hops;
    bool indirect, reduces;
} lg_transfer_entry;

typedef struct {
    uint64_t uid, id, memory, size, operation, previous;
    uint64_t domain, pieces; /* index spaces, or 0 */
    int64_t created, ready, destroyed;
    int64_t replied; /* when the reply to its allocation was handled, or CL_NO_TIME */
    cl_key key, creator, critical;
    uint32_t item;
    uint32_t extras;
    bool timed;
} lg_instance;

/* One entry of an instance's note. `owner` is the instance's number. */
typedef struct {
    uint64_t owner;
    uint64_t words[5];
} lg_detail;

typedef struct {
    uint32_t instance;
    uint32_t item; /* the profiler's task that handled the reply, or 0 */
    cl_key result;
    cl_key precondition;
    int64_t at;
} lg_allocation;

typedef struct {
    uint64_t operation;
    uint64_t parent;
    uint32_t note; /* a number in `operation_notes`, or 0 for a slice, whose parent is its launch */
} lg_operation;

/* An index launch that a shard of a replicated task made. */
typedef struct {
    uint64_t operation;
    uint64_t shard;
    uint64_t task; /* the id of the task that it runs */
} lg_index_launch;

typedef struct {
    int64_t start;
    int64_t stop;
    cl_key creator;
    cl_key event; /* which it triggers by ending */
    uint32_t style;
} lg_effect;

enum { LG_STYLE_CACHE = 1024 };

typedef struct {
    cl_part *part;
    const cl_stream *stream; /* at the start of the record in hand; NULL after the last */
    uint64_t version;
    cl_buffer details; /* the node's details, as members of a JSON object */
    lg_words note;     /* the note that is being written */
    cl_intern extra_notes;
    cl_pairs attachments; /* (an item's key, number in `extra_notes`) */

    cl_intern places; /* numbered as the part's tracks are */
    CL_VEC(lg_place_details) place_details;
    lg_cached_style styles[LG_STYLE_CACHE];

    struct {
        uint32_t item;
        cl_key key;
        uint64_t operation;
        uint64_t kind; /* a task's or a meta-task's id */
        bool is_task;
    } last; /* the latest task, which owns the wait records after it */
    bool has_ownerless_calls;
    uint32_t blocked_style, ready_style;
    CL_VEC(lg_wait) stray_waits; /* those that did not follow their owner's record */
    CL_VEC(lg_blocked) blocked;
    cl_map backtraces; /* attributes, by the keys of task and event */

    CL_VEC(lg_transfer) transfers;
    CL_VEC(lg_transfer_entry) entries;
    bool entries_astray;                  /* an entry came apart from its transfer */
    cl_pairs own_entries, placed_entries; /* of the transfer in hand */
    uint32_t transfer_names[LG_PLACE_PARTITIONING - LG_PLACE_COPY];

    cl_map instance_numbers;
    CL_VEC(lg_instance) instances;
    CL_VEC(lg_detail) instance_details;
    CL_VEC(lg_allocation) allocations;

    cl_intern operation_notes;
    CL_VEC(lg_operation) operations;
    cl_pairs uses; /* (operation, number in `operation_notes`) */

    CL_VEC(lg_effect) effects;
    CL_VEC(uint64_t) barriers;
    CL_VEC(cl_cause) spawns; /* `from` is the key of the item that was sent */

    cl_pairs implicit_tasks;    /* (task, variant) */
    bool has_outside_processor; /* one that stands for the threads which Realm does not own */
    bool has_legion_records;    /* PRealm logs no meta-tasks, mappers or operations */

    bool lacks_creators, lacks_preconditions; /* its release does not log them */
    cl_pairs lineage; /* (operation, the one that it is a part of or was launched by) */
} lg_reader;

typedef void lg_handler(lg_reader *reader, const lg_record *record);

/* NULL for a kind of record that no release known here has. */
lg_handler *lg_find_handler(const char *name);

/* NULL if there is no memory. lg_reader_finish returns 0, or -1 if memory ran out at any time. */
lg_reader *lg_reader_new(cl_part *part, const cl_stream *stream);
int lg_reader_finish(lg_reader *reader);
void lg_reader_free(lg_reader *reader);

/* Names the file and the record's offset. */
void lg_warn(lg_reader *reader, const char *code, const char *cause);

/* Appends to one of the reader's vectors. */
#define lg_push(reader, vec, ...) ((reader)->part->failed |= cl_vec_push(vec, __VA_ARGS__) != 0)

/* Appends an entry to `note`; lg_end_note makes attributes of it, and empties it. */
#define lg_note_entry(reader, ...)                        \
    lg_add_words(reader, (const uint64_t[]){__VA_ARGS__}, \
                 CL_COUNT(((const uint64_t[]){__VA_ARGS__})))
void lg_add_words(lg_reader *reader, const uint64_t *words, size_t count);
uint32_t lg_end_note(lg_reader *reader);

/* traits.c */
extern const char lg_why_empty[];
void lg_declare_traits(lg_reader *reader);

/* extras.c. Extras are a record's unknown fields. lg_note_extras adds them to `note` now.
 * lg_keep_extras stores them and returns a number, or 0 if there are none, by which
 * lg_note_kept_extras adds them later. It needs `note` to be empty. */
void lg_note_extras(lg_reader *reader, const lg_record *record);
uint32_t lg_keep_extras(lg_reader *reader, const lg_record *record);
void lg_note_kept_extras(lg_reader *reader, uint32_t number);

/* Gives a record's extras, as KIND.FIELD, to the interval that it names, which may come later. */
void lg_attach_extras(lg_reader *reader, const char *kind, const lg_record *record);
void lg_on_unknown_record(lg_reader *reader, const char *kind, const lg_record *record);
void lg_count_unknown_field(lg_reader *reader, const char *kind, const char *field);
void lg_finish_extras(lg_reader *reader);

/* Fills `sorted` with (owner, position in `details`). An owner's details keep their order. */
void lg_sort_details(lg_reader *reader, const lg_detail *details, size_t count, cl_pairs *sorted);

static inline cl_key lg_key(lg_reader *reader, const lg_record *record, lg_field field)
{
    return cl_part_key(reader->part, record->values[field]);
}

/* Makes the key stand for the item, with a warning if it stands for another. */
bool lg_define(lg_reader *reader, cl_key key, uint32_t item);

/* times.c. Each warns of what it mends, and returns false if nothing of the item is left. */
bool lg_is_time(int64_t time);
bool lg_mend_span(lg_reader *reader, int64_t *start, int64_t *stop);
bool lg_mend_times(lg_reader *reader, lg_times *times);
bool lg_read_times(lg_reader *reader, const lg_record *record, lg_times *times);

/* places.c */
uint32_t lg_track(lg_reader *reader, lg_place place);
lg_handler lg_on_processor, lg_on_memory;
void lg_finish_places(lg_reader *reader);

/* descriptions.c */
lg_handler lg_on_machine, lg_on_config, lg_on_meta_desc, lg_on_message_desc, lg_on_op_desc,
    lg_on_mapper_call_desc, lg_on_runtime_call_desc, lg_on_mapper_name, lg_on_task_kind,
    lg_on_task_variant, lg_on_provenance, lg_on_backtrace, lg_on_field_space, lg_on_field,
    lg_on_region, lg_on_index_space, lg_on_bounds, lg_on_index_space_size;
uint64_t lg_describe_text(lg_reader *reader, const char *text);

/* The key in the dictionary of the index space that a record names by this id. */
uint64_t lg_index_space(const lg_reader *reader, uint64_t id);
uint64_t lg_provenance_of(lg_reader *reader, const lg_record *record);

/* tasks.c */
lg_handler lg_on_task, lg_on_implicit_task, lg_on_meta_task, lg_on_message, lg_on_prof_task,
    lg_on_mapper_call, lg_on_runtime_call, lg_on_range, lg_on_partition, lg_on_spawn;
void lg_finish_spawns(lg_reader *reader);

/* owners.c. An lg_inner is a call or a wait whose owner is being looked for. */
typedef struct {
    int64_t start;
    int64_t stop;
    uint64_t operation;
    uint32_t track; /* or 0 for any */
    bool of_task;   /* its owner is a task, not a meta-task or a message */
} lg_inner;

/* `owners` gets (operation, item), in order of start within an operation. */
void lg_list_owners(lg_reader *reader, cl_pairs *owners);

/* Of the operation's items that contain `inner`, the one that started last; or 0. */
uint32_t lg_find_owner(const cl_part *part, const cl_pairs *owners, lg_inner inner);
cl_key lg_new_key_for(cl_part *part, uint32_t item);
void lg_finish_calls(lg_reader *reader);

/* waits.c */
lg_handler lg_on_wait, lg_on_wait_site;
void lg_finish_waits(lg_reader *reader);

/* transfers.c */
lg_handler lg_on_copy, lg_on_fill, lg_on_transfer_entry;
void lg_finish_transfers(lg_reader *reader);

/* instances.c */
lg_handler lg_on_instance, lg_on_instance_region, lg_on_instance_spaces, lg_on_instance_field,
    lg_on_instance_dimension, lg_on_instance_ready;
void lg_note_allocation_reply(lg_reader *reader, uint64_t uid, uint32_t item);
void lg_finish_instances(lg_reader *reader);

/* operations.c */
lg_handler lg_on_operation, lg_on_index_launch, lg_on_slice, lg_on_use;
void lg_finish_operations(lg_reader *reader);

/* shards.c. Fills the part's `shard_launches`. `launches` are in the order in which they were made.
 */
void lg_list_shard_launches(lg_reader *reader, const lg_index_launch *launches, size_t count);

/* markers.c. Only for a binary log: a text log has them among its lines. */
void lg_add_markers(lg_reader *reader);

/* spy_join.c */
void lg_finish_spy(lg_reader *reader);

/* launches.c */
void lg_finish_launches(lg_reader *reader);

/* Whether it must have waited for a precondition: Realm alone makes an item ready sooner. */
static inline bool lg_had_to_wait(const cl_launch *launch)
{
    enum { LONGEST_LAUNCH_NS = 20000 };
    return launch->created != CL_NO_TIME && launch->ready != CL_NO_TIME &&
           launch->ready - launch->created > LONGEST_LAUNCH_NS;
}

/* effects.c */
lg_handler lg_on_external_event, lg_on_async_effect, lg_on_metadata_request;
void lg_finish_effects(lg_reader *reader);

/* events.c */
lg_handler lg_on_merge, lg_on_queue, lg_on_trigger, lg_on_poison, lg_on_reservation, lg_on_arrival;
void lg_finish_barriers(lg_reader *reader);
void lg_warn_if_no_events(lg_reader *reader);

#endif
