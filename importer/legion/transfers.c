/* Copies and fills. Each becomes one interval on every channel that its entries use. */
#include <assert.h>

#include "importer/legion/reader.h"

enum { REDUCE_REQUEST = 1 };

/* Before 22.12 an entry has no memories, and its instance ids are not those of the instances. */
void lg_on_transfer_entry(lg_reader *reader, const lg_record *record)
{
    const uint64_t *values = record->values;
    lg_transfer_entry entry = {.fevent = values[F_fevent], .hops = (uint32_t)values[F_num_hops]};
    entry.reduces = values[F_request_type] == REDUCE_REQUEST;
    lg_attach_extras(reader, "entry", record);
    if (record->has[F_dst]) {
        entry.source = values[F_src];
        entry.target = values[F_dst];
        entry.source_instance = values[F_src_inst];
        entry.target_instance = values[F_dst_inst];
        entry.source_field = (uint32_t)values[F_src_fid];
        entry.target_field = (uint32_t)values[record->has[F_fid] ? F_fid : F_dst_fid];
        entry.indirect = values[F_indirect];
    }
    lg_push(reader, &reader->entries, entry);
}

/* `pointers` is the indirect entry that this one follows, or NULL. */
static lg_place channel_of(const lg_transfer *transfer, const lg_transfer_entry *entry,
                           const lg_transfer_entry *pointers)
{
    uint64_t source = entry && entry->source ? entry->source : transfer->source;
    uint64_t target = entry && entry->target ? entry->target : transfer->target;
    if (transfer->is_fill)
        return (lg_place){LG_PLACE_FILL, 0, target};
    if (pointers && pointers->source && pointers->target)
        return (lg_place){LG_PLACE_GATHER_SCATTER, 0, 0};
    if (pointers && pointers->source)
        return (lg_place){LG_PLACE_GATHER, 0, target};
    if (pointers && pointers->target)
        return (lg_place){LG_PLACE_SCATTER, source, 0};
    return (lg_place){LG_PLACE_COPY, source, target};
}

static void note_domain(lg_reader *reader, const lg_transfer *transfer)
{
    uint64_t key = lg_describe_text(reader, transfer->is_fill ? "fill_expr" : "copy_expr");
    lg_note_entry(reader, LG_NOTE_NUMBER, key, transfer->domain);
    lg_note_entry(reader, LG_NOTE_DOMAIN, lg_index_space(reader, transfer->domain));
}

/* A piece is a transfer's interval on one channel. `entries` are (track, entry). Only the first
 * piece has the size, so that sums of sizes are right. */
static void add_piece(lg_reader *reader, const lg_transfer *transfer, uint32_t track,
                      const cl_pair *entries, size_t count, bool first)
{
    assert(track != 0);
    static const char *const names[] = {"copy", "fill", "gather", "scatter", "gather and scatter"};
    cl_part *part = reader->part;
    lg_place place;
    memcpy(&place, cl_intern_get(&reader->places, track), sizeof place);
    if (first && (transfer->size || transfer->fevent))
        lg_note_entry(reader, LG_NOTE_SIZE, transfer->size);
    if (place.first)
        lg_note_entry(reader, LG_NOTE_SOURCE, place.first);
    if (place.second)
        lg_note_entry(reader, LG_NOTE_TARGET, place.second);
    uint32_t hops = transfer->hops;
    bool reduces = false;
    for (size_t i = 0; i < count; i++) {
        const lg_transfer_entry *entry = &reader->entries.items[entries[i].value];
        hops = CL_MAX(hops, entry->hops);
        reduces |= entry->reduces;
        if (entry->source_instance || entry->target_instance)
            lg_note_entry(reader, LG_NOTE_TRANSFER, entry->source_instance, entry->source_field,
                          entry->target_instance, entry->target_field, entry->indirect);
    }
    if (hops)
        lg_note_entry(reader, LG_NOTE_HOPS, hops);
    if (reduces || transfer->reduction)
        lg_note_entry(reader, LG_NOTE_REDUCTION, CL_MAX(transfer->reduction, 1));
    if (transfer->collective)
        lg_note_entry(reader, LG_NOTE_COLLECTIVE, transfer->collective);
    if (transfer->domain)
        note_domain(reader, transfer);
    lg_note_kept_extras(reader, transfer->extras);

    cl_style style = {.kind = transfer->is_fill ? CL_KIND_FILL : CL_KIND_COPY, .track = track};
    style.attributes = lg_end_note(reader);
    uint32_t *name = &reader->transfer_names[place.sort - LG_PLACE_COPY];
    if (!*name)
        *name = cl_part_plain_name(part, names[place.sort - LG_PLACE_COPY]);
    style.name = *name;
    const lg_times *times = &transfer->times;
    cl_launch launch = {times->created, times->ready, transfer->creator, transfer->critical};
    uint32_t item = cl_part_add(part, cl_part_style(part, style), times->start, times->stop,
                                transfer->operation, &launch);
    if (first)
        lg_define(reader, cl_part_key(part, transfer->fevent), item);
}

