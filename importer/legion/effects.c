/* Work that runs on no processor, and ends by triggering an event: an asynchronous effect of the
 * application, such as its own I/O, or the runtime's request for another node's metadata. */
#include <assert.h>

#include "importer/legion/reader.h"

static void keep_effect(lg_reader *reader, const lg_record *record, cl_style style, lg_place place,
                        lg_effect effect)
{
    lg_note_extras(reader, record);
    style.attributes = lg_end_note(reader);
    style.track = lg_track(reader, place);
    effect.style = cl_part_style(reader->part, style);
    lg_push(reader, &reader->effects, effect);
}

/* Legion logs an event that had triggered before it asked as triggering just before it was made. */
static bool read_external(lg_reader *reader, const lg_record *record, lg_effect *effect)
{
    int64_t created = lg_time(record, F_created);
    int64_t triggered = lg_time(record, record->has[F_trigger] ? F_trigger : F_triggered);
    *effect = (lg_effect){
        .start = CL_MIN(created, triggered),
        .stop = triggered,
        .creator = lg_key(reader, record, F_fevent),
        .event = lg_key(reader, record, record->has[F_external] ? F_external : F_result),
    };
    return lg_mend_span(reader, &effect->start, &effect->stop);
}

static void keep_application_effect(lg_reader *reader, const lg_record *record, uint64_t provenance,
                                    lg_effect effect)
{
    const uint64_t name[] = {LG_PROVENANCE, provenance, 0};
    cl_style style = {.kind = CL_KIND_ASYNC};
    style.name = provenance ? cl_part_name(reader->part, name, CL_COUNT(name))
                            : cl_part_plain_name(reader->part, "asynchronous effect");
    keep_effect(reader, record, style, (lg_place){LG_PLACE_EFFECTS, 0, 0}, effect);
}

void lg_on_external_event(lg_reader *reader, const lg_record *record)
{
    lg_effect effect;
    if (read_external(reader, record, &effect))
        keep_application_effect(reader, record, record->values[F_prov], effect);
}

/* Here `fevent` is the effect's own event, and not that of its task. */
void lg_on_async_effect(lg_reader *reader, const lg_record *record)
{
    lg_effect effect = {
        .start = lg_time(record, F_start),
        .stop = lg_time(record, F_stop),
        .creator = lg_key(reader, record, F_creator),
        .event = lg_key(reader, record, F_fevent),
    };
    if (lg_mend_span(reader, &effect.start, &effect.stop))
        keep_application_effect(reader, record, record->values[F_provenance], effect);
}

void lg_on_metadata_request(lg_reader *reader, const lg_record *record)
{
    lg_effect effect;
    if (!read_external(reader, record, &effect))
        return;
    const char *name =
        record->has[F_inst_uid] ? "Fetch Instance Metadata" : "Make Index Space Valid";
    cl_style style = {.kind = CL_KIND_META_TASK, .name = cl_part_plain_name(reader->part, name)};
    keep_effect(reader, record, style, (lg_place){LG_PLACE_REQUESTS, 0, 0}, effect);
}

/* If another record tells what triggers the effect's event, that record stands, since it names the
 * true cause. Legion holds back a task's finish event until its effects are over, and logs no
 * record of that. PRealm does not hold it back. */
static void add_effect(lg_reader *reader, const lg_effect *effect)
{
    cl_part *part = reader->part;
    uint32_t creator = cl_part_slot(part, effect->creator, CL_SLOT_ITEM);
    uint64_t operation = creator ? part->items.items[creator].operation : 0;
    cl_launch launch = {effect->start, CL_NO_TIME, effect->creator, 0};
    uint32_t item =
        cl_part_add(part, effect->style, effect->start, effect->stop, operation, &launch);
    if (!item || !effect->event)
        return;
    if (!part->slots.items[effect->event])
        cl_part_define(part, effect->event, item);
    bool is_application = part->styles.items[effect->style].kind == CL_KIND_ASYNC;
    if (creator && is_application && reader->has_legion_records)
        lg_push(reader, &part->companions, (cl_pair){creator, effect->event});
}

/* One key that stands for all of a task's `companions`. */
static cl_key join_companions(cl_part *part, const cl_pair *companions, size_t count)
{
    assert(count > 0);
    if (count == 1 && cl_part_slot(part, (cl_key)companions->value, CL_SLOT_ITEM))
        return (cl_key)companions->value;
    int64_t latest = part->items.items[companions->key].stop;
    for (size_t i = 0; i < count; i++) {
        uint32_t item = cl_part_slot(part, (cl_key)companions[i].value, CL_SLOT_ITEM);
        if (item)
            latest = CL_MAX(latest, part->items.items[item].stop);
    }
    cl_key key = cl_part_private_key(part);
    uint32_t join = cl_part_event(part, key, CL_EVENT_JOIN, 0, latest);
    for (size_t i = 0; i < count; i++)
        cl_part_add_input(part, join, (cl_key)companions[i].value);
    return key;
}

/* A task may have several effects, and kernels too, but the builder takes one companion. */
static void merge_companions(cl_part *part)
{
    cl_pair *pairs = part->companions.items;
    size_t count = part->companions.count;
    part->failed |= cl_sort_pairs(pairs, count) != 0;
    size_t merged = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && pairs[end].key == pairs[first].key)
            end++;
        cl_key key = join_companions(part, pairs + first, end - first);
        pairs[merged++] = (cl_pair){pairs[first].key, key};
    }
    part->companions.count = merged;
}

void lg_finish_effects(lg_reader *reader)
{
    if (!reader->effects.count)
        return;
    for (size_t i = 0; i < reader->effects.count && !reader->part->failed; i++)
        add_effect(reader, &reader->effects.items[i]);
    merge_companions(reader->part);
    cl_vec_free(&reader->effects);
}
