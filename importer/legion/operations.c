/* Operations: what was launched, by which task, from where, and with which instances. */
#include <assert.h>

#include "importer/legion/reader.h"

static void add_operation(lg_reader *reader, uint64_t operation, uint64_t parent)
{
    uint32_t note = reader->part->failed
                        ? 0
                        : cl_intern_add(&reader->operation_notes, reader->note.items,
                                        reader->note.count * sizeof *reader->note.items);
    reader->note.count = 0;
    reader->part->failed |= !note;
    lg_push(reader, &reader->operations, (lg_operation){operation, parent, note});
}

void lg_on_operation(lg_reader *reader, const lg_record *record)
{
    uint64_t provenance = lg_provenance_of(reader, record);
    uint64_t parent = record->values[F_parent_id];
    lg_note_entry(reader, LG_NOTE_OPERATION, record->values[F_kind]);
    if (provenance)
        lg_note_entry(reader, LG_NOTE_PROVENANCE, provenance);
    lg_note_extras(reader, record);
    add_operation(reader, record->values[F_op_id], parent == UINT64_MAX ? 0 : parent);
}

void lg_on_index_launch(lg_reader *reader, const lg_record *record)
{
    lg_note_entry(reader, LG_NOTE_LAUNCHED, record->values[F_task_id]);
    add_operation(reader, record->values[F_op_id], 0);
}

void lg_on_slice(lg_reader *reader, const lg_record *record)
{
    lg_push(reader, &reader->operations,
            (lg_operation){record->values[F_op_id], record->values[F_parent_id], 0});
}

void lg_on_use(lg_reader *reader, const lg_record *record)
{
    const uint64_t *values = record->values;
    uint64_t requirement = (uint32_t)values[record->has[F_index] ? F_index : F_index_id];
    uint64_t field = values[record->has[F_field] ? F_field : F_field_id];
    uint64_t mode = record->has[F_mode] ? values[F_mode] + 1 : 0;
    const uint64_t words[] = {LG_NOTE_USE, requirement, values[F_inst_uid], field, mode};
    uint32_t note = cl_intern_add(&reader->operation_notes, words, sizeof words);
    reader->part->failed |= !note;
    lg_push(reader, &reader->uses, (cl_pair){(int64_t)values[F_op_id], note});
}

static void add_note(lg_reader *reader, uint32_t note)
{
    lg_add_words(reader, cl_intern_get(&reader->operation_notes, note),
                 cl_intern_size(&reader->operation_notes, note) / sizeof(uint64_t));
}

/* An operation may be logged more than once; of each sort of note, the first stands. `launched`
 * gets the task of an index launch or a slice. */
static size_t merge_records(lg_reader *reader, const cl_pairs *records, size_t at,
                            cl_operation *row, const uint64_t **launched)
{
    uint64_t seen = 0;
    for (; at < records->count && (uint64_t)records->items[at].key == row->operation; at++) {
        const lg_operation *record = &reader->operations.items[records->items[at].value];
        if (!record->note) {
            row->launch = record->parent;
            continue;
        }
        const uint64_t *words = cl_intern_get(&reader->operation_notes, record->note);
        if (!(seen >> words[0] & 1))
            add_note(reader, record->note);
        if (words[0] == LG_NOTE_LAUNCHED)
            *launched = &words[1];
        seen |= UINT64_C(1) << words[0];
        row->parent = row->parent ? row->parent : record->parent;
    }
    return at;
}

/* Of all tasks that make operations, only a shard has no record as an operation itself. */
static bool is_shard(const cl_pairs *records, uint64_t task)
{
    assert(records->items); /* they hold the launch that it made */
    size_t at = cl_pairs_lower_bound(records->items, records->count, (int64_t)task);
    return task && (at == records->count || records->items[at].key != (int64_t)task);
}

void lg_finish_operations(lg_reader *reader)
{
    cl_part *part = reader->part;
    cl_pairs records = {0};
    const cl_pairs *uses = &reader->uses;
    for (size_t i = 0; i < reader->operations.count; i++)
        lg_push(reader, &records,
                (cl_pair){(int64_t)reader->operations.items[i].operation, (int64_t)i});
    part->failed |= cl_sort_pairs(records.items, records.count) != 0;
    part->failed |= cl_sort_pairs(uses->items, uses->count) != 0;

    CL_VEC(lg_index_launch) of_shards = {0};
    size_t record = 0;
    size_t use = 0;
    while ((record < records.count || use < uses->count) && !part->failed) {
        int64_t operation = CL_MIN(record < records.count ? records.items[record].key : INT64_MAX,
                                   use < uses->count ? uses->items[use].key : INT64_MAX);
        cl_operation row = {.operation = (uint64_t)operation};
        const uint64_t *launched = NULL;
        record = merge_records(reader, &records, record, &row, &launched);
        if (launched && !row.launch && is_shard(&records, row.parent))
            lg_push(reader, &of_shards, (lg_index_launch){row.operation, row.parent, *launched});
        for (; use < uses->count && uses->items[use].key == operation; use++)
            add_note(reader, (uint32_t)uses->items[use].value);
        row.attributes = lg_end_note(reader);
        if (operation)
            lg_push(reader, &part->operations, row);
    }
    lg_list_shard_launches(reader, of_shards.items, of_shards.count);
    cl_vec_free(&of_shards);
    cl_vec_free(&records);
    cl_vec_free(&reader->operations);
    cl_vec_free(&reader->uses);
}
