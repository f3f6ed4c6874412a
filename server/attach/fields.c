#include "server/attach/fields.h"

#include "base/text.h"
#include "schema/latency.h"
#include "schema/metadata.h"
#include "server/attach/look.h"

/* What goes over a limit is counted, or ends with an ellipsis. A search gets all metadata. */
enum { MOST_CAUSES = 8, MOST_METADATA = 32, LONGEST_VALUE = 1000 };

/* The name, and whether it can be searched. The viewer keeps "Title" for itself. */
#define FIELDS(X)                         \
    X(KIND, "Kind", true)                 \
    X(LIFETIME, "Lifetime", false)        \
    X(SOURCE, "Source", true)             \
    X(LAUNCHED, "Launch to Start", false) \
    X(READY, "Ready to Start", false)     \
    X(PARENT, "Inside", true)             \
    X(LAST_CAUSE, "Last Cause", true)     \
    X(CAUSES, "Known Causes", true)       \
    X(METADATA, "Metadata", true)         \
    X(LATENCY, "Message Latency", false)  \
    X(ID, "Interval ID", true)            \
    X(COUNT, "Number of Items", false)    \
    X(RUNNING, "Running", false)          \
    X(WAITING, "Waiting", false)          \
    X(LONGEST, "Longest", false)          \
    X(ITEM, "Item", false)                \
    X(DELAYED, "Delayed", true)           \
    X(UNEXPLAINED, "Not Explained", true)

#define FIELD_CONSTANT(constant, name, searchable) FIELD_##constant,
typedef enum { FIELDS(FIELD_CONSTANT) FIELD_TOTAL } field;

#define FIELD_ROW(constant, name, searchable) {name, searchable},
static const struct {
    const char *name;
    bool is_searchable;
} schema[] = {FIELDS(FIELD_ROW)};

void cl_wire_field_schema(cl_buffer *out)
{
    size_t searchable = 0;
    cl_wire_map(out, 3);
    cl_wire_map(cl_wire_key(out, "field_ids"), FIELD_TOTAL);
    for (field id = 0; id < FIELD_TOTAL; id++) {
        cl_wire_integer(cl_wire_key(out, schema[id].name), id);
        searchable += schema[id].is_searchable;
    }
    cl_wire_map(cl_wire_key(out, "field_names"), FIELD_TOTAL);
    for (field id = 0; id < FIELD_TOTAL; id++) {
        cl_wire_integer(out, id);
        cl_wire_text(out, schema[id].name);
    }
    cl_wire_array(cl_wire_key(out, "searchable"), searchable);
    for (field id = 0; id < FIELD_TOTAL; id++) {
        if (schema[id].is_searchable)
            cl_wire_integer(out, id);
    }
}

int cl_describer_open(cl_describer *describer, cl_outline *outline, bool is_for_search,
                      cl_progress *progress, cl_error *error)
{
    *describer = (cl_describer){.outline = outline, .error = error, .is_for_search = is_for_search};
    describer->names.graph = &describer->graph;
    describer->subjects.names = &describer->names;
    if (cl_graph_open(&describer->graph, outline->reader, progress, error))
        return -1;
    cl_gate_init(&describer->gate, &describer->graph);
    return cl_graph_check(&describer->graph, error);
}

void cl_describer_close(cl_describer *describer)
{
    for (size_t i = 0; i < CL_KEPT_DESCRIPTIONS; i++)
        cl_buffer_free(&describer->kept[i].bytes);
    cl_buffer_free(&describer->fields);
    cl_buffer_free(&describer->list);
    cl_buffer_free(&describer->text);
    cl_intern_free(&describer->seen);
    cl_map_free(&describer->described);
    cl_gate_free(&describer->gate);
    cl_subjects_free(&describer->subjects);
    cl_names_free(&describer->names);
    cl_graph_close(&describer->graph);
}

static void move_bytes(cl_buffer *out, cl_buffer *from)
{
    cl_buffer_add(out, from->bytes, from->size);
    out->failed |= from->failed;
    from->size = 0;
}

/* Appends `text`, and empties it. */
static void move_text(cl_describer *describer, cl_buffer *out)
{
    const char *text = cl_buffer_text(&describer->text);
    cl_wire_text(out, text ? text : "");
    out->failed |= !text;
    describer->text.size = 0;
}

