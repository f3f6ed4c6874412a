/* Puts notes into words: a name as text, and attributes as JSON. */
#include <assert.h>
#include <inttypes.h>

#include "base/text.h"
#include "importer/legion/backtrace.h"
#include "importer/legion/notes.h"

/* JavaScript's numbers are exact to here. */
#define MAX_EXACT (UINT64_C(1) << 53)

static const char *text_of(const cl_glossary *glossary, lg_table table, uint64_t first,
                           uint64_t second)
{
    const char *text = cl_look_up(glossary, (cl_term){table, first, second}).text;
    return text && *text ? text : NULL;
}

static const char *region_name(const cl_glossary *glossary, uint64_t index_space, uint64_t tree)
{
    const char *name = text_of(glossary, LG_REGION, index_space, tree);
    return name ? name : text_of(glossary, LG_TREE, tree, 0);
}

void lg_describe_name(const cl_glossary *glossary, const uint64_t *note, size_t count,
                      cl_buffer *out)
{
    assert(count >= 3);
    static const char *const unnamed[] = {
        [LG_TASK] = "task",
        [LG_META_TASK] = "meta-task",
        [LG_MESSAGE] = "message",
        [LG_MAPPER_CALL] = "mapper call",
        [LG_RUNTIME_CALL] = "runtime call",
        [LG_PROVENANCE] = "range",
    };
    (void)count;
    if (note[0] == LG_REGION) {
        const char *name = region_name(glossary, note[1], note[2]);
        name = name ? name : text_of(glossary, LG_FIELD_SPACE, note[3], 0);
        cl_buffer_add_text(out, name ? name : "instance");
        return;
    }
    const char *name = text_of(glossary, (lg_table)note[0], note[1], 0);
    if (!name && note[0] == LG_TASK)
        name = text_of(glossary, LG_VARIANT, note[1], note[2]);
    glossary->undescribed[CL_UNDESCRIBED_NAME] += !name;
    if (name)
        cl_buffer_add_text(out, name);
    else
        cl_buffer_printf(out, "%s %" PRIu64, unnamed[note[0]], note[1]);
}

/* One entry being described. Every member is written after a comma. */
typedef struct {
    const cl_glossary *glossary;
    const uint64_t *values;
    const char *key;
    cl_buffer *out;
} entry;

static void add_text(const entry *at, const char *key, const char *text)
{
    if (!text)
        return;
    cl_buffer_add_text(at->out, ",");
    cl_text_add_json(at->out, key);
    cl_buffer_add_text(at->out, ":");
    cl_text_add_json(at->out, text);
}

static void add_number(const entry *at, const char *key, uint64_t value)
{
    cl_buffer_add_text(at->out, ",");
    cl_text_add_json(at->out, key);
    cl_buffer_printf(at->out, value < MAX_EXACT ? ":%" PRIu64 : ":\"%" PRIu64 "\"", value);
}

/* Writes the name if there is one, and otherwise the id. */
static void add_named(const entry *at, const char *key, const char *name, uint64_t id)
{
    if (name)
        add_text(at, key, name);
    else
        add_number(at, key, id);
}

/* Turns the members written since `start` into an object. */
static void close_object(cl_buffer *out, size_t start)
{
    if (out->size > start && !out->failed)
        out->bytes[start] = '{';
    cl_buffer_add_text(out, out->size > start ? "}" : "{}");
}

static void add_field(const entry *at, const char *key, uint64_t uid, uint64_t field)
{
    int64_t space = cl_look_up(at->glossary, (cl_term){LG_INSTANCE_SPACE, uid, 0}).number;
    add_named(at, key, text_of(at->glossary, LG_FIELD, (uint64_t)space, field), field);
}

/* Returns whether any log describes it. */
static bool add_instance(const entry *at, const char *key, uint64_t uid)
{
    int64_t interval = cl_look_up(at->glossary, (cl_term){LG_INSTANCE, uid, 0}).number;
    cl_buffer_printf(at->out, ",\"%s\":{\"uid\":\"0x%" PRIx64 "\"", key, uid);
    if (interval)
        add_number(at, "interval_id", (uint64_t)interval);
    cl_buffer_add_text(at->out, "}");
    return interval;
}

static void describe_number(const entry *at)
{
    add_number(at, at->key, at->values[0]);
}

static void describe_flag(const entry *at)
{
    cl_buffer_printf(at->out, ",\"%s\":true", at->key);
}

static void describe_implicit(const entry *at)
{
    describe_flag(at);
    if (lg_is_outside_thread(text_of(at->glossary, LG_VARIANT, at->values[0], at->values[1])))
        cl_buffer_add_text(at->out, ",\"background\":true");
}

static void describe_id(const entry *at)
{
    cl_buffer_printf(at->out, ",\"%s\":\"0x%" PRIx64 "\"", at->key, at->values[0]);
}

static void describe_task(const entry *at)
{
    add_number(at, "task_id", at->values[0]);
    add_named(at, "variant", text_of(at->glossary, LG_VARIANT, at->values[0], at->values[1]),
              at->values[1]);
}

