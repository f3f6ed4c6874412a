/* kineto.h: what the categories and correlation ids of PyTorch's profiler say about causes.
 * Correlation ids rise in the order of the calls, so they also tell what was launched before what.
 * See docs/pytorch.md. */
#ifndef CRITLINE_IMPORTER_CHROME_KINETO_H
#define CRITLINE_IMPORTER_CHROME_KINETO_H

#include "importer/chrome/model.h"

/* A kernel, a copy or a fill. */
typedef struct {
    int64_t correlation;
    uint32_t item;
    uint32_t stream; /* its place in `streams`, plus 1 */
} kineto_work;

typedef struct {
    int64_t device;
    /* (the highest correlation so far, place in `works`), in order of start. */
    cl_pairs launched;
    CL_VEC(uint32_t) latest; /* for each of those, the item that ends last so far */
} kineto_stream;

typedef enum {
    KINETO_STREAM_SYNC,
    KINETO_EVENT_SYNC,
    KINETO_DEVICE_SYNC,
    KINETO_STREAM_WAIT
} kineto_sync_sort;

/* A `cuda_sync` event, which says what a call waits for. */
typedef struct {
    kineto_sync_sort sort;
    int64_t correlation;
    int64_t device;
    int64_t stream;
    int64_t recorded_on; /* the stream on which the awaited event was recorded */
    int64_t recorded_by; /* the correlation of the call that recorded it */
} kineto_sync;

typedef struct kineto_trace {
    bool has_operators;
    bool has_waits; /* critline exported it, so its waits are spans already */
    bool has_stream_waits;
    cl_map working;         /* the threads that run operators, or launch or await work */
    cl_map calls;           /* items, by correlation */
    cl_pairs synchronising; /* (correlation, item) of calls */
    CL_VEC(kineto_work) works;
    CL_VEC(kineto_sync) syncs;
    cl_intern stream_keys;
    CL_VEC(kineto_stream) streams;
    cl_pairs ends;          /* (stop, place in `works`) */
    CL_VEC(bool) is_parent; /* by item */
    uint32_t wait_name;
} kineto_trace;

/* kineto.c. For each complete span, call the first before adding its item and the second after. */
void kineto_style_span(chrome_model *model, const chrome_event *event, cl_style *style,
                       cl_buffer *members);
void kineto_note_span(chrome_model *model, const chrome_event *event, uint32_t item);

/* Whether a flow says only what correlation ids do. */
bool kineto_replaces_flow(const chrome_event *event);

/* After chrome_nest. */
void kineto_link(chrome_model *model);
void kineto_free(chrome_model *model);

/* NULL if no work ran there. */
kineto_stream *kineto_find_stream(const kineto_trace *trace, int64_t device, int64_t stream);
const char *kineto_name_of(const chrome_model *model, uint32_t item);

/* A `blocked` interval directly inside a span. Returns its item. */
uint32_t kineto_add_wait(chrome_model *model, uint32_t span, int64_t start, int64_t stop);

/* An edge that leaves `cause` at `at`, or for a precondition at its end. Either item may be 0. */
void kineto_add_cause(chrome_model *model, uint32_t cause, uint32_t effect, cl_edge_kind kind,
                      int64_t at);

/* kineto_streams.c and kineto_threads.c */
void kineto_link_streams(chrome_model *model);
void kineto_link_threads(chrome_model *model);

static inline cl_item kineto_item(const chrome_model *model, uint32_t item)
{
    return model->part->items.items[item];
}

#endif
