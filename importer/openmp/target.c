/* Target regions: their tasks, the host's waits, and the work on the devices.
 * A region's operations form a chain on the device's track, and its wait ends with the last. */
#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "importer/openmp/model.h"

static bool is_first_act(const cl_omp_event *previous)
{
    return previous && previous->type == CL_OMP_TASK_SCHEDULE && previous->kind == OMPT_SWITCH;
}

/* Finds the region's task: the runtime's target task, the plain task that it makes for `depend`, or
 * else a made-up one. `given` is the task in the event's target_task_data, if any. */
static void begin_region(cl_omp_model *model, const cl_omp_event *event, omp_sort sort,
                         const omp_task *given)
{
    assert(omp_running(model, event));
    const omp_thread *thread = omp_thread_of(model, event);
    omp_task *task = omp_task_at(model, thread->current);
    omp_run *run = task->run;
    if (task->may_be_target && event->type == CL_OMP_TARGET_BEGIN &&
        is_first_act(thread->previous) && !(task->flags & OMPT_TASK_TARGET)) {
        task->flags |= OMPT_TASK_TARGET;
        task->is_adopted = true;
    }
    bool deferred = false;
    if (task->flags & OMPT_TASK_TARGET) {
        run->target_site = task->site = omp_site_of(model, sort, task->code);
        deferred = !(task->flags & OMPT_TASK_UNDEFERRED);
    } else {
        bool is_given = given && given->flags & OMPT_TASK_TARGET;
        run->target_site = omp_site_of(model, sort, event->code);
        uint32_t style = omp_site_style(model, run->target_site, CL_KIND_TARGET_TASK, 0,
                                        is_given ? NULL : "\"synthetic\":true");
        omp_open_frame(model, run, (omp_frame){event->time, 0, style, OMP_TARGET});
    }
    omp_begin_wait(model, thread->current, deferred ? OMP_WAIT_DEFERRED_DEVICE : OMP_WAIT_DEVICE,
                   run->target_site, event->time);
    run->device = event->device;
    run->last_operation = 0;
    run->lone_operation = event->type != CL_OMP_TARGET_BEGIN;
}

void omp_on_target_end(cl_omp_model *model, const cl_omp_event *event)
{
    omp_run *run = omp_running(model, event);
    if (!run || !run->target_site)
        return;
    omp_end_wait(model, omp_thread_of(model, event)->current, event->time);
    omp_close_frame(model, run, OMP_TARGET, 0, event->time);
    run->target_site = 0;
    run->open_operation = NULL;
}

void omp_on_target_begin(cl_omp_model *model, const cl_omp_event *event)
{
    static const omp_sort sorts[OMPT_TARGET_NOWAIT] = {
        [OMPT_TARGET_ENTER_DATA] = OMP_ENTER_DATA,
        [OMPT_TARGET_EXIT_DATA] = OMP_EXIT_DATA,
        [OMPT_TARGET_UPDATE] = OMP_UPDATE,
    };
    if (!omp_running(model, event))
        return;
    omp_on_target_end(model, event);
    omp_sort sort = sorts[event->kind % OMPT_TARGET_NOWAIT];
    uint32_t given = event->other ? cl_map_get(&model->task_numbers, event->other) : 0;
    begin_region(model, event, sort ? sort : OMP_TARGET, omp_task_at(model, given));
}

typedef struct {
    omp_sort alone; /* the routine that does it outside any region */
    cl_kind kind;
    const char *name;
    bool on_source;
} data_operation;

static data_operation operation_of(const cl_omp_event *event)
{
    static const data_operation operations[OMPT_DATA_ASYNC] = {
        [OMPT_DATA_ALLOC] = {OMP_ALLOC, CL_KIND_RUNTIME_CALL, "allocate on device", false},
        [OMPT_DATA_TO_DEVICE] = {OMP_MEMCPY, CL_KIND_COPY, "copy to device", false},
        [OMPT_DATA_FROM_DEVICE] = {OMP_MEMCPY, CL_KIND_COPY, "copy from device", true},
        [OMPT_DATA_DELETE] = {OMP_FREE, CL_KIND_RUNTIME_CALL, "free on device", true},
        [OMPT_DATA_ASSOCIATE] = {OMP_ASSOCIATE, CL_KIND_RUNTIME_CALL, "associate", false},
        [OMPT_DATA_DISASSOCIATE] = {OMP_DISASSOCIATE, CL_KIND_RUNTIME_CALL, "disassociate", false},
    };
    data_operation known = operations[event->kind % OMPT_DATA_ASYNC];
    return known.name ? known
                      : (data_operation){OMP_TARGET, CL_KIND_RUNTIME_CALL, "data operation", false};
}

void omp_on_data_begin(cl_omp_model *model, const cl_omp_event *event)
{
    omp_run *run = omp_running(model, event);
    if (!run)
        return;
    if (!run->target_site)
        begin_region(model, event, operation_of(event).alone, NULL);
    run->open_operation = event;
}

/* The log does not say when the host asked for each operation, so take the start of the region. */
static cl_launch launch_of(const omp_run *host)
{
    return (cl_launch){host->wait_start, CL_NO_TIME, host->key, host->last_operation};
}

void omp_on_data_end(cl_omp_model *model, const cl_omp_event *event)
{
    omp_run *run = omp_running(model, event);
    const cl_omp_event *begun = run ? run->open_operation : NULL;
    if (!begun)
        return;
    cl_part *part = model->part;
    data_operation operation = operation_of(begun);
    char size[40];
    (void)snprintf(size, sizeof size, "\"size\":%" PRIu64, CL_MIN(begun->amount, CL_MAX_TIME));
    cl_style style = {
        .kind = operation.kind,
        .track =
            omp_device_track(model, operation.on_source ? begun->source_device : begun->device),
        .name = cl_part_plain_name(part, operation.name),
        .attributes = omp_attributes(model, run->target_site,
                                     begun->amount || operation.kind == CL_KIND_COPY ? size : NULL),
    };
    cl_launch launch = launch_of(run);
    run->last_operation = cl_part_private_key(part);
    cl_part_define(
        part, run->last_operation,
        cl_part_add(part, cl_part_style(part, style), begun->time, event->time, 0, &launch));
    run->open_operation = NULL;
    if (run->lone_operation)
        omp_on_target_end(model, event);
}

/* A kernel is a task on the device's track. Where the device is the host's own processor, it begins
 * teams of host threads and waits for them, as any task may. */
void omp_on_submit_begin(cl_omp_model *model, const cl_omp_event *event)
{
    omp_thread *thread = omp_thread_of(model, event);
    const omp_run *host = omp_running(model, event);
    if (!host || !host->target_site)
        return;
    uint32_t number =
        omp_add(model, tasks, (omp_task){.site = host->target_site, .is_kernel = true});
    omp_start_task(model, number, event->thread, event->time);
    omp_run *kernel = omp_task_at(model, number)->run;
    if (!kernel)
        return;
    kernel->track = omp_device_track(model, host->device);
    kernel->launch = launch_of(host);
    kernel->below = thread->current;
    thread->current = number;
}

void omp_on_submit_end(cl_omp_model *model, const cl_omp_event *event)
{
    omp_thread *thread = omp_thread_of(model, event);
    uint32_t number = thread->current;
    const omp_task *kernel = omp_task_at(model, number);
    if (!kernel->is_kernel || !kernel->run)
        return;
    thread->current = kernel->run->below;
    omp_run *host = omp_running(model, event);
    if (host) {
        host->last_operation = kernel->run->key;
        host->lent += kernel->run->teams_time;
    }
    omp_end_task(model, number, event->time);
}
