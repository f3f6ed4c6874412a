/* The idle time of each kind of processor in a window, by cause and subject.
 * The total is exact. Where there are very many stretches, the long ones are all traced, and the
 * short ones by a sample in which each has a chance in proportion to its length. */
#include <math.h>
#include <stdlib.h>

#include "analysis/idle/idle.h"

enum {
    MOST_TRACED = 1000,
    FEWEST_GATES = 256, /* for any stretch; a long one also gets its share of the profile's */
    MOST_SUBJECTS = 4,
};

#define CAUSE_WORDS(name, code, text) {code, text},
static const struct {
    const char *code;
    const char *text;
} words[] = {CL_IDLE_CAUSES(CAUSE_WORDS)};

/* The idle time that is charged to one cause and subject. Times are sums over the processors, which
 * an integer may not hold. */
typedef struct {
    cl_idle_cause cause;
    cl_subject subject;
    double time;
    cl_blame longest;
} charge;

typedef struct {
    cl_idle *idle;
    const cl_scope *window;
    double time;
    double by_cause[CL_IDLE_CAUSE_COUNT];
    CL_VEC(charge) charges;
    cl_map places[CL_IDLE_CAUSE_COUNT]; /* in `charges`, from 1, by subject */
    cl_spells stretches;                /* those that a gate ends; only their starts are cut */
    double weight;                      /* how many stretches the one at hand stands for */
    bool is_sampled;
} account;

static void add_blame(void *context, cl_blame blame)
{
    account *own = context;
    cl_graph *graph = own->idle->names.graph;
    blame.start = CL_MAX(blame.start, own->window->start);
    blame.stop = CL_MIN(blame.stop, own->window->stop);
    if (blame.start >= blame.stop)
        return;
    double time = (double)(blame.stop - blame.start) * own->weight;
    own->by_cause[blame.cause] += time;
    if (!blame.slot)
        return;
    cl_subject subject = cl_subject_of(&own->idle->subjects, blame.slot);
    cl_map *places = &own->places[blame.cause];
    uint64_t key = cl_subject_key(subject);
    if (!cl_map_get(places, key) &&
        !cl_graph_allocated(graph,
                            cl_vec_push(&own->charges, (charge){blame.cause, subject, .time = 0}) ||
                                cl_map_put(places, key, (uint32_t)own->charges.count)))
        return;
    charge *entry = &own->charges.items[cl_map_get(places, key) - 1];
    entry->time += time;
    if (blame.stop - blame.start > entry->longest.stop - entry->longest.start)
        entry->longest = blame;
}

static void add_untraced(account *own, cl_idle_cause cause, int64_t start, int64_t stop)
{
    own->time += (double)cl_scope_overlap(own->window, start, stop);
    add_blame(own, (cl_blame){cause, 0, start, stop});
}

static void list_stretches(account *own, const cl_spells *spells)
{
    int64_t since = own->window->start;
    if (!spells->count) {
        add_untraced(own, CL_IDLE_UNUSED, since, own->window->stop);
        return;
    }
    add_untraced(own, CL_IDLE_START_UP, since, own->idle->first_work);
    since = CL_MAX(since, own->idle->first_work);
    for (size_t i = 0; i < spells->count && since < own->window->stop; i++) {
        const cl_spell *next = &spells->items[i];
        if (since < next->start) {
            own->time += (double)cl_scope_overlap(own->window, since, next->start);
            cl_graph_allocated(
                own->idle->names.graph,
                cl_vec_push(&own->stretches, (cl_spell){since, next->start, next->gate_id}));
        }
        since = CL_MAX(since, next->stop);
    }
    add_untraced(own, CL_IDLE_FINISHED, since, own->window->stop);
}

static double length_of(const account *own, const cl_spell *stretch)
{
    return (double)cl_scope_overlap(own->window, stretch->start, stretch->stop);
}

/* A number from 0 to 1 that is the same in every run, but follows no loop's rhythm. */
static double chance_of(const cl_spell *stretch)
{
    return ldexp((double)(cl_mix(cl_mix((uint64_t)stretch->gate_id)) >> 32), -32);
}

static bool is_traced(const account *own, const cl_spell *stretch, double least)
{
    return length_of(own, stretch) >= least * chance_of(stretch);
}

static void trace_stretches(account *own)
{
    cl_graph *graph = own->idle->names.graph;
    const cl_spell *stretches = own->stretches.items;
    double total = 0;
    for (size_t i = 0; i < own->stretches.count; i++)
        total += length_of(own, &stretches[i]);
    own->is_sampled = own->stretches.count > MOST_TRACED;
    double least = own->is_sampled ? total / MOST_TRACED : 0; /* that is sure to be traced */
    double short_time = 0;
    double short_traced = 0;
    for (size_t i = 0; i < own->stretches.count; i++) {
        double length = length_of(own, &stretches[i]);
        short_time += length < least ? length : 0;
        short_traced += length < least && is_traced(own, &stretches[i], least);
    }
    own->by_cause[CL_IDLE_UNKNOWN] += short_traced > 0 ? 0 : short_time;
    own->idle->tracer.visit = add_blame;
    own->idle->tracer.context = own;
    for (size_t i = 0; i < own->stretches.count && cl_graph_rest(graph); i++) {
        const cl_spell *stretch = &stretches[i];
        double length = length_of(own, stretch);
        if (!is_traced(own, stretch, least))
            continue;
        own->weight = length < least ? short_time / short_traced / length : 1;
        int64_t gates = FEWEST_GATES + llround((double)graph->slot_count * length / total);
        cl_trace_idle(&own->idle->tracer, cl_graph_slot(graph, stretch->gate_id), stretch->start,
                      gates);
    }
}

