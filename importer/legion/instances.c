/* Instances, which the log spreads over several records, and the events of their allocation. */
#include <inttypes.h>

#include "importer/legion/reader.h"

/* How far apart the logged times of a release, and of the allocation that it lets through, may be.
 */
enum { RELEASE_SLACK_NS = 1000000, MOST_RELEASES_TRIED = 1024 };

/* The instance's number, from 1; 0 if there is no memory. */
static uint32_t instance_with_uid(lg_reader *reader, uint64_t uid)
{
    uint32_t number = cl_map_get(&reader->instance_numbers, uid);
    if (number)
        return number;
    lg_push(reader, &reader->instances, (lg_instance){.uid = uid, .replied = CL_NO_TIME});
    number = (uint32_t)reader->instances.count;
    reader->part->failed =
        reader->part->failed || cl_map_put(&reader->instance_numbers, uid, number);
    return reader->part->failed ? 0 : number;
}

/* Before 22.12 an instance has no uid, and is known by its operation and its reusable id. */
static uint32_t instance_of(lg_reader *reader, const lg_record *record)
{
    const uint64_t *values = record->values;
    uint64_t uid =
        record->has[F_inst_uid] ? values[F_inst_uid] : cl_mix(values[F_op_id]) ^ values[F_inst_id];
    return instance_with_uid(reader, uid);
}

void lg_on_instance(lg_reader *reader, const lg_record *record)
{
    uint32_t number = instance_of(reader, record);
    if (!number)
        return;
    lg_instance *instance = &reader->instances.items[number - 1];
    if (record->has[F_destroy] && instance->timed) {
        lg_warn(reader, "repeated_instance", "an instance is logged twice; the first stands");
        return;
    }
    if (record->has[F_mem_id]) {
        instance->memory = record->values[F_mem_id];
        instance->size = record->values[F_size];
    }
    if (record->has[F_creator])
        instance->creator = lg_key(reader, record, F_creator);
    if (!record->has[F_destroy])
        return;
    int64_t created = lg_time(record, F_create);
    int64_t ready = record->has[F_ready] ? lg_time(record, F_ready) : created;
    lg_times times = {created, ready, ready, lg_time(record, F_destroy)};
    instance->timed = lg_mend_times(reader, &times);
    instance->created = times.created;
    instance->ready = times.start;
    instance->destroyed = times.stop;
    instance->id = record->values[F_inst_id];
    instance->operation = record->values[F_op_id];
    instance->key = lg_key(reader, record, F_inst_uid);
    instance->extras = lg_keep_extras(reader, record);
}

static void add_detail(lg_reader *reader, const lg_record *record, lg_detail detail)
{
    detail.owner = instance_of(reader, record);
    lg_push(reader, &reader->instance_details, detail);
}

void lg_on_instance_region(lg_reader *reader, const lg_record *record)
{
    const uint64_t *values = record->values;
    add_detail(reader, record,
               (lg_detail){.words = {LG_NOTE_REGION, values[F_ispace_id], values[F_fspace_id],
                                     values[F_tree_id]}});
}

/* The points that an instance is for and, if it is laid out in pieces, those that it has room for.
 */
void lg_on_instance_spaces(lg_reader *reader, const lg_record *record)
{
    uint32_t number = instance_of(reader, record);
    if (!number)
        return;
    lg_instance *instance = &reader->instances.items[number - 1];
    instance->domain = lg_index_space(reader, record->values[F_union_space]);
    instance->pieces = lg_index_space(reader, record->values[F_piece_space]);
}

void lg_on_instance_field(lg_reader *reader, const lg_record *record)
{
    const uint64_t *values = record->values;
    uint64_t relation = values[F_has_align] ? values[F_eqk] + 1 : 0;
    add_detail(reader, record,
               (lg_detail){.words = {LG_NOTE_FIELD, values[F_fspace_id], values[F_field_id],
                                     relation, relation ? values[F_align_desc] : 0}});
}

