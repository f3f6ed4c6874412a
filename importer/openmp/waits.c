/* Waits and what ends them: barriers, taskwaits, taskgroups, threads and locks. */
#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "importer/openmp/model.h"

void omp_add_cause(cl_omp_model *model, uint32_t item, omp_moment cause)
{
    cl_edge_kind kind = cause.at == CL_NO_TIME ? CL_EDGE_PRECONDITION : CL_EDGE_TRIGGER;
    cl_part_add_cause(model->part, (cl_cause){cause.at, item, cause.key, kind});
}

/* Adds an input to a join, which the first input creates. `time` is roughly when the input comes.
 */
void omp_join(cl_omp_model *model, cl_key join, omp_moment input, int64_t time)
{
    cl_part *part = model->part;
    cl_key key = input.key;
    if (input.at != CL_NO_TIME) {
        key = cl_part_private_key(part);
        cl_part_event(part, key, CL_EVENT_TRIGGER, input.key, input.at);
    }
    uint32_t event = cl_part_event(part, join, CL_EVENT_JOIN, 0, time);
    part->events.items[event].at = CL_MAX(part->events.items[event].at, time);
    cl_part_add_input(part, event, key);
}

cl_key omp_barrier_key(cl_omp_model *model, uint32_t region, uint32_t count)
{
    uint64_t barrier = (uint64_t)region << 32 | count;
    cl_key key = cl_map_get(&model->barrier_keys, barrier);
    if (!key) {
        key = cl_part_private_key(model->part);
        omp_put(model, &model->barrier_keys, barrier, key);
    }
    return key;
}

uint32_t omp_add_wait(cl_omp_model *model, const omp_run *run, int64_t stop, bool for_device)
{
    assert(run->wait != OMP_NOT_WAITING);
    static const char *const names[] = {
        [OMP_WAIT_BARRIER] = "barrier",
        [OMP_WAIT_CHILDREN] = "taskwait",
        [OMP_WAIT_GROUP] = "taskgroup",
        [OMP_WAIT_DEPENDENCES] = "taskwait depend",
        [OMP_WAIT_TEAM] = "wait for team",
        [OMP_WAIT_LOCK] = "wait for lock",
        [OMP_WAIT_UNDEFERRED] = "wait for undeferred task",
        [OMP_WAIT_THREAD] = "wait for thread",
        [OMP_WAIT_DEVICE] = "wait for device",
        [OMP_WAIT_DEFERRED_DEVICE] = "on device",
    };
    if (stop <= run->wait_start)
        return 0;
    char members[80] = "";
    int size = for_device ? snprintf(members, sizeof members, "\"for_device\":true") : 0;
    if (run->lent && run->wait != OMP_WAIT_TEAM)
        (void)snprintf(members + size, sizeof members - (size_t)size,
                       "%s\"other_tasks_ns\":%" PRId64, size ? "," : "", run->lent);
    cl_style style = {.kind = CL_KIND_BLOCKED,
                      .name = cl_part_plain_name(model->part, names[run->wait]),
                      .attributes =
                          omp_attributes(model, run->wait_site, *members ? members : NULL)};
    return cl_part_add_nested(model->part, cl_part_style(model->part, style), run->wait_start, stop,
                              0, run->key);
}

/* The list of tasks that a wait is for. Of a wait for dependences, it gives only the first set's.
 */
static uint32_t awaited_tasks(const cl_omp_model *model, const omp_task *task)
{
    if (task->run->wait == OMP_WAIT_CHILDREN || task->run->wait == OMP_WAIT_BARRIER)
        return task->run->children;
    if (task->run->wait == OMP_WAIT_GROUP)
        return model->sets.items[task->group].first;
    if (task->run->wait != OMP_WAIT_DEPENDENCES)
        return 0;
    uint32_t needs = omp_task_at(model, task->run->awaited)->needs;
    return model->sets.items[model->links.items[needs].value].first;
}

/* Whether the last of the awaited tasks to complete was a target task, and did so in the wait. */
static bool is_held_by_device(const cl_omp_model *model, const omp_task *waiter)
{
    const omp_task *last = NULL;
    for (uint32_t link = awaited_tasks(model, waiter); link; link = model->links.items[link].next) {
        const omp_task *task = omp_task_at(model, model->links.items[link].value);
        if (task->done && (!last || task->done_at > last->done_at))
            last = task;
    }
    return last && last->flags & OMPT_TASK_TARGET && last->done_at > waiter->run->wait_start;
}

