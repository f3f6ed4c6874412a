/* What each thread's calls follow: the call before, or the work of another thread. */
#include "importer/nsight/reader.h"

static bool is_system_call(const nsight_reader *reader, uint32_t item)
{
    nsight_table_id table = nsight_row_of(reader, item)->table;
    return table == NSIGHT_OS_CALL || table == NSIGHT_OVERHEAD;
}

static bool is_outermost(const nsight_reader *reader, uint32_t item)
{
    return !reader->items.items[item].parent && !reader->items.items[item].is_aside;
}

/* Adds (start, item) or (stop, item) for each outermost range or call of the program's own. */
static void list_work(nsight_reader *reader, const nsight_thread *thread, bool by_stop,
                      cl_pairs *list)
{
    for (size_t i = 0; i < thread->spans.count; i++) {
        uint32_t item = (uint32_t)thread->spans.items[i].value;
        cl_item span = nsight_span(reader, item);
        if (is_outermost(reader, item) && !is_system_call(reader, item))
            reader->part->failed |=
                cl_vec_push(list, (cl_pair){by_stop ? span.stop : span.start, item}) != 0;
    }
}

/* PyTorch runs the backward pass on threads of its own, while the thread that asked for it waits.
 * Older releases do not name those threads. */
static bool runs_backward_pass(const nsight_reader *reader, const nsight_thread *thread)
{
    const char *name =
        nsight_string(reader->export, cl_map_get(&reader->process->thread_names, thread->id));
    bool does = name && strstr(name, "pt_autograd") == name;
    for (size_t i = 0; i < thread->spans.count && !does; i++) {
        uint32_t item = (uint32_t)thread->spans.items[i].value;
        does = is_outermost(reader, item) &&
               strstr(nsight_name_of(reader, nsight_row_of(reader, item)), "autograd::engine::");
    }
    return does && thread->id != reader->process->pid;
}

/* A stretch in which a thread begins and ends nothing but system calls. */
typedef struct {
    size_t first; /* those calls are its spans from here to `end` */
    size_t end;
    uint32_t before; /* the last item to start before it, or 0 */
    uint32_t around; /* the innermost one around it, or 0 */
    int64_t stop;
} thread_pause;

static thread_pause pause_at(const nsight_reader *reader, const nsight_thread *thread, int64_t time)
{
    const cl_pair *spans = thread->spans.items;
    size_t next = cl_pairs_lower_bound(spans, thread->spans.count, time + 1);
    thread_pause found = {next, next, .stop = CL_MAX_TIME};
    while (found.first && is_system_call(reader, (uint32_t)spans[found.first - 1].value))
        found.first--;
    while (found.end < thread->spans.count &&
           is_system_call(reader, (uint32_t)spans[found.end].value))
        found.end++;
    found.before = found.around = found.first ? (uint32_t)spans[found.first - 1].value : 0;
    while (found.around && nsight_span(reader, found.around).stop <= time)
        found.around = reader->items.items[found.around].parent;
    if (found.around)
        found.stop = nsight_span(reader, found.around).stop;
    if (found.end < thread->spans.count)
        found.stop = CL_MIN(found.stop, spans[found.end].key);
    return found;
}

static void link_pass(nsight_reader *reader, nsight_thread *caller, thread_pause wait,
                      uint32_t first, uint32_t last)
{
    int64_t start = nsight_span(reader, first).start;
    int64_t stop = nsight_span(reader, last).stop;
    uint32_t resumed = 0;
    for (size_t i = wait.first; i <= wait.end && i < caller->spans.count; i++) {
        uint32_t item = (uint32_t)caller->spans.items[i].value;
        cl_item span = nsight_span(reader, item);
        if (i < wait.end && span.stop > start && span.start < stop)
            nsight_set_aside(reader, caller, item);
        else if (!resumed && span.start >= stop)
            resumed = item;
    }
    reader->items.items[first].is_resumed = true;
    if (wait.around) {
        nsight_add_cause(reader, wait.around, first, CL_EDGE_LAUNCH, start);
        resumed = nsight_add_wait(reader, wait.around, start, stop);
    } else {
        while (reader->items.items[wait.before].parent)
            wait.before = reader->items.items[wait.before].parent;
        nsight_add_cause(reader, wait.before, first, CL_EDGE_PRECONDITION, 0);
    }
    nsight_add_cause(reader, last, resumed, CL_EDGE_PRECONDITION, 0);
}

/* `steps` holds (start, item) in order. Those in one pause of the caller are one pass. */
static void link_passes(nsight_reader *reader, nsight_thread *caller, const cl_pairs *steps)
{
    for (size_t i = 0; i < steps->count && !reader->part->failed;) {
        thread_pause wait = pause_at(reader, caller, steps->items[i].key);
        uint32_t first = 0;
        uint32_t last = 0;
        do {
            uint32_t step = (uint32_t)steps->items[i++].value;
            int64_t stop = nsight_span(reader, step).stop;
            if (stop > wait.stop)
                continue;
            first = first ? first : step;
            last = !last || stop >= nsight_span(reader, last).stop ? step : last;
        } while (i < steps->count && steps->items[i].key < wait.stop);
        if (first && (!wait.around || nsight_row_of(reader, wait.around)->table == NSIGHT_NVTX))
            link_pass(reader, caller, wait, first, last);
    }
}

