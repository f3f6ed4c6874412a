#include "importer/openmp/scheduling.h"

#include <inttypes.h>

#include "importer/openmp/model.h"

#define GROUP_NAME "Descheduled"

/* A run whose threads each lose less than a hundredth of it, or than 1 ms, is left as it is. */
enum { LEAST_PARTS_OF_RUN = 100, LEAST_LOST_NS = 1000000 };
enum { SHORTEST_TURN_NS = 700000 };

static int64_t length_of(const omp_silence *silence)
{
    return silence->stop - silence->start;
}

/* From the likeliest to have lost time. A thread that loses its core while it computes stays off it
 * for another's whole turn. Brief losses come in the runtime, where a thread yields, or is
 * displaced by one that it wakes. */
typedef enum { LONG_SILENCE, BRIEF_IN_RUNTIME, BRIEF_AT_WORK, SILENCE_SORTS } silence_sort;

static silence_sort sort_of(const omp_silence *silence)
{
    if (length_of(silence) >= SHORTEST_TURN_NS)
        return LONG_SILENCE;
    return silence->in_runtime ? BRIEF_IN_RUNTIME : BRIEF_AT_WORK;
}

/* Shares the time among the silences since the last sample, and keeps those that get any. */
static void settle_silences(omp_scheduling *thread, int64_t lost)
{
    omp_silence *silences = thread->silences.items;
    size_t count = lost ? thread->silences.count : 0;
    int64_t lengths[SILENCE_SORTS] = {0};
    for (size_t i = thread->settled; i < count; i++)
        lengths[sort_of(&silences[i])] += length_of(&silences[i]);
    double shares[SILENCE_SORTS] = {0};
    for (silence_sort sort = 0; sort < SILENCE_SORTS; sort++) {
        int64_t taken = CL_MIN(lost, lengths[sort]);
        shares[sort] = taken ? (double)taken / (double)lengths[sort] : 0;
        lost -= taken;
        thread->lost += taken;
    }
    for (size_t i = thread->settled; i < count; i++) {
        silences[i].lost_share = shares[sort_of(&silences[i])];
        if (silences[i].lost_share > 0)
            silences[thread->settled++] = silences[i];
    }
    thread->silences.count = thread->settled;
}

/* How much a total has grown, which is never negative, whatever the log says. */
static int64_t growth(uint64_t before, uint64_t after)
{
    return after > before ? (int64_t)CL_MIN(after - before, (uint64_t)CL_MAX_TIME) : 0;
}

/* How much of the time off its core the thread could have run. One that never slept could have run
 * all the time, even where the core was taken by a hypervisor or a quota, for which nothing queues.
 * Some sandboxes count no switches at all, so a lack of sleeps alone proves nothing. */
static int64_t unwilling_time(omp_scheduling *thread, const cl_omp_sample *sample, int64_t off_core)
{
    const cl_omp_sample *before = &thread->last_with_switches;
    if (!sample->has_switches || !before->has_switches)
        return 0;
    bool has_queued_time = sample->has_queued_time && before->has_queued_time;
    bool has_slept = sample->sleeps != before->sleeps;
    bool was_preempted = sample->preemptions != before->preemptions;
    int64_t queued = has_queued_time ? growth(before->queued_time, sample->queued_time) : 0;
    int64_t lost = CL_MIN(queued + thread->queued_early, off_core);
    if (!has_slept && (was_preempted || has_queued_time))
        lost = off_core;
    thread->queued_early = CL_MAX(queued - off_core, 0);
    return lost;
}

int omp_take_sample(omp_scheduling *thread, const cl_omp_sample *sample)
{
    if (!thread->is_sampled) {
        int64_t queued = sample->has_queued_time ? growth(0, sample->queued_time) : 0;
        thread->birth = (omp_silence){sample->time - queued, sample->time, .lost_share = 1};
        thread->heard_at = sample->time;
        thread->is_sampled = true;
    } else if (sample->time >= thread->last.time) {
        if (omp_end_silence(thread, sample->time))
            return -1;
        int64_t running = growth(thread->last.cpu_time, sample->cpu_time);
        int64_t off_core = CL_MAX(sample->time - thread->last.time - running, 0);
        settle_silences(thread, unwilling_time(thread, sample, off_core));
    } else {
        return 0;
    }
    thread->last = *sample;
    if (sample->has_switches)
        thread->last_with_switches = *sample;
    return 0;
}