static void describe_launched(const entry *at)
{
    add_named(at, at->key, text_of(at->glossary, LG_TASK, at->values[0], 0), at->values[0]);
}

static void describe_mapper(const entry *at)
{
    add_text(at, "mapper", text_of(at->glossary, LG_MAPPER, at->values[0], at->values[1]));
    add_number(at, "mapper_id", at->values[0]);
    if (at->values[1]) /* text logs lack it */
        cl_buffer_printf(at->out, ",\"mapper_processor\":\"0x%" PRIx64 "\"", at->values[1]);
}

static void describe_backtrace(const entry *at)
{
    const char *logged = text_of(at->glossary, LG_BACKTRACE, at->values[0], 0);
    if (!logged)
        return;
    cl_buffer text = {0};
    lg_add_backtrace(&text, logged);
    add_text(at, at->key, cl_buffer_text(&text));
    at->out->failed |= text.failed;
    cl_buffer_free(&text);
}

static void describe_provenance(const entry *at)
{
    const char *details = text_of(at->glossary, LG_PROVENANCE_DETAILS, at->values[0], 0);
    add_text(at, at->key, text_of(at->glossary, LG_PROVENANCE, at->values[0], 0));
    if (details)
        cl_buffer_printf(at->out, ",\"provenance_details\":%s", details);
}

static void describe_operation(const entry *at)
{
    add_named(at, at->key, text_of(at->glossary, LG_OPERATION_KIND, at->values[0], 0),
              at->values[0]);
}

static void describe_collective(const entry *at)
{
    static const char *const names[] = {
        "none",
        "fill",
        "broadcast",
        "reduction",
        "butterfly all-reduce",
        "hourglass all-reduce",
        "point to point",
        "reducecast",
    };
    add_named(at, at->key, at->values[0] < CL_COUNT(names) ? names[at->values[0]] : NULL,
              at->values[0]);
}

static void describe_memory(const entry *at)
{
    cl_buffer_printf(at->out, ",\"%s\":\"", at->key);
    int64_t kind = cl_look_up(at->glossary, (cl_term){LG_MEMORY, at->values[0], 0}).number;
    at->glossary->undescribed[CL_UNDESCRIBED_MEMORY] += at->values[0] && !kind;
    lg_add_memory_name(at->out, at->values[0], kind);
    cl_buffer_add_text(at->out, "\"");
}

static void describe_reuse(const entry *at)
{
    add_instance(at, at->key, at->values[0]);
}

static void describe_extra_number(const entry *at)
{
    const char *key = text_of(at->glossary, LG_TEXT, at->values[0], 0);
    if (key)
        add_number(at, key, at->values[1]);
}

static void describe_extra_text(const entry *at)
{
    const char *key = text_of(at->glossary, LG_TEXT, at->values[0], 0);
    if (key)
        add_text(at, key, text_of(at->glossary, LG_TEXT, at->values[1], 0));
}

static void describe_transfer(const entry *at)
{
    const uint64_t *values = at->values;
    int64_t *undescribed = &at->glossary->undescribed[CL_UNDESCRIBED_INSTANCE];
    if (values[0]) {
        *undescribed += !add_instance(at, "source", values[0]);
        add_field(at, "source_field", values[0], values[1]);
    }
    if (values[2]) {
        *undescribed += !add_instance(at, "target", values[2]);
        add_field(at, "target_field", values[2], values[3]);
    }
    if (values[4])
        cl_buffer_add_text(at->out, ",\"indirect\":true");
}

static void add_extent(const entry *at, uint64_t space)
{
    cl_meaning bounds = cl_look_up(at->glossary, (cl_term){LG_BOUNDS, space, 0});
    int64_t points = cl_look_up(at->glossary, (cl_term){LG_POINTS, space, 0}).number;
    add_text(at, bounds.number > 1 ? "first_piece" : "bounds", bounds.text);
    if (bounds.number > 1)
        add_number(at, "pieces", (uint64_t)bounds.number);
    if (points)
        add_number(at, "points", (uint64_t)points);
}

static void describe_domain(const entry *at)
{
    uint64_t space = at->values[0];
    cl_buffer_printf(at->out, ",\"%s\":", at->key);
    size_t start = at->out->size;
    add_named(at, "index_space", text_of(at->glossary, LG_INDEX_SPACE, space, 0), space);
    add_extent(at, space);
    close_object(at->out, start);
}

static void describe_region(const entry *at)
{
    const uint64_t *values = at->values;
    add_named(at, "region", region_name(at->glossary, values[0], values[2]), values[2]);
    add_named(at, "index_space", text_of(at->glossary, LG_INDEX_SPACE, values[0], 0), values[0]);
    add_named(at, "field_space", text_of(at->glossary, LG_FIELD_SPACE, values[1], 0), values[1]);
    add_extent(at, values[0]);
}

static void describe_field(const entry *at)
{
    static const char *const relations[] = {"<", "<=", ">", ">=", "=", "!="};
    const uint64_t *values = at->values;
    add_named(at, "field", text_of(at->glossary, LG_FIELD, values[0], values[1]), values[1]);
    if (values[2] && values[2] <= CL_COUNT(relations))
        cl_buffer_printf(at->out, ",\"alignment\":\"%s %" PRIu64 "\"", relations[values[2] - 1],
                         values[3]);
}

