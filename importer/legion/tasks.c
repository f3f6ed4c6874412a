/* What runs on processors: tasks, meta-tasks, and the calls and ranges inside them. Dependent
 * partitioning is here too, since it is launched as a task is. */
#include "importer/legion/reader.h"

/* A kind of item, and the ids that give its name. */
typedef struct {
    cl_kind kind;
    lg_table table;
    uint64_t first;
    uint64_t second;
    bool implicit;
} item_sort;

static uint32_t make_style(lg_reader *reader, const lg_record *record, item_sort sort)
{
    const uint64_t *values = record->values;
    uint64_t name[] = {sort.table, sort.first, sort.table == LG_TASK ? sort.second : 0};
    lg_place place = {sort.kind == CL_KIND_KERNEL ? LG_PLACE_DEVICE : LG_PLACE_PROCESSOR,
                      values[F_proc_id], 0};
    if (sort.table == LG_TASK)
        lg_note_entry(reader, LG_NOTE_TASK, sort.first, sort.second);
    if (sort.implicit) {
        lg_note_entry(reader, LG_NOTE_IMPLICIT, sort.first, sort.second);
        lg_push(reader, &reader->implicit_tasks,
                (cl_pair){(int64_t)sort.first, (int64_t)sort.second});
    }
    if (record->has[F_mapper_id])
        lg_note_entry(reader, LG_NOTE_MAPPER, values[F_mapper_id], values[F_mapper_proc]);
    lg_note_extras(reader, record);
    cl_style style = {.kind = sort.kind, .attributes = lg_end_note(reader)};
    style.track = lg_track(reader, place);
    style.name = sort.table ? cl_part_name(reader->part, name, CL_COUNT(name))
                            : cl_part_plain_name(reader->part, "Profiler Response");
    return cl_part_style(reader->part, style);
}

static uint32_t style_of(lg_reader *reader, const lg_record *record, item_sort sort)
{
    uint64_t processor = record->values[F_proc_id];
    uint32_t tag = (sort.kind * 2 + sort.implicit) << 8 | sort.table;
    uint64_t hash = cl_mix((processor * 31 + sort.first) * 1021 + sort.second * 127 + tag);
    lg_cached_style *cached = &reader->styles[hash % LG_STYLE_CACHE];
    if (cached->tag != tag || cached->key[0] != processor || cached->key[1] != sort.first ||
        cached->key[2] != sort.second || record->extra_count) {
        uint32_t style = make_style(reader, record, sort);
        *cached = (lg_cached_style){{processor, sort.first, sort.second}, tag, style};
    }
    return cached->style;
}

/* A message's edge from its creator leaves at the time of sending, so it is no plain launch. */
static uint32_t add_launched(lg_reader *reader, const lg_record *record, uint32_t style)
{
    lg_times times;
    if (!lg_read_times(reader, record, &times))
        return 0;
    cl_key creator = lg_key(reader, record, F_creator);
    bool sent = record->has[F_spawn] && lg_is_time(lg_time(record, F_spawn));
    int64_t ready = record->has[F_ready] ? times.ready : CL_NO_TIME;
    cl_launch launch = {times.created, ready, sent ? 0 : creator,
                        lg_key(reader, record, F_critical)};
    uint32_t item =
        cl_part_add(reader->part, style, times.start, times.stop, record->values[F_op_id], &launch);
    if (sent)
        cl_part_add_cause(reader->part,
                          (cl_cause){lg_time(record, F_spawn), item, creator, CL_EDGE_MESSAGE});
    cl_key key = lg_key(reader, record, F_fevent);
    reader->last.item = item;
    reader->last.key = lg_define(reader, key, item) ? key : 0;
    reader->last.operation = record->values[F_op_id];
    reader->last.is_task = record->has[F_task_id];
    reader->last.kind = record->values[reader->last.is_task ? F_task_id : F_lg_id];
    return item;
}

static void add_kernel(lg_reader *reader, const lg_record *record, item_sort sort, uint32_t task)
{
    cl_part *part = reader->part;
    int64_t start = lg_time(record, F_gpu_start);
    int64_t stop = lg_time(record, F_gpu_stop);
    if (!lg_is_time(start) || !lg_is_time(stop)) {
        lg_warn(reader, "no_gpu_time", "a GPU task has no possible device times; it has no kernel");
        return;
    }
    if (stop < start) {
        lg_warn(reader, "reversed_gpu_times",
                "a GPU task's kernels stop before they start; they are shown as 1 ns");
        start = stop - 1;
    }
    if (!reader->last.key) {
        reader->last.key = cl_part_private_key(part);
        cl_part_define(part, reader->last.key, task);
    }
    sort.kind = CL_KIND_KERNEL;
    uint32_t kernel = cl_part_add(part, style_of(reader, record, sort), start, stop,
                                  record->values[F_op_id], NULL);
    /* The log does not say when the first kernel was launched or ready. So it has neither time, and
     * its edge leaves the task as late as it can have. */
    int64_t latest = CL_MIN(start, part->items.items[task].stop);
    cl_part_add_cause(part, (cl_cause){latest, kernel, reader->last.key, CL_EDGE_LAUNCH});
    lg_push(reader, &part->companions, (cl_pair){task, lg_new_key_for(part, kernel)});
}