void lg_on_instance_dimension(lg_reader *reader, const lg_record *record)
{
    add_detail(reader, record,
               (lg_detail){.words = {LG_NOTE_DIMENSION, record->values[F_dim_kind]}});
}

/* It also takes the record of a redistricting, in which one instance takes over another's storage.
 */
void lg_on_instance_ready(lg_reader *reader, const lg_record *record)
{
    bool reuses = record->has[F_next];
    uint32_t number = instance_with_uid(reader, record->values[reuses ? F_next : F_inst_uid]);
    if (!number)
        return;
    lg_allocation allocation = {number, .at = lg_time(record, F_performed)};
    allocation.result = lg_key(reader, record, F_result);
    allocation.precondition = lg_key(reader, record, F_precondition);
    reader->instances.items[number - 1].critical = allocation.precondition;
    if (reuses)
        reader->instances.items[number - 1].previous = record->values[F_previous];
    lg_push(reader, &reader->allocations, allocation);
}

void lg_note_allocation_reply(lg_reader *reader, uint64_t uid, uint32_t item)
{
    uint32_t number = instance_with_uid(reader, uid);
    if (!number)
        return;
    reader->instances.items[number - 1].replied = reader->part->items.items[item].start;
    lg_push(reader, &reader->allocations, (lg_allocation){number, .item = item});
}

/* Notes the instance's regions, fields and layout, and returns the name that they give it. */
static uint32_t note_details(lg_reader *reader, const lg_instance *instance, const cl_pair *own,
                             size_t count)
{
    static const struct {
        lg_note entry;
        size_t words;
    } lists[] = {{LG_NOTE_REGION, 4}, {LG_NOTE_FIELD, 5}, {LG_NOTE_DIMENSION, 2}};
    uint64_t name[] = {LG_REGION, 0, 0, 0};
    for (size_t list = 0; list < CL_COUNT(lists); list++) {
        for (size_t i = 0; i < count; i++) {
            const uint64_t *words = reader->instance_details.items[own[i].value].words;
            if (words[0] != lists[list].entry)
                continue;
            lg_add_words(reader, words, lists[list].words);
            if (words[0] == LG_NOTE_REGION && !name[1] && !name[2]) {
                name[1] = words[1];
                name[2] = words[3];
                name[3] = words[2];
            }
        }
    }
    cl_part_describe(reader->part, (cl_term){LG_INSTANCE_SPACE, instance->uid, 0},
                     (cl_meaning){.number = (int64_t)name[3]});
    return cl_part_name(reader->part, name, CL_COUNT(name));
}

/* The instance whose room this one waited for, or NULL. `releases` are (destruction, position).
 * Being ready after the allocation's reply is not enough: the reply is sent first, so that happens
 * in empty memories too. A release is logged just after the allocation that it lets through. */
static const lg_instance *find_blocker(const lg_reader *reader, const lg_instance *instance,
                                       const cl_pairs *releases)
{
    if (instance->replied == CL_NO_TIME || instance->ready <= instance->replied)
        return NULL;
    int64_t earliest = CL_MAX(instance->created, instance->ready - RELEASE_SLACK_NS);
    size_t first = cl_pairs_lower_bound(releases->items, releases->count, earliest);
    size_t end = CL_MIN(releases->count, first + MOST_RELEASES_TRIED);
    const lg_instance *nearest = NULL;
    int64_t least_distance = RELEASE_SLACK_NS;
    for (size_t at = first; at < end; at++) {
        const lg_instance *other = &reader->instances.items[releases->items[at].value];
        int64_t distance = imaxabs(other->destroyed - instance->ready);
        if (distance > least_distance)
            break;
        if (other->memory == instance->memory && other->created < instance->created) {
            nearest = other;
            least_distance = distance;
        }
    }
    return nearest;
}

