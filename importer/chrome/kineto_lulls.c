/* Where a thread waited for work that it had handed to another. No span marks that wait. It is a
 * lull, in which the thread starts and ends nothing, and which ends about when the work does. */
#include <assert.h>
#include <ctype.h>
#include <stdlib.h>

#include "importer/chrome/kineto.h"

enum {
    LEAST_LULL_NS = 100000,   /* a shorter one may be any gap between two operators */
    USUAL_RETURN_NS = 200000, /* a thread usually goes on this soon after the work has ended */
    MOST_SEARCHED = 4096,     /* lulls for each piece of work, to keep the search from being slow */
};

/* The least fit of a wait; and of one inside a span that may as well have been working. */
#define LEAST_FIT 0.1
#define LEAST_GUESSED_FIT 4.0

/* The value of a bound, which says what is known of the lull that follows it. */
enum { LULL_IS_FREE = 0, LULL_IS_OTHER_WAIT = -1 };

/* The items that were added after the nesting are all waits. Each is looked at once, and goes to
 * its thread's bounds unless those are listed already. */
static void hand_out_waits(chrome_model *model)
{
    kineto_trace *trace = model->kineto;
    size_t first = CL_MAX(trace->next_wait, model->parents.count);
    for (size_t item = first; item < model->part->items.count; item++) {
        kineto_lulls *lulls = &trace->lulls.items[chrome_style_of(model, (uint32_t)item)->track];
        if (lulls->track)
            continue;
        cl_item wait = kineto_item(model, (uint32_t)item);
        chrome_push(model, &lulls->bounds, (cl_pair){wait.stop, LULL_IS_FREE});
        chrome_push(model, &lulls->bounds, (cl_pair){wait.start, LULL_IS_OTHER_WAIT});
    }
    trace->next_wait = model->part->items.count;
}

static void list_lulls(chrome_model *model, uint32_t track, kineto_lulls *lulls)
{
    assert(!lulls->track);
    hand_out_waits(model);
    lulls->track = track;
    lulls->last_message_end = CL_NO_TIME;
    const cl_pairs *spans = &model->by_track.items[track];
    for (size_t i = 0; i < spans->count; i++) {
        cl_item span = kineto_item(model, (uint32_t)spans->items[i].value);
        if (span.start == span.stop)
            continue;
        chrome_push(model, &lulls->bounds, (cl_pair){span.start, LULL_IS_FREE});
        chrome_push(model, &lulls->bounds, (cl_pair){span.stop, LULL_IS_FREE});
    }
    cl_pair *bounds = lulls->bounds.items;
    model->part->failed |= cl_sort_pairs(bounds, lulls->bounds.count) != 0;
    size_t kept = 0;
    for (size_t i = 0; i < lulls->bounds.count; i++) {
        if (kept && bounds[kept - 1].key == bounds[i].key)
            bounds[kept - 1].value = CL_MIN(bounds[kept - 1].value, bounds[i].value);
        else
            bounds[kept++] = bounds[i];
    }
    lulls->bounds.count = kept;
}

kineto_lulls *kineto_lulls_around(chrome_model *model, uint32_t span)
{
    model->part->failed |= cl_vec_resize(&model->kineto->lulls, model->by_track.count) != 0;
    if (model->part->failed)
        return NULL;
    uint32_t track = chrome_style_of(model, span)->track;
    kineto_lulls *lulls = &model->kineto->lulls.items[track];
    if (!lulls->track)
        list_lulls(model, track, lulls);
    return model->part->failed ? NULL : lulls;
}

typedef enum { MAY_WAIT, MAY_WORK, WORKS } lull_sort;

/* Python's own code waits for nothing, and neither does a sleep. Other built-in functions may. */
static bool is_frame_that_works(const chrome_model *model, uint32_t item)
{
    const char *name = chrome_name_of(model, item);
    return kineto_is_frame(model, item) &&
           (strstr(name, "<built-in ") != name || strcmp(name, "<built-in function sleep>") == 0);
}

/* Between spans a thread only runs Python. What a span with nothing in it does is in its name. */
static lull_sort sort_of_lull(const chrome_model *model, uint32_t around)
{
    if (around && is_frame_that_works(model, around))
        return WORKS;
    if (!around || model->is_parent.items[around])
        return MAY_WAIT;
    const char *name = chrome_name_of(model, around);
    if (strstr(name, "wait") || strstr(name, "c10d::") || strstr(name, "run_backward"))
        return MAY_WAIT;
    bool is_operator = islower((unsigned char)*name) && strstr(name, "::");
    return is_operator ? WORKS : MAY_WORK;
}