/* Returns where its value goes. */
static cl_buffer *begin_field(cl_describer *describer, field id)
{
    describer->field_count++;
    cl_wire_array(&describer->fields, 2);
    cl_wire_integer(&describer->fields, id);
    return &describer->fields;
}

static void add_text(cl_describer *describer, field id, const char *text)
{
    cl_wire_text(cl_wire_variant(begin_field(describer, id), "String"), text);
}

static void add_span(cl_describer *describer, field id, int64_t start, int64_t stop)
{
    if (start != CL_NO_TIME && start <= stop)
        cl_wire_interval(cl_wire_variant(begin_field(describer, id), "Interval"), start, stop);
}

/* Makes a field of what has been listed, if anything has. */
static void add_list(cl_describer *describer, field id)
{
    if (describer->unlisted_count) {
        cl_buffer_printf(&describer->text, "and %zu more", describer->unlisted_count);
        move_text(describer, cl_wire_variant(&describer->list, "String"));
        describer->list_count++;
    }
    if (describer->list_count) {
        cl_wire_array(cl_wire_variant(begin_field(describer, id), "Vec"), describer->list_count);
        move_bytes(&describer->fields, &describer->list);
    }
    describer->list_count = describer->unlisted_count = 0;
}

/* Lists a link, unless the interval is an event, which is in no lane. */
static int list_link(cl_describer *describer, int64_t id)
{
    cl_reader *reader = describer->outline->reader;
    cl_interval target;
    cl_place place;
    cl_colour colour;
    int found = cl_interval_get(reader, id, &target, describer->error);
    if (found > 0)
        found = cl_outline_place_of(describer->outline, cl_id(cl_id_node(id), target.track), &place,
                                    describer->error);
    if (found <= 0)
        return found;
    if (cl_interval_look(reader, &target, &describer->text, &colour, describer->error))
        return -1;
    int64_t offset = cl_profile_offset(cl_reader_profile(reader), id);
    cl_buffer *out = cl_wire_variant(&describer->list, "ItemLink");
    cl_wire_map(out, 4);
    cl_wire_integer(cl_wire_key(out, "item_uid"), id);
    move_text(describer, cl_wire_key(out, "title"));
    /* The viewer zooms to this, and loads nothing for a window of no length. */
    cl_wire_interval(cl_wire_key(out, "interval"), target.start + offset,
                     CL_MAX(target.stop, target.start + 1) + offset);
    cl_wire_place(cl_wire_key(out, "entry_id"), place);
    describer->list_count++;
    return 0;
}

static int add_link(cl_describer *describer, field id, int64_t target_id)
{
    if (list_link(describer, target_id))
        return -1;
    if (describer->list_count)
        move_bytes(begin_field(describer, id), &describer->list);
    describer->list_count = 0;
    return 0;
}

/* Its title is in `text`. */
static int end_item(cl_describer *describer, int64_t uid, int64_t start, int64_t stop,
                    cl_buffer *out)
{
    cl_wire_map(out, 4);
    cl_wire_integer(cl_wire_key(out, "item_uid"), uid);
    cl_wire_interval(cl_wire_key(out, "original_interval"), start, stop);
    move_text(describer, cl_wire_key(out, "title"));
    cl_wire_array(cl_wire_key(out, "fields"), describer->field_count);
    move_bytes(out, &describer->fields);
    describer->field_count = 0;
    return out->failed ? cl_fail_memory(describer->error) : 0;
}

static int64_t origin_id(cl_describer *describer, const cl_link *link)
{
    return cl_vertex_at(&describer->graph, link->origin)->id;
}

/* Clearing costs as much as the longest list so far, so a long one's room is given back. */
static void forget_seen(cl_describer *describer)
{
    if (cl_intern_count(&describer->seen) > MOST_METADATA)
        cl_intern_free(&describer->seen);
    cl_intern_clear(&describer->seen);
}

/* Returns 1 if the list has not had this yet, 0 if it has, or -1. */
static int see(cl_describer *describer, const void *bytes, size_t size)
{
    uint32_t known = cl_intern_count(&describer->seen);
    uint32_t number = cl_intern_add(&describer->seen, bytes, size);
    return number ? number > known : cl_fail_memory(describer->error);
}

