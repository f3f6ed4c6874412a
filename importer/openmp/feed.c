/* Takes events in. A range or function with no OpenMP event inside it becomes an interval at once;
 * everything else is kept for the replay. */
#include <stdlib.h>

#include "importer/openmp/model.h"

enum { MOST_THREADS = 1 << 16 };

/* This leaves room to add the nanoseconds that separate events of equal time. */
#define LATEST (CL_MAX_TIME / 2)

cl_omp_model *cl_omp_begin(cl_part *part, const cl_omp_process *process)
{
    cl_omp_model *model = calloc(1, sizeof *model);
    if (!model) {
        part->failed = true;
        return NULL;
    }
    *model = (cl_omp_model){.part = part, .process = process, .helpers_start = CL_NO_TIME};
    model->end = -LATEST;
    part->failed |= cl_vec_resize(&model->threads, 1) || cl_vec_resize(&model->tasks, 1) ||
                    cl_vec_resize(&model->regions, 1) || cl_vec_resize(&model->sets, 1) ||
                    cl_vec_resize(&model->links, 1) || cl_vec_resize(&model->addresses, 1) ||
                    cl_vec_resize(&model->locks, 1) || cl_vec_resize(&model->sites, 1);
    if (!part->failed)
        return model;
    cl_omp_finish(model);
    return NULL;
}

static uint32_t thread_number(cl_omp_model *model, uint32_t id)
{
    if (model->last_thread && model->threads.items[model->last_thread].id == id)
        return model->last_thread;
    uint32_t number = cl_map_get(&model->thread_numbers, id);
    if (!number && model->threads.count > MOST_THREADS) {
        omp_warn(model, "too_many_threads", "events of threads past the 65536th are left out");
    } else if (!number) {
        omp_thread thread = {id, cl_part_track(model->part), .first = CL_NO_TIME};
        number = omp_add(model, threads, thread);
        omp_put(model, &model->thread_numbers, id, number);
    }
    model->last_thread = number;
    return number;
}

void cl_omp_name_thread(cl_omp_model *model, uint32_t thread, const char *text)
{
    uint32_t number = thread_number(model, thread);
    if (number && *text)
        model->threads.items[number].name = cl_part_text(model->part, text);
}

static bool stored_time(const cl_omp_model *model, int64_t time, int64_t *stored)
{
    return !__builtin_sub_overflow(time, model->process->origin, stored) && *stored > -LATEST &&
           *stored < LATEST;
}

static void keep(cl_omp_model *model, cl_omp_event event)
{
    model->part->failed |= cl_vec_push(&model->events, event) != 0;
}

static void keep_fresh_frames(cl_omp_model *model, uint32_t number)
{
    omp_frames *fresh = &model->threads.items[number].fresh;
    for (size_t i = 0; i < fresh->count; i++) {
        const omp_frame *frame = &fresh->items[i];
        uint8_t type = frame->sort == OMP_RANGE ? CL_OMP_RANGE_PUSH : CL_OMP_FUNCTION_ENTER;
        keep(model, (cl_omp_event){frame->start, frame->id, .code = frame->id, .thread = number,
                                   .type = type});
    }
    fresh->count = 0;
}

/* A mark is the begin or end of a range or a function. Returns whether it needs no replay. */
static bool take_mark(cl_omp_model *model, omp_thread *thread, const cl_omp_event *event)
{
    bool is_range = event->type == CL_OMP_RANGE_PUSH || event->type == CL_OMP_RANGE_POP;
    omp_sort sort = is_range ? OMP_RANGE : OMP_FUNCTION;
    if (event->type == CL_OMP_RANGE_PUSH || event->type == CL_OMP_FUNCTION_ENTER) {
        omp_frame frame = {thread->last, is_range ? event->id : event->code, 0, sort};
        model->part->failed |= cl_vec_push(&thread->fresh, frame) != 0;
        return true;
    }
    if (!thread->fresh.count)
        return false;
    const omp_frame *frame = cl_vec_last(&thread->fresh);
    if (frame->sort != sort || (!is_range && frame->id != event->code))
        return false;
    uint32_t style = omp_marked_style(model, thread, sort, frame->id);
    cl_part_add_nested(model->part, style, frame->start, thread->last, 0, 0);
    thread->fresh.count--;
    return true;
}

