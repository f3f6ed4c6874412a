/* model.h: the state that turns an OpenMP program's events into intervals. See docs/openmp.md.
 * feed.c keeps the events that matter to other threads, and replay.c goes through them in order of
 * time. Tasks, regions and the like are numbered from 1, and place 0 of each list is a blank.
 * A lack of memory is left in the part, and ends the replay after the event at hand. */
#ifndef CRITLINE_IMPORTER_OPENMP_MODEL_H
#define CRITLINE_IMPORTER_OPENMP_MODEL_H

#include "importer/openmp/events.h"
#include "importer/openmp/ompt.h"
#include "importer/openmp/scheduling.h"

/* The task of a thread that was still alive when another ended the process. */
#define OMP_UNFINISHED_NAME "unfinished thread"

/* What an interval stands for, and so the start of its name. */
#define OMP_SORTS(X)                         \
    X(NONE, "")                              \
    X(RANGE, "range")                        \
    X(FUNCTION, "function")                  \
    X(MAIN, "main thread")                   \
    X(THREAD, "thread")                      \
    X(UNFINISHED, OMP_UNFINISHED_NAME)       \
    X(PARALLEL, "parallel")                  \
    X(TEAMS, "teams")                        \
    X(TASK, "task")                          \
    X(LOOP, "loop")                          \
    X(SECTIONS, "sections")                  \
    X(SINGLE, "single")                      \
    X(DISTRIBUTE, "distribute")              \
    X(TASKLOOP, "taskloop")                  \
    X(WORKSHARE, "workshare")                \
    X(MASKED, "masked")                      \
    X(CRITICAL, "critical")                  \
    X(ORDERED, "ordered")                    \
    X(LOCK, "lock")                          \
    X(TARGET, "target")                      \
    X(ENTER_DATA, "target enter data")       \
    X(EXIT_DATA, "target exit data")         \
    X(UPDATE, "target update")               \
    X(ALLOC, "omp_target_alloc")             \
    X(MEMCPY, "omp_target_memcpy")           \
    X(FREE, "omp_target_free")               \
    X(ASSOCIATE, "omp_target_associate_ptr") \
    X(DISASSOCIATE, "omp_target_disassociate_ptr")

#define OMP_SORT_CONSTANT(name, text) OMP_##name,
typedef enum { OMP_SORTS(OMP_SORT_CONSTANT) OMP_SORT_COUNT } omp_sort;

typedef enum {
    OMP_NOT_WAITING,
    OMP_WAIT_BARRIER,
    OMP_WAIT_CHILDREN,
    OMP_WAIT_GROUP,
    OMP_WAIT_DEPENDENCES,
    OMP_WAIT_TEAM,
    OMP_WAIT_LOCK,
    OMP_WAIT_UNDEFERRED,
    OMP_WAIT_THREAD,
    OMP_WAIT_DEVICE,
    OMP_WAIT_DEFERRED_DEVICE, /* a deferred task's, which holds up no thread of the program */
} omp_wait;

/* A construct in the program's code. */
typedef struct {
    uint32_t name;
    uint32_t facts; /* a text of the part: members of a JSON object */
    uint32_t attributes;
} omp_site;

/* Something open inside a task: a range, a function or a construct. */
typedef struct {
    int64_t start;
    uint64_t id; /* the address or lock by which its end finds it */
    uint32_t style;
    omp_sort sort;
} omp_frame;

typedef CL_VEC(omp_frame) omp_frames;

/* A point in a task's interval, or the end of something if `at` is CL_NO_TIME. */
typedef struct {
    int64_t at;
    cl_key key;
} omp_moment;

/* Things that are waited for together. */
typedef struct {
    uint32_t first; /* a list of tasks, in `links` */
    cl_key done;    /* the join of the tasks already taken off the list */
    int64_t done_at;
    uint32_t outer;  /* for a taskgroup, the set of the one around it */
    uint32_t holder; /* for tasks that exclude each other, the last to start */
} omp_set;

typedef struct {
    uint32_t value;
    uint32_t next;
} omp_link;

/* What only a task that has started and not ended needs. A task has one interval on each thread
 * that it visits. */
