/* Explicit tasks: their creation, dependences, switches and completion. */
#include "importer/openmp/model.h"

/* Returns the moment at which the set's completed tasks were all done. Its key is 0 if the set is
 * one task that `waiter` has been given as a cause already. */
omp_moment omp_set_done(cl_omp_model *model, uint32_t number, uint32_t waiter)
{
    omp_set *set = &model->sets.items[number];
    const omp_link *links = model->links.items;
    if (!set->done && !links[set->first].next) {
        omp_task *only = omp_task_at(model, links[set->first].value);
        bool repeated = waiter && only->counted_for == waiter;
        only->counted_for = waiter;
        return (omp_moment){only->done_at, repeated ? 0 : only->done};
    }
    cl_key join = 0;
    for (uint32_t link = set->first; link; link = links[link].next) {
        omp_task *task = omp_task_at(model, links[link].value);
        if (!task->done)
            continue;
        join = join ? join : cl_part_private_key(model->part);
        set->done_at = CL_MAX(set->done_at, task->done_at);
        omp_join(model, join, (omp_moment){CL_NO_TIME, task->done}, set->done_at);
    }
    if (join && set->done)
        omp_join(model, join, (omp_moment){CL_NO_TIME, set->done}, set->done_at);
    set->first = 0;
    set->done = join ? join : set->done;
    return (omp_moment){set->done_at, set->done};
}

static uint32_t new_set(cl_omp_model *model, uint32_t task)
{
    omp_set set = {0};
    omp_list_add(model, &set.first, task);
    return omp_add(model, sets, set);
}

static uint32_t known_task(const cl_omp_model *model, uint64_t id)
{
    return id ? cl_map_get(&model->task_numbers, id) : 0;
}

/* The runtime names no predecessor that has finished, so the order is rebuilt from the addresses.
 * Siblings that use an address in the same shared way follow what came before the first of them. */
void omp_on_dependence(cl_omp_model *model, const cl_omp_event *event)
{
    uint32_t number = known_task(model, event->id);
    omp_task *task = omp_task_at(model, number);
    if (!number || event->kind == OMPT_DEPEND_SOURCE || event->kind == OMPT_DEPEND_SINK)
        return;
    uint64_t key[] = {task->parent, event->other};
    uint32_t place = cl_intern_add(&model->address_numbers, key, sizeof key);
    if (place == model->addresses.count)
        place = omp_add(model, addresses, (omp_address){0});
    if (!place) {
        model->part->failed = true;
        return;
    }
    omp_address *address = &model->addresses.items[place];
    bool shares = event->kind == address->type &&
                  (event->kind == OMPT_DEPEND_IN || event->kind == OMPT_DEPEND_INOUTSET ||
                   event->kind == OMPT_DEPEND_MUTEXINOUTSET);
    uint32_t before = shares ? address->earlier : address->latest;
    if (before)
        omp_list_add(model, &task->needs, before);
    if (task->flags & OMPT_TASK_TASKWAIT)
        return;
    if (shares)
        omp_list_add(model, &model->sets.items[address->latest].first, number);
    else
        *address = (omp_address){new_set(model, number), address->latest, event->kind};
    if (event->kind == OMPT_DEPEND_MUTEXINOUTSET)
        omp_list_add(model, &task->exclusions, address->latest);
}

/* Siblings with `mutexinoutset` run one at a time, in an order that shows only as they start. So a
 * task that starts now needs whichever of them started last. */
void omp_take_turn(cl_omp_model *model, uint32_t number)
{
    omp_task *task = omp_task_at(model, number);
    for (uint32_t link = task->exclusions; link; link = model->links.items[link].next) {
        omp_set *set = &model->sets.items[model->links.items[link].value];
        uint32_t holder = set->holder;
        set->holder = number;
        if (holder && holder != number)
            omp_list_add(model, &task->needs, new_set(model, holder));
    }
}

void omp_on_task_dependence(cl_omp_model *model, const cl_omp_event *event)
{
    uint32_t sink = known_task(model, event->id);
    uint32_t source = known_task(model, event->other);
    if (sink && source)
        omp_list_add(model, &omp_task_at(model, sink)->needs, new_set(model, source));
}

/* The thread that makes the first target task waits for the helper threads to start. */
static void show_helpers_starting(cl_omp_model *model, const cl_omp_event *event)
{
    const omp_run *run = omp_running(model, event);
    const cl_omp_event *previous = omp_thread_of(model, event)->previous;
    int64_t start = model->helpers_start;
    if (start == CL_NO_TIME || start >= event->time || !run || (previous && previous->time > start))
        return;
    cl_style style = {.kind = CL_KIND_RUNTIME_CALL,
                      .name = cl_part_plain_name(model->part, "start helper threads")};
    cl_part_add_nested(model->part, cl_part_style(model->part, style), start, event->time, 0,
                       run->key);
    model->helpers_start = CL_NO_TIME;
}

