/* Goes through the kept events of all threads in order of time, and closes what they leave open. */
#include <inttypes.h>

#include "importer/openmp/model.h"

/* A recording's logs are mostly deleted once they are read, so the process is named instead. */
void omp_warn(cl_omp_model *model, const char *code, const char *message)
{
    const cl_omp_process *process = model->process;
    cl_warnings *warnings = &model->part->warnings;
    if (cl_warn_again(warnings, code))
        return;
    if (process->program && *process->program)
        cl_warn(warnings, code, 1, "%s (node %" PRId64 "): %s", process->program, model->part->node,
                message);
    else
        cl_warn(warnings, code, 1, "%s: %s", model->part->source, message);
}

static void on_thread_end(cl_omp_model *model, const cl_omp_event *event)
{
    omp_thread_of(model, event)->has_ended = true;
}

static void on_exit_call(cl_omp_model *model, const cl_omp_event *event)
{
    model->exiting_thread = event->thread;
}

static void on_mark_begin(cl_omp_model *model, const cl_omp_event *event)
{
    omp_run *run = omp_running(model, event);
    omp_sort sort = event->type == CL_OMP_RANGE_PUSH ? OMP_RANGE : OMP_FUNCTION;
    uint64_t id = sort == OMP_RANGE ? event->id : event->code;
    if (!run)
        return;
    uint32_t style = omp_marked_style(model, omp_thread_of(model, event), sort, id);
    omp_open_frame(model, run, (omp_frame){event->time, sort == OMP_RANGE ? 0 : id, style, sort});
}

static void on_range_pop(cl_omp_model *model, const cl_omp_event *event)
{
    omp_run *run = omp_running(model, event);
    if (!run || !omp_close_frame(model, run, OMP_RANGE, 0, event->time))
        omp_warn(model, "unmatched_pop", "a range is popped in a task that has none open");
}

/* A forked child, or the next part of an untied task, leaves functions that it did not enter. */
static void on_function_exit(cl_omp_model *model, const cl_omp_event *event)
{
    omp_run *run = omp_running(model, event);
    if (run)
        omp_close_frame(model, run, OMP_FUNCTION, event->code, event->time);
}

static omp_handler *const handlers[CL_OMP_TYPE_COUNT] = {
    [CL_OMP_THREAD_WAIT_BEGIN] = omp_on_thread_wait_begin,
    [CL_OMP_THREAD_WAIT_END] = omp_on_thread_wait_end,
    [CL_OMP_EXIT] = on_exit_call,
    [CL_OMP_THREAD_END] = on_thread_end,
    [CL_OMP_PARALLEL_BEGIN] = omp_on_parallel_begin,
    [CL_OMP_PARALLEL_END] = omp_on_parallel_end,
    [CL_OMP_IMPLICIT_BEGIN] = omp_on_implicit_begin,
    [CL_OMP_IMPLICIT_END] = omp_on_implicit_end,
    [CL_OMP_WORK_BEGIN] = omp_on_work_begin,
    [CL_OMP_WORK_END] = omp_on_work_end,
    [CL_OMP_MASKED_BEGIN] = omp_on_work_begin,
    [CL_OMP_MASKED_END] = omp_on_work_end,
    [CL_OMP_SYNC_BEGIN] = omp_on_sync_begin,
    [CL_OMP_SYNC_END] = omp_on_sync_end,
    [CL_OMP_WAIT_BEGIN] = omp_on_wait_begin,
    [CL_OMP_WAIT_END] = omp_on_wait_end,
    [CL_OMP_TASK_CREATE] = omp_on_task_create,
    [CL_OMP_DEPENDENCE] = omp_on_dependence,
    [CL_OMP_TASK_DEPENDENCE] = omp_on_task_dependence,
    [CL_OMP_TASK_SCHEDULE] = omp_on_task_schedule,
    [CL_OMP_MUTEX_ACQUIRED] = omp_on_mutex_acquired,
    [CL_OMP_MUTEX_RELEASED] = omp_on_mutex_released,
    [CL_OMP_TARGET_BEGIN] = omp_on_target_begin,
    [CL_OMP_TARGET_END] = omp_on_target_end,
    [CL_OMP_DATA_BEGIN] = omp_on_data_begin,
    [CL_OMP_DATA_END] = omp_on_data_end,
    [CL_OMP_SUBMIT_BEGIN] = omp_on_submit_begin,
    [CL_OMP_SUBMIT_END] = omp_on_submit_end,
    [CL_OMP_RANGE_PUSH] = on_mark_begin,
    [CL_OMP_RANGE_POP] = on_range_pop,
    [CL_OMP_FUNCTION_ENTER] = on_mark_begin,
    [CL_OMP_FUNCTION_EXIT] = on_function_exit,
};

static void find_main_thread(cl_omp_model *model)
{
    const omp_thread *threads = model->threads.items;
    for (uint32_t number = 1; number < model->threads.count; number++) {
        if (threads[number].first != CL_NO_TIME && !threads[number].is_worker &&
            (!model->main_thread || threads[number].first < threads[model->main_thread].first))
            model->main_thread = number;
    }
}

