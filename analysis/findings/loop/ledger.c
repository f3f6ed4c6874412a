#include <assert.h>

#include "analysis/findings/loop/loop.h"

enum { FEWEST_ITERATIONS = 2 };

bool cl_loop_init(cl_loop *loop, cl_graph *graph, const cl_iterations *iterations, cl_scope span)
{
    *loop = (cl_loop){iterations, .span = span};
    for (size_t i = 0; i < iterations->list.count; i++) {
        const cl_iteration *own = &iterations->list.items[i];
        if (own->class != CL_WARM_UP && own->start >= span.start && own->stop <= span.stop &&
            !loop->count++)
            loop->first = (int64_t)i;
    }
    if (loop->count < FEWEST_ITERATIONS)
        return false;
    cl_typical typical = {0};
    cl_graph_allocated(
        graph, cl_find_typical(iterations, (size_t)loop->first, (size_t)loop->count, &typical));
    loop->median = typical.median;
    loop->typical = typical.index - iterations->first_index;
    return loop->median > 0;
}

void cl_loop_free(cl_loop *loop)
{
    cl_vec_free(&loop->ledger);
    cl_map_free(&loop->work_places);
}

int64_t cl_iteration_at(const cl_loop *loop, int64_t time)
{
    const cl_iteration *list = loop->iterations->list.items;
    if (time < list[0].start)
        return -1;
    size_t low = 0;
    for (size_t high = loop->iterations->list.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (list[middle].stop <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return (int64_t)low;
}

static int64_t end_of(const cl_loop *loop, int64_t iteration)
{
    const cl_iteration *list = loop->iterations->list.items;
    if (iteration < 0)
        return list[0].start;
    return iteration < (int64_t)loop->iterations->list.count ? list[iteration].stop : INT64_MAX;
}

/* An entry's charges come in order of time, so only its latest place can be of the same iteration.
 */
static void enter(cl_inquiry *inquiry, cl_account *account, cl_charged *entry, int64_t iteration,
                  int64_t time, cl_stretch example)
{
    cl_loop *loop = inquiry->loop;
    if (!entry->in_ledger || loop->ledger.items[entry->in_ledger - 1].iteration != iteration) {
        cl_ledger_entry added = {iteration, account, entry->name, entry->subject, .time = 0};
        if (!cl_graph_allocated(inquiry->graph, cl_vec_push(&loop->ledger, added)))
            return;
        entry->in_ledger = loop->ledger.count;
    }
    cl_ledger_entry *own = &loop->ledger.items[entry->in_ledger - 1];
    own->time += time;
    if (example.stop - example.start > own->example.stop - own->example.start)
        own->example = example;
}

void cl_ledger_add(cl_inquiry *inquiry, cl_account *account, cl_charged *entry, cl_stretch stretch)
{
    const cl_loop *loop = inquiry->loop;
    int64_t start = CL_MAX(stretch.start, loop->span.start);
    int64_t stop = CL_MIN(stretch.stop, loop->span.stop);
    while (start < stop) {
        int64_t iteration = cl_iteration_at(loop, start);
        int64_t end = CL_MIN(end_of(loop, iteration), stop);
        enter(inquiry, account, entry, iteration, end - start,
              (cl_stretch){start, end, stretch.id});
        start = end;
    }
}

void cl_ledger_move(cl_inquiry *inquiry, size_t place, cl_account *to, int64_t time)
{
    assert(place < inquiry->loop->ledger.count);
    cl_ledger_entry from = inquiry->loop->ledger.items[place];
    assert(cl_loop_judges(inquiry->loop, from.iteration));
    time = CL_MIN(time, from.time);
    if (time <= 0 || from.account == to || from.account->rule->keeps_costs)
        return;
    cl_charged *source = cl_account_open(inquiry, from.account, from.name, from.subject);
    cl_charged *target = cl_account_open(inquiry, to, from.name, from.subject);
    if (!source || !target)
        return;
    int64_t in_doubt = (int64_t)((double)source->in_doubt / (double)source->time * (double)time);
    inquiry->loop->ledger.items[place].time -= time;
    source->time -= time;
    source->in_doubt -= in_doubt;
    from.account->time -= time;
    cl_account_add(to, target, time, from.example);
    target->in_doubt += in_doubt;
    enter(inquiry, to, target, from.iteration, time, from.example);
}

static uint64_t work_key(cl_inquiry *inquiry, int64_t iteration, cl_subject subject)
{
    return (uint64_t)(iteration + 1) << 32 | cl_subject_number(inquiry, subject);
}

static void index_work(cl_inquiry *inquiry)
{
    cl_loop *loop = inquiry->loop;
    for (; loop->indexed < inquiry->entries_of_path && !inquiry->graph->failed; loop->indexed++) {
        const cl_ledger_entry *own = &loop->ledger.items[loop->indexed];
        if (own->account->rule->is_plain_work && cl_loop_judges(loop, own->iteration))
            cl_graph_allocated(inquiry->graph,
                               cl_map_put(&loop->work_places,
                                          work_key(inquiry, own->iteration, own->subject),
                                          (uint32_t)loop->indexed + 1));
    }
}

void cl_take_from_work(cl_inquiry *inquiry, cl_account *to, cl_stretch stretch)
{
    cl_loop *loop = inquiry->loop;
    cl_subject subject =
        cl_subject_of_work(inquiry, cl_graph_slot(inquiry->graph, stretch.id), stretch.stop);
    stretch = cl_stretch_clip(inquiry, stretch);
    index_work(inquiry);
    while (stretch.start < stretch.stop) {
        int64_t iteration = cl_iteration_at(loop, stretch.start);
        int64_t end = CL_MIN(end_of(loop, iteration), stretch.stop);
        uint32_t place = cl_map_get(&loop->work_places, work_key(inquiry, iteration, subject));
        if (place)
            cl_ledger_move(inquiry, place - 1, to, end - stretch.start);
        stretch.start = end;
    }
}