static bool ends_taskwait(const cl_omp_event *event)
{
    return event && event->type == CL_OMP_TASK_SCHEDULE && event->kind == OMPT_TASKWAIT_COMPLETE;
}

void omp_on_task_create(cl_omp_model *model, const cl_omp_event *event)
{
    const omp_thread *thread = omp_thread_of(model, event);
    const omp_task parent = *omp_task_at(model, thread->current);
    bool is_wait = event->flags & OMPT_TASK_TASKWAIT;
    omp_task task = {
        .code = event->code,
        .created = omp_now(model, event),
        .flags = event->flags,
        .parent = thread->current,
        .region = parent.region,
        .barriers = parent.barriers,
        .group = parent.group,
        .may_be_target = event->flags & OMPT_TASK_UNDEFERRED && ends_taskwait(thread->previous),
    };
    if (event->flags & (OMPT_TASK_INITIAL | OMPT_TASK_IMPLICIT))
        return;
    if (event->flags & OMPT_TASK_TARGET)
        show_helpers_starting(model, event);
    omp_sort sort = event->flags & OMPT_TASK_TARGET ? OMP_TARGET : OMP_TASK;
    task.site = omp_site_of(model, is_wait ? OMP_NONE : sort, event->code);
    uint32_t number = omp_add(model, tasks, task);
    omp_put(model, &model->task_numbers, event->id, number);
    if (!parent.run)
        return;
    if (is_wait) {
        omp_begin_wait(model, task.parent, OMP_WAIT_DEPENDENCES, task.site, event->time);
        parent.run->awaited = number;
        return;
    }
    omp_list_add(model, &parent.run->children, number);
    if (task.group)
        omp_list_add(model, &model->sets.items[task.group].first, number);
}

static void complete(cl_omp_model *model, uint32_t number, cl_key done, int64_t time)
{
    omp_task *task = omp_task_at(model, number);
    if (!number || task->done || !done)
        return;
    task->done = done;
    task->done_at = time;
    /* The next barrier waits for the task. Barriers outside any team are too rare to prepare for.
     */
    if (model->regions.items[task->region].site)
        omp_join(model, omp_barrier_key(model, task->region, task->barriers),
                 (omp_moment){CL_NO_TIME, done}, time);
}

/* A detached task completes when its body has ended and its event is fulfilled. */
static void fulfil(cl_omp_model *model, uint32_t number, const cl_omp_event *event)
{
    cl_part *part = model->part;
    const omp_task *task = omp_task_at(model, number);
    cl_key body = task->run ? task->run->key : task->body_end;
    cl_key actor = omp_now(model, event).key;
    cl_key done = cl_part_private_key(part);
    cl_event_sort sort = actor ? CL_EVENT_TRIGGER : CL_EVENT_EXTERNAL;
    cl_part_add_input(part, cl_part_event(part, done, sort, actor, event->time), body);
    complete(model, number, done, event->time);
}

static uint32_t next_task(cl_omp_model *model, const cl_omp_event *event)
{
    uint32_t number = known_task(model, event->other);
    if (number || !event->other)
        return number;
    omp_warn(model, "unknown_task", "a task runs that the log does not create");
    omp_task task = {.created = {CL_NO_TIME}, .site = omp_site_of(model, OMP_TASK, 0)};
    number = omp_add(model, tasks, task);
    omp_put(model, &model->task_numbers, event->other, number);
    return number;
}

void omp_on_task_schedule(cl_omp_model *model, const cl_omp_event *event)
{
    uint32_t prior = known_task(model, event->id);
    const omp_run *run = omp_running(model, event);
    if (event->kind == OMPT_TASKWAIT_COMPLETE) {
        if (run && run->wait == OMP_WAIT_DEPENDENCES)
            omp_end_wait(model, omp_thread_of(model, event)->current, event->time);
        return;
    }
    if (event->kind == OMPT_LATE_FULFILL)
        fulfil(model, prior, event);
    if (event->kind == OMPT_LATE_FULFILL || event->kind == OMPT_EARLY_FULFILL)
        return;

    uint32_t next = next_task(model, event);
    uint32_t below = run ? run->below : omp_thread_of(model, event)->implicit;
    if (event->kind == OMPT_COMPLETE || event->kind == OMPT_CANCEL || event->kind == OMPT_DETACH) {
        bool was_elsewhere = prior != omp_thread_of(model, event)->current;
        omp_end_task(model, prior, event->time);
        if (event->kind != OMPT_DETACH)
            complete(model, prior, omp_task_at(model, prior)->body_end, event->time);
        if (was_elsewhere && (!next || next == prior))
            return;
    }
    /* An untied task that is run again at once may name itself as the next. */
    if (!next || omp_task_at(model, next)->body_end)
        next = below;
    omp_switch_to(model, next, event->thread, event->time);
}
