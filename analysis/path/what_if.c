#include "analysis/path/what_if.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/graph/names.h"
#include "analysis/graph/order.h"

#define KIND_PREFIX "kind:"
#define MAX_FACTOR 1e6

static bool can_scale(cl_kind kind)
{
    return cl_kind_is_work(kind) || cl_kind_is_runtime(kind) || kind == CL_KIND_RANGE ||
           kind == CL_KIND_CONSTRUCT || kind == CL_KIND_RUNTIME;
}

static int parse_kind(const char *text, cl_scale *scale, cl_error *error)
{
    const char *name = text + strlen(KIND_PREFIX);
    size_t size = scale->target_size - strlen(KIND_PREFIX);
    cl_buffer known = {0};
    for (cl_kind kind = 0; kind < CL_KIND_COUNT; kind++) {
        if (!can_scale(kind))
            continue;
        cl_buffer_printf(&known, "%s%s", known.size ? ", " : "", cl_kind_name(kind));
        if (strlen(cl_kind_name(kind)) == size && memcmp(cl_kind_name(kind), name, size) == 0)
            scale->kind = kind;
    }
    const char *list = cl_buffer_text(&known);
    int status = 0;
    if (scale->kind == CL_KIND_COUNT)
        status = cl_fail_as(error, CL_BAD_PARAMETER, "\"%s\": the kinds that can be scaled are %s",
                            text, list ? list : "");
    cl_buffer_free(&known);
    return status;
}

int cl_scale_parse(const char *text, cl_scale *scale, cl_error *error)
{
    const char *equals = strrchr(text, '=');
    if (!equals || equals == text)
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "\"%s\": expected NAME=FACTOR or kind:KIND=FACTOR", text);
    char *end;
    *scale = (cl_scale){text, (size_t)(equals - text), CL_KIND_COUNT, strtod(equals + 1, &end)};
    if (end == equals + 1 || *end || !(scale->factor >= 0 && scale->factor <= MAX_FACTOR))
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "\"%s\": the factor must be a number from 0 to %.0f", text, MAX_FACTOR);
    bool is_kind =
        strncmp(text, KIND_PREFIX, strlen(KIND_PREFIX)) == 0 && text[strlen(KIND_PREFIX)] != ':';
    return is_kind ? parse_kind(text, scale, error) : 0;
}

/* Looks for the target among the names. Returns 1 if it is one, or else 0 with the shortest name
 * that contains it, if any does, or -1. */
static int find_name(cl_reader *reader, const char *target, cl_buffer *likeliest, cl_error *error)
{
    int64_t id = 0;
    const char *name;
    int found;
    while ((found = cl_name_next(reader, &id, &name, error)) > 0 && strcmp(name, target) != 0) {
        if (!strcasestr(name, target) || (likeliest->size && strlen(name) >= likeliest->size))
            continue;
        likeliest->size = 0;
        cl_buffer_add_text(likeliest, name);
    }
    return found;
}

int cl_scale_check(cl_reader *reader, const cl_scale *scale, cl_error *error)
{
    if (scale->kind != CL_KIND_COUNT)
        return 1;
    char *target = strndup(scale->target, scale->target_size);
    cl_buffer likeliest = {0};
    int found = target ? find_name(reader, target, &likeliest, error) : cl_fail_memory(error);
    const char *hint = likeliest.size ? cl_buffer_text(&likeliest) : NULL;
    if (!found && hint)
        cl_error_set(error, "nothing in the run is named \"%s\"; did you mean \"%s\"?", target,
                     hint);
    else if (!found)
        cl_error_set(error, "nothing in the run is named \"%s\"", target);
    cl_buffer_free(&likeliest);
    free(target);
    return found;
}

