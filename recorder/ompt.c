/* The OpenMP tool: each callback becomes a record, and all interpreting is left to the importer. */
#include "recorder/modules.h"
#include "recorder/outlined.h"
#include "recorder/runtime.h"

static _Thread_local rec_outlined *next_body __attribute__((tls_model("initial-exec")));

void critline_note_outlined(rec_outlined *body)
{
    next_body = body;
}

#ifdef OMP_TOOLS_H
#include OMP_TOOLS_H

/* The callbacks' parameters are fixed, and most are of no use here. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* The words are in the order of CL_REC_CODE, CL_REC_ID and so on. */
#define WRITE(type, kind, flags, ...)                       \
    rec_write(type, kind, flags, (uint64_t[]){__VA_ARGS__}, \
              sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static uint64_t code_of(const void *address)
{
    (void)rec_module_of((uintptr_t)address);
    return (uintptr_t)address;
}

/* The importer looks just before a return address, so a body is given as one past its start. */
static uint64_t code_of_construct(const void *return_address)
{
    const char *body = (const char *)next_body;
    next_body = NULL;
    return code_of(body ? body + 1 : return_address);
}

/* The loop of a `parallel for` is reported with the call that started its region. */
static _Thread_local struct {
    const void *call;
    uint64_t place;
} last_region __attribute__((tls_model("initial-exec")));

static uint64_t id_of(const ompt_data_t *data)
{
    return data ? data->value : 0;
}

static uint64_t give_id(ompt_data_t *data)
{
    return data ? data->value = rec_new_id() : 0;
}

static uint64_t devices(int destination, int source)
{
    return (uint64_t)(uint32_t)source << 32 | (uint32_t)destination;
}

/* An endpoint may be both. */
static bool begins(ompt_scope_endpoint_t endpoint)
{
    return endpoint != ompt_scope_end;
}

static void end_if_due(ompt_scope_endpoint_t endpoint, cl_rec_type type, unsigned kind)
{
    if (endpoint != ompt_scope_begin)
        rec_write(type, kind, 0, NULL, 0);
}

static void on_thread_begin(ompt_thread_t kind, ompt_data_t *thread)
{
    rec_write(CL_REC_THREAD_BEGIN, kind, 0, NULL, 0);
}

static void on_thread_end(ompt_data_t *thread)
{
    rec_write(CL_REC_THREAD_END, 0, 0, NULL, 0);
}

static void on_parallel_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *region,
                              unsigned requested, int flags, const void *code)
{
    uint64_t id = give_id(region);
    last_region.call = code;
    last_region.place = code_of_construct(code);
    WRITE(CL_REC_PARALLEL_BEGIN, 0, flags, last_region.place, id);
}

static void on_parallel_end(ompt_data_t *region, ompt_data_t *task, int flags, const void *code)
{
    WRITE(CL_REC_PARALLEL_END, 0, flags, 0, id_of(region));
}

static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *region, ompt_data_t *task,
                             unsigned team_size, unsigned index, int flags)
{
    if (begins(endpoint)) {
        uint64_t id = give_id(task);
        WRITE(CL_REC_IMPLICIT_BEGIN, 0, flags, 0, id, id_of(region), index);
    }
    end_if_due(endpoint, CL_REC_IMPLICIT_END, 0);
}

static void on_work(ompt_work_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *region,
                    ompt_data_t *task, uint64_t count, const void *code)
{
    if (begins(endpoint))
        WRITE(CL_REC_WORK_BEGIN, kind, 0,
              code == last_region.call ? last_region.place : code_of(code));
    end_if_due(endpoint, CL_REC_WORK_END, kind);
}

static void on_masked(ompt_scope_endpoint_t endpoint, ompt_data_t *region, ompt_data_t *task,
                      const void *code)
{
    if (begins(endpoint))
        WRITE(CL_REC_MASKED_BEGIN, 0, 0, code_of(code));
    end_if_due(endpoint, CL_REC_MASKED_END, 0);
}

static void on_sync_region(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
                           ompt_data_t *region, ompt_data_t *task, const void *code)
{
    if (kind != ompt_sync_region_taskgroup)
        return; /* the others last as long as their waits */
    if (begins(endpoint))
        WRITE(CL_REC_SYNC_BEGIN, kind, 0, code_of(code));
    end_if_due(endpoint, CL_REC_SYNC_END, kind);
}

static void on_sync_region_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
                                ompt_data_t *region, ompt_data_t *task, const void *code)
{
    if (begins(endpoint))
        WRITE(CL_REC_WAIT_BEGIN, kind, 0, code_of(code));
    end_if_due(endpoint, CL_REC_WAIT_END, kind);
}