/* Works out what sort of thread this is, which the replay must know before it starts. */
static void note_habits(cl_omp_model *model, omp_thread *thread, const cl_omp_event *event)
{
    static const uint8_t helper_opening[] = {CL_OMP_THREAD_BEGIN, CL_OMP_IMPLICIT_BEGIN,
                                             CL_OMP_PARALLEL_BEGIN, CL_OMP_IMPLICIT_BEGIN,
                                             CL_OMP_MASKED_BEGIN};
    if (thread->opening == thread->kept && thread->opening < CL_COUNT(helper_opening) &&
        event->type == helper_opening[thread->opening])
        thread->is_helper = ++thread->opening == CL_COUNT(helper_opening);
    if (!thread->kept++) {
        bool joins_team = event->type == CL_OMP_IMPLICIT_BEGIN && event->flags & OMPT_TASK_IMPLICIT;
        thread->is_worker =
            joins_team || (event->type == CL_OMP_THREAD_BEGIN && event->kind == OMPT_THREAD_WORKER);
    }
    thread->ends_masked |= event->type == CL_OMP_MASKED_END;
    thread->ends_parallel |= event->type == CL_OMP_PARALLEL_END;
    thread->submits += event->type == CL_OMP_SUBMIT_BEGIN;
    thread->submits -= event->type == CL_OMP_SUBMIT_END && thread->submits;
    model->has_openmp_events |= event->type > CL_OMP_THREAD_END;
    model->has_target_task |= event->type == CL_OMP_TASK_CREATE && event->flags & OMPT_TASK_TARGET;
}

/* No two events of a thread share a time, so that their order decides what nests in what. */
static void advance(omp_thread *thread, int64_t time)
{
    if (thread->first == CL_NO_TIME)
        thread->first = thread->last = time;
    else
        thread->last = CL_MAX(time, thread->last + 1);
}

int64_t cl_omp_feed_border(cl_omp_model *model, uint32_t thread, int64_t time, bool enters)
{
    uint32_t number = model->part->failed ? 0 : thread_number(model, thread);
    if (!number || !stored_time(model, time, &time))
        return CL_NO_TIME;
    omp_thread *own = &model->threads.items[number];
    advance(own, time);
    model->part->failed |= omp_end_silence(&own->scheduling, time) != 0;
    own->scheduling.in_runtime = enters;
    return own->last;
}

uint32_t cl_omp_thread_track(cl_omp_model *model, uint32_t thread)
{
    return model->threads.items[thread_number(model, thread)].track;
}

int64_t cl_omp_latest_time(cl_omp_model *model, uint32_t thread)
{
    return model->threads.items[thread_number(model, thread)].last;
}

void cl_omp_feed(cl_omp_model *model, const cl_omp_event *event)
{
    int64_t time;
    if (event->type >= CL_OMP_TYPE_COUNT || !stored_time(model, event->time, &time)) {
        omp_warn(model, "bad_event", "an event has an impossible type or time; it is left out");
        return;
    }
    uint32_t number = model->part->failed ? 0 : thread_number(model, event->thread);
    if (!number)
        return;
    omp_thread *thread = &model->threads.items[number];
    /* A thread that logged nothing else is left out, and so is its end. */
    if (thread->first == CL_NO_TIME && event->type == CL_OMP_THREAD_END)
        return;
    advance(thread, time);
    model->part->failed |= omp_hear_event(&thread->scheduling, event->type, time) != 0;

    bool is_mark = event->type >= CL_OMP_RANGE_PUSH;
    if (is_mark && !thread->submits && take_mark(model, thread, event))
        return;
    if (!is_mark)
        note_habits(model, thread, event);
    keep_fresh_frames(model, number);
    cl_omp_event kept = *event;
    kept.time = thread->last;
    kept.thread = number;
    keep(model, kept);
}

void cl_omp_feed_sample(cl_omp_model *model, uint32_t thread, cl_omp_sample sample)
{
    uint32_t number = model->part->failed ? 0 : thread_number(model, thread);
    if (number && stored_time(model, sample.time, &sample.time))
        model->part->failed |=
            omp_take_sample(&model->threads.items[number].scheduling, &sample) != 0;
}