static void add_instance(lg_reader *reader, lg_instance *instance, const lg_instance *blocker,
                         const cl_pair *details, size_t count)
{
    cl_part *part = reader->part;
    cl_style style = {.kind = CL_KIND_INSTANCE};
    style.bytes = instance->size <= CL_MAX_ITEM_BYTES ? (int64_t)instance->size : 0;
    style.track = lg_track(reader, (lg_place){LG_PLACE_MEMORY, instance->memory, 0});
    lg_note_entry(reader, LG_NOTE_SIZE, instance->size, LG_NOTE_INSTANCE, instance->id);
    if (blocker)
        lg_note_entry(reader, LG_NOTE_DEFERRED, 0);
    if (instance->previous)
        lg_note_entry(reader, LG_NOTE_REUSES, instance->previous);
    if (instance->domain)
        lg_note_entry(reader, LG_NOTE_DOMAIN, instance->domain);
    if (instance->pieces)
        lg_note_entry(reader, LG_NOTE_PIECES, instance->pieces);
    style.name = note_details(reader, instance, details, count);
    lg_note_kept_extras(reader, instance->extras);
    style.attributes = lg_end_note(reader);

    cl_launch launch = {instance->created, CL_NO_TIME, instance->creator, instance->critical};
    instance->item = cl_part_add(part, cl_part_style(part, style), instance->ready,
                                 instance->destroyed, instance->operation, &launch);
    if (blocker)
        cl_part_add_cause(
            part, (cl_cause){CL_NO_TIME, instance->item, blocker->key, CL_EDGE_PRECONDITION});
    if (!lg_define(reader, instance->key, instance->item))
        instance->key = 0;
    cl_part_describe(part, (cl_term){LG_INSTANCE, instance->uid, 0},
                     (cl_meaning){.number = instance->item, .is_item = true});
}

/* The reply to an allocation is launched by whatever asked for the instance. The instance triggers
 * its own ready event, so that a path through the event goes on to why the instance was late. */
static void join_allocation(lg_reader *reader, const lg_allocation *allocation)
{
    cl_part *part = reader->part;
    const lg_instance *instance = &reader->instances.items[allocation->instance - 1];
    if (allocation->item) {
        const cl_item *reply = &part->items.items[allocation->item];
        if (instance->item && instance->created <= reply->start)
            part->launches.items[reply->launch] =
                (cl_launch){instance->created, CL_NO_TIME, instance->creator, 0};
    } else if (instance->item && instance->key) {
        cl_part_event(part, allocation->result, CL_EVENT_ALLOCATION, instance->key,
                      instance->ready);
    } else if (lg_is_time(allocation->at)) {
        uint32_t event =
            cl_part_event(part, allocation->result, CL_EVENT_ALLOCATION, 0, allocation->at);
        cl_part_add_input(part, event, allocation->precondition);
    }
}

static void list_releases(lg_reader *reader, cl_pairs *releases)
{
    for (size_t i = 0; i < reader->instances.count; i++) {
        if (reader->instances.items[i].timed)
            lg_push(reader, releases, (cl_pair){reader->instances.items[i].destroyed, (int64_t)i});
    }
    reader->part->failed |= cl_sort_pairs(releases->items, releases->count) != 0;
}

void lg_finish_instances(lg_reader *reader)
{
    cl_pairs releases = {0};
    list_releases(reader, &releases);
    cl_pairs details = {0};
    lg_sort_details(reader, reader->instance_details.items, reader->instance_details.count,
                    &details);
    size_t end = 0;
    for (size_t i = 0; i < reader->instances.count && !reader->part->failed; i++) {
        size_t first = end;
        while (end < details.count && details.items[end].key == (int64_t)i + 1)
            end++;
        lg_instance *instance = &reader->instances.items[i];
        if (instance->timed)
            add_instance(reader, instance, find_blocker(reader, instance, &releases),
                         first < end ? &details.items[first] : NULL, end - first);
    }
    for (size_t i = 0; i < reader->allocations.count && !reader->part->failed; i++)
        join_allocation(reader, &reader->allocations.items[i]);
    cl_vec_free(&releases);
    cl_vec_free(&details);
    cl_vec_free(&reader->instance_details);
    cl_vec_free(&reader->instances);
}
