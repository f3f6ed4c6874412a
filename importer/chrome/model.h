/* model.h: from a trace's events to a part.
 * A span becomes a top-level item at once, with a style of its own that may be changed until
 * chrome_nest. So cl_part_style and cl_part_attributes are not for this format. */
#ifndef CRITLINE_IMPORTER_CHROME_MODEL_H
#define CRITLINE_IMPORTER_CHROME_MODEL_H

#include <pthread.h>

#include "importer/builder/part.h"
#include "importer/chrome/parser.h"
#include "schema/writer.h"

/* Each sort of a process's tracks is a group, in this order. */
typedef enum { CHROME_THREAD, CHROME_ASYNC, CHROME_COUNTER, CHROME_MISPLACED } chrome_track_sort;

typedef struct {
    /* `id`, `name` and `labels` are texts of the part, or 0. */
    uint32_t id;
    uint32_t name;
    uint32_t labels;
    int64_t sort_index;
} chrome_identity;

typedef struct {
    chrome_identity own;
    uint32_t process;
    chrome_track_sort sort;
} chrome_track;

/* A begin or an end, which waits for its other half. */
typedef struct {
    int64_t time;
    uint64_t stack; /* an end pairs only with a begin of the same stack */
    uint32_t item;  /* 0 for an end */
    uint32_t name;
    uint32_t members; /* its attributes, in `held`, or 0 */
    uint32_t below;   /* the begin that was open before it, plus 1 */
    bool is_async;
} chrome_half;

typedef struct {
    int64_t time;
    uint64_t flow;
    uint32_t track;
    uint32_t item; /* the span that carries the flow itself, or 0 */
    bool arrives;
    bool leaves;
    bool to_next;         /* it binds to the next span to begin, not to the one around it */
    bool is_precondition; /* critline exported it as one */
} chrome_flow_point;

typedef struct {
    cl_intern recent;       /* the batch that is filling; a repeat in it is stored once */
    uint32_t before_recent; /* how many the earlier batches held */
    /* While this is set, `thread` is writing `full`, and only it may touch the fields below. */
    bool writing;
    pthread_t thread;
    cl_intern full;
    cl_batch *batch;
    int64_t last_id;
} chrome_attributes;

typedef struct {
    cl_part *part;
    int64_t shift;    /* from a logged time to a stored one */
    bool epoch_timed; /* times count from 1970, so a time of 0 is damage */
    bool starts_late; /* time 0 is a minute or more before the first span */
    int64_t end;      /* the latest time so far */
    int64_t home;     /* where events with impossible times are put */
    chrome_job job;   /* once all events are read */
    cl_buffer key;    /* `key` and `text` are scratch space */
    cl_buffer text;

    cl_intern raw_names;
    CL_VEC(uint32_t) names; /* by number in `raw_names`, less 1 */
    cl_intern process_keys;
    CL_VEC(chrome_identity) processes; /* by number in `process_keys`, less 1 */
    cl_intern track_keys;
    CL_VEC(chrome_track) tracks; /* by the part's number */
    uint32_t last_track;

    chrome_attributes attributes;

    CL_VEC(chrome_half) halves;
    cl_intern held;              /* the attributes of halves, until they are paired */
    CL_VEC(uint32_t) unfinished; /* items */
    CL_VEC(chrome_flow_point) flow_points;

    cl_indexes waiting;          /* spans that do nothing but wait */
    cl_pairs graph_nodes;        /* (a hash of its node's name, item) of TensorFlow's spans */
    struct kineto_trace *kineto; /* NULL until one of its spans comes */

    /* After chrome_nest: */
    CL_VEC(cl_pairs) by_track; /* (start, item), outer before inner */
    CL_VEC(uint32_t) parents;  /* by item */
    CL_VEC(bool) is_parent;    /* by item */
    cl_map last_waits;         /* by span, the latest wait for a flow directly in it */
    uint32_t wait_name;        /* 0 until there is a wait */
    CL_VEC(cl_key) keys;       /* by item, or 0 */
} chrome_model;

