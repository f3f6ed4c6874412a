/* Parallel regions, their implicit tasks, and the constructs that share work among those. */
#include "importer/openmp/model.h"

void omp_on_parallel_begin(cl_omp_model *model, const cl_omp_event *event)
{
    const omp_thread *thread = omp_thread_of(model, event);
    omp_region region = {.begun = omp_now(model, event),
                         .thread = event->thread,
                         .encountering = thread->current,
                         .of_helpers = thread->is_helper && !thread->implicit};
    omp_sort sort = event->flags & OMPT_PARALLEL_LEAGUE ? OMP_TEAMS : OMP_PARALLEL;
    region.site = region.of_helpers ? 0 : omp_site_of(model, sort, event->code);
    uint32_t number = omp_add(model, regions, region);
    omp_put(model, &model->region_numbers, event->id, number);
    omp_begin_wait(model, thread->current, OMP_WAIT_TEAM, region.site, event->time);
    omp_run *run = omp_running(model, event);
    if (run)
        run->awaited = number;
}

/* A worker reports the end of its last barrier only when it is next woken, so it ends here. */
void omp_on_parallel_end(cl_omp_model *model, const cl_omp_event *event)
{
    omp_region *region = &model->regions.items[cl_map_get(&model->region_numbers, event->id)];
    for (uint32_t link = region->members; link; link = model->links.items[link].next)
        omp_end_task(model, model->links.items[link].value, event->time);
    region->members = 0;
    if (region->thread != event->thread)
        return;
    omp_switch_to(model, region->encountering, event->thread, event->time);
    omp_run *run = omp_running(model, event);
    if (run && run->wait == OMP_WAIT_TEAM) {
        run->teams_time += event->time - run->wait_start;
        omp_end_wait(model, region->encountering, event->time);
    }
}

void omp_on_implicit_begin(cl_omp_model *model, const cl_omp_event *event)
{
    omp_thread *thread = omp_thread_of(model, event);
    uint32_t team = event->other ? cl_map_get(&model->region_numbers, event->other) : 0;
    if (!team && event->flags & OMPT_TASK_INITIAL && !thread->is_worker) {
        omp_put(model, &model->task_numbers, event->id, thread->root);
        return;
    }
    if (!team) {
        omp_region unknown = {.begun = {.at = CL_NO_TIME},
                              .site = omp_site_of(model, OMP_PARALLEL, 0)};
        team = omp_add(model, regions, unknown);
        omp_put(model, &model->region_numbers, event->other, team);
    }
    omp_region *region = &model->regions.items[team];
    omp_task task = {.created = region->begun,
                     .site = region->site,
                     .flags = OMPT_TASK_IMPLICIT,
                     .region = team,
                     .outer = thread->implicit,
                     .is_hidden = region->of_helpers};
    uint32_t number = omp_add(model, tasks, task);
    omp_put(model, &model->task_numbers, event->id, number);
    omp_list_add(model, &region->members, number);
    if (region->thread == event->thread)
        region->primary = number;
    thread->is_helper |= region->of_helpers;
    thread->implicit = number;
    omp_switch_to(model, number, event->thread, event->time);
}

void omp_on_implicit_end(cl_omp_model *model, const cl_omp_event *event)
{
    omp_thread *thread = omp_thread_of(model, event);
    uint32_t number = thread->implicit;
    if (number == thread->root)
        return;
    const omp_task *task = omp_task_at(model, number);
    uint32_t below = task->run ? task->run->below : task->outer;
    omp_end_task(model, number, event->time);
    thread->implicit = task->outer;
    omp_switch_to(model, below, event->thread, event->time);
}

static omp_sort sort_of_work(const cl_omp_event *event)
{
    static const omp_sort sorts[] = {
        OMP_LOOP,      OMP_LOOP,       OMP_SECTIONS, OMP_SINGLE,    OMP_NONE,
        OMP_WORKSHARE, OMP_DISTRIBUTE, OMP_TASKLOOP, OMP_WORKSHARE,
    };
    if (event->type == CL_OMP_MASKED_BEGIN || event->type == CL_OMP_MASKED_END)
        return OMP_MASKED;
    return event->kind < CL_COUNT(sorts) ? sorts[event->kind] : OMP_LOOP;
}

/* A loop's schedule as a JSON member, or NULL if the runtime does not say. */
static const char *schedule_of_work(const cl_omp_event *event)
{
    static const char *const members[] = {
        [OMPT_WORK_LOOP_STATIC] = "\"schedule\":\"static\"",
        [OMPT_WORK_LOOP_DYNAMIC] = "\"schedule\":\"dynamic\"",
        [OMPT_WORK_LOOP_GUIDED] = "\"schedule\":\"guided\"",
    };
    bool is_known = event->type == CL_OMP_WORK_BEGIN && event->kind < CL_COUNT(members);
    return is_known ? members[event->kind] : NULL;
}

void omp_on_work_begin(cl_omp_model *model, const cl_omp_event *event)
{
    omp_run *run = omp_running(model, event);
    omp_sort sort = sort_of_work(event);
    if (!run)
        return;
    if (sort != OMP_TASKLOOP)
        omp_close_frame(model, run, OMP_SINGLE, 0, event->time);
    if (!sort)
        return;
    uint32_t site = omp_site_of(model, sort, event->code);
    uint32_t style = omp_site_style(model, site, CL_KIND_CONSTRUCT, 0, schedule_of_work(event));
    omp_open_frame(model, run, (omp_frame){event->time, 0, style, sort});
}

void omp_on_work_end(cl_omp_model *model, const cl_omp_event *event)
{
    omp_run *run = omp_running(model, event);
    if (run)
        omp_close_frame(model, run, sort_of_work(event), 0, event->time);
}
