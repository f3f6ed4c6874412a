#include "tests/unit/schedule_profile.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>

#include "analysis/what_if/what_if.h"
#include "importer/inputs.h"
#include "importer/openmp/events.h"
#include "schema/reader.h"
#include "tests/unit/random.h"
#include "tests/unit/scratch.h"

/* A format's reader takes no context. */
static void (*feed_part)(cl_part *part);
static const sim_run *fed_run;
static const sim_faults *fed_faults;

static int read_part(cl_stream *stream, cl_part *part, cl_error *error)
{
    (void)stream;
    feed_part(part);
    return part->failed ? cl_fail_memory(error) : 0;
}

sim_profile sim_import_parts(int node_count, void (*feed)(cl_part *part), cl_clock clock)
{
    static const cl_format format = {"simulated", "a simulated run", .read = read_part,
                                     .describe_name = cl_omp_describe_name,
                                     .describe_attributes = cl_omp_describe_attributes};
    char *log_path = strdup(scratch_write("log", "log", 3));
    cl_inputs inputs = {0};
    for (int node = 0; node < node_count; node++)
        check(!cl_vec_push(&inputs.logs, (cl_log){log_path, 3, &format, .header.node = node}),
              "no memory");
    feed_part = feed;
    const char *path = scratch_path("run.db");
    sim_profile opened;
    assert_ok(cl_import(&inputs, path, &(cl_import_options){1, clock, NULL}, &test_error) ||
              cl_profile_open(path, clock, &opened.profile, &test_error) ||
              cl_reader_open(opened.profile, &opened.reader, &test_error));
    cl_vec_free(&inputs.logs);
    free(log_path);
    return opened;
}

void sim_close(sim_profile *opened)
{
    cl_reader_close(opened->reader);
    cl_profile_close(opened->profile);
    scratch_remove();
}

uint32_t sim_add_track(cl_part *part, cl_track_kind kind)
{
    char name[SIM_NAME_SIZE];
    uint32_t track = cl_part_track(part);
    snprintf(name, sizeof name, "track %" PRIu32, track);
    uint32_t text = cl_part_text(part, name);
    part->tracks.items[track] =
        (cl_track){kind, text, text, .order = {track}, .serial = kind == CL_TRACK_PROCESSOR};
    return track;
}

static int64_t logged(int moment, int64_t node)
{
    return sim_time(fed_run, moment) + fed_faults->skews[node];
}

static cl_key key_of_task_at(cl_part *part, int moment)
{
    return cl_part_key(part, (uint64_t)fed_run->intervals[fed_run->moments[moment].interval].top);
}

static cl_key key_of_event(cl_part *part, int event)
{
    if (fed_run->events[event].sort == SIM_END)
        return key_of_task_at(part, fed_run->events[event].calls[0]);
    return cl_part_key(part, (uint64_t)SIM_MOST + (uint64_t)event);
}

static void feed_interval(cl_part *part, int number)
{
    const sim_interval *interval = &fed_run->intervals[number];
    char name[SIM_NAME_SIZE];
    uint32_t style = cl_part_style(
        part, (cl_style){.kind = interval->kind,
                         .track = 1 + (uint32_t)interval->processor,
                         .name = cl_part_plain_name(part, sim_name(fed_run, number, name))});
    int64_t start = logged(interval->start, part->node);
    int64_t stop = logged(interval->stop, part->node);
    cl_key key = cl_part_key(part, (uint64_t)interval->top);
    cl_key event = key_of_event(part, interval->event);
    if (interval->parent) {
        uint32_t item = cl_part_add_nested(part, style, start, stop, (uint64_t)number, key);
        if (event)
            cl_part_add_cause(part, (cl_cause){CL_NO_TIME, item, event, CL_EDGE_PRECONDITION});
        return;
    }
    bool sent = interval->kind == CL_KIND_MESSAGE;
    cl_key creator = key_of_task_at(part, interval->creator);
    cl_launch launch = {logged(interval->created, part->node), logged(interval->ready, part->node),
                        sent ? 0 : creator, event};
    uint32_t item = cl_part_add(part, style, start, stop, (uint64_t)number, &launch);
    cl_part_define(part, key, item);
    if (sent) {
        int64_t at = logged(interval->creator, fed_run->moments[interval->creator].node);
        cl_part_add_cause(part, (cl_cause){at, item, creator, CL_EDGE_MESSAGE});
    }
}

