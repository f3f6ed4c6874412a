/* kineto.h: what the categories and correlation ids of PyTorch's profiler say about causes.
 * See docs/pytorch.md. */
#ifndef CRITLINE_IMPORTER_CHROME_KINETO_H
#define CRITLINE_IMPORTER_CHROME_KINETO_H

#include "importer/chrome/model.h"
#include "importer/gpu/gpu.h"

/* The names of gloo's spans start so. */
#define KINETO_GLOO "gloo:"

typedef enum {
    KINETO_AMONG_ALL,
    KINETO_ROOTED,
    KINETO_SEND,
    KINETO_RECEIVE,
    KINETO_BATCH,
} kineto_operation;

/* What a span says of a device's collective or message. */
typedef struct {
    int64_t group; /* a number for it, or 0 */
    int64_t size;  /* this and the next three may be CL_UNSTATED */
    int32_t members;
    int32_t sequence;
    int32_t peer;
    kineto_operation operation;
    bool is_from_name; /* the span has no arguments that say so, only its name */
} kineto_description;

/* One of gloo's spans, or a c10d call that may have made one. */
typedef struct {
    uint32_t item;
    uint32_t call; /* of a span, once it is found */
    int32_t peer;  /* these three may be CL_UNSTATED */
    int32_t tag;
    int64_t size;
} kineto_gloo_span;

/* The stretches in which a thread starts and ends nothing. */
typedef struct {
    uint32_t track;
    cl_pairs bounds;          /* (a time, the wait in the lull that begins then), in order */
    int64_t last_message_end; /* so far; the thread ran at that time, though no bound says so */
} kineto_lulls;

typedef struct {
    int64_t start;
    int64_t stop;
    size_t place;    /* among the bounds */
    uint32_t around; /* the innermost span, or 0 */
    bool is_guess;
} kineto_lull;

/* Work that a call handed over at some time, to run beside its thread. */
typedef struct {
    uint32_t call;
    uint32_t item;
    int64_t at;
} kineto_handover;

typedef enum {
    KINETO_MTIA_CALL,
    KINETO_MTIA_KERNEL,
    KINETO_MTIA_COPY,
    KINETO_MTIA_RECORD,
    KINETO_MTIA_WAIT,
} kineto_mtia_sort;

/* Any of its numbers is -1 if it is not logged. */
typedef struct {
    uint32_t item;
    kineto_mtia_sort sort;
    uint32_t asking_thread; /* the track of the thread for which a call works, or 0 */
    int64_t correlation;
    int64_t device;
    int64_t stream;
    int64_t event;       /* which it records or waits for, counted on the stream that records it */
    int64_t recorded_on; /* that stream, for a wait */
} kineto_mtia_span;

typedef struct kineto_trace {
    gpu_trace gpu;
    bool has_operators;
    bool has_waits;     /* critline exported it, so its waits are spans already */
    cl_indexes waits;   /* those spans */
    cl_map working;     /* the threads that run operators, or launch or await work */
    cl_map call_sorts;  /* by name, each plus 1 */
    cl_map frame_names; /* the set of those of Python's frames */

    cl_map collective_names;     /* by a kernel's name, whether it is a collective's, plus 1 */
    cl_indexes collective_works; /* places in the GPU's `works` */
    CL_VEC(kineto_description) descriptions;
    cl_map described;         /* by item, a place in `descriptions` plus 1 */
    cl_indexes backend_spans; /* such as "nccl:all_reduce" */
    cl_map device_calls;      /* the spans around those */
    CL_VEC(kineto_gloo_span) c10d_calls;
    CL_VEC(kineto_gloo_span) gloo_spans;
    CL_VEC(kineto_lulls) lulls; /* by track; each is listed when it is first needed */
    size_t next_wait;           /* the first item that those have yet to be told of */

    CL_VEC(kineto_mtia_span) mtia_spans;
} kineto_trace;

/* kineto.c. For each complete span, call the first before adding its item and the second after. */
void kineto_style_span(chrome_model *model, const chrome_event *event, cl_style *style,
                       cl_buffer *members);
