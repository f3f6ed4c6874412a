#include "analysis/path/what_if.h"

#include <assert.h>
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
           kind == CL_KIND_CONSTRUCT || kind == CL_KIND_ASYNC || kind == CL_KIND_RUNTIME;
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

typedef struct {
    cl_graph graph;
    cl_scope scope; /* only running time inside it is scaled */
    cl_names names; /* the first ones are those of the scales */
    const cl_scale *scales;
    CL_VEC(size_t) of_name; /* this and the next give a scale's place plus 1, or 0 for none */
    size_t of_kind[CL_KIND_COUNT];
    CL_VEC(int64_t) matches;    /* for each scale */
    CL_VEC(int64_t) delays;     /* by slot, how much later than recorded its gate opens */
    CL_VEC(int64_t) busy_since; /* by slot, since when its processor has been busy at that moment */
    int64_t end;                /* of the predicted run */
    cl_vertex_slot last;        /* the interval that ends it */
} replay;

static size_t scale_of(replay *run, cl_vertex_slot slot)
{
    cl_kind kind = cl_vertex_at(&run->graph, slot)->kind;
    if (kind == CL_KIND_ASYNC && !cl_vertex_is_work(cl_vertex_at(&run->graph, slot)))
        return 0;
    uint32_t name = run->of_name.count ? cl_names_of_vertex(&run->names, slot) : 0;
    if (name < run->of_name.count && run->of_name.items[name] && can_scale(kind))
        return run->of_name.items[name];
    return run->of_kind[kind];
}

static int64_t bounded(int64_t time)
{
    return CL_MAX(CL_MIN(time, 4 * CL_MAX_TIME), -4 * CL_MAX_TIME);
}

/* How much longer an interval's running takes between two recorded times, under a scale. */
static int64_t scaled_extra(replay *run, size_t scale, cl_vertex_slot slot, int64_t start,
                            int64_t stop)
{
    if (!cl_scope_holds_node(&run->scope, cl_id_node(cl_vertex_at(&run->graph, slot)->id)))
        return 0;
    int64_t length = cl_scope_overlap(&run->scope, start, stop);
    long double more = ((long double)run->scales[scale - 1].factor - 1) * length;
    return llroundl(fminl(more, CL_MAX_TIME));
}

/* The same, under the innermost scale that the interval or an ancestor has. */
static int64_t extra_time(replay *run, cl_vertex_slot slot, int64_t start, int64_t stop)
{
    for (; slot && start < stop; slot = cl_vertex_at(&run->graph, slot)->parent) {
        size_t scale = scale_of(run, slot);
        if (scale)
            return scaled_extra(run, scale, slot, start, stop);
    }
    return 0;
}

/* A point's delay is that of its gate, plus what the scales add to the running since then. */
static int64_t delay_at(replay *run, cl_point point)
{
    int64_t delay = run->delays.items[point.slot];
    const cl_vertex *vertex = cl_vertex_at(&run->graph, point.slot);
    int64_t from = cl_gate_time(vertex);
    for (cl_vertex_slot slot = point.slot; slot && from < point.time; slot = vertex->parent) {
        vertex = cl_vertex_at(&run->graph, slot);
        int64_t to = CL_MIN(vertex->stop, point.time);
        delay = bounded(delay + extra_time(run, slot, from, to));
        from = CL_MAX(from, to);
    }
    return delay;
}

/* The delay that a gate gets from its processor. `other` is the delay from its other links. The
 * runtime's tasks may change order: if one is now ready before its processor gets busy, it goes
 * first, and waits no longer than it did in the recorded run. */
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
    /* What ran on the processor right up to this gate, if anything did. */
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
    run->delays.items[slot] = bounded(delay);
    size_t scale = scale_of(run, slot);
    if (scale && cl_scope_holds(&run->scope, gate->vertex.id, gate->time, gate->vertex.stop))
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
    assert(scale->factor >= 0 && scale->factor <= MAX_FACTOR);
    for (cl_kind kind = 0; kind < CL_KIND_COUNT; kind++) {
        if (kind == scale->kind || (scale->kind == CL_KIND_RUNTIME && cl_kind_is_runtime(kind)))
            run->of_kind[kind] = place + 1;
    }
    if (scale->kind != CL_KIND_COUNT)
        return;
    cl_graph *graph = &run->graph;
    uint32_t name = cl_intern_add(&run->names.texts, scale->target, scale->target_size);
    size_t count = (size_t)cl_intern_count(&run->names.texts) + 1;
    if (!cl_graph_allocated(graph, !name || cl_vec_resize(&run->of_name, count)))
        return;
    run->of_name.items[name] = place + 1;
    graph->failed = cl_name_require(graph->reader, cl_names_text(&run->names, name), &graph->error);
}

static json_t *list_scales(const replay *run)
{
    json_t *list = json_array();
    for (size_t i = 0; i < run->matches.count && list; i++) {
        const cl_scale *scale = &run->scales[i];
        char *target = strndup(scale->target, scale->target_size);
        list = cl_json_append(
            list, json_pack("{sosfsI}", "target", target ? cl_json_text(target) : NULL, "factor",
                            scale->factor, "matches", (json_int_t)run->matches.items[i]));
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
        {"within", cl_scope_json(&run->scope, run->graph.profile)},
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

json_t *cl_what_if(cl_reader *reader, const cl_scope *scope, const cl_scale *scales, size_t count,
                   cl_progress *progress, cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(reader);
    if (cl_scope_check(scope, profile, error))
        return NULL;
    replay run = {.scope = cl_scope_is_whole(scope, profile) ? CL_WHOLE_RUN : *scope,
                  .scales = scales};
    cl_graph *graph = &run.graph;
    run.names.graph = graph;
    json_t *answer = NULL;
    if (!cl_graph_open(graph, reader, progress, error)) {
        cl_progress_stage(progress, "Replaying the run");
        cl_progress_begin(progress, graph->profile->interval_count);
        cl_graph_allocated(graph, cl_vec_resize(&run.delays, graph->slot_count) ||
                                      cl_vec_resize(&run.busy_since, graph->slot_count) ||
                                      cl_vec_resize(&run.matches, count));
        for (size_t i = 0; i < count && !graph->failed; i++)
            add_scale(&run, i);
        cl_gate gate;
        cl_gate_init(&gate, graph);
        cl_visit_in_order(&gate, (cl_order_visitor){replay_gate, reach_goal, &run});
        cl_gate_free(&gate);
        answer = cl_graph_answer(graph, make_answer(&run, cl_point_of_run_end(graph).time), error);
    }
    cl_vec_free(&run.of_name);
    cl_vec_free(&run.matches);
    cl_vec_free(&run.delays);
    cl_vec_free(&run.busy_since);
    cl_names_free(&run.names);
    cl_graph_close(graph);
    return answer;
}
