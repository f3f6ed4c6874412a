/* kineto.h: what the categories and correlation ids of PyTorch's profiler say about causes.
 * See docs/pytorch.md. */
#ifndef CRITLINE_IMPORTER_CHROME_KINETO_H
#define CRITLINE_IMPORTER_CHROME_KINETO_H

#include "importer/chrome/model.h"
#include "importer/gpu/gpu.h"

typedef struct kineto_trace {
    gpu_trace gpu;
    bool has_operators;
    bool has_waits;    /* critline exported it, so its waits are spans already */
    cl_map working;    /* the threads that run operators, or launch or await work */
    cl_map call_sorts; /* by name, each plus 1 */
} kineto_trace;

/* kineto.c. For each complete span, call the first before adding its item and the second after. */
void kineto_style_span(chrome_model *model, const chrome_event *event, cl_style *style,
                       cl_buffer *members);
void kineto_note_span(chrome_model *model, const chrome_event *event, uint32_t item);

/* Whether a flow says only what correlation ids do. */
bool kineto_replaces_flow(const chrome_model *model, const chrome_event *event);

/* Whether the trace's waits are found here, or are spans already, so that flows must add none. */
bool kineto_finds_waits(const chrome_model *model);

/* After chrome_nest. */
void kineto_link(chrome_model *model);
void kineto_free(chrome_model *model);

/* As chrome_add_wait, but none is added that has no length or is a span already. */
uint32_t kineto_add_wait(chrome_model *model, uint32_t span, int64_t start, int64_t stop);

/* An edge that leaves `cause` at `at`, or for a precondition at its end. Either item may be 0. */
void kineto_add_cause(chrome_model *model, uint32_t cause, uint32_t effect, cl_edge_kind kind,
                      int64_t at);

/* kineto_threads.c */
void kineto_link_threads(chrome_model *model);

static inline cl_item kineto_item(const chrome_model *model, uint32_t item)
{
    return model->part->items.items[item];
}

#endif