typedef struct {
    cl_key key; /* of its interval */
    uint32_t thread;
    uint32_t track;
    uint32_t below; /* the task that it took the thread from */
    int64_t start;
    cl_launch launch;
    omp_frames frames;
    int64_t suspended_at; /* or CL_NO_TIME */
    uint32_t children;    /* a list of those not yet waited for */

    omp_wait wait;
    uint32_t wait_site;
    uint32_t awaited; /* the team's region, or the task that holds a taskwait's dependences */
    int64_t wait_start;
    int64_t lent;         /* how much of the wait the thread spent on other tasks */
    omp_moment lent_till; /* when the last of those other tasks gave the thread back */

    int64_t teams_time; /* the time that it waited for its parallel regions */

    uint32_t target_site; /* of the target region that it is in, or 0 */
    int32_t device;
    bool lone_operation; /* a data operation outside any target region */
    cl_key last_operation;
    const cl_omp_event *open_operation; /* the begin of a data operation, or NULL */
} omp_run;

typedef struct {
    omp_run *run;
    uint64_t code;
    omp_moment created;
    int64_t done_at;
    cl_key done;     /* its completion, once that has come */
    cl_key body_end; /* its last interval, once that has ended */
    uint32_t site;
    uint32_t flags;
    uint32_t parent;
    uint32_t region;
    /* How many barriers its team had passed when it was made. An implicit task keeps counting. */
    uint32_t barriers;
    uint32_t group;       /* the set of its innermost taskgroup */
    uint32_t needs;       /* a list of sets */
    uint32_t exclusions;  /* a list of the sets that it is in through `mutexinoutset` */
    uint32_t counted_for; /* the last task that took it as a cause */
    uint32_t outer;       /* for an implicit task, the thread's previous one */
    bool is_hidden;       /* it only keeps a helper thread alive */
    bool is_kernel;
    bool may_be_target; /* it looks like the task of a `target depend` */
    bool is_adopted;    /* it turned out to be such a task */
} omp_task;

typedef struct {
    omp_moment begun;
    uint32_t site;
    uint32_t thread;
    uint32_t encountering;
    uint32_t primary;
    uint32_t members; /* a list of its implicit tasks */
    bool of_helpers;
} omp_region;

typedef struct {
    uint32_t id;
    uint32_t track;
    uint32_t name; /* a text of the part, or 0 */
    int64_t first;
    int64_t last;
    omp_frames fresh; /* frames opened since the last event kept for the replay */
    cl_map range_styles;
    cl_map function_styles;
    uint32_t submits; /* how many kernel submissions are open */
    /* How many of its first events match those with which the runtime's helper threads start. */
    uint32_t opening;
    uint32_t kept; /* how many OpenMP events it has had */
    bool ends_masked;
    bool ends_parallel;
    bool is_worker;
    bool is_helper;
    bool has_ended;

    uint32_t root;     /* the task that stands for the thread itself, or 0 */
    uint32_t implicit; /* its innermost implicit task */
    uint32_t current;
    const cl_omp_event *previous; /* or NULL */

    omp_scheduling scheduling;
} omp_thread;

/* The dependences on an address: `latest` is the set of tasks that last used it in the way `type`,
 * and `earlier` is the set that those follow. */
typedef struct {
    uint32_t latest;
    uint32_t earlier;
    uint8_t type;
} omp_address;

typedef struct {
    uint32_t holder; /* or 0 */
    uint32_t thread;
    omp_moment released;
} omp_lock;

struct cl_omp_model {
    cl_part *part;
    const cl_omp_process *process;
    CL_VEC(cl_omp_event) events; /* with stored times, and places in `threads` */
    CL_VEC(omp_thread) threads;
    CL_VEC(omp_task) tasks;
    CL_VEC(omp_region) regions;
    CL_VEC(omp_set) sets;
    CL_VEC(omp_link) links;
    CL_VEC(omp_address) addresses;
    CL_VEC(omp_lock) locks;
    CL_VEC(omp_site) sites;
    cl_map thread_numbers, task_numbers, region_numbers, lock_numbers;
    cl_map device_tracks;
    cl_map barrier_keys;    /* by region and count */
    cl_map described_calls; /* by return address */
    cl_map placed_labels;   /* those that have a line */
    cl_intern address_numbers, site_numbers;
    cl_intern functions; /* their addresses */
    uint32_t site_counts[OMP_SORT_COUNT];
    uint32_t last_thread;
    uint32_t main_thread;
    uint32_t exiting_thread; /* or 0 if the log does not say */
    bool has_openmp_events;
    bool has_target_task;
    bool has_thread_waits;
    int64_t helpers_start; /* or CL_NO_TIME */
    int64_t end;
};