typedef struct {
    cl_graph graph;
    cl_names names; /* the first ones are those of the scales */
    const cl_scale *scales;
    CL_VEC(size_t) of_name; /* these two: a scale's place plus 1, or 0 */
    size_t of_kind[CL_KIND_COUNT];
    CL_VEC(int64_t) matches;    /* for each scale */
    CL_VEC(int64_t) delays;     /* how much later each gate opens */
    CL_VEC(int64_t) busy_since; /* when its processor was last idle before then */
    int64_t end;
    cl_vertex_slot last;
} replay;

static size_t scale_of(replay *run, cl_vertex_slot slot)
{
    cl_kind kind = cl_vertex_at(&run->graph, slot)->kind;
    uint32_t name = run->of_name.count ? cl_names_of_vertex(&run->names, slot) : 0;
    if (name < run->of_name.count && run->of_name.items[name] && can_scale(kind))
        return run->of_name.items[name];
    return run->of_kind[kind];
}

static int64_t bounded(int64_t time)
{
    return CL_MAX(CL_MIN(time, 4 * CL_MAX_TIME), -4 * CL_MAX_TIME);
}

/* How much longer a piece of an interval's running takes. The innermost scale holds. */
static int64_t stretch(replay *run, cl_vertex_slot slot, int64_t length)
{
    for (; slot && length > 0; slot = cl_vertex_at(&run->graph, slot)->parent) {
        size_t scale = scale_of(run, slot);
        if (scale) {
            long double more = ((long double)run->scales[scale - 1].factor - 1) * length;
            return llroundl(fminl(more, CL_MAX_TIME));
        }
    }
    return 0;
}

static int64_t delay_at(replay *run, cl_point point)
{
    int64_t delay = run->delays.items[point.slot];
    const cl_vertex *vertex = cl_vertex_at(&run->graph, point.slot);
    int64_t from = cl_gate_time(vertex);
    for (cl_vertex_slot slot = point.slot; slot && from < point.time; slot = vertex->parent) {
        vertex = cl_vertex_at(&run->graph, slot);
        int64_t to = CL_MIN(vertex->stop, point.time);
        delay = bounded(delay + stretch(run, slot, to - from));
        from = CL_MAX(from, to);
    }
    return delay;
}

/* The delay that a gate gets from its processor, given the one from its other links. The runtime's
 * tasks keep no order: one that is now ready before the processor gets busy goes first, after the
 * wait that it had before. */
static int64_t processor_delay(replay *run, const cl_gate *gate, const cl_link *link, int64_t other)
{
    int64_t delay = delay_at(run, link->from) - link->slack;
    if (gate->keeps_order || !gate->last)
        return delay;
    int64_t ready_delay = other + (link->arrival - gate->ready);
    bool goes_first = gate->ready + ready_delay < run->busy_since.items[link->from.slot];
    return goes_first ? CL_MIN(delay, ready_delay) : delay;
}

static void replay_gate(void *context, cl_vertex_slot slot, const cl_gate *gate)
{
    replay *run = context;
    int64_t delay = gate->links.count ? INT64_MIN : 0;
    cl_vertex_slot follows =
        gate->vertex.parent && !cl_kind_is_wait(gate->vertex.kind) ? slot - 1 : 0;
    for (size_t i = 0; i < gate->links.count; i++) {
        const cl_link *link = &gate->links.items[i];
        bool is_processor = link->sort == CL_LINK_PROCESSOR; /* it is the last link */
        int64_t through_link = is_processor ? processor_delay(run, gate, link, delay)
                                            : delay_at(run, link->from) - link->slack;
        if (is_processor && through_link >= delay)
            follows = link->from.slot;
        delay = CL_MAX(delay, through_link);
    }
    run->busy_since.items[slot] = gate->time + delay;
    if (follows)
        run->busy_since.items[slot] = CL_MIN(run->busy_since.items[follows], gate->time + delay);
    int64_t lead = stretch(run, slot, cl_gate_lead(gate));
    run->delays.items[slot] = bounded(delay + lead);
    size_t scale = scale_of(run, slot);
    if (scale)
        run->matches.items[scale - 1]++;
}