static int compare_charges(const void *left, const void *right)
{
    const charge *a = left;
    const charge *b = right;
    return a->time != b->time ? CL_COMPARE(b->time, a->time)
                              : CL_COMPARE(a->longest.start, b->longest.start);
}

static json_t *list_subjects(const account *own, cl_idle_cause cause, double divisor)
{
    json_t *list = json_array();
    for (size_t i = 0; i < own->charges.count && json_array_size(list) < MOST_SUBJECTS; i++) {
        const charge *entry = &own->charges.items[i];
        if (entry->cause != cause)
            continue;
        int64_t id = cl_vertex_at(own->idle->names.graph, entry->longest.slot)->id;
        const cl_json_member members[] = {
            {"name", cl_names_json(&own->idle->names, entry->subject.name)},
            {"source", cl_names_json(&own->idle->names, entry->subject.source)},
            {"ns", json_integer(llround(entry->time / divisor))},
            {"link", json_pack("{sIsIsI}", "interval_id", (json_int_t)id, "start_ns",
                               (json_int_t)entry->longest.start, "stop_ns",
                               (json_int_t)entry->longest.stop)},
            {0},
        };
        list = cl_json_append(list, cl_json_extend(json_object(), members));
    }
    return list;
}

static const char *text_of(const account *own, cl_idle_cause cause)
{
    const cl_traits *traits = &own->idle->names.graph->profile->traits;
    if (cause == CL_IDLE_RUNTIME && own->idle->tracer.lacks_events)
        return "while the runtime worked towards the next task, which may not be the cause";
    bool is_driver = cause == CL_IDLE_RUNTIME && !cl_run_uses(traits, CL_USES_WORKERS);
    return is_driver ? "in launch delays" : words[cause].text;
}

static json_t *list_causes(account *own, double divisor, double capacity)
{
    if (own->charges.count)
        qsort(own->charges.items, own->charges.count, sizeof(charge), compare_charges);
    json_t *list = json_array();
    for (;;) {
        cl_idle_cause largest = 0;
        for (cl_idle_cause cause = 0; cause < CL_IDLE_CAUSE_COUNT; cause++)
            largest = own->by_cause[cause] > own->by_cause[largest] ? cause : largest;
        double time = own->by_cause[largest];
        if (time <= 0)
            return list;
        own->by_cause[largest] = 0;
        const cl_json_member members[] = {
            {"cause", json_string(words[largest].code)},
            {"text", json_string(text_of(own, largest))},
            {"ns", json_integer(llround(time / divisor))},
            {"share", json_real(time / capacity)},
            {"subjects", list_subjects(own, largest, divisor)},
            {0},
        };
        list = cl_json_append(list, cl_json_extend(json_object(), members));
    }
}

/* JSON's null if the kind ran nothing in the window. */
static json_t *describe_kind(cl_idle *idle, const cl_processor_kind *kind, const cl_scope *window,
                             int64_t parts)
{
    account own = {idle, window, .weight = 1};
    double count = (double)kind->processors.count;
    double capacity = count * (double)(window->stop - window->start);
    for (size_t i = 0; i < kind->processors.count; i++)
        list_stretches(&own, &idle->spells.items[kind->processors.items[i]]);
    json_t *described = json_null();
    if (own.time < capacity) {
        trace_stretches(&own);
        const cl_json_member members[] = {
            {"name", cl_names_json(&idle->names, kind->name)},
            {"count", json_integer((json_int_t)kind->processors.count)},
            {"is_device", json_boolean(kind->is_device)},
            {"ns", json_integer(llround(own.time / count / (double)parts))},
            {"share", json_real(own.time / capacity)},
            {"sampled", json_boolean(own.is_sampled)},
            {"causes", list_causes(&own, count * (double)parts, capacity)},
            {0},
        };
        described = cl_json_extend(json_object(), members);
    }
    for (size_t i = 0; i < CL_IDLE_CAUSE_COUNT; i++)
        cl_map_free(&own.places[i]);
    cl_vec_free(&own.charges);
    cl_vec_free(&own.stretches);
    return described;
}

/* Idle CPUs beside busy GPUs are no fault, so devices come first, and then the busier kind. */
static bool comes_before(const json_t *a, const json_t *b)
{
    bool is_device = json_is_true(json_object_get(a, "is_device"));
    if (is_device != json_is_true(json_object_get(b, "is_device")))
        return is_device;
    return json_real_value(json_object_get(a, "share")) <
           json_real_value(json_object_get(b, "share"));
}

json_t *cl_idle_json(cl_idle *idle, const cl_scope *window, int64_t parts)
{
    enum { MOST_KINDS = 16 }; /* a machine has a few, whatever a damaged file says */
    assert(parts > 0 && window->start <= window->stop);
    cl_graph *graph = idle->names.graph;
    json_t *list = json_array();
    for (size_t i = 0; i < CL_MIN(idle->kinds.count, (size_t)MOST_KINDS) && !graph->failed; i++) {
        json_t *kind = describe_kind(idle, &idle->kinds.items[i], window, parts);
        size_t place = json_array_size(list);
        while (place && comes_before(kind, json_array_get(list, place - 1)))
            place--;
        if (!json_is_null(kind))
            cl_graph_allocated(graph, json_array_insert_new(list, place, kind));
    }
    return list;
}
