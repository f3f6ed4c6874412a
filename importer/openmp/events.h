/* events.h: what a reader of an OpenMP program's log tells the model, which makes a part of it.
 * Events come in order within a thread, and in any order across threads. Numbers that OMPT defines
 * (omp-tools.h) are passed as they are. Ids are any numbers that are unique among the process's
 * tasks, or among its parallel regions; 0 is none. No field is trusted. */
#ifndef CRITLINE_IMPORTER_OPENMP_EVENTS_H
#define CRITLINE_IMPORTER_OPENMP_EVENTS_H

#include "importer/builder/build.h"

/* Each says which fields it uses, besides `thread` and `time`. The rest are 0. */
typedef enum {
    CL_OMP_THREAD_BEGIN,      /* kind: ompt_thread_t. Optional, as is the end. */
    CL_OMP_THREAD_WAIT_BEGIN, /* it waits for another thread, outside OpenMP. code */
    CL_OMP_THREAD_WAIT_END,
    CL_OMP_EXIT,       /* it ends the process. If a log has this, it also has every thread's end. */
    CL_OMP_THREAD_END, /* the types up to here need no OpenMP */
    CL_OMP_PARALLEL_BEGIN, /* id: the region; flags; code */
    CL_OMP_PARALLEL_END,   /* id: the region */
    CL_OMP_IMPLICIT_BEGIN, /* id: the task; other: the region; flags; amount: index in the team */
    CL_OMP_IMPLICIT_END,
    CL_OMP_WORK_BEGIN,   /* kind: ompt_work_t; code */
    CL_OMP_WORK_END,     /* kind */
    CL_OMP_MASKED_BEGIN, /* code */
    CL_OMP_MASKED_END,
    CL_OMP_SYNC_BEGIN,      /* kind: ompt_sync_region_t. Only a taskgroup's is needed. */
    CL_OMP_SYNC_END,        /* kind */
    CL_OMP_WAIT_BEGIN,      /* sync_region_wait. kind: ompt_sync_region_t; code */
    CL_OMP_WAIT_END,        /* kind */
    CL_OMP_TASK_CREATE,     /* id: the new task; flags: ompt_task_flag_t; code */
    CL_OMP_DEPENDENCE,      /* one of `dependences`. id: the task; other: address; kind: its type */
    CL_OMP_TASK_DEPENDENCE, /* id: the sink; other: the source */
    CL_OMP_TASK_SCHEDULE,   /* id: the prior task; other: the next; kind: ompt_task_status_t */
    CL_OMP_MUTEX_ACQUIRE,   /* id: the wait id; kind: ompt_mutex_t; code */
    CL_OMP_MUTEX_ACQUIRED,  /* id; kind; code */
    CL_OMP_MUTEX_RELEASED,  /* id; kind */
    CL_OMP_TARGET_BEGIN,    /* id: task_data; other: target_task_data; kind: ompt_target_t;
                               device; code */
    CL_OMP_TARGET_END,
    CL_OMP_DATA_BEGIN, /* kind: ompt_target_data_op_t; device: destination; source_device;
                          amount: bytes; code */
    CL_OMP_DATA_END,
    CL_OMP_SUBMIT_BEGIN,
    CL_OMP_SUBMIT_END,
    CL_OMP_RANGE_PUSH, /* id: a label (cl_omp_name_label) */
    CL_OMP_RANGE_POP,
    CL_OMP_FUNCTION_ENTER, /* code */
    CL_OMP_FUNCTION_EXIT,  /* code */
    CL_OMP_TYPE_COUNT
} cl_omp_type;

typedef struct {
    int64_t time; /* in ns, on the process's clock */
    uint64_t id;
    uint64_t other;
    uint64_t code; /* an address */
    uint64_t amount;
    uint32_t thread; /* any number */
    uint32_t flags;
    int32_t device;
    int32_t source_device;
    uint8_t type; /* cl_omp_type */
    uint8_t kind;
} cl_omp_event;

/* What the kernel says of a thread, as totals since the thread began. */
typedef struct {
    int64_t time;
    uint64_t cpu_time;
    uint64_t sleeps;      /* how often it gave up its core to wait for something */
    uint64_t preemptions; /* how often it lost its core while it could still run */
    uint64_t queued_time; /* how long it queued for a core */
    bool has_switches;    /* `sleeps` and `preemptions` are known */
    bool has_queued_time;
} cl_omp_sample;

/* Any part may be unknown: NULL or 0. The texts are copied before the next question. */
typedef struct {
    const char *function;
    const char *symbol; /* the mangled name, if that differs */
    const char *file;
    int line;
} cl_omp_place;

typedef struct {
    const char *host;    /* or NULL */
    const char *program; /* or NULL */
    int64_t pid;         /* or 0 */
    int64_t rank;        /* or -1 */
    /* It is subtracted from every time, and is the same for all logs of a run: see formats.h. */
    int64_t origin;
    int64_t end;     /* when the process ended, on its clock, or 0 for its last event */
    bool was_killed; /* or it crashed; `end` is then when it was last seen alive */

    /* Asked once for each address, after all events. `is_return` is false for the address of
     * an instrumented function, and true for OMPT's return addresses. May be NULL. */
    void (*locate)(void *context, uint64_t code, bool is_return, cl_omp_place *place);
    void *context;
} cl_omp_process;

typedef struct cl_omp_model cl_omp_model;

/* Returns NULL if there is no memory. Any lack of memory, now or later, sets the part's `failed`.
 * `process` and its texts must last until the finish; only `origin` is read before then. */
cl_omp_model *cl_omp_begin(cl_part *part, const cl_omp_process *process);

void cl_omp_feed(cl_omp_model *model, const cl_omp_event *event);

/* Samples are optional. They come in order with their thread's events. */
void cl_omp_feed_sample(cl_omp_model *model, uint32_t thread, cl_omp_sample sample);

/* For a reader that adds items of its own, such as calls of MPI, to a thread's track. The first
 * says that the thread enters or leaves one, and returns the stored time that keeps it in order
 * with the thread's events, or CL_NO_TIME. The second gives the track of a thread that has done so.
 */
int64_t cl_omp_feed_border(cl_omp_model *model, uint32_t thread, int64_t time, bool enters);
uint32_t cl_omp_thread_track(cl_omp_model *model, uint32_t thread);

/* The stored time of such a thread's latest event or border. */
int64_t cl_omp_latest_time(cl_omp_model *model, uint32_t thread);

/* Writes a note for cl_omp_describe_attributes, which describes this return address. */
enum { CL_OMP_PLACE_WORDS = 3 };
void cl_omp_note_place(cl_omp_model *model, uint64_t code, uint64_t *note);

/* At any time before the finish. The texts are copied. */
void cl_omp_name_label(cl_omp_model *model, uint64_t label, const char *text);
void cl_omp_name_thread(cl_omp_model *model, uint32_t thread, const char *text);

/* Says where a label is pushed, before its first event. */
void cl_omp_place_label(cl_omp_model *model, uint64_t label, const char *file, int line);

/* Closes what is open, fills in the part and frees the model. */
void cl_omp_finish(cl_omp_model *model);

/* For the format's row. A format's probe sets `origin` in cl_log_header to the log's first time,
 * and its reader finds the run's earliest in the part's `origin`. */
cl_describer cl_omp_describe_name;
cl_describer cl_omp_describe_attributes;

#endif