/* Every thread that the program itself started is a task, which holds its ranges. The runtime's
 * helpers look like one more such thread, with a team whose `masked` never ends. */
static void start_roots(cl_omp_model *model)
{
    for (uint32_t number = 1; number < model->threads.count && !model->part->failed; number++) {
        omp_thread *thread = &model->threads.items[number];
        bool is_main = number == model->main_thread;
        thread->is_helper &=
            !is_main && !thread->ends_masked && (thread->ends_parallel || model->has_target_task);
        if (thread->is_helper)
            model->helpers_start = thread->first;
        if (thread->is_helper || thread->is_worker || thread->first == CL_NO_TIME)
            continue;
        uint32_t alone = omp_add(model, regions, (omp_region){0});
        omp_task root = {.created = {.at = CL_NO_TIME},
                         .site = omp_site_of(model, is_main ? OMP_MAIN : OMP_THREAD, 0),
                         .flags = OMPT_TASK_INITIAL,
                         .region = alone};
        thread->root = thread->implicit = thread->current = omp_add(model, tasks, root);
        omp_start_task(model, thread->root, number, thread->first);
    }
}

/* A thread whose last word was to ask for a lock never got it. */
static void leave_waiting_for_lock(cl_omp_model *model, const omp_thread *thread)
{
    const cl_omp_event *last = thread->previous;
    if (last && last->type == CL_OMP_MUTEX_ACQUIRE && last->time == thread->last &&
        last->kind != OMPT_MUTEX_TEST_LOCK && last->kind != OMPT_MUTEX_TEST_NEST_LOCK)
        omp_begin_wait(model, thread->current, OMP_WAIT_LOCK,
                       omp_site_of(model, OMP_LOCK, last->code), last->time);
}

/* Whether a thread was alive when another ended the process. If the log does not say which one
 * did, the main thread is taken to, and only what is left open shows that a thread was alive. */
static bool is_unfinished(const cl_omp_model *model, uint32_t number, bool is_cut)
{
    const omp_thread *threads = model->threads.items;
    uint32_t exiting = model->exiting_thread;
    uint32_t ending = threads[exiting].root ? exiting : model->main_thread;
    return number != ending && !threads[number].has_ended &&
           (exiting || (is_cut && model->process->end && !model->process->was_killed));
}

/* Later tasks first, so that a task ends before the one that waits for it. */
static void close_open_tasks(cl_omp_model *model)
{
    for (size_t i = 1; i < model->threads.count; i++)
        leave_waiting_for_lock(model, &model->threads.items[i]);
    for (uint32_t number = (uint32_t)model->tasks.count - 1; number; number--) {
        omp_run *run = omp_task_at(model, number)->run;
        if (!run)
            continue;
        const omp_thread *thread = &model->threads.items[run->thread];
        /* A pool's idle threads are often left waiting, and nothing of theirs is lost. */
        bool is_held_up = run->wait && run->wait != OMP_WAIT_THREAD;
        bool is_cut = thread->root != number || run->frames.count || is_held_up;
        /* Of a rank that was cut short, a warning about its job says more. */
        if (is_cut && model->part->sides.life.ending <= CL_EXITED_EARLY)
            omp_warn(
                model, "left_open",
                "the log ends inside tasks or ranges, as after a crash or a call of exit; they "
                "are closed at its end");
        if (thread->root == number && is_unfinished(model, run->thread, is_cut))
            omp_task_at(model, number)->site = omp_site_of(model, OMP_UNFINISHED, 0);
        bool lasts = !thread->has_ended && (is_cut || run->thread == model->main_thread);
        if (run->wait && run->wait != OMP_WAIT_TEAM && run->wait < OMP_WAIT_DEVICE) {
            omp_add_wait(model, run, lasts ? model->end : thread->last, false);
            run->wait = OMP_NOT_WAITING;
        }
        omp_end_task(model, number, lasts ? model->end : thread->last);
    }
}

void omp_replay(cl_omp_model *model)
{
    find_main_thread(model);
    start_roots(model);
    cl_pairs order = {0};
    model->part->failed |= cl_vec_resize(&order, model->events.count) != 0;
    for (size_t i = 0; i < order.count; i++)
        order.items[i] = (cl_pair){model->events.items[i].time, (int64_t)i};
    model->part->failed |= cl_sort_pairs(order.items, order.count) != 0;
    for (size_t i = 0; i < order.count && !model->part->failed; i++) {
        const cl_omp_event *event = &model->events.items[order.items[i].value];
        if (handlers[event->type])
            handlers[event->type](model, event);
        if (event->type < CL_OMP_RANGE_PUSH)
            omp_thread_of(model, event)->previous = event;
    }
    cl_vec_free(&order);
    if (!model->part->failed)
        close_open_tasks(model);
}