static void reach_goal(void *context, cl_point end)
{
    replay *run = context;
    int64_t time = end.time + delay_at(run, end);
    if (!run->last || time > run->end) {
        run->end = time;
        run->last = cl_vertex_at(&run->graph, end.slot)->top;
    }
}

static void add_scale(replay *run, size_t place)
{
    const cl_scale *scale = &run->scales[place];
    for (cl_kind kind = 0; kind < CL_KIND_COUNT; kind++) {
        if (kind == scale->kind || (scale->kind == CL_KIND_RUNTIME && cl_kind_is_runtime(kind)))
            run->of_kind[kind] = place + 1;
    }
    if (scale->kind != CL_KIND_COUNT)
        return;
    uint32_t name = cl_intern_add(&run->names.texts, scale->target, scale->target_size);
    size_t count = (size_t)cl_intern_count(&run->names.texts) + 1;
    if (cl_graph_allocated(&run->graph, !name || cl_vec_resize(&run->of_name, count)))
        run->of_name.items[name] = place + 1;
}

static json_t *list_scales(const replay *run)
{
    json_t *list = json_array();
    for (size_t i = 0; i < run->matches.count && list; i++) {
        const cl_scale *scale = &run->scales[i];
        char *target = strndup(scale->target, scale->target_size);
        json_t *row = json_pack("{sosfsI}", "target", cl_json_text(target), "factor", scale->factor,
                                "matches", (json_int_t)run->matches.items[i]);
        if (json_array_append_new(list, row) || !target) {
            json_decref(list);
            list = NULL;
        }
        free(target);
    }
    return list;
}

static json_t *make_answer(replay *run, int64_t recorded_end)
{
    int64_t start = run->graph.profile->start;
    int64_t end = run->last ? CL_MAX(run->end, start) : recorded_end;
    const cl_json_member members[] = {
        {"prediction", json_true()},
        {"recorded_ns", json_integer(recorded_end - start)},
        {"predicted_ns", json_integer(end - start)},
        {"end_id",
         run->last ? json_integer(cl_vertex_at(&run->graph, run->last)->id) : json_null()},
        {"scales", list_scales(run)},
        {"assumptions",
         json_pack("[ssss]",
                   "The same work runs, on the same processors, with the same dependencies. A "
                   "wait for any one of several things is ended by the same one.",
                   "Each processor runs the application's tasks in the recorded order.",
                   "Latencies, and waits that the logs do not explain, stay as long as they were.",
                   "Work does not get faster or slower by sharing cores, memory or the network.")},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

json_t *cl_what_if(cl_reader *reader, const cl_scale *scales, size_t count, cl_progress *progress,
                   cl_error *error)
{
    replay run = {.scales = scales};
    cl_graph *graph = &run.graph;
    run.names.graph = graph;
    json_t *answer = NULL;
    if (!cl_graph_open(graph, reader, progress, error)) {
        cl_progress_stage(progress, "Replaying the run");
        cl_progress_begin(progress, graph->profile->interval_count);
        cl_graph_allocated(graph, cl_vec_resize(&run.delays, graph->slot_count) ||
                                      cl_vec_resize(&run.busy_since, graph->slot_count) ||
                                      cl_vec_resize(&run.matches, count));
        for (size_t i = 0; i < count; i++)
            add_scale(&run, i);
        cl_gate gate;
        cl_gate_init(&gate, graph);
        cl_visit_in_order(&gate, (cl_order_visitor){replay_gate, reach_goal, &run});
        cl_gate_free(&gate);
        answer = make_answer(&run, cl_point_of_run_end(graph).time);
        cl_graph_allocated(graph, !answer);
        if (cl_graph_check(graph, error)) {
            json_decref(answer);
            answer = NULL;
        }
    }
    cl_vec_free(&run.of_name);
    cl_vec_free(&run.matches);
    cl_vec_free(&run.delays);
    cl_vec_free(&run.busy_since);
    cl_names_free(&run.names);
    cl_graph_close(graph);
    return answer;
}