static void free_model(cl_omp_model *model)
{
    for (size_t i = 0; i < model->threads.count; i++) {
        cl_vec_free(&model->threads.items[i].fresh);
        cl_vec_free(&model->threads.items[i].scheduling.silences);
        cl_map_free(&model->threads.items[i].range_styles);
        cl_map_free(&model->threads.items[i].function_styles);
    }
    for (size_t i = 0; i < model->tasks.count; i++) {
        omp_run *run = model->tasks.items[i].run;
        if (run)
            cl_vec_free(&run->frames);
        free(run);
    }
    cl_vec_free(&model->events);
    cl_vec_free(&model->threads);
    cl_vec_free(&model->tasks);
    cl_vec_free(&model->regions);
    cl_vec_free(&model->sets);
    cl_vec_free(&model->links);
    cl_vec_free(&model->addresses);
    cl_vec_free(&model->locks);
    cl_vec_free(&model->sites);
    cl_map_free(&model->thread_numbers);
    cl_map_free(&model->task_numbers);
    cl_map_free(&model->region_numbers);
    cl_map_free(&model->lock_numbers);
    cl_map_free(&model->device_tracks);
    cl_map_free(&model->barrier_keys);
    cl_map_free(&model->described_calls);
    cl_map_free(&model->placed_labels);
    cl_intern_free(&model->address_numbers);
    cl_intern_free(&model->site_numbers);
    cl_intern_free(&model->functions);
    free(model);
}

/* A recorded program may have only ranges and functions, and then advice on OpenMP is of no use. */
static void declare_traits(cl_omp_model *model)
{
    static const cl_trait traits[] = {
        {CL_TRAIT_PROGRAMMING_MODEL, .value = CL_USES_WORKERS},
        {CL_TRAIT_ENTRY_POINT, "main", .kind = CL_KIND_TASK},
        {CL_TRAIT_ENTRY_POINT, "main", .kind = CL_KIND_RANGE},
        {CL_TRAIT_UNAWAITED, OMP_UNFINISHED_NAME, .kind = CL_KIND_TASK},
    };
    /* A construct's name is its sort, and then its place if that is known. */
    static const cl_trait openmp[] = {
        {CL_TRAIT_PROGRAMMING_MODEL, .value = CL_USES_OPENMP},
        {CL_TRAIT_MOVABLE, "task", .kind = CL_KIND_TASK},
        {CL_TRAIT_MOVABLE, "task ", CL_KIND_TASK, .is_part = true, .at_start = true},
        {CL_TRAIT_MOVABLE, "single", .kind = CL_KIND_CONSTRUCT},
        {CL_TRAIT_MOVABLE, "single ", CL_KIND_CONSTRUCT, .is_part = true, .at_start = true},
        {CL_TRAIT_LOCK, "critical", .kind = CL_KIND_CONSTRUCT},
        {CL_TRAIT_LOCK, "critical ", CL_KIND_CONSTRUCT, .is_part = true, .at_start = true},
        {CL_TRAIT_LOCK, "lock", .kind = CL_KIND_CONSTRUCT},
        {CL_TRAIT_LOCK, "lock ", CL_KIND_CONSTRUCT, .is_part = true, .at_start = true},
        {CL_TRAIT_SHARED_LOOP, "loop", .kind = CL_KIND_CONSTRUCT},
        {CL_TRAIT_SHARED_LOOP, "loop ", CL_KIND_CONSTRUCT, .is_part = true, .at_start = true},
        {CL_TRAIT_SCHEDULING_POINT, "barrier", .kind = CL_KIND_BLOCKED},
        {CL_TRAIT_SCHEDULING_POINT, "taskwait", CL_KIND_BLOCKED, .is_part = true},
        {CL_TRAIT_SCHEDULING_POINT, "taskgroup", .kind = CL_KIND_BLOCKED},
    };
    static const cl_trait advice = {
        CL_TRAIT_LOGGING_ADVICE,
        .value = "The program's threads wait for each other, and a recording does not link them. "
                 "Score-P does, with --thread=pthread. A thread shows here only if it has ranges."};
    cl_part_declare(model->part, traits, CL_COUNT(traits));
    if (model->has_thread_waits)
        cl_part_declare(model->part, &advice, 1);
    if (model->has_openmp_events)
        cl_part_declare(model->part, openmp, CL_COUNT(openmp));
}

void cl_omp_finish(cl_omp_model *model)
{
    int64_t end;
    if (model->process->end && stored_time(model, model->process->end, &end))
        model->end = end;
    for (uint32_t number = 1; number < model->threads.count; number++) {
        keep_fresh_frames(model, number);
        if (model->threads.items[number].first != CL_NO_TIME)
            model->end = CL_MAX(model->end, model->threads.items[number].last);
    }
    if (!model->part->failed)
        omp_replay(model);
    if (!model->part->failed)
        omp_name_the_rest(model);
    if (!model->part->failed)
        omp_show_scheduling(model);
    declare_traits(model);
    free_model(model);
}