static void add_task(lg_reader *reader, const lg_record *record, bool implicit)
{
    item_sort sort = {CL_KIND_TASK, LG_TASK, record->values[F_task_id],
                      record->values[F_variant_id], implicit};
    reader->lacks_creators = !record->has[F_creator];
    reader->lacks_preconditions = !record->has[F_critical];
    uint32_t task = add_launched(reader, record, style_of(reader, record, sort));
    if (task && record->has[F_gpu_stop])
        add_kernel(reader, record, sort, task);
}

void lg_on_task(lg_reader *reader, const lg_record *record)
{
    add_task(reader, record, false);
}

void lg_on_implicit_task(lg_reader *reader, const lg_record *record)
{
    add_task(reader, record, true);
}

void lg_on_meta_task(lg_reader *reader, const lg_record *record)
{
    item_sort sort = {CL_KIND_META_TASK, LG_META_TASK, .first = record->values[F_lg_id]};
    add_launched(reader, record, style_of(reader, record, sort));
}

static void add_call(lg_reader *reader, const lg_record *record, item_sort sort)
{
    int64_t start = lg_time(record, F_start);
    int64_t stop = lg_time(record, F_stop);
    reader->has_ownerless_calls |= !record->has[F_fevent];
    if (lg_mend_span(reader, &start, &stop))
        cl_part_add_nested(reader->part, style_of(reader, record, sort), start, stop,
                           record->values[F_op_id], lg_key(reader, record, F_fevent));
}

/* In 20.03 a message is a range inside the meta-task that handles it. */
void lg_on_message(lg_reader *reader, const lg_record *record)
{
    item_sort sort = {CL_KIND_MESSAGE, LG_META_TASK, .first = record->values[F_lg_id]};
    if (record->has[F_lg_id])
        add_launched(reader, record, style_of(reader, record, sort));
    else
        add_call(reader, record,
                 (item_sort){CL_KIND_MESSAGE, LG_MESSAGE, .first = record->values[F_kind]});
}

void lg_on_mapper_call(lg_reader *reader, const lg_record *record)
{
    const uint64_t *values = record->values;
    uint64_t mapper = values[F_mapper_proc] ^ cl_mix(values[F_mapper_id]);
    add_call(reader, record,
             (item_sort){CL_KIND_MAPPER_CALL, LG_MAPPER_CALL, values[F_kind], .second = mapper});
}

void lg_on_runtime_call(lg_reader *reader, const lg_record *record)
{
    add_call(reader, record,
             (item_sort){CL_KIND_RUNTIME_CALL, LG_RUNTIME_CALL, .first = record->values[F_kind]});
}

void lg_on_range(lg_reader *reader, const lg_record *record)
{
    add_call(reader, record,
             (item_sort){CL_KIND_RANGE, LG_PROVENANCE, .first = lg_provenance_of(reader, record)});
}

/* In releases that have the field `completion`, `creator` is the item that this task measured. */
void lg_on_prof_task(lg_reader *reader, const lg_record *record)
{
    int64_t start = lg_time(record, F_start);
    int64_t stop = lg_time(record, F_stop);
    if (!lg_mend_span(reader, &start, &stop))
        return;
    cl_launch launch = {CL_NO_TIME, CL_NO_TIME, 0, 0};
    if (record->values[F_completion])
        launch.precondition = lg_key(reader, record, F_creator);
    uint32_t style = style_of(reader, record, (item_sort){.kind = CL_KIND_PROF_TASK});
    uint32_t item = cl_part_add(reader->part, style, start, stop, record->values[F_op_id], &launch);
    lg_define(reader, lg_key(reader, record, F_fevent), item);
    if (item && record->has[F_completion] && !record->values[F_completion])
        lg_note_allocation_reply(reader, record->values[F_creator], item);
}

void lg_on_partition(lg_reader *reader, const lg_record *record)
{
    static const char *const names[] = {
        "Union",
        "Unions",
        "Union Reduction",
        "Intersection",
        "Intersections",
        "Intersection Reduction",
        "Difference",
        "Differences",
        "Equal Partition",
        "Partition by Field",
        "Partition by Image",
        "Partition by Image Range",
        "Partition by Preimage",
        "Partition by Preimage Range",
        "Create Association",
        "Partition by Weights",
    };
    uint64_t kind = record->values[F_part_op];
    lg_note_extras(reader, record);
    cl_style style = {.kind = CL_KIND_PARTITION, .attributes = lg_end_note(reader)};
    style.track = lg_track(reader, (lg_place){LG_PLACE_PARTITIONING, 0, 0});
    style.name =
        cl_part_plain_name(reader->part, kind < CL_COUNT(names) ? names[kind] : "Partition");
    add_launched(reader, record, cl_part_style(reader->part, style));
    reader->last.item = 0;
}

void lg_on_spawn(lg_reader *reader, const lg_record *record)
{
    if (lg_is_time(lg_time(record, F_spawn)))
        lg_push(reader, &reader->spawns,
                (cl_cause){lg_time(record, F_spawn), .from = lg_key(reader, record, F_fevent)});
}

/* PRealm logs a remote task's time of sending in a record of its own. Its launch becomes a message.
 */
void lg_finish_spawns(lg_reader *reader)
{
    cl_part *part = reader->part;
    for (size_t i = 0; i < reader->spawns.count; i++) {
        uint32_t item = cl_part_slot(part, reader->spawns.items[i].from, CL_SLOT_ITEM);
        cl_launch *launch = &part->launches.items[part->items.items[item].launch];
        cl_part_add_cause(
            part, (cl_cause){reader->spawns.items[i].at, item, launch->creator, CL_EDGE_MESSAGE});
        launch->creator = 0;
    }
}