/* These are the causes that the path and `why` go by, so events are seen through. The last one is
 * named only if nothing that the logs leave out can have come later. */
static int add_causes(cl_describer *describer)
{
    const cl_gate *gate = &describer->gate;
    bool is_sure = gate->deciding && (!gate->uncertain || cl_gate_is_contended(gate));
    if (is_sure && gate->deciding->sort != CL_LINK_OWN &&
        add_link(describer, FIELD_LAST_CAUSE, origin_id(describer, gate->deciding)))
        return -1;
    forget_seen(describer);
    for (size_t i = 0; i < gate->links.count; i++) {
        const cl_link *link = &gate->links.items[i];
        if (link->sort == CL_LINK_OWN || link->sort == CL_LINK_PROCESSOR)
            continue;
        int64_t id = origin_id(describer, link);
        int is_new = see(describer, &id, sizeof id);
        if (is_new < 0)
            return -1;
        if (is_new && describer->list_count == MOST_CAUSES)
            describer->unlisted_count++;
        else if (is_new && list_link(describer, id))
            return -1;
    }
    add_list(describer, FIELD_CAUSES);
    return 0;
}

/* The schema is sent before any tile, and a log may use any key, so all share one field. */
static cl_visit list_datum(void *context, int64_t id, const cl_datum *datum)
{
    (void)id;
    cl_describer *describer = context;
    if (strcmp(datum->key, "created_ns") == 0 || strcmp(datum->key, "ready_ns") == 0)
        return CL_CONTINUE;
    /* Where a key comes twice, the first stands. */
    int is_new = see(describer, datum->key, strlen(datum->key));
    if (is_new <= 0)
        return is_new ? -1 : CL_CONTINUE;
    if (!describer->is_for_search && describer->list_count == MOST_METADATA) {
        describer->unlisted_count++;
        return CL_CONTINUE;
    }
    size_t size =
        describer->is_for_search ? strlen(datum->text) : strnlen(datum->text, LONGEST_VALUE);
    while (size && ((uint8_t)datum->text[size] & 0xc0) == 0x80)
        size--;
    cl_buffer_add_text(&describer->text, datum->key);
    cl_buffer_add_text(&describer->text, " = ");
    cl_buffer_add(&describer->text, datum->text, size);
    cl_buffer_add_text(&describer->text, datum->text[size] ? "…" : "");
    move_text(describer, cl_wire_variant(&describer->list, "String"));
    describer->list_count++;
    return CL_CONTINUE;
}

/* A message's latency goes by the shown time of its arrival. */
static int add_metadata(cl_describer *describer, cl_interval interval)
{
    cl_reader *reader = describer->outline->reader;
    forget_seen(describer);
    if (cl_metadata_visit(reader, interval.id, list_datum, describer, describer->error))
        return -1;
    add_list(describer, FIELD_METADATA);
    int64_t latency;
    interval.created = describer->gate.vertex.created;
    int found = cl_latency_get(reader, &interval, &latency, describer->error);
    if (found > 0)
        add_text(describer, FIELD_LATENCY, cl_duration_text(latency).text);
    return found < 0 ? -1 : 0;
}

static int describe_anew(cl_describer *describer, int64_t id, cl_buffer *out)
{
    cl_reader *reader = describer->outline->reader;
    cl_graph *graph = &describer->graph;
    cl_error *error = describer->error;
    cl_interval interval;
    if (cl_interval_need(reader, id, &interval, error))
        return -1;
    cl_vertex_slot slot = cl_graph_slot(graph, id);
    if (!slot)
        return cl_fail_damaged(error, graph->profile->path);
    uint32_t line = cl_graph_rest(graph) ? cl_source_of(&describer->subjects, slot) : 0;
    cl_gate_read(&describer->gate, slot);
    if (cl_graph_check(graph, error))
        return -1;

    const cl_vertex *shown = &describer->gate.vertex;
    add_text(describer, FIELD_KIND, cl_kind_name(interval.kind));
    add_span(describer, FIELD_LIFETIME, shown->start, shown->stop);
    if (line)
        add_text(describer, FIELD_SOURCE, cl_names_text(&describer->names, line));
    add_span(describer, FIELD_LAUNCHED, shown->created, shown->start);
    add_span(describer, FIELD_READY, shown->ready, shown->start);
    if (add_link(describer, FIELD_PARENT, cl_id(cl_id_node(id), interval.parent)) ||
        add_causes(describer) || add_metadata(describer, interval))
        return -1;
    /* As text, since the viewer searches no numbers. */
    cl_buffer_add_integer(&describer->text, id);
    move_text(describer, cl_wire_variant(begin_field(describer, FIELD_ID), "String"));

    cl_colour colour;
    if (cl_graph_check(graph, error) ||
        cl_interval_look(reader, &interval, &describer->text, &colour, error))
        return -1;
    return end_item(describer, id, shown->start, shown->stop, out);
}