static void describe_use(const entry *at)
{
    static const char *const modes[] = {
        [0] = "none",   [1] = "read",       [2] = "write",
        [4] = "reduce", [6] = "read-write", [7] = "read-write",
    };
    uint64_t mode = at->values[3] - 1;
    if (at->values[0] <= INT32_MAX) /* a negative one is none */
        add_number(at, "requirement", at->values[0]);
    if (at->values[3])
        add_named(at, "privilege", mode < CL_COUNT(modes) ? modes[mode] : NULL, mode);
    add_instance(at, "instance", at->values[1]);
    add_field(at, "field", at->values[1], at->values[2]);
}

static void describe_dimension(const entry *at)
{
    static const char names[] = "XYZWVUTSRF";
    uint64_t kind = at->values[0];
    uint64_t plain = sizeof names - 1;
    if (kind < plain)
        cl_buffer_printf(at->out, "\"%c\"", names[kind]);
    else if ((kind - plain) / 2 < plain - 1)
        cl_buffer_printf(at->out, "\"%s %c\"", kind % 2 ? "outer" : "inner",
                         names[(kind - plain) / 2]);
    else
        cl_buffer_printf(at->out, "\"%" PRIu64 "\"", kind);
}

typedef enum { MEMBERS, LIST_OF_OBJECTS, LIST_OF_VALUES } shape;

static const struct {
    const char *key;
    size_t values;
    void (*describe)(const entry *at);
    shape shape;
} entries[LG_NOTE_COUNT] = {
    [LG_NOTE_TASK] = {NULL, 2, describe_task, MEMBERS},
    [LG_NOTE_MAPPER] = {NULL, 2, describe_mapper, MEMBERS},
    [LG_NOTE_IMPLICIT] = {"implicit", 2, describe_implicit, MEMBERS},
    [LG_NOTE_BACKTRACE] = {"backtrace", 1, describe_backtrace, MEMBERS},
    [LG_NOTE_PROVENANCE] = {"provenance", 1, describe_provenance, MEMBERS},
    [LG_NOTE_OPERATION] = {"operation_kind", 1, describe_operation, MEMBERS},
    [LG_NOTE_LAUNCHED] = {"launches", 1, describe_launched, MEMBERS},
    [LG_NOTE_SIZE] = {"size", 1, describe_number, MEMBERS},
    [LG_NOTE_HOPS] = {"hops", 1, describe_number, MEMBERS},
    [LG_NOTE_COLLECTIVE] = {"collective", 1, describe_collective, MEMBERS},
    [LG_NOTE_REDUCTION] = {"reduction", 1, describe_number, MEMBERS},
    [LG_NOTE_SOURCE] = {"source", 1, describe_memory, MEMBERS},
    [LG_NOTE_TARGET] = {"target", 1, describe_memory, MEMBERS},
    [LG_NOTE_INSTANCE] = {"instance", 1, describe_id, MEMBERS},
    [LG_NOTE_DEFERRED] = {"deferred", 1, describe_flag, MEMBERS},
    [LG_NOTE_REUSES] = {"previous_instance", 1, describe_reuse, MEMBERS},
    [LG_NOTE_DOMAIN] = {"domain", 1, describe_domain, MEMBERS},
    [LG_NOTE_PIECES] = {"allocated_domain", 1, describe_domain, MEMBERS},
    [LG_NOTE_NUMBER] = {NULL, 2, describe_extra_number, MEMBERS},
    [LG_NOTE_STRING] = {NULL, 2, describe_extra_text, MEMBERS},
    [LG_NOTE_TRANSFER] = {"requirements", 5, describe_transfer, LIST_OF_OBJECTS},
    [LG_NOTE_REGION] = {"regions", 3, describe_region, LIST_OF_OBJECTS},
    [LG_NOTE_FIELD] = {"fields", 4, describe_field, LIST_OF_OBJECTS},
    [LG_NOTE_DIMENSION] = {"layout", 1, describe_dimension, LIST_OF_VALUES},
    [LG_NOTE_USE] = {"instances", 4, describe_use, LIST_OF_OBJECTS},
};

void lg_describe_attributes(const cl_glossary *glossary, const uint64_t *note, size_t count,
                            cl_buffer *out)
{
    size_t start = out->size;
    uint64_t last = 0;
    for (size_t at = 0; at < count;) {
        uint64_t sort = note[at];
        entry next = {glossary, note + at + 1, entries[sort].key, out};
        at += 1 + entries[sort].values;
        if (entries[sort].shape == MEMBERS) {
            entries[sort].describe(&next);
        } else {
            if (sort == last)
                cl_buffer_add_text(out, ",");
            else
                cl_buffer_printf(out, ",\"%s\":[", next.key);
            size_t element = out->size;
            entries[sort].describe(&next);
            if (entries[sort].shape == LIST_OF_OBJECTS)
                close_object(out, element);
            if (at == count || note[at] != sort)
                cl_buffer_add_text(out, "]");
        }
        last = sort;
    }
    close_object(out, start);
}