/* The longer a lull overlaps the work, and the nearer their ends, the better it fits. The worker
 * wakes the thread before it closes its own span, so the lull may end first. 0 is no fit. */
static double fit_of(const chrome_model *model, const kineto_lulls *lulls, kineto_handover work,
                     kineto_lull *lull)
{
    const cl_pair *bound = &lulls->bounds.items[lull->place];
    cl_item span = kineto_item(model, work.item);
    lull->start = CL_MAX(bound[0].key, work.at + 1);
    lull->stop = CL_MIN(bound[1].key, span.stop);
    if (lulls->last_message_end <= lull->stop)
        lull->start = CL_MAX(lull->start, lulls->last_message_end);
    bool holds_end = bound[1].key >= span.stop;
    bool follows_call = holds_end && bound[0].key <= kineto_item(model, work.call).stop;
    int64_t overlap = lull->stop - CL_MAX(lull->start, span.start);
    if (overlap < (follows_call ? 1 : LEAST_LULL_NS) || bound->value == LULL_IS_OTHER_WAIT ||
        (bound->value != LULL_IS_FREE && !holds_end))
        return 0;
    double fit = (double)overlap / (double)(llabs(bound[1].key - span.stop) + USUAL_RETURN_NS);
    if (fit < LEAST_FIT && !follows_call)
        return 0;
    lull->around = chrome_span_around(model, lulls->track, lull->start + 1);
    lull_sort sort = sort_of_lull(model, lull->around);
    lull->is_guess = sort == MAY_WORK;
    return sort == MAY_WAIT || (sort == MAY_WORK && holds_end && fit >= LEAST_GUESSED_FIT) ? fit
                                                                                           : 0;
}

kineto_lull kineto_lull_before(const chrome_model *model, const kineto_lulls *lulls, int64_t time)
{
    size_t next = cl_pairs_lower_bound(lulls->bounds.items, lulls->bounds.count, time);
    const cl_pair *bound = next ? &lulls->bounds.items[next - 1] : NULL;
    if (!bound || bound->value == LULL_IS_OTHER_WAIT)
        return (kineto_lull){time, time, .around = 0};
    int64_t start = bound->value ? kineto_item(model, (uint32_t)bound->value).stop : bound->key;
    return (kineto_lull){CL_MIN(CL_MAX(start, lulls->last_message_end), time), time, next - 1,
                         .around = chrome_span_around(model, lulls->track, time)};
}

/* A lull's wait lasts until the last of the work that it waited for has ended. */
static uint32_t wait_in(chrome_model *model, kineto_lulls *lulls, const kineto_lull *lull)
{
    cl_pair *bound = &lulls->bounds.items[lull->place];
    cl_item *wait = bound->value ? &model->part->items.items[bound->value] : NULL;
    if (wait && wait->stop >= lulls->last_message_end)
        wait->stop = CL_MAX(wait->stop, lull->stop);
    else
        bound->value = kineto_add_wait(model, lull->around, lull->start, lull->stop);
    return (uint32_t)bound->value;
}

void kineto_link_return(chrome_model *model, kineto_lulls *lulls, kineto_handover work)
{
    const cl_pairs *bounds = &lulls->bounds;
    cl_item span = kineto_item(model, work.item);
    size_t end =
        CL_MIN(cl_pairs_lower_bound(bounds->items, bounds->count, span.stop) + 1, bounds->count);
    kineto_lull best = {0};
    double best_fit = 0;
    for (size_t searched = 0; end > 1 && searched < MOST_SEARCHED; searched++) {
        if (bounds->items[--end].key <= span.start)
            break;
        kineto_lull lull = {.place = end - 1};
        double fit = fit_of(model, lulls, work, &lull);
        best = fit > best_fit ? lull : best;
        best_fit = CL_MAX(fit, best_fit);
    }
    if (best_fit <= 0)
        return;
    uint32_t resumed = best.around ? wait_in(model, lulls, &best)
                                   : chrome_span_after(model, lulls->track, best.stop);
    cl_edge_kind kind = best.stop < span.stop ? CL_EDGE_TRIGGER : CL_EDGE_PRECONDITION;
    kineto_add_cause(model, work.item, resumed, best.is_guess ? CL_EDGE_INFERRED : kind, best.stop);
}
