/* Processors take turns at random. A cause is chosen when its effect is made, from among the calls
 * and events so far, so the run can have no cycle. */
#include "tests/unit/schedule_model.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/vec.h"
#include "tests/unit/random.h"
#include "tests/unit/scratch.h"

enum { RECENT = 6, MOST_WAITING = 3 };

typedef struct {
    int running;
    int freed; /* a moment */
    int waiting[MOST_WAITING];
    int waiting_count;
} processor;

typedef struct {
    sim_run *run;
    processor processors[SIM_NODES][SIM_PROCESSORS]; /* each node's first is the runtime's */
    int calls[SIM_MOST];                             /* moments that have caused nothing yet */
    int call_count;
} simulation;

static int pick(sim_run *run, int low, int high)
{
    return (int)random_between(&run->random, low, high);
}

static int64_t work(sim_run *run)
{
    return run->coarse ? pick(run, 1, 3) : pick(run, 1000, pick(run, 0, 9) ? 999999 : 19999999);
}

static int64_t latency(sim_run *run)
{
    return pick(run, 0, 3) ? pick(run, 0, run->coarse ? 1 : 999999) : 0;
}

static int add_moment(sim_run *run, sim_moment moment)
{
    check(run->moment_count + 1 < SIM_MOST, "the run is too long");
    for (int i = 0; i < SIM_INPUTS; i++)
        moment.time = CL_MAX(moment.time, sim_time(run, moment.inputs[i]));
    moment.time += moment.length;
    run->moments[++run->moment_count] = moment;
    return run->moment_count;
}

static sim_interval *add_interval(sim_run *run, sim_interval interval)
{
    int number = ++run->interval_count;
    interval.top = interval.parent ? run->intervals[interval.parent].top : number;
    interval.innermost = number;
    run->intervals[number] = interval;
    return &run->intervals[number];
}

static sim_interval *add_child(sim_run *run, const sim_interval *task, cl_kind kind, int start)
{
    return add_interval(
        run, (sim_interval){kind, task->node, task->processor, task->innermost, .start = start});
}

static int add_event(sim_run *run, sim_event event, sim_moment moment)
{
    moment.event = ++run->event_count;
    moment.is_passage = true;
    event.moment = add_moment(run, moment);
    run->events[moment.event] = event;
    return moment.event;
}

static int recent_event(sim_run *run)
{
    return pick(run, CL_MAX(run->event_count - RECENT, 0), run->event_count);
}

static int take_call(simulation *sim)
{
    int place = pick(sim->run, CL_MAX(sim->call_count - RECENT, 0), sim->call_count - 1);
    int call = sim->calls[place];
    sim->calls[place] = sim->calls[--sim->call_count];
    return call;
}

/* A replay keeps the input that set a queue off. Which of two that tie did so is not defined, so no
 * two do. */
static void make_event(simulation *sim)
{
    sim_run *run = sim->run;
    sim_event event = {pick(run, SIM_TRIGGER, SIM_BARRIER), .calls = {take_call(sim)}};
    sim_moment moment = {.inputs = {event.calls[0]}};
    int count = event.sort == SIM_TRIGGER ? 1 : pick(run, 2, 3);
    for (int i = 0; i < count; i++) {
        event.inputs[i] = recent_event(run);
        int input = run->events[event.inputs[i]].moment;
        if (event.sort == SIM_QUEUE && sim_time(run, input) == sim_time(run, moment.inputs[1]))
            input = event.inputs[i] = 0;
        if (event.sort != SIM_QUEUE)
            moment.inputs[1 + i] = input;
        else if (input &&
                 (!moment.inputs[1] || sim_time(run, input) < sim_time(run, moment.inputs[1])))
            moment.inputs[1] = input;
        if (event.sort == SIM_BARRIER && i)
            moment.inputs[3 + i] = event.calls[i] = take_call(sim);
    }
    add_event(run, event, moment);
}

static void run_a_while(sim_run *run, sim_interval *task)
{
    task->now = add_moment(
        run, (sim_moment){0, work(run), {task->now}, task->node, .interval = task->innermost});
}

static void finish(sim_run *run, sim_interval *task)
{
    task->stop = task->now;
    add_event(run, (sim_event){SIM_END, .calls = {task->now}}, (sim_moment){.inputs = {task->now}});
}

/* The runtime's tasks follow each other only where one really waited. */
static int dispatch(sim_run *run, const sim_interval *task, int ready, int freed)
{
    bool of_runtime = cl_kind_is_runtime(task->kind);
    if (of_runtime && (!run->runtime_queues || sim_time(run, freed) <= sim_time(run, ready)))
        freed = 0;
    return add_moment(run, (sim_moment){0,
                                        latency(run),
                                        {ready, freed},
                                        task->node,
                                        .is_dispatch = true,
                                        .of_runtime = of_runtime});
}