/* Appends to one of the model's lists, and gives the new number or 0. */
#define omp_add(model, list, ...)                                                  \
    ((model)->list.count >= UINT32_MAX || cl_vec_push(&(model)->list, __VA_ARGS__) \
         ? ((model)->part->failed = true, 0U)                                      \
         : (uint32_t)(model)->list.count - 1)

static inline void omp_put(cl_omp_model *model, cl_map *map, uint64_t key, uint32_t value)
{
    if (value && cl_map_put(map, key, value))
        model->part->failed = true;
}

/* Adding a task or a thread moves the others, so do not keep these pointers across that. */
static inline omp_task *omp_task_at(const cl_omp_model *model, uint32_t task)
{
    return &model->tasks.items[task];
}

static inline omp_thread *omp_thread_of(const cl_omp_model *model, const cl_omp_event *event)
{
    return &model->threads.items[event->thread];
}

/* NULL if the event's thread runs no task that is shown. */
static inline omp_run *omp_running(const cl_omp_model *model, const cl_omp_event *event)
{
    return omp_task_at(model, omp_thread_of(model, event)->current)->run;
}

static inline omp_moment omp_now(const cl_omp_model *model, const cl_omp_event *event)
{
    const omp_run *run = omp_running(model, event);
    return (omp_moment){event->time, run ? run->key : 0};
}

static inline void omp_list_add(cl_omp_model *model, uint32_t *list, uint32_t value)
{
    *list = omp_add(model, links, (omp_link){value, *list});
}

typedef void omp_handler(cl_omp_model *model, const cl_omp_event *event);

/* replay.c */
void omp_replay(cl_omp_model *model);
void omp_warn(cl_omp_model *model, const char *code, const char *message);

/* names.c */
uint32_t omp_site_of(cl_omp_model *model, omp_sort sort, uint64_t code);
uint32_t omp_attributes(cl_omp_model *model, uint32_t site, const char *members);
uint32_t omp_site_style(cl_omp_model *model, uint32_t site, cl_kind kind, uint32_t track,
                        const char *members);
uint32_t omp_marked_style(cl_omp_model *model, omp_thread *thread, omp_sort sort, uint64_t id);
uint32_t omp_device_track(cl_omp_model *model, int32_t device);
void omp_name_the_rest(cl_omp_model *model);

/* running.c */
void omp_start_task(cl_omp_model *model, uint32_t number, uint32_t thread, int64_t time);
void omp_end_task(cl_omp_model *model, uint32_t number, int64_t time);
void omp_switch_to(cl_omp_model *model, uint32_t number, uint32_t thread, int64_t time);
void omp_open_frame(cl_omp_model *model, omp_run *run, omp_frame frame);
bool omp_close_frame(cl_omp_model *model, omp_run *run, omp_sort sort, uint64_t id, int64_t time);

/* waits.c */
void omp_add_cause(cl_omp_model *model, uint32_t item, omp_moment cause);
cl_key omp_barrier_key(cl_omp_model *model, uint32_t region, uint32_t count);
void omp_join(cl_omp_model *model, cl_key join, omp_moment input, int64_t time);
uint32_t omp_add_wait(cl_omp_model *model, const omp_run *run, int64_t stop, bool for_device);
void omp_begin_wait(cl_omp_model *model, uint32_t task, omp_wait wait, uint32_t site, int64_t time);
void omp_end_wait(cl_omp_model *model, uint32_t number, int64_t time);
omp_handler omp_on_sync_begin, omp_on_sync_end, omp_on_wait_begin, omp_on_wait_end;
omp_handler omp_on_thread_wait_begin, omp_on_thread_wait_end, omp_on_mutex_acquired,
    omp_on_mutex_released;

/* tasks.c */
omp_moment omp_set_done(cl_omp_model *model, uint32_t number, uint32_t waiter);
void omp_take_turn(cl_omp_model *model, uint32_t number);
omp_handler omp_on_task_create, omp_on_task_schedule, omp_on_dependence, omp_on_task_dependence;

/* teams.c */
omp_handler omp_on_parallel_begin, omp_on_parallel_end, omp_on_implicit_begin, omp_on_implicit_end;
omp_handler omp_on_work_begin, omp_on_work_end;

/* target.c */
omp_handler omp_on_target_begin, omp_on_target_end, omp_on_data_begin, omp_on_data_end;
omp_handler omp_on_submit_begin, omp_on_submit_end;

#endif
