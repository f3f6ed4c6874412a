/* Copies and fills. One that is ready and does not run is waiting for its channel, which counts.
 * In a loop they go by the region and field that they move. */
#include "analysis/findings/findings.h"
#include "schema/metadata.h"

enum { MOST_STEPS_BACK = 256 };

/* An interval's metadata, which the caller owns; a null if it has none of that key. */
static json_t *metadata_of(cl_graph *graph, int64_t id, const char *key)
{
    cl_datum datum;
    int found = cl_metadata_get(graph->reader, id, key, &datum, &graph->error);
    graph->failed |= found < 0;
    return found > 0 ? cl_datum_json(&datum) : json_null();
}

static const char *text_in(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* Appends "grid.density", or as much of that as has a name. */
static void say_data(cl_graph *graph, cl_buffer *text, const json_t *requirements)
{
    const json_t *first = json_array_get(requirements, 0);
    const json_t *target = json_object_get(first, "target");
    int64_t instance = json_integer_value(json_object_get(target, "interval_id"));
    json_t *regions = instance ? metadata_of(graph, instance, "regions") : NULL;
    const char *region = text_in(json_array_get(regions, 0), "region");
    const char *field = text_in(first, "target_field");
    cl_say_name(text, region);
    cl_buffer_add_text(text, *region && *field ? "." : "");
    cl_say_name(text, field);
    if (*field && json_array_size(requirements) > 1)
        cl_buffer_add_text(text, " and more");
    json_decref(regions);
}

/* What a transfer moves or, failing that, its own name. `known` has those by attributes. */
static uint32_t name_of_data(cl_inquiry *inquiry, cl_map *known, const cl_seen_step *step)
{
    cl_graph *graph = inquiry->graph;
    uint64_t key = (uint64_t)cl_id(cl_id_node(step->vertex.id), step->vertex.attributes);
    uint32_t entry = step->vertex.attributes ? cl_map_get(known, key) : 1; /* the name plus 1 */
    if (!entry) {
        json_t *requirements = metadata_of(graph, step->vertex.id, "requirements");
        cl_buffer text = {0};
        say_data(graph, &text, requirements);
        const char *name = cl_buffer_text(&text);
        entry = 1 + (name && *name ? cl_names_of_text(&inquiry->names, name) : 0);
        cl_graph_allocated(graph, !name || cl_map_put(known, key, entry));
        cl_buffer_free(&text);
        json_decref(requirements);
    }
    return entry > 1 ? entry - 1 : cl_names_of_vertex(&inquiry->names, step->slot);
}

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    bool is_transfer = step->vertex.kind == CL_KIND_COPY || step->vertex.kind == CL_KIND_FILL;
    if (!is_transfer || (step->gap && step->gap != CL_GAP_DISPATCH))
        return false;
    if (!inquiry->loop || !cl_run_uses(&inquiry->graph->profile->traits, CL_USES_MAPPED_TASKS))
        return cl_charge_step(inquiry, account, step, step->slot);
    cl_charge_stretch(inquiry, account, name_of_data(inquiry, account->state, step), step->stretch);
    return true;
}

static bool uses_instance(cl_graph *graph, int64_t task_id, const json_t *instance)
{
    json_t *uses = metadata_of(graph, task_id, "instances");
    bool is_used = false;
    for (size_t i = 0; i < json_array_size(uses); i++)
        is_used |= json_equal(json_object_get(json_array_get(uses, i), "instance"), instance);
    json_decref(uses);
    return is_used;
}

/* The latest task on the path before a copy that used the instance which the copy reads, or 0. */
static cl_vertex_slot find_producer(cl_inquiry *inquiry, cl_stretch copy)
{
    cl_graph *graph = inquiry->graph;
    json_t *requirements = metadata_of(graph, copy.id, "requirements");
    const json_t *source = json_object_get(json_array_get(requirements, 0), "source");
    cl_seen_step step = {.stretch = copy};
    cl_vertex_slot producer = 0;
    for (int i = 0; source && !producer && i < MOST_STEPS_BACK; i++) {
        if (!cl_inquiry_step_at(inquiry, step.stretch.start - 1, &step))
            break;
        cl_vertex top = *cl_vertex_at(graph, step.vertex.top);
        bool is_task = top.kind == CL_KIND_TASK || top.kind == CL_KIND_KERNEL;
        if (!step.gap && is_task && uses_instance(graph, top.id, source))
            producer = step.vertex.top;
    }
    json_decref(requirements);
    return producer;
}

static void note_route(cl_inquiry *inquiry, cl_verdict *verdict, const cl_charged *largest)
{
    cl_graph *graph = inquiry->graph;
    json_t *source = metadata_of(graph, largest->example.id, "source");
    json_t *target = metadata_of(graph, largest->example.id, "target");
    json_t *size = metadata_of(graph, largest->example.id, "size");
    if (json_is_string(source) && json_is_string(target) && json_is_integer(size)) {
        cl_buffer text = {0};
        cl_buffer_printf(&text, "The longest moves %s ",
                         cl_size_text(json_integer_value(size)).text);
        if (json_equal(source, target))
            cl_buffer_printf(&text, "within %s.", json_string_value(source));
        else
            cl_buffer_printf(&text, "from %s to %s.", json_string_value(source),
                             json_string_value(target));
        cl_add_note(inquiry, verdict, &text, largest->example);
        if (json_equal(source, target))
            verdict->advice = "The data stays in one memory. Have the mapper give these tasks one "
                              "instance that covers what both use.";
    }
    json_decref(source);
    json_decref(target);
    json_decref(size);
}

static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    if (!inquiry->loop || !cl_run_uses(&inquiry->graph->profile->traits, CL_USES_MAPPED_TASKS))
        return;
    const cl_charged *largest = &account->entries.items[0];
    verdict->subject = largest->subject;
    verdict->link = largest->example;
    cl_vertex_slot producer = find_producer(inquiry, largest->example);
    cl_buffer_add_text(&verdict->title, largest->time == account->time ? ": " : ", above all ");
    cl_say_name(&verdict->title, cl_largest_name(inquiry, account));
    if (producer) {
        cl_buffer_add_text(&verdict->title, " from ");
        cl_say_subject(inquiry, &verdict->title, cl_subject_of(&inquiry->subjects, producer));
    }
    if (largest->subject.name != largest->name) {
        cl_buffer_add_text(&verdict->title, producer ? " to " : " for ");
        cl_say_subject(inquiry, &verdict->title, largest->subject);
    }
    if (producer)
        verdict->advice = "Map both where the data is, with the same partition and sharding, and "
                          "ask only for the fields that they use.";
    note_route(inquiry, verdict, largest);
}

static void free_state(void *state)
{
    cl_map_free(state);
}

const cl_finding_rule cl_copies_rule = {
    .code = "copies",
    .least_percent = 5,
    .take = take,
    .state_size = sizeof(cl_map),
    .free_state = free_state,
    .judge = judge,
    .subject = "Copies and fills take",
    .advice = {{CL_USES_MAPPED_TASKS,
                "Map tasks where their data already is, ask only for the fields that they use, "
                "and discard contents that they overwrite."},
               {CL_USES_PYTORCH, "Keep tensors on the device. Copy from pinned memory, with "
                                 "non_blocking=True, on a stream of its own."},
               {CL_USES_OPENMP, "Keep data on the device between regions with `target data`, and "
                                "map `to` or `from` alone where one is enough."},
               {NULL,
                "Move less data, or start each transfer early enough to overlap other work."}},
};