static sim_interval *launch(simulation *sim, sim_interval sort, int freed)
{
    sim_run *run = sim->run;
    sort.created = sort.creator = take_call(sim);
    if (sort.kind == CL_KIND_META_TASK && run->moments[sort.creator].node != sort.node) {
        sort.kind = CL_KIND_MESSAGE;
        sort.created =
            add_moment(run, (sim_moment){0, latency(run), {sort.creator}, .is_passage = true});
    }
    sort.event = pick(run, 0, 3) ? recent_event(run) : 0;
    sim_interval *task = add_interval(run, sort);
    sim_moment ready = {
        0, latency(run), {sort.created, run->events[sort.event].moment}, .node = sort.node};
    ready.is_launch = true;
    task->ready = add_moment(run, ready);
    task->start = dispatch(run, task, task->ready, freed);
    task->now = task->start;
    return task;
}

static void resume(sim_run *run, processor *at)
{
    int place = pick(run, 0, at->waiting_count - 1);
    at->running = at->waiting[place];
    at->waiting[place] = at->waiting[--at->waiting_count];
    sim_interval *task = &run->intervals[at->running];
    sim_interval *blocked = add_child(run, task, CL_KIND_BLOCKED, task->now);
    blocked->event = pick(run, CL_MAX(run->event_count - RECENT, 1), run->event_count);
    blocked->stop = add_moment(run, (sim_moment){0,
                                                 latency(run) + 1,
                                                 {task->now, run->events[blocked->event].moment},
                                                 .node = task->node});
    task->now = dispatch(run, task, blocked->stop, at->freed);
    if (sim_time(run, task->now) > sim_time(run, blocked->stop))
        add_child(run, task, CL_KIND_READY, blocked->stop)->stop = task->now;
}

static void go_on(simulation *sim, processor *at, bool winding_up)
{
    sim_run *run = sim->run;
    sim_interval *task = &run->intervals[at->running];
    run_a_while(run, task);
    int action = winding_up ? 0 : pick(run, 0, 11);
    if (sim->call_count < RECENT && !winding_up)
        action = 11;
    if (action < 4 && task->innermost != task->top) {
        run->intervals[task->innermost].stop = task->now;
        task->innermost = run->intervals[task->innermost].parent;
    } else if (action < 4) {
        finish(run, task);
        at->running = 0;
    } else if (action < 6) {
        cl_kind call = task->kind == CL_KIND_TASK ? CL_KIND_RUNTIME_CALL : CL_KIND_MAPPER_CALL;
        add_child(run, task, pick(run, 0, 2) ? CL_KIND_RANGE : call, task->now);
        task->innermost = run->interval_count;
    } else if (action < 8 && at->waiting_count < MOST_WAITING && run->event_count) {
        at->waiting[at->waiting_count++] = at->running;
        at->running = 0;
    } else {
        sim->calls[sim->call_count++] = task->now;
    }
    at->freed = task->now;
}

static void act(simulation *sim)
{
    static const cl_kind off_processor[] = {CL_KIND_COPY, CL_KIND_FILL, CL_KIND_PARTITION};
    sim_run *run = sim->run;
    sim_interval sort = {.node = pick(run, 0, run->node_count - 1)};
    sort.processor = pick(run, 0, SIM_PROCESSORS - 1);
    processor *at = &sim->processors[sort.node][sort.processor];
    /* Left to chance, one processor gets so far ahead that the path never leaves it. */
    for (int i = 0; i < 3; i++) {
        int node = pick(run, 0, run->node_count - 1);
        int number = pick(run, 0, SIM_PROCESSORS - 1);
        processor *other = &sim->processors[node][number];
        if (sim_time(run, other->freed) < sim_time(run, at->freed)) {
            at = other;
            sort = (sim_interval){.node = node, .processor = number};
        }
    }
    int action = pick(run, 0, 11);
    if (action < 4 && sim->call_count > 3) {
        make_event(sim);
    } else if (action == 4 && sim->call_count > 2) {
        sort.kind = off_processor[sort.processor];
        sort.processor += SIM_PROCESSORS;
        sim_interval *transfer = launch(sim, sort, 0);
        for (int i = 0; i < 4; i++)
            run_a_while(run, transfer);
        finish(run, transfer);
    } else if (at->running) {
        go_on(sim, at, false);
    } else if (at->waiting_count && action % 2) {
        resume(run, at);
    } else if (sim->call_count > 0 && action > 5) {
        sort.kind = sort.processor ? CL_KIND_TASK : CL_KIND_META_TASK;
        at->running = launch(sim, sort, at->freed)->top;
    }
}