static uint32_t add_call(cl_part *part, cl_key key, cl_event_sort sort, int call)
{
    return cl_part_event(part, key, sort, key_of_task_at(part, call), logged(call, part->node));
}

static void feed_barrier(cl_part *part, int number)
{
    const sim_event *event = &fed_run->events[number];
    for (int i = 0; event->calls[i]; i++) {
        if (fed_run->moments[event->calls[i]].node != part->node)
            continue;
        cl_key arrival = cl_part_private_key(part);
        cl_part_add_input(part, add_call(part, arrival, CL_EVENT_ARRIVAL, event->calls[i]),
                          key_of_event(part, event->inputs[i]));
        uint32_t barrier = cl_part_event(part, key_of_event(part, number), CL_EVENT_BARRIER, 0,
                                         logged(event->calls[i], part->node));
        cl_part_add_input(part, barrier, arrival);
    }
}

/* The builder keeps a queue only if something in its own log waits for it, so a trigger does. */
static void feed_event(cl_part *part, int number)
{
    static const cl_event_sort sorts[] = {[SIM_TRIGGER] = CL_EVENT_TRIGGER,
                                          [SIM_MERGE] = CL_EVENT_MERGE,
                                          [SIM_QUEUE] = CL_EVENT_QUEUE};
    const sim_event *event = &fed_run->events[number];
    cl_key key = key_of_event(part, number);
    if (event->sort == SIM_QUEUE) {
        uint32_t trigger = add_call(part, key, CL_EVENT_TRIGGER, event->calls[0]);
        key = cl_part_private_key(part);
        cl_part_add_input(part, trigger, key);
    }
    uint32_t made = add_call(part, key, sorts[event->sort], event->calls[0]);
    for (int i = 0; i < SIM_INPUTS; i++)
        cl_part_add_input(part, made, key_of_event(part, event->inputs[i]));
}

static void feed_run(cl_part *part)
{
    cl_part_declare(part, &(cl_trait){CL_TRAIT_VISIBLE_WAITS, .value = CL_WAITS_FOR_ANYTHING}, 1);
    for (int i = 0; i < 2 * SIM_PROCESSORS; i++)
        sim_add_track(part, i < SIM_PROCESSORS ? CL_TRACK_PROCESSOR : CL_TRACK_CHANNEL);
    part->tracks.items[1].serial = fed_run->runtime_queues;
    for (int i = 1; i <= fed_run->interval_count; i++) {
        if (fed_run->intervals[i].node == part->node)
            feed_interval(part, i);
    }
    for (int i = 1; i <= fed_run->event_count; i++) {
        const sim_event *event = &fed_run->events[i];
        if (event->sort == SIM_END || fed_faults->dropped[i])
            continue;
        if (event->sort == SIM_BARRIER)
            feed_barrier(part, i);
        else if (fed_run->moments[event->calls[0]].node == part->node)
            feed_event(part, i);
    }
}

sim_profile sim_import(const sim_run *run, const sim_faults *faults)
{
    static const sim_faults none;
    fed_run = run;
    fed_faults = faults ? faults : &none;
    return sim_import_parts(run->node_count - fed_faults->lacks_last_node, feed_run,
                            fed_faults->clock);
}

int64_t sim_id(const sim_profile *opened, int interval)
{
    sqlite3_stmt *query = cl_reader_statement(
        opened->reader, "SELECT id FROM intervals WHERE operation = ?", &test_error);
    check(query, "%s", test_error.message);
    sqlite3_bind_int(query, 1, interval);
    check(cl_reader_step(opened->reader, query, &test_error) == 1, "no interval %d", interval);
    return sqlite3_column_int64(query, 0);
}

json_t *sim_what_if(const sim_profile *opened, const char *first, const char *second)
{
    const char *texts[] = {first, second};
    cl_scale scales[CL_COUNT(texts)];
    cl_what_if_request request = {.scales = scales, .scope = CL_WHOLE_RUN};
    for (; request.count < CL_COUNT(texts) && texts[request.count]; request.count++) {
        if (cl_scale_parse(texts[request.count], &scales[request.count], &test_error))
            return NULL;
    }
    json_t *answer = cl_what_if(opened->reader, &request, NULL, &test_error);
    int64_t low = sim_integer(answer, "low_ns");
    int64_t predicted = sim_integer(answer, "predicted_ns");
    int64_t high = sim_integer(answer, "high_ns");
    check(low <= predicted && predicted <= high && (first || low == high),
          "%" PRId64 " has the range %" PRId64 " to %" PRId64, predicted, low, high);
    return answer;
}