static void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task,
                           int flags, int has_dependences, const void *code)
{
    uint64_t id = give_id(task);
    uint64_t place = flags & ompt_task_explicit ? code_of_construct(code) : code_of(code);
    WRITE(CL_REC_TASK_CREATE, 0, flags, place, id);
}

static void on_dependences(ompt_data_t *task, const ompt_dependence_t *list, int count)
{
    for (int i = 0; i < count; i++)
        WRITE(CL_REC_DEPENDENCE, list[i].dependence_type, 0, 0, id_of(task),
              list[i].variable.value);
}

static void on_task_dependence(ompt_data_t *source, ompt_data_t *sink)
{
    WRITE(CL_REC_TASK_DEPENDENCE, 0, 0, 0, id_of(sink), id_of(source));
}

static void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next)
{
    WRITE(CL_REC_TASK_SCHEDULE, status, 0, 0, id_of(prior), id_of(next));
    /* libomp uses one slot for all of a thread's waits on dependences, and aborts unless it finds
     * the slot empty. */
    if (status == ompt_taskwait_complete && prior)
        prior->value = 0;
}

static void on_mutex_acquire(ompt_mutex_t kind, unsigned hint, unsigned implementation,
                             ompt_wait_id_t lock, const void *code)
{
    WRITE(CL_REC_MUTEX_ACQUIRE, kind, 0, code_of(code), lock);
}

static void on_mutex_acquired(ompt_mutex_t kind, ompt_wait_id_t lock, const void *code)
{
    WRITE(CL_REC_MUTEX_ACQUIRED, kind, 0, code_of(code), lock);
}

static void on_mutex_released(ompt_mutex_t kind, ompt_wait_id_t lock, const void *code)
{
    WRITE(CL_REC_MUTEX_RELEASED, kind, 0, 0, lock);
}

static void on_target_emi(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
                          ompt_data_t *task, ompt_data_t *target_task, ompt_data_t *target,
                          const void *code)
{
    if (begins(endpoint))
        WRITE(CL_REC_TARGET_BEGIN, kind, 0, code_of(code), id_of(task), id_of(target_task), 0,
              devices(device, 0));
    end_if_due(endpoint, CL_REC_TARGET_END, kind);
}

static void on_target_data_op_emi(ompt_scope_endpoint_t endpoint, ompt_data_t *target_task,
                                  ompt_data_t *target, ompt_id_t *operation,
                                  ompt_target_data_op_t kind, void *source, int source_device,
                                  void *destination, int device, size_t bytes, const void *code)
{
    if (begins(endpoint))
        WRITE(CL_REC_DATA_BEGIN, kind, 0, code_of(code), 0, 0, bytes,
              devices(device, source_device));
    end_if_due(endpoint, CL_REC_DATA_END, kind);
}

static void on_target_submit_emi(ompt_scope_endpoint_t endpoint, ompt_data_t *target,
                                 ompt_id_t *operation, unsigned teams)
{
    if (begins(endpoint))
        rec_write(CL_REC_SUBMIT_BEGIN, 0, 0, NULL, 0);
    end_if_due(endpoint, CL_REC_SUBMIT_END, 0);
}

#define SUBSCRIBE(name) subscribe(ompt_callback_##name, (ompt_callback_t)on_##name)

static int initialize(ompt_function_lookup_t lookup, int host_device, ompt_data_t *tool)
{
    ompt_set_callback_t subscribe = (ompt_set_callback_t)lookup("ompt_set_callback");
    if (!subscribe)
        return 0;
    SUBSCRIBE(thread_begin);
    SUBSCRIBE(thread_end);
    SUBSCRIBE(parallel_begin);
    SUBSCRIBE(parallel_end);
    SUBSCRIBE(implicit_task);
    SUBSCRIBE(work);
    SUBSCRIBE(masked);
    SUBSCRIBE(sync_region);
    SUBSCRIBE(sync_region_wait);
    SUBSCRIBE(task_create);
    SUBSCRIBE(dependences);
    SUBSCRIBE(task_dependence);
    SUBSCRIBE(task_schedule);
    SUBSCRIBE(mutex_acquire);
    SUBSCRIBE(mutex_acquired);
    SUBSCRIBE(mutex_released);
    SUBSCRIBE(target_data_op_emi);
    SUBSCRIBE(target_submit_emi);
    rec_devices_refused = SUBSCRIBE(target_emi) <= ompt_set_never;
    rec_tool_started = true;
    return 1;
}

static void finalize(ompt_data_t *tool)
{
}

REC_EXPORT ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    static ompt_start_tool_result_t tool = {.initialize = initialize, .finalize = finalize};
    return rec_folder() ? &tool : NULL;
}
#endif
