/* A task's time on threads: its intervals, and what is open inside them. */
#include <assert.h>
#include <stdlib.h>

#include "importer/openmp/model.h"

/* An end searches this many frames for its begin, and a task that changes thread keeps this many.
 */
enum { MOST_FRAMES = 128 };

void omp_open_frame(cl_omp_model *model, omp_run *run, omp_frame frame)
{
    model->part->failed |= cl_vec_push(&run->frames, frame) != 0;
}

/* Ends the intervals of the frames from `first` on, and starts their next ones at `restart`. */
static void cut_frames(cl_omp_model *model, omp_run *run, size_t first, int64_t time,
                       int64_t restart)
{
    for (size_t i = run->frames.count; i > first; i--) {
        omp_frame *frame = &run->frames.items[i - 1];
        if (frame->start < time)
            cl_part_add_nested(model->part, frame->style, frame->start, time, 0, run->key);
        frame->start = restart;
    }
}

/* Frames that are still open inside the closed one go on in new intervals. The exception is a
 * function that an outer one has returned past, as with longjmp: that is over. */
bool omp_close_frame(cl_omp_model *model, omp_run *run, omp_sort sort, uint64_t id, int64_t time)
{
    omp_frame *frames = run->frames.items;
    size_t count = run->frames.count;
    for (size_t end = count; end && count - end < MOST_FRAMES; end--) {
        size_t kept = end - 1;
        if (frames[kept].sort != sort || frames[kept].id != id)
            continue;
        cut_frames(model, run, kept, time, time);
        for (size_t i = end; i < count; i++) {
            if (sort != OMP_FUNCTION || frames[i].sort != OMP_FUNCTION)
                frames[kept++] = frames[i];
        }
        run->frames.count = kept;
        return true;
    }
    return false;
}

static void end_interval(cl_omp_model *model, uint32_t number, int64_t time, int64_t restart)
{
    assert(omp_task_at(model, number)->run);
    const omp_task *task = omp_task_at(model, number);
    omp_run *run = task->run;
    cut_frames(model, run, 0, time, restart);
    cl_kind kind = task->flags & OMPT_TASK_TARGET ? CL_KIND_TARGET_TASK : CL_KIND_TASK;
    uint32_t style = omp_site_style(model, task->site, task->is_kernel ? CL_KIND_KERNEL : kind,
                                    run->track, task->is_adopted ? "\"adopted\":true" : NULL);
    uint32_t item =
        cl_part_add(model->part, style, run->start, CL_MAX(time, run->start), 0, &run->launch);
    cl_part_define(model->part, run->key, item);
}

/* Returns one key for everything that a task depends on, and moves `ready` on to when that was
 * done. */
static cl_key join_needs(cl_omp_model *model, uint32_t task, int64_t *ready)
{
    cl_key all = 0;
    bool is_join = false;
    for (uint32_t link = omp_task_at(model, task)->needs; link;
         link = model->links.items[link].next) {
        omp_moment done = omp_set_done(model, model->links.items[link].value, task);
        if (!done.key)
            continue;
        *ready = CL_MAX(*ready, done.at);
        if (all && !is_join) {
            cl_key first = all;
            all = cl_part_private_key(model->part);
            omp_join(model, all, (omp_moment){CL_NO_TIME, first}, *ready);
            is_join = true;
        }
        if (is_join)
            omp_join(model, all, (omp_moment){CL_NO_TIME, done.key}, *ready);
        else
            all = done.key;
    }
    return all;
}

void omp_start_task(cl_omp_model *model, uint32_t number, uint32_t thread, int64_t time)
{
    omp_task *task = omp_task_at(model, number);
    if (!number || task->is_hidden)
        return;
    omp_run *run = task->run = malloc(sizeof *run);
    if (!run) {
        model->part->failed = true;
        return;
    }
    *run = (omp_run){.key = cl_part_private_key(model->part),
                     .thread = thread,
                     .track = model->threads.items[thread].track,
                     .start = time,
                     .launch = {task->created.at, task->created.at, task->created.key},
                     .suspended_at = CL_NO_TIME};
    omp_take_turn(model, number);
    run->launch.precondition = join_needs(model, number, &run->launch.ready);
}

void omp_end_task(cl_omp_model *model, uint32_t number, int64_t time)
{
    omp_task *task = omp_task_at(model, number);
    omp_run *run = task->run;
    if (!run)
        return;
    if (!run->wait && run->suspended_at != CL_NO_TIME)
        time = run->suspended_at;
    omp_end_wait(model, number, time);
    end_interval(model, number, time, time);
    task->body_end = run->key;
    task->done_at = time;
    task->run = NULL;
    cl_vec_free(&run->frames);
    free(run);
}

static void move_task(cl_omp_model *model, uint32_t number, uint32_t thread, int64_t time)
{
    omp_run *run = omp_task_at(model, number)->run;
    int64_t left_at = run->suspended_at == CL_NO_TIME ? time : run->suspended_at;
    if (model->threads.items[run->thread].current == number)
        model->threads.items[run->thread].current = 0;
    omp_end_wait(model, number, left_at);
    end_interval(model, number, left_at, time);
    run->frames.count = CL_MIN(run->frames.count, (size_t)MOST_FRAMES);
    run->launch = (cl_launch){CL_NO_TIME, left_at, 0, run->key};
    run->key = cl_part_private_key(model->part);
    run->thread = thread;
    run->track = model->threads.items[thread].track;
    run->start = time;
}

/* Accounts for the time in which the thread ran other tasks, of which `other` was the last. */
static void resume_task(cl_omp_model *model, omp_run *run, const omp_task *other, int64_t time)
{
    omp_moment freed = {CL_NO_TIME, other->body_end};
    if (other->run)
        freed = (omp_moment){time, other->run->key};
    if (run->wait) {
        run->lent += time - run->suspended_at;
        run->lent_till = freed;
    } else if (other->flags & OMPT_TASK_UNDEFERRED && !(other->flags & OMPT_TASK_TARGET)) {
        omp_run waiting = {run->key, .wait = OMP_WAIT_UNDEFERRED, .wait_start = run->suspended_at};
        omp_add_cause(model, omp_add_wait(model, &waiting, time, false), freed);
    } else if (run->suspended_at < time) {
        uint32_t name = cl_part_plain_name(model->part, "suspended");
        uint32_t style =
            cl_part_style(model->part, (cl_style){.kind = CL_KIND_READY, .name = name});
        cl_part_add_nested(model->part, style, run->suspended_at, time, 0, run->key);
    }
}

void omp_switch_to(cl_omp_model *model, uint32_t number, uint32_t thread, int64_t time)
{
    assert(number < model->tasks.count && thread < model->threads.count);
    uint32_t prior = model->threads.items[thread].current;
    if (prior == number)
        return;
    const omp_task *other = omp_task_at(model, prior);
    if (other->run)
        other->run->suspended_at = time;
    omp_task *task = omp_task_at(model, number);
    if (!task->run && !task->body_end)
        omp_start_task(model, number, thread, time);
    else if (task->run && task->run->thread != thread)
        move_task(model, number, thread, time);
    else if (task->run && task->run->suspended_at != CL_NO_TIME)
        resume_task(model, task->run, other, time);
    if (task->run) {
        task->run->suspended_at = CL_NO_TIME;
        if (task->run->start == time)
            task->run->below = prior;
    }
    model->threads.items[thread].current = number;
}