static void wind_up(simulation *sim, processor *at)
{
    while (at->running || at->waiting_count) {
        if (at->running)
            go_on(sim, at, true);
        else
            resume(sim->run, at);
    }
}

sim_run *sim_simulate(uint64_t seed, int moments, bool coarse)
{
    sim_run *run = calloc(1, sizeof *run);
    check(run, "no memory");
    run->random = seed;
    run->coarse = coarse;
    run->runtime_queues = seed % 4 < 2;
    run->node_count = 1 + (int)(seed % SIM_NODES);
    simulation sim = {.run = run};
    int zero = add_moment(run, (sim_moment){0});
    sim_interval first = {CL_KIND_TASK, .processor = 1};
    first.created = first.ready = first.start = first.now = zero;
    sim.processors[0][1].running = add_interval(run, first)->top;
    while (run->moment_count < moments)
        act(&sim);
    for (int node = 0; node < run->node_count; node++) {
        for (int i = 0; i < SIM_PROCESSORS; i++)
            wind_up(&sim, &sim.processors[node][i]);
    }
    return run;
}

const char *sim_name(const sim_run *run, int interval, char name[SIM_NAME_SIZE])
{
    snprintf(name, SIM_NAME_SIZE, "%s %d", cl_kind_name(run->intervals[interval].kind), interval);
    return name;
}

bool sim_in_runtime(const sim_run *run, int interval)
{
    while (interval && !cl_kind_is_runtime(run->intervals[interval].kind))
        interval = run->intervals[interval].parent;
    return interval != 0;
}

int sim_last(const sim_run *run)
{
    int last = 1;
    for (int i = 1; i <= run->interval_count; i++) {
        const sim_interval *interval = &run->intervals[i];
        if (cl_kind_is_work(interval->kind) &&
            sim_time(run, interval->stop) > sim_time(run, run->intervals[last].stop))
            last = i;
    }
    return last;
}

int sim_cause(const sim_run *run, int moment)
{
    int cause = 0;
    for (int i = 0; i < SIM_INPUTS; i++) {
        int input = run->moments[moment].inputs[i];
        if (input && (!cause || sim_time(run, input) > sim_time(run, cause)))
            cause = input;
    }
    return cause;
}

static const char *gap_reason(const sim_run *run, int moment)
{
    const sim_moment *after = &run->moments[moment];
    if (after->is_dispatch)
        return "dispatch";
    int cause = sim_cause(run, moment);
    bool launched = after->is_launch && cause == after->inputs[0];
    while (run->moments[cause].is_passage)
        cause = sim_cause(run, cause);
    if (after->is_passage || run->moments[cause].node != after->node)
        return "network";
    return launched ? "launch" : "trigger";
}

size_t sim_path(const sim_run *run, int end, bool folded, sim_step *steps)
{
    size_t count = 0;
    bool in_runtime = false; /* a gap goes with the step after it */
    for (int at = end; at; at = sim_cause(run, at)) {
        const sim_moment *moment = &run->moments[at];
        if (!moment->length)
            continue;
        sim_step step = {moment->time - moment->length, moment->time, CL_KIND_GAP, "", false};
        if (moment->interval) {
            in_runtime = sim_in_runtime(run, moment->interval);
            step.kind = run->intervals[moment->interval].kind;
            sim_name(run, moment->interval, step.name);
        } else {
            snprintf(step.name, sizeof step.name, "%s", gap_reason(run, at));
        }
        if (folded && in_runtime)
            step = (sim_step){step.start, step.stop, CL_KIND_RUNTIME, "runtime", false};
        if (count && !strcmp(steps[count - 1].name, step.name))
            steps[count - 1].start = step.start;
        else
            steps[count++] = step;
    }
    for (size_t i = 0; i < count / 2; i++) {
        sim_step early = steps[count - 1 - i];
        steps[count - 1 - i] = steps[i];
        steps[i] = early;
    }
    return count;
}

int64_t sim_replay(const sim_run *run, const int64_t *lengths, bool overtaking)
{
    static int64_t times[SIM_MOST];
    for (int at = 1; at <= run->moment_count; at++) {
        times[at] = 0;
        int count = overtaking && run->moments[at].of_runtime ? 1 : SIM_INPUTS;
        for (int i = 0; i < count; i++)
            times[at] = CL_MAX(times[at], times[run->moments[at].inputs[i]]);
        times[at] += lengths[at];
    }
    int64_t end = 0;
    for (int i = 1; i <= run->interval_count; i++) {
        if (cl_kind_is_work(run->intervals[i].kind))
            end = CL_MAX(end, times[run->intervals[i].stop]);
    }
    return end;
}