/* An item with its title and times, and no fields. */
static int describe_briefly(cl_describer *describer, int64_t id, cl_buffer *out)
{
    cl_reader *reader = describer->outline->reader;
    cl_interval interval;
    cl_colour colour;
    if (cl_interval_need(reader, id, &interval, describer->error) ||
        cl_interval_look(reader, &interval, &describer->text, &colour, describer->error))
        return -1;
    int64_t offset = cl_profile_offset(cl_reader_profile(reader), id);
    return end_item(describer, id, interval.start + offset, interval.stop + offset, out);
}

int cl_describe_interval(cl_describer *describer, int64_t id, cl_buffer *out)
{
    /* Search, and following a link, take the first piece of an item. */
    if (describer->is_for_search) {
        if (cl_map_get(&describer->described, (uint64_t)id))
            return describe_briefly(describer, id, out);
        if (cl_map_put(&describer->described, (uint64_t)id, 1))
            return cl_fail_memory(describer->error);
        return describe_anew(describer, id, out);
    }
    size_t place = (uint64_t)id % CL_KEPT_DESCRIPTIONS;
    cl_buffer *bytes = &describer->kept[place].bytes;
    if (describer->kept[place].id != id) {
        describer->kept[place].id = id;
        bytes->size = 0;
        if (describe_anew(describer, id, bytes))
            return -1;
    }
    cl_buffer_add(out, bytes->bytes, bytes->size);
    return 0;
}

static void add_count(cl_describer *describer, int64_t count)
{
    cl_wire_integer(cl_wire_variant(begin_field(describer, FIELD_COUNT), "U64"), count);
}

int cl_describe_merged(cl_describer *describer, int64_t uid, int64_t node, const cl_segment *merged,
                       cl_buffer *out)
{
    add_count(describer, merged->count);
    add_span(describer, FIELD_LIFETIME, merged->start, merged->stop);
    add_text(describer, FIELD_RUNNING, cl_duration_text(merged->busy).text);
    add_text(describer, FIELD_WAITING, cl_duration_text(merged->waiting).text);
    if (add_link(describer, FIELD_LONGEST, cl_id(node, merged->interval)))
        return -1;
    cl_buffer_add_text(&describer->text, "Merged items: zoom in to part them");
    return end_item(describer, uid, merged->start, merged->stop, out);
}

int cl_describe_step(cl_describer *describer, int64_t uid, const cl_step *step, cl_buffer *out)
{
    bool is_merged = step->count > 1;
    bool is_gap = step->kind == CL_KIND_GAP;
    if (is_merged)
        add_count(describer, step->count);
    else
        add_text(describer, FIELD_KIND, cl_kind_name(step->kind));
    add_span(describer, FIELD_LIFETIME, step->start, step->stop);
    if (!is_merged && step->source)
        add_text(describer, FIELD_SOURCE, step->source);
    if (!is_merged && !cl_step_is_explained(step))
        add_text(describer, FIELD_UNEXPLAINED,
                 step->doubt ? cl_doubt_words[step->doubt] : step->name);
    field about = is_merged || !step->interval_id ? FIELD_LONGEST : FIELD_ITEM;
    if (add_link(describer, is_gap ? FIELD_DELAYED : about, step->about_id))
        return -1;
    cl_buffer_printf(&describer->text, "%s%s%s", is_merged ? "Merged steps; the longest is " : "",
                     is_gap ? "gap: " : "", step->name);
    return end_item(describer, uid, step->start, step->stop, out);
}