/* A thread that has no work yet, or none left, waits for nothing that the run needs. */
static void set_idling_aside(nsight_reader *reader, nsight_thread *thread, bool only_at_ends)
{
    const cl_pair *spans = thread->spans.items;
    size_t first = 0;
    size_t end = thread->spans.count;
    while (first < end && is_system_call(reader, (uint32_t)spans[first].value))
        first++;
    while (end > first && is_system_call(reader, (uint32_t)spans[end - 1].value))
        end--;
    for (size_t i = 0; i < thread->spans.count; i++) {
        uint32_t item = (uint32_t)spans[i].value;
        if (is_outermost(reader, item) && is_system_call(reader, item) &&
            (!only_at_ends || i < first || i >= end))
            nsight_set_aside(reader, thread, item);
    }
}

/* The caller is the main thread if that works, and otherwise the busiest of the rest. */
static void link_backward_passes(nsight_reader *reader)
{
    cl_pairs steps = {0};
    nsight_thread *caller = NULL;
    for (size_t i = 0; i < reader->threads.count; i++) {
        nsight_thread *thread = &reader->threads.items[i];
        if (!thread->works)
            continue;
        bool is_backward = runs_backward_pass(reader, thread);
        if (is_backward)
            list_work(reader, thread, false, &steps);
        else if (!caller || thread->id == reader->process->pid ||
                 (caller->id != reader->process->pid && thread->spans.count > caller->spans.count))
            caller = thread;
        if (thread->id != reader->process->pid && reader->threads.count > 1)
            set_idling_aside(reader, thread, !is_backward);
    }
    reader->part->failed |= cl_sort_pairs(steps.items, steps.count) != 0;
    if (caller)
        link_passes(reader, caller, &steps);
    cl_vec_free(&steps);
}

/* A wait with a time limit may have been a sleep, which is the thread's own time. */
static bool awaits_thread(const nsight_reader *reader, uint32_t item)
{
    static const char *const waits[] = {"pthread_join", "pthread_cond_wait", "pthread_barrier_wait",
                                        "sem_wait"};
    const nsight_row *row = nsight_row_of(reader, item);
    if (row->table != NSIGHT_OS_CALL)
        return false;
    for (size_t i = 0; i < CL_COUNT(waits); i++) {
        if (strcmp(nsight_name_of(reader, row), waits[i]) == 0)
            return true;
    }
    return false;
}

/* The export does not say who ended a wait. The guess is the last work to end during it. */
static void link_wait(nsight_reader *reader, uint32_t call, const cl_pairs *ends)
{
    cl_item span = nsight_span(reader, call);
    uint32_t wait = nsight_add_wait(reader, call, span.start, span.stop);
    size_t count = cl_pairs_lower_bound(ends->items, ends->count, span.stop + 1);
    if (!count || ends->items[count - 1].key <= span.start)
        return;
    cl_pair last = ends->items[count - 1];
    if (nsight_row_of(reader, (uint32_t)last.value)->thread != nsight_row_of(reader, call)->thread)
        nsight_add_cause(reader, (uint32_t)last.value, wait, CL_EDGE_INFERRED, last.key);
}

/* The time between two calls is the program's own, so each simply follows the one before. */
static void link_in_order(nsight_reader *reader, const nsight_thread *thread, const cl_pairs *ends)
{
    uint32_t previous = 0;
    for (size_t i = 0; i < thread->spans.count && !reader->part->failed; i++) {
        uint32_t item = (uint32_t)thread->spans.items[i].value;
        if (!reader->items.items[item].is_aside && awaits_thread(reader, item))
            link_wait(reader, item, ends);
        if (!is_outermost(reader, item))
            continue;
        if (!reader->items.items[item].is_resumed)
            nsight_add_cause(reader, previous, item, CL_EDGE_PRECONDITION, 0);
        previous = item;
    }
}

void nsight_link_threads(nsight_reader *reader)
{
    link_backward_passes(reader);
    cl_pairs ends = {0};
    for (size_t i = 0; i < reader->threads.count; i++) {
        if (reader->threads.items[i].works)
            list_work(reader, &reader->threads.items[i], true, &ends);
    }
    reader->part->failed |= cl_sort_pairs(ends.items, ends.count) != 0;
    for (size_t i = 0; i < reader->threads.count; i++) {
        if (reader->threads.items[i].works)
            link_in_order(reader, &reader->threads.items[i], &ends);
    }
    cl_vec_free(&ends);
}