static void plot_silence(cl_part *part, uint32_t track, const omp_silence *silence, int64_t end)
{
    if (silence->start >= end)
        return;
    cl_part_add_sample(part, track, silence->start, silence->lost_share);
    cl_part_add_sample(part, track, CL_MIN(silence->stop, end), 0);
}

/* The counter has the thread's own name, and its group comes after all the threads. */
static void plot_thread(cl_part *part, const omp_thread *thread, int64_t end)
{
    uint32_t number = cl_part_track(part);
    uint32_t group = cl_part_text(part, GROUP_NAME);
    if (part->failed)
        return;
    const cl_track *own = &part->tracks.items[thread->track];
    part->tracks.items[number] =
        (cl_track){CL_TRACK_COUNTER, group, own->name,
                   .order = {UINT32_MAX, own->order[0], own->order[1], own->order[2]}};
    const omp_scheduling *scheduling = &thread->scheduling;
    if (length_of(&scheduling->birth))
        plot_silence(part, number, &scheduling->birth, end);
    for (size_t i = 0; i < scheduling->settled; i++)
        plot_silence(part, number, &scheduling->silences.items[i], end);
}

static void describe_thread(cl_part *part, const omp_thread *thread)
{
    cl_buffer details = {0};
    cl_buffer_printf(&details, "{\"cpu_time_ns\":%" PRId64 ",\"descheduled_ns\":%" PRId64 "}",
                     growth(0, thread->scheduling.last.cpu_time), thread->scheduling.lost);
    part->tracks.items[thread->track].details = cl_part_text(part, cl_buffer_text(&details));
    cl_buffer_free(&details);
}

/* A worker logs an event as soon as it first runs, so what it had queued by then came just before.
 * Of any other thread's earlier life nothing is known. */
static void settle_birth(omp_thread *thread, int64_t run_start)
{
    omp_silence *birth = &thread->scheduling.birth;
    birth->start = CL_MAX(birth->start, run_start);
    if (!thread->is_worker || birth->start > birth->stop)
        birth->start = birth->stop;
    thread->scheduling.lost += length_of(birth);
}

/* Idle workers outlive the last interval, and their counters must not make the run longer. */
static int64_t last_stop(const cl_part *part, int64_t run_start)
{
    int64_t last = run_start;
    for (size_t i = 1; i < part->items.count; i++)
        last = CL_MAX(last, part->items.items[i].stop);
    return last;
}

void omp_show_scheduling(cl_omp_model *model)
{
    static const cl_trait trait = {CL_TRAIT_DESCHEDULED_GROUP, .value = GROUP_NAME};
    if (!model->main_thread)
        return;
    int64_t start = model->threads.items[model->main_thread].first;
    int64_t least = CL_MAX((model->end - start) / LEAST_PARTS_OF_RUN, LEAST_LOST_NS);
    bool matters = false;
    for (size_t i = 1; i < model->threads.count; i++) {
        omp_thread *thread = &model->threads.items[i];
        if (!thread->scheduling.is_sampled || thread->first == CL_NO_TIME)
            continue;
        settle_birth(thread, start);
        describe_thread(model->part, thread);
        matters |= thread->scheduling.lost >= least;
    }
    if (!matters)
        return;
    cl_part_declare(model->part, &trait, 1);
    int64_t end = last_stop(model->part, start);
    for (size_t i = 1; i < model->threads.count; i++) {
        const omp_thread *thread = &model->threads.items[i];
        if (thread->scheduling.lost && thread->first != CL_NO_TIME)
            plot_thread(model->part, thread, end);
    }
}