bool sim_warns(const json_t *summary, const char *code)
{
    const json_t *warnings = json_object_get(summary, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        if (!strcmp(json_string_value(json_object_get(json_array_get(warnings, i), "code")), code))
            return true;
    }
    return false;
}

typedef struct {
    sim_step *steps;
    size_t count;
} step_list;

static cl_visit list_step(void *context, const cl_step *step)
{
    step_list *list = context;
    check(list->count < SIM_MOST, "the path is too long");
    sim_step *copy = &list->steps[list->count++];
    *copy = (sim_step){step->start, step->stop, step->kind, "", step->doubt != CL_NO_DOUBT};
    snprintf(copy->name, sizeof copy->name, "%s", step->name);
    return CL_CONTINUE;
}

static int64_t sum_of(const json_t *summary, const char *list, const char *key)
{
    const json_t *rows = json_object_get(summary, list);
    int64_t sum = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        sum += sim_integer(json_array_get(rows, i), key);
    return sum;
}

size_t sim_check_window(cl_path *path, cl_path_scope scope, sim_step *steps)
{
    int64_t start = path->within.start;
    int64_t stop = path->within.stop;
    step_list list = {steps, 0};
    json_t *summary = cl_path_summary_json(path, scope, NULL, &test_error);
    check(summary && !cl_path_steps(path, scope, INT64_MIN, list_step, &list, &test_error), "%s",
          test_error.message);
    int64_t at = start;
    int64_t gaps = 0;
    int64_t unexplained = 0;
    for (const sim_step *step = steps; step < steps + list.count; step++) {
        check(step->start == at && step->stop > at, "no tiling at %" PRId64, at);
        gaps += step->kind == CL_KIND_GAP ? step->stop - at : 0;
        if (step->in_doubt || !strcmp(step->name, "unknown") || !strcmp(step->name, "stall"))
            unexplained += step->stop - at;
        at = step->stop;
    }
    check(at == stop, "the steps end at %" PRId64 ", not %" PRId64, at, stop);
    int64_t span = stop - start;
    check(sim_integer(summary, "step_count") == (int64_t)list.count, "the count of steps");
    check(sim_integer(summary, "explained_ns") == span - unexplained, "the explained time");
    check(sum_of(summary, "by_kind", "ns") == span, "the totals by kind");
    check(sum_of(summary, "by_node", "ns") == span, "the totals by node");
    check(sum_of(summary, "by_name", "ns") + sum_of(summary, "by_name", "gap_ns") == span,
          "the totals by name");
    check(sum_of(summary, "by_gap", "ns") == gaps, "the totals by gap");
    check(sum_of(summary, "by_range", "ns") <= span - gaps, "the totals by range");
    json_decref(summary);
    return list.count;
}

json_t *sim_check_path(const sim_profile *opened, int64_t end_id, uint64_t *random)
{
    static sim_step steps[SIM_MOST];
    cl_path path;
    assert_ok(cl_path_open(&path, opened->reader, &CL_WHOLE_RUN, end_id, NULL, &test_error));
    for (cl_path_scope scope = 0; scope < CL_PATH_SCOPES; scope++) {
        sim_check_window(&path, scope, steps);
        for (int i = 0; i < 3; i++) {
            int64_t start = random_between(random, path.start, path.stop);
            cl_scope window = {.start = start, .stop = random_between(random, start, path.stop)};
            cl_path part;
            assert_ok(cl_path_open(&part, opened->reader, &window, end_id, NULL, &test_error));
            check(part.within.start == window.start && part.within.stop == window.stop,
                  "the window");
            sim_check_window(&part, scope, steps);
            cl_path_close(&part);
        }
    }
    json_t *summary = cl_path_summary_json(&path, CL_PATH_FULL, NULL, &test_error);
    cl_path_close(&path);
    return summary;
}