/* Fills `placed` with (track, entry). An indirect entry goes with the first direct one after it. */
static void place_entries(lg_reader *reader, const lg_transfer *transfer, const cl_pair *own,
                          size_t count, cl_pairs *placed)
{
    const lg_transfer_entry *pointers = NULL;
    size_t unplaced = 0;
    for (size_t i = 0; i < count; i++) {
        const lg_transfer_entry *entry = &reader->entries.items[own[i].value];
        if (entry->indirect)
            pointers = entry;
        if (entry->indirect && i + 1 < count)
            continue;
        uint32_t track =
            lg_track(reader, channel_of(transfer, entry->indirect ? NULL : entry, pointers));
        for (; unplaced <= i; unplaced++)
            lg_push(reader, placed, (cl_pair){track, own[unplaced].value});
    }
    reader->part->failed |= cl_sort_pairs(placed->items, placed->count) != 0;
}

/* `entries` are (finish event, entry). Those that this transfer uses are marked with the entry -1.
 */
static void add_pieces(lg_reader *reader, const lg_transfer *transfer, cl_pairs *entries,
                       cl_pairs *placed)
{
    int64_t fevent = (int64_t)transfer->fevent;
    size_t first = cl_pairs_lower_bound(entries->items, entries->count, fevent);
    size_t end = first;
    while (end < entries->count && entries->items[end].key == fevent &&
           entries->items[end].value >= 0)
        end++;
    if (first == end) {
        if (!transfer->target)
            lg_warn(reader, "transfer_without_memories",
                    "a copy or fill does not name its memories; it is on an unknown channel");
        uint32_t track = lg_track(reader, channel_of(transfer, NULL, NULL));
        if (track)
            add_piece(reader, transfer, track, NULL, 0, true);
        return;
    }
    placed->count = 0;
    place_entries(reader, transfer, entries->items + first, end - first, placed);
    for (size_t at = first; at < end; at++)
        entries->items[at].value = -1;
    for (first = 0, end = 1; first < placed->count && !reader->part->failed; first = end++) {
        while (end < placed->count && placed->items[end].key == placed->items[first].key)
            end++;
        add_piece(reader, transfer, (uint32_t)placed->items[first].key, placed->items + first,
                  end - first, first == 0);
    }
}

/* A sound log has a transfer's entries right after it, so they can be settled at once. Once one
 * entry turns up anywhere else, all the rest are kept until the end of the log. */
static void settle_last_transfer(lg_reader *reader)
{
    if (!reader->transfers.count || !reader->entries.count)
        return;
    const lg_transfer *transfer = cl_vec_last(&reader->transfers);
    reader->own_entries.count = 0;
    for (size_t i = 0; i < reader->entries.count; i++) {
        if (reader->entries.items[i].fevent != transfer->fevent || reader->entries_astray) {
            reader->entries_astray = true;
            return;
        }
        lg_push(reader, &reader->own_entries, (cl_pair){(int64_t)transfer->fevent, (int64_t)i});
    }
    add_pieces(reader, transfer, &reader->own_entries, &reader->placed_entries);
    reader->transfers.count--;
    reader->entries.count = 0;
}

static void add_transfer(lg_reader *reader, const lg_record *record, bool is_fill)
{
    const uint64_t *values = record->values;
    settle_last_transfer(reader);
    lg_transfer transfer = {
        .operation = values[F_op_id],
        .size = values[F_size],
        .fevent = values[F_fevent],
        .source = values[F_src],
        .target = values[F_dst],
        .domain = values[is_fill ? F_fill_expr : F_copy_expr],
        .collective = (uint32_t)values[F_collective],
        .hops = (uint32_t)values[F_num_hops],
        .is_fill = is_fill,
        .reduction = values[F_request_type] == REDUCE_REQUEST ? 1 : (uint32_t)values[F_reduction],
    };
    if (!lg_read_times(reader, record, &transfer.times))
        return;
    transfer.creator = lg_key(reader, record, F_creator);
    transfer.critical = lg_key(reader, record, F_critical);
    transfer.extras = lg_keep_extras(reader, record);
    lg_push(reader, &reader->transfers, transfer);
}

void lg_on_copy(lg_reader *reader, const lg_record *record)
{
    add_transfer(reader, record, false);
}

void lg_on_fill(lg_reader *reader, const lg_record *record)
{
    add_transfer(reader, record, true);
}

void lg_finish_transfers(lg_reader *reader)
{
    cl_pairs entries = {0};
    for (size_t i = 0; i < reader->entries.count; i++)
        lg_push(reader, &entries, (cl_pair){(int64_t)reader->entries.items[i].fevent, (int64_t)i});
    reader->part->failed |= cl_sort_pairs(entries.items, entries.count) != 0;
    for (size_t i = 0; i < reader->transfers.count && !reader->part->failed; i++)
        add_pieces(reader, &reader->transfers.items[i], &entries, &reader->placed_entries);
    for (size_t i = 0; i < entries.count && !reader->part->failed; i++) {
        if (entries.items[i].value >= 0)
            lg_warn(reader, "entry_without_transfer",
                    "an entry's copy or fill is not in the log; it is left out");
    }
    cl_vec_free(&entries);
    cl_vec_free(&reader->transfers);
    cl_vec_free(&reader->entries);
}