#define chrome_push(model, vec, ...) ((model)->part->failed |= cl_vec_push(vec, __VA_ARGS__) != 0)

#define CHROME_UNUSED_MESSAGE \
    "samples, objects, memory dumps and events of no known phase are left out"

/* Counts one more of a warning, whose message follows the file's name. */
void chrome_warn(chrome_model *model, const char *code, const char *message);

/* events.c. chrome_finish frees the model, and fails only if attributes could not be written. */
void chrome_begin(chrome_model *model, cl_part *part);
void chrome_feed(chrome_model *model, const chrome_event *event);
int chrome_finish(chrome_model *model, cl_error *error);
const char *chrome_name_of(const chrome_model *model, uint32_t item);

/* Whether it is a span of no length at time 0, as profilers write one that they failed to time. */
bool chrome_is_untimed(const chrome_event *event, int64_t logged_time);

/* attributes.c. "Members" are those of a JSON object, each written after a comma. */
void chrome_add_members(cl_buffer *out, const chrome_event *event);
uint32_t chrome_intern_members(chrome_model *model, cl_intern *set, cl_buffer *members);
void chrome_begin_attributes(chrome_model *model);
uint32_t chrome_write_attributes(chrome_model *model, cl_buffer *members);
int chrome_end_attributes(chrome_model *model, cl_error *error);

/* tracks.c: these return 0 for want of memory. `id` is unquoted. */
uint32_t chrome_track_of(chrome_model *model, cl_tidy pid, chrome_track_sort sort, cl_tidy id);
uint32_t chrome_track_beside(chrome_model *model, uint32_t thread, const char *heading);
uint32_t chrome_text(chrome_model *model, cl_tidy value);
void chrome_take_metadata(chrome_model *model, const chrome_event *event);

/* Gives a track's process a name, and the track itself one unless `track_name` is NULL. The trace's
 * own names hold. */
void chrome_suggest_names(chrome_model *model, uint32_t track, const char *process_name,
                          const char *track_name);
void chrome_name_tracks(chrome_model *model);

/* halves.c */
void chrome_pair_halves(chrome_model *model);

/* nesting.c. Both searches give 0 if there is no such span. */
void chrome_nest(chrome_model *model);
uint32_t chrome_span_around(const chrome_model *model, uint32_t track, int64_t time);
uint32_t chrome_span_after(const chrome_model *model, uint32_t track, int64_t time);
cl_key chrome_key_of(chrome_model *model, uint32_t item);

/* Puts (start, item) in order, outer before inner. */
void chrome_sort_spans(chrome_model *model, cl_pairs *spans);

/* For qsort_r, of records whose first member is an item. */
int chrome_compare_starts(const void *left, const void *right, void *model);

/* A stretch in which a span holds no other. It may have no length. */
typedef struct {
    uint32_t span; /* set this, and leave the rest as zeros */
    int64_t start;
    int64_t stop;
    size_t next;    /* among the spans of its track */
    uint32_t child; /* the span that ends it, or 0 for the last */
    bool has_begun;
} chrome_pause;

/* Moves on to the span's next pause. False after the last. */
bool chrome_next_pause(const chrome_model *model, chrome_pause *pause);

/* A `blocked` interval directly inside a span. Returns its item. */
uint32_t chrome_add_wait(chrome_model *model, uint32_t span, int64_t start, int64_t stop);

/* tools.c. Call the first for each complete span, and the second after chrome_link_flows. */
void chrome_note_tool_span(chrome_model *model, const chrome_event *event, uint32_t item);
void chrome_link_tools(chrome_model *model);

/* flows.c */
void chrome_link_flows(chrome_model *model);

static inline cl_style *chrome_style_of(const chrome_model *model, uint32_t item)
{
    return &model->part->styles.items[model->part->items.items[item].style];
}

#endif