static void add_causes(cl_omp_model *model, uint32_t number, uint32_t item)
{
    omp_task *task = omp_task_at(model, number);
    const omp_run *run = task->run;
    const omp_link *links = model->links.items;
    cl_key key = 0;
    if (run->wait == OMP_WAIT_CHILDREN) {
        for (uint32_t link = run->children; link; link = links[link].next)
            omp_add_cause(model, item,
                          (omp_moment){CL_NO_TIME, omp_task_at(model, links[link].value)->done});
    } else if (run->wait == OMP_WAIT_DEPENDENCES) {
        uint32_t holder = run->awaited;
        for (uint32_t link = omp_task_at(model, holder)->needs; link; link = links[link].next)
            omp_add_cause(
                model, item,
                (omp_moment){CL_NO_TIME, omp_set_done(model, links[link].value, holder).key});
    } else if (run->wait == OMP_WAIT_GROUP) {
        key = omp_set_done(model, task->group, 0).key;
    } else if (run->wait == OMP_WAIT_BARRIER) {
        key = omp_barrier_key(model, task->region, task->barriers++);
    } else if (run->wait == OMP_WAIT_TEAM) {
        key = omp_task_at(model, model->regions.items[run->awaited].primary)->body_end;
    } else if (run->wait >= OMP_WAIT_DEVICE) {
        key = run->last_operation;
    }
    omp_add_cause(model, item, (omp_moment){CL_NO_TIME, key});
    if (run->wait != OMP_WAIT_TEAM)
        omp_add_cause(model, item, run->lent_till);
    /* There was nothing to wait for, which is not the same as an unknown cause. */
    if (item && !model->part->items.items[item].has_causes)
        omp_add_cause(model, item, (omp_moment){run->wait_start, run->key});
}

void omp_end_wait(cl_omp_model *model, uint32_t number, int64_t time)
{
    const omp_task *task = omp_task_at(model, number);
    omp_run *run = task->run;
    if (!run || !run->wait)
        return;
    bool for_device = run->wait == OMP_WAIT_DEVICE || is_held_by_device(model, task);
    uint32_t item = omp_add_wait(model, run, time, for_device);
    if (run->wait != OMP_WAIT_THREAD)
        add_causes(model, number, item);
    if (run->wait == OMP_WAIT_CHILDREN || run->wait == OMP_WAIT_BARRIER)
        run->children = 0;
    run->wait = OMP_NOT_WAITING;
}

void omp_begin_wait(cl_omp_model *model, uint32_t task, omp_wait wait, uint32_t site, int64_t time)
{
    omp_run *run = omp_task_at(model, task)->run;
    if (!run)
        return;
    omp_end_wait(model, task, time);
    run->wait = wait;
    run->wait_site = site;
    run->wait_start = time;
    run->lent = 0;
    run->lent_till = (omp_moment){0};
}

static omp_wait wait_of(const cl_omp_event *event)
{
    if (event->kind == OMPT_SYNC_TASKWAIT)
        return OMP_WAIT_CHILDREN;
    if (event->kind == OMPT_SYNC_TASKGROUP)
        return OMP_WAIT_GROUP;
    return event->kind == OMPT_SYNC_REDUCTION ? OMP_NOT_WAITING : OMP_WAIT_BARRIER;
}

void omp_on_wait_begin(cl_omp_model *model, const cl_omp_event *event)
{
    uint32_t number = omp_thread_of(model, event)->current;
    const omp_task *task = omp_task_at(model, number);
    omp_wait wait = wait_of(event);
    if (!task->run || !wait)
        return;
    /* Code from gcc never ends a `single`. */
    if (wait == OMP_WAIT_BARRIER)
        omp_close_frame(model, task->run, OMP_SINGLE, 0, event->time);
    omp_begin_wait(model, number, wait, omp_site_of(model, OMP_NONE, event->code), event->time);
    if (wait == OMP_WAIT_BARRIER)
        omp_join(model, omp_barrier_key(model, task->region, task->barriers), omp_now(model, event),
                 event->time);
}