void kineto_note_span(chrome_model *model, const chrome_event *event, uint32_t item);

/* Whether a flow says only what correlation ids do. */
bool kineto_replaces_flow(const chrome_model *model, const chrome_event *event);

/* Whether the trace's waits are found here, or are spans already, so that flows must add none. */
bool kineto_finds_waits(const chrome_model *model);

/* Before chrome_name_tracks. It finishes the GPU's list of calls and work. */
void kineto_prepare(chrome_model *model);

/* After chrome_nest. */
void kineto_link(chrome_model *model);
void kineto_free(chrome_model *model);

/* As chrome_add_wait, but none is added that has no length or is a span already. */
uint32_t kineto_add_wait(chrome_model *model, uint32_t span, int64_t start, int64_t stop);

/* An edge that leaves `cause` at `at`, or for a precondition at its end. Either item may be 0. */
void kineto_add_cause(chrome_model *model, uint32_t cause, uint32_t effect, cl_edge_kind kind,
                      int64_t at);

/* -1 for an absent argument, which is also what Kineto writes for none. */
int64_t kineto_argument(const chrome_event *event, const char *key);

/* kineto_collectives.c */
void kineto_note_description(chrome_model *model, const chrome_event *event, uint32_t item);
void kineto_note_backend_span(chrome_model *model, const chrome_event *event, uint32_t item);
void kineto_link_collectives(chrome_model *model);

/* The bytes of an operator's first input, or CL_UNSTATED. */
int64_t kineto_input_size(const chrome_event *event);

/* Whether any group that has two members is all the job's ranks. */
static inline bool kineto_has_one_group(const chrome_model *model)
{
    return model->job.groups == 1 || model->job.size == 2;
}

/* The peer of a message whose log names none: in a job of two, the other rank. */
static inline int32_t kineto_only_peer(const chrome_model *model)
{
    bool is_one_of_two = model->job.size == 2 && model->job.rank >= 0 && model->job.rank < 2;
    return is_one_of_two ? 1 - model->job.rank : CL_UNSTATED;
}

/* kineto_frames.c. Call the last before chrome_nest. */
void kineto_note_frame(chrome_model *model, uint32_t item);
bool kineto_is_frame(const chrome_model *model, uint32_t item);
void kineto_place_frames(chrome_model *model);

/* kineto_gloo.c */
bool kineto_is_gloo_message(const chrome_event *event);
void kineto_note_c10d_call(chrome_model *model, const chrome_event *event, uint32_t item);
void kineto_note_gloo_span(chrome_model *model, const chrome_event *event, uint32_t item);
void kineto_link_gloo(chrome_model *model);

/* kineto_lulls.c. Those of a span's thread, which know of the waits that it has by the first call.
 * NULL if there is no memory. */
kineto_lulls *kineto_lulls_around(chrome_model *model, uint32_t span);

/* The lull up to `time`, from the end of any wait in it. In a wait for the GPU or the backward
 * pass, it has no length and nothing around it. */
kineto_lull kineto_lull_before(const chrome_model *model, const kineto_lulls *lulls, int64_t time);

/* Adds the thread's wait for the work, if it had one. Call it in the order in which work ends. */
void kineto_link_return(chrome_model *model, kineto_lulls *lulls, kineto_handover work);

/* kineto_mtia.c. The first says whether a span only describes a synchronisation. */
bool kineto_is_mtia_sync(const chrome_event *event, bool is_on_device);
void kineto_note_mtia_span(chrome_model *model, const chrome_event *event, uint32_t item,
                           bool is_on_device);
void kineto_add_mtia_spans(chrome_model *model);
void kineto_link_handovers(chrome_model *model);

/* kineto_threads.c */
void kineto_suggest_names(chrome_model *model);
void kineto_link_threads(chrome_model *model);

static inline cl_item kineto_item(const chrome_model *model, uint32_t item)
{
    return model->part->items.items[item];
}

#endif
