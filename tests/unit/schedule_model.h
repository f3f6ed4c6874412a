/* schedule_model.h: a simulated run, whose critical path and slack are known without analysis/.
 * A run is a list of moments. Each comes a fixed length after the latest of some earlier ones. */
#ifndef CRITLINE_TESTS_UNIT_SCHEDULE_MODEL_H
#define CRITLINE_TESTS_UNIT_SCHEDULE_MODEL_H

#include <stddef.h>

#include "schema/model.h"

enum { SIM_MOST = 8192, SIM_INPUTS = 6, SIM_NODES = 3, SIM_PROCESSORS = 3, SIM_NAME_SIZE = 32 };

/* Moments, intervals and events are numbered from 1, and 0 is none. */
typedef struct {
    int64_t time;
    int64_t length;
    int inputs[SIM_INPUTS]; /* the first is the launch, where `is_launch` */
    int node;
    int interval; /* what ran during `length`; 0 if it was a latency */
    int event;    /* the event that happens at this moment */
    bool is_launch;
    bool is_dispatch; /* its second input frees the processor */
    bool of_runtime;  /* for a dispatch */
    bool is_passage;  /* an event or a message on its way: it is blamed on what it came from */
} sim_moment;

typedef struct {
    cl_kind kind;
    int node;
    int processor;
    int parent;
    int top;
    int creator; /* the moment of its launch */
    int event;   /* what it waited for */
    int created; /* these four are moments */
    int ready;
    int start;
    int stop;
    int now; /* while simulating: the last moment of a top-level one, and its innermost child */
    int innermost;
} sim_interval;

typedef enum { SIM_END, SIM_TRIGGER, SIM_MERGE, SIM_QUEUE, SIM_BARRIER } sim_event_sort;

typedef struct {
    sim_event_sort sort;
    int moment;
    int calls[SIM_INPUTS];  /* one, but a barrier has one for each arrival */
    int inputs[SIM_INPUTS]; /* events */
} sim_event;

typedef struct {
    uint64_t random;
    int node_count;
    bool coarse;         /* lengths are a few ns, so that many moments tie */
    bool runtime_queues; /* else the runtime's tasks never wait for a processor */
    int moment_count;
    int interval_count;
    int event_count;
    sim_moment moments[SIM_MOST];
    sim_interval intervals[SIM_MOST];
    sim_event events[SIM_MOST];
} sim_run;

typedef struct {
    int64_t start;
    int64_t stop;
    cl_kind kind;
    char name[SIM_NAME_SIZE];
    bool in_doubt;
} sim_step;

/* It winds up once it has so many moments. The caller frees it. */
sim_run *sim_simulate(uint64_t seed, int moments, bool coarse);

static inline int64_t sim_time(const sim_run *run, int moment)
{
    return run->moments[moment].time;
}

const char *sim_name(const sim_run *run, int interval, char name[SIM_NAME_SIZE]);
bool sim_in_runtime(const sim_run *run, int interval);

/* The application's interval that ends last. */
int sim_last(const sim_run *run);

/* The input of a moment that came last, or 0. */
int sim_cause(const sim_run *run, int moment);

/* The true path up to a moment, with the runtime's work folded or not. Returns the count. */
size_t sim_path(const sim_run *run, int end, bool folded, sim_step *steps);

/* When the application would end if moments had these lengths. With `overtaking`, the runtime's
 * tasks need no processor. */
int64_t sim_replay(const sim_run *run, const int64_t *lengths, bool overtaking);

#endif