void omp_on_wait_end(cl_omp_model *model, const cl_omp_event *event)
{
    const omp_run *run = omp_running(model, event);
    if (run && run->wait == wait_of(event))
        omp_end_wait(model, omp_thread_of(model, event)->current, event->time);
}

/* This wait gets no cause. Even a joined thread may itself have waited for its joiner, as one that
 * polls a flag does, and the log would show that as work. Inside another wait, such as a driver's
 * for its device, it adds nothing. */
void omp_on_thread_wait_begin(cl_omp_model *model, const cl_omp_event *event)
{
    const omp_run *run = omp_running(model, event);
    if (!run || run->wait)
        return;
    model->has_thread_waits = true;
    uint32_t site = omp_site_of(model, OMP_NONE, event->code);
    omp_begin_wait(model, omp_thread_of(model, event)->current, OMP_WAIT_THREAD, site, event->time);
}

void omp_on_thread_wait_end(cl_omp_model *model, const cl_omp_event *event)
{
    const omp_run *run = omp_running(model, event);
    if (run && run->wait == OMP_WAIT_THREAD)
        omp_end_wait(model, omp_thread_of(model, event)->current, event->time);
}

void omp_on_sync_begin(cl_omp_model *model, const cl_omp_event *event)
{
    omp_task *task = omp_task_at(model, omp_thread_of(model, event)->current);
    if (task->run && event->kind == OMPT_SYNC_TASKGROUP)
        task->group = omp_add(model, sets, (omp_set){.outer = task->group});
}

void omp_on_sync_end(cl_omp_model *model, const cl_omp_event *event)
{
    omp_task *task = omp_task_at(model, omp_thread_of(model, event)->current);
    if (task->run && event->kind == OMPT_SYNC_TASKGROUP)
        task->group = model->sets.items[task->group].outer;
}

static omp_sort sort_of_mutex(const cl_omp_event *event)
{
    if (event->kind == OMPT_MUTEX_CRITICAL)
        return OMP_CRITICAL;
    return event->kind == OMPT_MUTEX_ORDERED ? OMP_ORDERED : OMP_LOCK;
}

void omp_on_mutex_acquired(cl_omp_model *model, const cl_omp_event *event)
{
    omp_run *run = omp_running(model, event);
    uint32_t number = cl_map_get(&model->lock_numbers, event->id);
    if (!number) {
        number = omp_add(model, locks, (omp_lock){0});
        omp_put(model, &model->lock_numbers, event->id, number);
    }
    if (!run || !number)
        return;
    omp_lock *lock = &model->locks.items[number];
    const omp_thread *thread = omp_thread_of(model, event);
    uint32_t site = omp_site_of(model, sort_of_mutex(event), event->code);

    /* The last holder may report its release only after this. */
    const omp_run *holder = omp_task_at(model, lock->holder)->run;
    omp_moment released = holder ? (omp_moment){event->time, holder->key} : lock->released;
    const cl_omp_event *asked = thread->previous;
    if (released.key && lock->thread != event->thread && !run->wait && asked &&
        asked->type == CL_OMP_MUTEX_ACQUIRE) {
        omp_run waiting = {run->key, .wait = OMP_WAIT_LOCK, .wait_site = site,
                           .wait_start = asked->time};
        omp_add_cause(model, omp_add_wait(model, &waiting, event->time, false), released);
    }
    *lock = (omp_lock){.holder = thread->current, .thread = event->thread};
    uint32_t style = omp_site_style(model, site, CL_KIND_CONSTRUCT, 0, NULL);
    omp_open_frame(model, run, (omp_frame){event->time, event->id, style, OMP_LOCK});
}

void omp_on_mutex_released(cl_omp_model *model, const cl_omp_event *event)
{
    omp_run *run = omp_running(model, event);
    omp_lock *lock = &model->locks.items[cl_map_get(&model->lock_numbers, event->id)];
    if (!run)
        return;
    omp_close_frame(model, run, OMP_LOCK, event->id, event->time);
    if (lock->holder == omp_thread_of(model, event)->current)
        *lock = (omp_lock){0, event->thread, omp_now(model, event)};
}
